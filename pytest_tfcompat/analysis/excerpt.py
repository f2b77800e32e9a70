"""A program made from single lines, such as a traceback's, with the imports and classes that they usually stand in."""

import ast
import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from keyword import iskeyword

_IMPORTS = """\
import h5py, numpy, numpy as np, tensorflow, tensorflow as tf
import tensorflow.compat.v1 as v1, tensorflow.compat.v1 as tf1, tensorflow.keras.backend as K
from tensorflow import keras
from tensorflow.keras import activations, backend, callbacks, initializers, layers, models, optimizers, utils"""
# By the name of a method: the class that has it, and the usual names of its first parameter.
_METHODS = {
    r"call": ("tf.keras.layers.Layer", "inputs|input|x"),
    r"build|compute_output_shape": ("tf.keras.layers.Layer", r"input_shapes?|shape"),
    r"(?:train|test|predict)_step": ("tf.keras.Model", "data"),
    r"on_\w+_(?:begin|end)": ("tf.keras.callbacks.Callback", "epoch|batch"),
    r"update_state|result|reset_states?": ("tf.keras.metrics.Metric", "y_true"),
}
# What a variable usually is, by the attribute that is asked of it.
_RECEIVERS = {
    "shape|get_shape|dtype": "tf.keras.Input(())",
    "attrs": "h5py.File()",
}
_CLOSING = {"(": ")", "[": "]", "{": "}"}


def program_of(lines: Sequence[tuple[str, str]], full_name: Callable[[str], str]) -> tuple[str, list[int]]:
    """The program, and the number that each line has in it. `lines` are pairs of a function's name and a line of it.

    `full_name` says which of TensorFlow's names a bare one such as `Dense` is, or gives nothing.
    """
    program, numbers = _IMPORTS.split("\n"), []
    for index, (function, line) in enumerate(lines):
        statement = _completed(line)
        for word in re.findall(r"(?<![\w.])(\w*[A-Z_]\w*)(?=[(.])", statement):
            program += [f"{word} = {name}"] if (name := full_name(word)) else []
        for attributes, usual in _RECEIVERS.items():
            receivers = re.findall(rf"(?<![\w.])(?!(?:tf|np|K|self)\.)([a-z]\w*)\.(?:{attributes})\b", statement)
            program += [f"{receiver} = {usual}" for receiver in receivers if not iskeyword(receiver)]
        base, first = next((found for name, found in _METHODS.items() if re.fullmatch(name, function)), ("", ""))
        parameter = re.search(rf"(?<![\w.])(?:{first})\b(?!=)", statement) if base else None
        if re.search(r"\by_(?:true|pred)\b", statement) and not base:
            program += [f"class _{index}(tf.keras.losses.Loss):", " def call(self, y_true, y_pred):"]
        elif base:
            program += [
                f"class _{index}({base}):",
                f" def {function}(self, {parameter[0] if parameter else '_'}, logs):",
            ]
        else:
            program.append(f"def _{index}():")
        program.append(f"  {statement}")
        numbers.append(len(program))
    return "\n".join(program) + "\n", numbers


def _completed(line: str) -> str:
    """A line that begins a block, or is part of a longer statement, as a whole statement. Else `pass`."""
    line = re.sub(r"""\s+#[^'"]*$|\\$|^(?:el(?=if )|@)""", "", line.strip())
    opened: list[str] = []
    missing = ""
    for sign in re.sub(r"""'[^']*'|"[^"]*"|[^][(){}]""", "", line):
        if sign in _CLOSING:
            opened.append(_CLOSING[sign])
        elif opened:
            opened.pop()
        else:
            missing = {")": "_(", "]": "[", "}": "{"}[sign] + missing
    whole = missing + line + "".join(reversed(opened))
    for text in (whole, f"{whole} pass", f"{whole}: pass", f"_({whole})", f"{{{whole}}}"):
        with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if ast.parse(text).body and "import *" not in text:
                return text
    return "pass"
