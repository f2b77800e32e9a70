"""A two-layer graph, rewritten by hand for Keras's fit: 1.15 to 2.22."""

import numpy as np
from tensorflow import keras
from tensorflow.keras import layers

rng = np.random.RandomState(0)
data = rng.randn(32, 4).astype("float32")
targets = np.tanh(data[:, :1] * 2.0)
model = keras.Sequential(
    [
        keras.Input((4,)),
        layers.Dense(5, bias_initializer=keras.initializers.Constant(0.2)),
        layers.LeakyReLU(0.2),
        layers.Dense(1),
    ]
)
model.compile(keras.optimizers.SGD(0.05, momentum=0.8, nesterov=True), "mse")
model.fit(data, targets, batch_size=8, epochs=3, shuffle=False, verbose=0)
print(np.array(model(data[:3])).ravel())
