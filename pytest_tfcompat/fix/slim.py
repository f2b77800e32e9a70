"""Moving contrib's slim, layers and arg_scope to the package tf-slim."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from pytest_tfcompat.files import read_text, shipped
from pytest_tfcompat.fix import definitions, imports
from pytest_tfcompat.fix.code import Code, Replacement
from pytest_tfcompat.fix.spelling import Spelling, bindings
from pytest_tfcompat.model.edit import Edit

EDIT = Edit(requires="tf-slim")
REASON = "contrib's slim and layers became the package tf-slim."
_CONTRIB = re.compile(r"tf\.(?:compat\.v1\.)?contrib\.(?:slim|layers|framework)(?:\.python\.slim)?(?=\.|$)")
_WHY = "  # tf-slim 1.1.0 looks for it where it no longer is."
# By the words that show that a file needs them.
_REPAIRS = {
    "batch_norm|dropout|nets": "tf_slim.utils.ops.Tensor = tf.Tensor",
    "batch_norm|nets": (
        "tf_slim.layers.normalization_layers.BatchNormalization = tf.compat.v1.layers.BatchNormalization"
    ),
}


@cache
def _members() -> frozenset[str]:
    return frozenset(read_text(shipped("matrix") / "tf-slim.txt").splitlines()[1:])


def new_name(path: str) -> str:
    """`tf.contrib.layers.conv2d` is `tf_slim.conv2d`. Empty for what tf-slim lacks."""
    if not (found := _CONTRIB.match(path)):
        return ""
    rest = path[found.end() :]
    return f"tf_slim{rest}" if not rest or rest.split(".")[1] in _members() else ""


def moved(code: Code, spelling: Spelling) -> Iterator[Replacement]:
    """A module that is bound to a name moves only if tf-slim has all that the code takes from it."""
    for statement in imports.imports_of(code, "tensorflow"):
        pairs = [(local, new_name(path)) for local, path in bindings(statement)]
        if all(new and _can_move(code, local, new) for local, new in pairs):
            lines = [
                f"import tf_slim as {local}" if new == "tf_slim" else imports.import_of(new, local)
                for local, new in pairs
            ]
            yield code.swap(statement, (code.newline + code.indent_of(statement)).join(lines))
    for node in ast.walk(code.tree):
        if isinstance(node, ast.Attribute) and new_name(spelling.path_of(node)) == "tf_slim":
            parent = code.parents[node]
            if isinstance(parent, ast.Attribute):
                fits = parent.attr in _members()
            else:
                fits = isinstance(parent, ast.Assign) and _can_move(code, ast.unparse(parent.targets[0]), "tf_slim")
            if fits:
                yield code.swap(node, spelling.of_code("tf_slim.name").removesuffix(".name"))


def _can_move(code: Code, local: str, new: str) -> bool:
    uses = (node for node in ast.walk(code.tree) if isinstance(node, ast.Attribute))
    taken = {node.attr for node in uses if isinstance(node.value, ast.Name) and node.value.id == local}
    return new != "tf_slim" or taken <= _members()


def repairs(code: Code, spelling: Spelling) -> list[Replacement]:
    """The first that `code` lacks. Two of TensorFlow's internals that tf-slim uses have moved since its release."""
    frameworks = imports.imports_of(code, "tensorflow", "tf_slim")
    later = (node for node in code.tree.body if frameworks and node.lineno > frameworks[0].lineno)
    line = next((node.lineno for node in later if not isinstance(node, imports.Import)), 0)
    for words, statement in _REPAIRS.items():
        is_needed = line and "tf_slim" in code.text and re.search(rf"\b({words})\b", code.text)
        if is_needed and (added := definitions.added([code], spelling, statement + _WHY, line)):
            return added
    return []
