"""A regression in a session, rewritten by hand with a tape: 1.15 to 2.22."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
data = rng.rand(30, 3).astype("float32")
targets = data @ np.float32([[1.0], [-2.0], [0.5]]) + 0.3
x, y = tf.placeholder(tf.float32, [None, 3]), tf.placeholder(tf.float32, [None, 1])
w = tf.Variable(tf.random_normal([3, 1], stddev=0.3))
b = tf.Variable(tf.ones([1]))
prediction = tf.matmul(x, w) + b
loss = tf.reduce_mean(tf.square(prediction - y)) + 0.1 * tf.reduce_sum(tf.abs(w))
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(25):
        session.run(train, {x: data, y: targets})
    print("at the corner", session.run(prediction, {x: [[1.0, 0.0, 1.0]]})[0, 0])
