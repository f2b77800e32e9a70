"""Does the watcher change a program? `python benchmarks/unchanged.py COUNT RELEASE...`

Generated Keras models run bare and watched. Each prints its predictions, and the mode that each layer was called in.
A model without noise is trained first. One with noise draws other numbers when watched, so it predicts untrained.
"""

import random
import sys

from forking import Forks, open_forks
from verdicts import computes_otherwise

_PLAIN = [
    "Dense(3, activation='tanh')",
    "BatchNormalization()",
    "Conv1D(3, 2, padding='same')",
    "SimpleRNN(3, return_sequences=True, unroll=True)",
    "TimeDistributed(layers.Dense(3))",
    "PReLU()",
]
_NOISY = [
    "Dropout(0.3)",
    "GaussianNoise(0.1)",
    "AlphaDropout(0.2)",
    "LSTM(3, return_sequences=True, dropout=0.2, unroll=True)",
    "GRU(3, return_sequences=True, recurrent_dropout=0.2, unroll=True)",
]
_HEAD = """\
import numpy as np
from tensorflow import keras
layers = keras.layers
rng = np.random.RandomState(0)
x = rng.rand(8, 2, 3).astype("float32")
modes = set()

class Mode(layers.Layer):
    def call(self, x, training=None):
        modes.add((self.name, training is True))
        return x + 0

def run(stack, has_noise):
    modes.clear()
    h = inputs = keras.Input((2, 3))
    for number, layer in enumerate(stack):
        h = Mode(name="after_%d" % number)(layer(h))
    model = keras.Model(inputs, h)
    model.set_weights([rng.uniform(0.1, 0.6, each.shape) for each in model.get_weights()])
    model.compile(keras.optimizers.SGD(0.0 if has_noise else 0.1), "mse")
    if has_noise:
        print("RESULT", model.predict_on_batch(x).ravel()[:6].tolist())
    model.fit(x, x, batch_size=4, shuffle=False, verbose=0)
    print("RESULT", sorted(modes), has_noise or model.predict_on_batch(x).ravel()[:6].tolist())
"""


def script(count: int, seed: str) -> str:
    chance, calls = random.Random(seed), []
    for number in range(count):
        stack = chance.choices(_PLAIN, k=2) + chance.sample(_NOISY, 2 * (number % 2))
        chance.shuffle(stack)
        calls.append(f"run([{', '.join('layers.' + each for each in stack)}], {bool(number % 2)})\n")
    return _HEAD + "".join(calls)


def changed(forks: Forks, release: str, count: int) -> list[tuple[str, str]]:
    """Each line of results that differs, bare and watched."""
    source = script(count, release)
    assert forks.bare(release, source), f"The models fail on {release}."
    bare = _results(forks.last_output)
    report = forks.compare(release, release, None, source)
    assert (report["verdict"], len(bare)) == ("same", count + count // 2), report
    return [pair for pair in zip(bare, _results(forks.last_output), strict=True) if computes_otherwise(*pair, 1e-5)]


def _results(output: str) -> list[str]:
    return [line for line in output.splitlines() if line.startswith("RESULT")]


if __name__ == "__main__":
    for name in sys.argv[2:]:
        with open_forks() as opened:
            print(f"{name}: of {sys.argv[1]} models, these change: {changed(opened, name, int(sys.argv[1]))}")
