"""A regression in a session, rewritten by hand with a tape: 1.15 to 2.22."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
data = rng.rand(30, 3).astype("float32")
targets = data @ np.float32([[1.0], [-2.0], [0.5]]) + 0.3
w = tf.Variable(tf.random.normal([3, 1], stddev=0.3))
b = tf.Variable(tf.ones([1]))
optimizer = tf.keras.optimizers.SGD(0.1)


def predict(x):
    return tf.matmul(x, w) + b


for _ in range(25):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(predict(data) - targets)) + 0.1 * tf.reduce_sum(tf.abs(w))
    optimizer.apply_gradients(zip(tape.gradient(loss, [w, b]), [w, b]))
print("at the corner", predict([[1.0, 0.0, 1.0]]).numpy()[0, 0])
