BEST = "out/best.weights.hdf5"
OTHER = "pretrained/best.weights.h5"
URL = "https://example.org/out/best.weights.h5"
