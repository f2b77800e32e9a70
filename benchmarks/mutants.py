"""Slips of one token in a script: another constant or operator, or an argument, layer or line left out."""

import ast
import random
from collections.abc import Iterator
from typing import NamedTuple

_WORDS = [
    ("relu", "tanh", "sigmoid"),
    ("same", "valid"),
    ("SAME", "VALID"),
    ("mse", "mae"),
    ("adam", "rmsprop", "sgd"),
    ("horizontal", "vertical"),
    ("concat", "sum"),
]
_OPERATORS = {ast.Add: "-", ast.Sub: "+", ast.Mult: "/", ast.Div: "*", ast.Lt: ">", ast.Gt: "<", ast.GtE: "<"}
# Another seed gives other numbers from the same program, and these calls say nothing of what it computes.
_LEFT_ALONE = ("seed", "RandomState", "default_rng", "verbose")


class Mutant(NamedTuple):
    line: int
    was: str
    now: str
    source: str

    def __str__(self) -> str:
        return f"line {self.line}: {self.was[:60]!r} -> {self.now!r}"


def mutants_of(source: str, seed: str) -> list[Mutant]:
    """All of them, in an order that depends on `seed` alone."""
    chance = random.Random(seed)
    starts = [0]
    for line in source.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    found = []
    for (line, column), (last, end), text in _edits(ast.parse(source), chance):
        start, stop = starts[line - 1] + column, starts[last - 1] + end
        rest = source[stop:] if text else source[stop:].removeprefix(",")
        found.append(Mutant(line, source[start:stop], text, source[:start] + text + rest))
    chance.shuffle(found)
    return found


def _edits(node: ast.AST, chance: random.Random) -> Iterator[tuple[tuple[int, int], tuple[int, int], str]]:
    name = node.arg if isinstance(node, ast.keyword) else ast.unparse(node.func) if isinstance(node, ast.Call) else ""
    if name and name.rpartition(".")[2] in _LEFT_ALONE:
        return
    if isinstance(node, ast.Constant) and (text := _other(node.value, chance)):
        yield *_span(node), text
    elif isinstance(node, ast.keyword):
        yield *_span(node), ""
    elif isinstance(node, ast.List):
        yield from ((*_span(each), "") for each in node.elts if isinstance(each, ast.Call))
    elif isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        yield *_span(node), f"({ast.unparse(node.left)}) {_OPERATORS[type(node.op)]} ({ast.unparse(node.right)})"
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in _OPERATORS:
        yield _span(node.left)[1], _span(node.comparators[0])[0], f" {_OPERATORS[type(node.ops[0])]} "
    elif _can_be_left_out(node):
        yield *_span(node), "pass"
    for child in ast.iter_child_nodes(node):
        yield from _edits(child, chance)


def _other(value: object, chance: random.Random) -> str:
    if isinstance(value, bool):
        return str(not value)
    if isinstance(value, int):
        return str(value + chance.choice((1, 1, -1, value or 2)))
    if isinstance(value, float):
        return repr(float(f"{value * chance.choice((0.5, 0.9, 1.1, 2)) or 0.1:.4g}"))
    others = [word for words in _WORDS if value in words for word in words if word != value]
    return repr(chance.choice(others)) if others else ""


def _can_be_left_out(node: ast.AST) -> bool:
    """A call for its effect, or a line that changes a name which is already set. Not a `print`, which is the result."""
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0]) in {each.id for each in ast.walk(node.value) if isinstance(each, ast.Name)}
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    return isinstance(node, ast.AugAssign) or (is_call and not ast.unparse(node).startswith("print("))


def _span(node: ast.AST) -> tuple[tuple[int, int], tuple[int, int]]:
    return (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
