URL = "https://example.org/models/best.h5"
