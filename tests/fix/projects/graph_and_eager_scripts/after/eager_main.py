import tensorflow as tf
from shared import nets

tf.compat.v1.enable_eager_execution()
print(nets.doubled(tf.constant([1.0])).numpy())
