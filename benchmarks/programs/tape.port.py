"""A loop with a tape, a schedule and clipped gradients: 2.15 to 2.22."""

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

rng = np.random.RandomState(0)
x = rng.randn(40, 3).astype("float32")
y = np.sin(x.sum(1, keepdims=True))
model = keras.Sequential([keras.Input((3,)), layers.Dense(6, activation="tanh"), layers.Dense(1)])
schedule = keras.optimizers.schedules.PiecewiseConstantDecay([8], [0.1, 0.03])
optimizer = keras.optimizers.SGD(schedule)
mean = keras.metrics.Mean()
for epoch in range(3):
    mean.reset_state()
    for start in range(0, 40, 10):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(model(x[start : start + 10]) - y[start : start + 10]))
        gradients = tape.gradient(loss, model.trainable_weights)
        gradients = [tf.clip_by_value(each, -0.3, 0.3) for each in gradients]
        optimizer.apply_gradients(zip(gradients, model.trainable_weights))
        mean.update_state(loss)
    print("epoch", epoch, "loss", float(mean.result()))
