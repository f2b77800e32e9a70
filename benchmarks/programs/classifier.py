"""A dense classifier with class weights, callbacks and a validation split: 2.15 to 2.22."""

import numpy as np
from tensorflow import keras
from tensorflow.keras import layers

rng = np.random.RandomState(0)
x = rng.rand(96, 5).astype("float32")
y = (x[:, 0] + 0.3 * rng.randn(96) > 0.5).astype("int32")
model = keras.Sequential(
    [
        layers.Dense(8, input_shape=(5,)),
        layers.LeakyReLU(alpha=0.2),
        layers.Dropout(0.25),
        layers.Dense(2, activation="softmax"),
    ]
)
model.compile(keras.optimizers.SGD(0.1, momentum=0.5), "sparse_categorical_crossentropy")
slower = keras.callbacks.LearningRateScheduler(lambda epoch: 0.1 if epoch < 3 else 0.02)
model.fit(
    x, y, batch_size=24, epochs=5, validation_split=0.25, class_weight={0: 1.0, 1: 2.0}, callbacks=[slower], verbose=0
)
print("scores", np.array(model(x[:4]))[:, 1])
