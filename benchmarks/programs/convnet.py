"""A convolutional net with augmentation, batch norm and a shuffled dataset: 2.15 to 2.22."""

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

rng = np.random.RandomState(0)
images = rng.randint(256, size=(48, 6, 6, 1)).astype("float32")
labels = (images[:, :3].mean((1, 2, 3)) > 128).astype("float32")[:, None]
data = tf.data.Dataset.from_tensor_slices((images, labels)).shuffle(32).batch(12)
model = keras.Sequential(
    [
        keras.Input((6, 6, 1)),
        layers.experimental.preprocessing.Rescaling(1 / 255),
        layers.RandomFlip("horizontal"),
        layers.Conv2D(3, 3, padding="same", use_bias=False),
        layers.Activation("relu"),
        layers.MaxPooling2D(2),
        layers.Flatten(),
        layers.BatchNormalization(momentum=0.8),
        layers.Dense(1),
    ]
)
model.compile(keras.optimizers.SGD(0.05), keras.losses.BinaryCrossentropy(from_logits=True))
model.fit(data, epochs=2, verbose=0)
print(np.array(model(images[:4])).ravel())
