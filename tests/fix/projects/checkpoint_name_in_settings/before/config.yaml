weights: out/best.weights.h5
