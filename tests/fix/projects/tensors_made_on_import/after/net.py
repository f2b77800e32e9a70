import tensorflow.compat.v1 as tf

x = tf.placeholder(tf.float32)
