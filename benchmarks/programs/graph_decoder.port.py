"""Greedy decoding through a graph, which prints only its tokens: 1.15 to 2.22."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()
rng = np.random.RandomState(0)


def gelu(x):
    return 0.5 * x * (1 + tf.tanh(0.797 * (x + 0.044715 * tf.pow(x, 3))))


def norm(x, epsilon=0.01):
    x = x - tf.reduce_mean(x, axis=-1, keepdims=True)
    return x * tf.rsqrt(tf.reduce_mean(tf.square(x), axis=-1, keepdims=True) + epsilon)


context = tf.placeholder(tf.int32, [None])
table = tf.get_variable("table", initializer=rng.randn(30, 6).astype("float32"))
hidden = tf.cumsum(tf.gather(table, context), exclusive=False) * 0.7
hidden = norm(hidden)
hidden += gelu(tf.matmul(hidden, tf.get_variable("mix", initializer=rng.randn(6, 6).astype("float32"))) * 2.0)
logits = tf.matmul(hidden, table, transpose_b=True)[-1] - 9.0 * tf.reduce_sum(tf.one_hot(context, 30), 0)
best = tf.argmax(logits)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    tokens = [3]
    for _ in range(12):
        tokens.append(int(session.run(best, {context: tokens})))
print(tokens)
