"""Embeddings and a recurrent layer over token ids: 2.15 to 2.22."""

import numpy as np
from tensorflow import keras
from tensorflow.keras import layers

rng = np.random.RandomState(0)
tokens = rng.randint(1, 12, size=(32, 4))
labels = (tokens[:, :1] > 5).astype("float32")
model = keras.Sequential(
    [
        layers.Embedding(12, 4),
        layers.SimpleRNN(5, dropout=0.2, unroll=True),
        layers.Dropout(0.3),
        layers.Dense(1, activation="sigmoid"),
    ]
)
model.compile(keras.optimizers.SGD(0.5, clipnorm=1.0), "binary_crossentropy")
model.fit(tokens, labels, batch_size=8, epochs=2, verbose=0)
print("positive", np.array(model(tokens[:3])).ravel())
