import tensorflow as tf


def encode(x):
  x = tf.layers.dense(x, 4)
  return tf.layers.dense(x, 2)
