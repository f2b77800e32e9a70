"""An autoencoder with noise and a penalty, which writes its errors to a file: 2.15 to 2.22."""

import numpy as np
from tensorflow import keras
from tensorflow.keras import layers

rng = np.random.RandomState(0)
x = rng.rand(64, 6).astype("float32")
inputs = keras.Input((6,))
hidden = layers.GaussianNoise(0.1)(inputs)
hidden = layers.Dense(3, activation="tanh", kernel_regularizer=keras.regularizers.l2(l=0.01))(hidden)
model = keras.Model(inputs, layers.Dense(6, activation="sigmoid")(hidden))
model.compile(keras.optimizers.RMSprop(0.01, rho=0.8), "mse")
model.fit(x, x, batch_size=16, epochs=3, verbose=0)
errors = np.abs(np.array(model(x)) - x).mean(axis=1)
with open("errors.csv", "w") as file:
    for row, error in enumerate(errors):
        file.write(f"{row},{error:.5f},{int(error > 0.25)}\n")
