"""Two nets and two optimizers in one tf.function: 2.15 to 2.22."""

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

rng = np.random.RandomState(0)
generator = keras.Sequential(
    [keras.Input((2,)), layers.Dense(4), layers.LeakyReLU(negative_slope=0.1), layers.Dense(1)]
)
critic = keras.Sequential([keras.Input((1,)), layers.Dense(4, activation="tanh"), layers.Dense(1)])
optimizers = keras.optimizers.SGD(0.05), keras.optimizers.SGD(0.1)


@tf.function
def step(real):
    with tf.GradientTape(persistent=True) as tape:
        fake = critic(generator(tf.random.normal([8, 2], stddev=0.5)))
        losses = (
            tf.reduce_mean(tf.nn.softplus(-fake)),
            tf.reduce_mean(tf.nn.softplus(fake) + tf.nn.softplus(-critic(real))),
        )
    for net, optimizer, loss in zip((generator, critic), optimizers, losses):
        optimizer.apply_gradients(zip(tape.gradient(loss, net.trainable_weights), net.trainable_weights))


for _ in range(12):
    step(rng.normal(2.0, 0.5, size=(8, 1)).astype("float32"))
print("sample", np.array(generator(np.eye(2, dtype="float32"))).ravel())
