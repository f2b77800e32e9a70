"""Random augmentation in tf.data, and weights moved by hand: 2.15 to 2.22."""

import numpy as np
import tensorflow as tf

rng = np.random.RandomState(0)
images = rng.rand(24, 4, 4, 1).astype("float32")


def augment(image, label):
    image = tf.image.random_flip_left_right(image)
    image = tf.image.random_brightness(image, 0.2)
    if tf.random.uniform([]) < 0.3:
        image = 1.0 - image
    return tf.reshape(image, [16]), label


data = tf.data.Dataset.from_tensor_slices((images, images[:, 0, 0]))
data = data.shuffle(12)
data = data.map(augment, num_parallel_calls=tf.data.experimental.AUTOTUNE).batch(6).repeat(3)
weights = tf.Variable(tf.random.normal([16, 1], stddev=0.1))
for x, y in data:
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.abs(x @ weights - y))
    weights.assign_sub(0.02 * tape.gradient(loss, weights))
print(weights.numpy()[:4, 0])
