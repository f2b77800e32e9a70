"""A two-layer graph, rewritten by hand for Keras's fit: 1.15 to 2.22."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
data = rng.randn(32, 4).astype("float32")
targets = np.tanh(data[:, :1] * 2.0)
x, y = tf.placeholder(tf.float32, [None, 4]), tf.placeholder(tf.float32, [None, 1])
hidden = tf.layers.dense(x, 5, bias_initializer=tf.constant_initializer(0.2))
hidden = tf.nn.leaky_relu(hidden, 0.2)
output = tf.layers.dense(hidden, 1)
train = tf.train.MomentumOptimizer(0.05, 0.8, use_nesterov=True).minimize(tf.reduce_mean(tf.square(output - y)))
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(3):
        for start in range(0, 32, 8):
            session.run(train, {x: data[start : start + 8], y: targets[start : start + 8]})
    print(session.run(output, {x: data[:3]}).ravel())
