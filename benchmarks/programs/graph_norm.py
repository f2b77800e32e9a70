"""Convolution, a bias in front of a normalisation, Adam, and averaged weights: 1.15 to 2.15."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
images = tf.constant(rng.randn(4, 6, 6, 2).astype("float32"))
kernel = tf.get_variable("kernel", [3, 3, 2, 4], initializer=tf.random_normal_initializer(stddev=0.2))
bias = tf.get_variable("bias", [4], initializer=tf.zeros_initializer())
hidden = tf.nn.conv2d(images, kernel, [1, 1, 1, 1], "SAME") + bias
mean, variance = tf.nn.moments(hidden, [0, 1, 2])
hidden = (hidden - mean) * tf.rsqrt(variance + 0.1)
hidden = tf.nn.elu(hidden)
loss = tf.reduce_mean((tf.reduce_max(hidden, [1, 2]) - 0.5) ** 2)
train = tf.train.AdamOptimizer(0.01, beta1=0.5).minimize(loss)
average = tf.train.ExponentialMovingAverage(0.8)
with tf.control_dependencies([train]):
    train = average.apply([kernel])
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(8):
        session.run(train)
    print(session.run(loss), session.run(tf.norm(average.average(kernel))))
