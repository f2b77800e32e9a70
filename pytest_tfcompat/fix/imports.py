"""Edits to import statements: a name that has moved, the switch to 1.x's behaviour, and staying on Keras 2."""

import ast
import re
from collections.abc import Callable, Iterator

from pytest_tfcompat.fix.code import Code, Replacement, Unfit
from pytest_tfcompat.fix.spelling import Spelling, bindings

Import = ast.Import | ast.ImportFrom
_KERAS_2 = "TF_USE_LEGACY_KERAS"
_PRIVATE_KERAS = "tf.python.keras"
_MODE_SWITCHES = ("disable_v2_behavior", "enable_eager_execution")


def imports_of(code: Code, *packages: str) -> list[Import]:
    """The statements that import from any of these top-level packages, in order."""
    found = (node for node in ast.walk(code.tree) if isinstance(node, Import))
    ours = (node for node in found if any(module.partition(".")[0] in packages for module in _modules(node)))
    return sorted(ours, key=lambda node: node.lineno)


def _modules(statement: Import) -> list[str]:
    if isinstance(statement, ast.Import):
        return [alias.name for alias in statement.names]
    return [] if statement.level else [statement.module or ""]


def add_import(code: Code, line: str) -> Replacement:
    """Before the first import from a framework, or else the first statement that may follow an import."""
    body = [node for node in code.tree.body if getattr(node, "module", "") != "__future__"]
    body = body[1:] if ast.get_docstring(code.tree) is not None and not code.is_cell else body
    first = next((node for node in imports_of(code, "tensorflow", "keras", "tf_keras") if node in body), body[0])
    if getattr(first, "decorator_list", ()):
        raise Unfit
    return code.line_before(first, line)


def moved(code: Code, alias: ast.alias, path: str) -> list[Replacement]:
    """Import `path` under the name that `alias` binds."""
    statement, local = code.parents[alias], alias.asname or alias.name
    if not isinstance(statement, Import):
        raise Unfit
    line = import_of(path, local)
    if len(statement.names) == 1:
        return [code.swap(statement, line)]
    return [*removed(code, alias), code.line_after(statement, line)]


def import_of(path: str, local: str) -> str:
    module, _, name = re.sub(r"^tf\b", "tensorflow", path).rpartition(".")
    if "." in local or not module:
        raise Unfit
    if local == "*":
        return f"from {module}.{name} import *"
    return f"from {module} import {name}" + ("" if local == name else f" as {local}")


def removed(code: Code, alias: ast.alias) -> list[Replacement]:
    statement = code.parents[alias]
    assert isinstance(statement, Import)
    if len(statement.names) > 1:
        return code.without([code.bounds(each) for each in statement.names], statement.names.index(alias))
    start, end = code.bounds(statement)
    if statement not in code.tree.body or not (ending := re.compile(r"[ \t]*(\r?\n|$)").match(code.text, end)):
        return [code.swap(statement, "pass")]
    return [Replacement(start - len(code.indent_of(statement)), ending.end(), "")]


def from_tf_keras(code: Code, use: ast.AST) -> list[Replacement]:
    """For `K.mean(x)`, import `K` from tf.keras, which keeps what Keras 3's own `backend` has dropped."""
    named = use.func if isinstance(use, ast.Call) else use
    local = getattr(getattr(named, "value", None), "id", "")
    for statement in imports_of(code, "keras"):
        for alias, (bound, path) in zip(statement.names, bindings(statement), strict=True):
            if bound == local and path != "keras":
                return moved(code, alias, f"tf.{path}")
    return []


def through_compat_v1(code: Code) -> Iterator[Replacement]:
    """`import tensorflow as tf` becomes `import tensorflow.compat.v1 as tf`."""
    for statement in imports_of(code, "tensorflow"):
        for alias in statement.names if isinstance(statement, ast.Import) else ():
            if alias.name == "tensorflow":
                yield code.swap(alias, f"tensorflow.compat.v1 as {alias.asname or 'tensorflow'}")


def has_chosen_a_mode(code: Code) -> bool:
    return any(getattr(node, "attr", "") in _MODE_SWITCHES for node in ast.walk(code.tree))


def switch_to_1x(code: Code, spelling: Spelling) -> list[Replacement]:
    """Right after TensorFlow is imported, since any later line may make a tensor."""
    for statement in imports_of(code, "tensorflow"):
        for local, path in bindings(statement):
            if path in ("tf", "tf.compat.v1"):
                return [code.line_after(statement, f"{local}{'.compat.v1' * (path == 'tf')}.disable_v2_behavior()")]
    first = imports_of(code, "tensorflow", "keras", "tf_keras")[0]
    return [code.line_after(first, spelling.of_code("tf.compat.v1.disable_v2_behavior()"))]


def to_tf_keras(code: Code) -> Iterator[Replacement]:
    """`import keras` becomes `import tf_keras as keras`, and `from keras.x import y` takes `tf_keras.x`."""
    for statement in imports_of(code, "keras"):
        if isinstance(statement, ast.ImportFrom):
            start = code.text.index("keras", code.bounds(statement)[0])
            yield Replacement(start, start, "tf_")
            continue
        for alias in (alias for alias in statement.names if alias.name.partition(".")[0] == "keras"):
            yield code.swap(alias, f"tf_{alias.name} as {alias.asname}" if alias.asname else "tf_keras as keras")


def to_public_keras(code: Code, exists: Callable[[str], bool]) -> Iterator[Replacement]:
    """`from tensorflow.python.keras.layers.core import Dense` takes `tensorflow.keras.layers`."""
    for statement in imports_of(code, "tensorflow"):
        bound = list(bindings(statement))
        if all(f"{path}.".startswith(f"{_PRIVATE_KERAS}.") for _, path in bound):
            lines = [import_of(_public_name(path, exists), local) for local, path in bound]
            yield code.swap(statement, (code.newline + code.indent_of(statement)).join(lines))


def _public_name(private: str, exists: Callable[[str], bool]) -> str:
    *modules, name = f"tf.keras{private.removeprefix(_PRIVATE_KERAS)}".split(".")
    if name == "*":
        return ".".join(modules[:3])
    shorter = [".".join([*modules[:kept], name]) for kept in range(len(modules), 1, -1)]
    for candidate in (*shorter, f"tf.keras.layers.{name}") if shorter else ("tf.keras",):
        if exists(candidate):
            return candidate
    raise Unfit


def asks_for_keras_2(code: Code) -> bool:
    return _KERAS_2 in code.text


def switch_to_keras_2(code: Code) -> list[Replacement]:
    """TensorFlow reads the variable while it is imported, perhaps by another library. So this precedes them all."""
    statements = (node for node in code.tree.body if getattr(node, "module", "") != "__future__")
    first = next(node for node in statements if any(isinstance(inner, Import) for inner in ast.walk(node)))
    setting = f'os.environ["{_KERAS_2}"] = "1"'
    if isinstance(first, ast.Import) and [(each.name, each.asname) for each in first.names] == [("os", None)]:
        return [code.line_after(first, setting)]
    if getattr(first, "decorator_list", ()):
        raise Unfit
    return [code.line_before(first, f"import os{code.newline}{setting}")]
