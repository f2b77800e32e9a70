"""A graph with dropout, a decaying rate and a session: 1.15 to 2.15."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
data = rng.randn(40, 4).astype("float32")
labels = (data[:, 0] * data[:, 1] > 0).astype("int64")
x, y = tf.placeholder(tf.float32, [None, 4]), tf.placeholder(tf.int64, [None])
keep = tf.placeholder_with_default(1.0, [])
w = tf.Variable(tf.truncated_normal([4, 6], stddev=0.5))
hidden = tf.nn.relu(tf.matmul(x, w) + tf.Variable(tf.constant(0.1, shape=[6])))
hidden = tf.nn.dropout(hidden, keep)
logits = tf.matmul(hidden, tf.get_variable("out", [6, 2]))
loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=y, logits=logits))
step = tf.train.get_or_create_global_step()
rate = tf.train.exponential_decay(0.2, step, 8, 0.5, staircase=True)
train = tf.train.MomentumOptimizer(rate, 0.9).minimize(loss, global_step=step)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(20):
        rows = rng.choice(40, 10)
        session.run(train, {x: data[rows], y: labels[rows], keep: 0.8})
    print("loss", session.run(loss, {x: data, y: labels}))
