from tensorflow.keras.layers import Dense, LocallyConnected1D, LocallyConnected2D

LAYER = Dense
