"""Inference alone, through a hand-written attention layer, to an argmax: 2.15 to 2.22."""

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

rng = np.random.RandomState(0)


class Attention(layers.Layer):
    def build(self, shape):
        self.query = self.add_weight(
            name="query", shape=(shape[-1], 4), initializer=keras.initializers.RandomNormal(stddev=0.5)
        )

    def call(self, x):
        keys = tf.matmul(x, self.query)
        scores = tf.matmul(keys, keys, transpose_b=True) / 2.0
        scores -= 100.0 * (1.0 - tf.linalg.band_part(tf.ones_like(scores), -1, 0))
        return x + tf.matmul(tf.nn.softmax(scores), x)


x = tf.constant(rng.randn(6, 5, 3), "float32")
x = Attention()(x)
x = layers.LayerNormalization(epsilon=0.01)(x)
x = 0.5 * x * (1.0 + tf.tanh(0.8 * (x + 0.045 * x**3)))
logits = layers.Dense(7)(x)
print(tf.argmax(logits, axis=2).numpy().tolist(), float(tf.reduce_max(logits)))
