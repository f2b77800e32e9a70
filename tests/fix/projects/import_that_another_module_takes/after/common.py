from tensorflow.keras.layers import Dense, LocallyConnected1D

LAYER = Dense
