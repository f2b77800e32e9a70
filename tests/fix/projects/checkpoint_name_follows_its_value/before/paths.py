BEST = "out/best.h5"
OTHER = "pretrained/best.h5"
URL = "https://example.org/out/best.h5"
