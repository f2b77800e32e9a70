import tensorflow as tf
from shared import nets

tf.enable_eager_execution()
print(nets.doubled(tf.constant([1.0])).numpy())
