URL = "https://example.org/models/best.weights.h5"
