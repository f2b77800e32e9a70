weights: out/best.h5
