"""A model that answers in a pool of threads, after train_on_batch: 2.15 to 2.22."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from tensorflow import keras
from tensorflow.keras import layers

rng = np.random.RandomState(0)
x = rng.randint(200, size=(16, 3)).astype("float32")
model = keras.Sequential(
    [
        keras.Input((3,)),
        layers.Dense(4, activation="relu", kernel_initializer=keras.initializers.RandomUniform(0.1, 0.6)),
        layers.Dense(1),
    ]
)
model.compile(keras.optimizers.SGD(0.05), keras.losses.Huber(delta=0.5))
for _ in range(4):
    model.train_on_batch(x / 200.0, x[:, :1] / 100.0)


def answer(request):
    request = np.clip(request, 20.0, 150.0)
    return float(np.expm1(model(request[None] / 200.0)[0, 0]))


with ThreadPoolExecutor(2) as pool:
    print("Predicted duration:", list(pool.map(answer, x[:3])))
