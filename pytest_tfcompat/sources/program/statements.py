"""The statements of the user's code, and which ones feed a given line."""

import ast
import copy
import warnings
from contextlib import suppress
from typing import NamedTuple

_LOOPS = ("fit", "evaluate", "predict", "train_on_batch", "test_on_batch", "predict_on_batch")
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


class Statement(NamedTuple):
    """`text` leaves out layout, comments and the statements nested in it. `target` is what it assigns to."""

    file: str
    lines: range
    text: str
    target: str
    node: ast.stmt

    @property
    def key(self) -> str:
        return f"{self.file}:{self.lines.start}"


def statements_of(file: str, source: str) -> list[Statement]:
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt))
        return sorted((_statement(file, node) for node in nodes), key=lambda each: each.lines.start)
    return []


def _statement(file: str, node: ast.stmt) -> Statement:
    head = copy.copy(node)
    vars(head).update({name: [] for name in _BLOCKS if isinstance(getattr(node, name, None), list)})
    ends = (getattr(each, "end_lineno", 0) for child in ast.iter_child_nodes(head) for each in ast.walk(child))
    last = max([node.lineno, *ends]) if hasattr(node, "body") else node.end_lineno or node.lineno
    target = ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else ""
    return Statement(file, range(node.lineno, last + 1), ast.unparse(head), target, head)


def bare_numbers(node: ast.AST) -> list[float]:
    """Those outside any call: `[1]` for `model, step = Model(8), 1`."""
    if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        return [node.value]
    inside = () if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    return [number for child in inside for number in bare_numbers(child)]


def feeding(statements: list[Statement], line: int, *, data_only: bool = False) -> list[Statement]:
    """The statement at `line`, and those before it that set or use the names that it depends on. The nearest first."""
    earlier = [each for each in statements if each.lines.start <= line]
    if not earlier:
        return []
    found = [earlier.pop()]
    roots = (data_only and _data_arguments(found[0].node)) or [found[0].node]
    modules = {
        (alias.asname or alias.name).partition(".")[0]
        for each in statements
        if isinstance(each.node, ast.Import | ast.ImportFrom)
        for alias in each.node.names
    }
    wanted = {name for root in roots for name in _names(root)} - modules
    for statement in reversed(earlier):
        if wanted & _changed_names(statement.node):
            found.append(statement)
            wanted |= _names(statement.node) - modules
    return found


def _data_arguments(statement: ast.stmt) -> list[ast.AST]:
    """What it hands to a Keras loop or to a session as data."""
    for call in ast.walk(statement):
        if isinstance(call, ast.Call) and (name := getattr(call.func, "attr", "")) in (*_LOOPS, "run"):
            named = [each.value for each in call.keywords if each.arg in ("x", "y", "feed_dict")]
            return [*call.args[name == "run" : 2], *named]
    return []


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _changed_names(node: ast.stmt) -> set[str]:
    """The names that it assigns to, or into, or whose method it calls for the effect."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and isinstance(node.value.func, ast.Attribute):
        return _names(node.value.func)
    stored = (each for each in ast.walk(node) if isinstance(getattr(each, "ctx", None), ast.Store))
    return {name for each in stored for name in _names(each)}
