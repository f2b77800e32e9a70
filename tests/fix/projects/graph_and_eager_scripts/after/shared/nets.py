import tensorflow.compat.v1 as tf


def graph_input():
    return tf.placeholder(tf.float32, [1])


def doubled(x):
    return 2 * x
