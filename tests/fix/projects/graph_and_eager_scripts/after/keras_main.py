import tensorflow as tf
from shared import nets

print(tf.keras.Sequential([tf.keras.layers.Lambda(nets.doubled)]).predict([1.0]))
