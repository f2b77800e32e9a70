import tensorflow as tf


def judge(x):
  x = tf.layers.dense(x, 4)
  return tf.layers.dense(x, 2)
