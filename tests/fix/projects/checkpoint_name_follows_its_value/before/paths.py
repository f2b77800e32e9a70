BEST = "out/best.weights.h5"
OTHER = "pretrained/best.weights.h5"
URL = "https://example.org/out/best.weights.h5"
