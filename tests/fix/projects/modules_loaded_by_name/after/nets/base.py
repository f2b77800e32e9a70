import tensorflow.compat.v1 as tf


class Base:
    def __init__(self):
        self.x = tf.placeholder(tf.float32)
