import tensorflow as tf
tf.compat.v1.disable_v2_behavior()
import serve

assert serve.name()
