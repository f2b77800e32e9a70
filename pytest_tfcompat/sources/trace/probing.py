"""Putting probes into a file's source. worker/trace/probes.py shows each kind.

The program and autograph both read the changed source, so probes work in every process and thread, and in traced
functions. No library runs any slower.
"""

import ast
import builtins
import re
import sys
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pytest_tfcompat.sources.trace.facts import Key, key_of

MAX_NESTING = 12  # Before 3.9, Python's parser overflows at about 90 brackets.

_BUILTINS = frozenset(dir(builtins))
# Methods that are nearly always Python's own, and are common in hot loops.
_PLAIN_METHODS = frozenset({*dir(str), *dir(list), *dir(dict), *dir(set)}) - {"add", "pop", "update", "__init__"}
_PLAIN_MODULES = sys.stdlib_module_names | {"numpy", "six", "pytest"}
_MAY_BE_OBJECTS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.BinOp, ast.IfExp, ast.BoolOp)
# Their parts are not evaluated as written, or must stay as they are.
_LEFT_ALONE = frozenset({"annotation", "returns", "decorator_list", "pattern", "type_params"})
_COMPILED = re.compile(r"jit|numba|vectorize$|cython|script")  # decorators that compile a function's bytecode


class Probe(NamedTuple):
    """A mark stands for `lines`. Any other probe stands for the expression `key`, and has its `arguments`."""

    file: str
    lines: list[int]
    key: Key | None = None
    arguments: Sequence[ast.expr | ast.keyword] = ()


class Vocabulary(NamedTuple):
    """Which names are worth a probe. Probes in the user's own hot loops would cost much and show nothing."""

    of_libraries: Container[str]  # the last word of every name and member that a library has
    functions: Container[str]  # the names that the project defines with `def`

    def is_own(self, callee: str) -> bool:
        return callee in self.functions and callee not in self.of_libraries


@dataclass(frozen=True)
class Probed:
    """`added` are the numbers of the lines that were added to make `code`."""

    code: str
    added: tuple[int, ...]

    def old_line(self, line: int) -> int:
        return line - sum(each < line for each in self.added)


class Prober:
    """Puts probes into one file, and appends them to `probes`, where each has its number."""

    def __init__(self, file: str, code: str, tree: ast.Module, probes: list[Probe], vocabulary: Vocabulary) -> None:
        self._file, self._tree, self._probes, self._vocabulary = file, tree, probes, vocabulary
        self._lines = [line.encode() for line in code.split("\n")]
        # By line: a column, an order within it, the text to put there, and how many bytes that replaces.
        self._inserts: dict[int, list[tuple[int, int, str, int]]] = {}
        self._above: dict[int, list[str]] = {}  # lines to add, by the line that follows them
        self._count = 0
        self._imported, self._modules, self._plain, self._own_attributes = _known_names(tree)

    def probed(self, header: str) -> Probed:
        """`header` is a simple statement that defines the probes."""
        body = [each for each in self._tree.body if not _must_come_first(each)]
        if body:
            self._before(body[0], header)
            self._block(body)
        lines: list[str] = []
        added = []
        for number, line in enumerate(self._lines, 1):
            for text in self._above.get(number, ()):
                lines.append(text)
                added.append(len(lines))
            pieces, done = [], 0
            for column, _, text, replaced in sorted(self._inserts.get(number, ())):
                gap = b" " if text[:1] == "_" and line[column - 1 : column].isalnum() else b""  # as in `in(a).b`
                pieces += [line[done:column], gap, text.encode()]
                done = column + replaced
            lines.append(b"".join([*pieces, line[done:]]).decode())
        return Probed("\n".join(lines), tuple(added))

    def _block(self, body: Sequence[ast.stmt]) -> None:
        """A statement gets a mark of its own, unless it surely runs whenever the one before it does."""
        mark: Probe | None = None
        for statement in body:
            if _must_come_first(statement):
                continue
            if mark is None:
                self._before(statement, f"_tfcompat_ran[{len(self._probes)}]")
                self._probes.append(mark := Probe(self._file, []))
            count = len(self._probes)
            self._statement(statement, mark)
            if len(self._probes) > count or not isinstance(statement, ast.Assign | ast.AugAssign | ast.Pass):
                mark = None

    def _before(self, statement: ast.stmt, text: str) -> None:
        first = _first_line(statement, self._lines)
        line = self._lines[first - 1]
        indent = line[: len(line) - len(line.lstrip())]
        if hasattr(statement, "body") or isinstance(statement, ast.Match):
            self._above.setdefault(first, []).append(indent.decode() + text)
        else:
            self._insert(first, statement.col_offset, f"{text}; ")

    def _statement(self, node: ast.stmt, mark: Probe) -> None:
        blocks = list(_blocks(node))
        last = _first_line(blocks[0][0], self._lines) - 1 if blocks else node.end_lineno or node.lineno
        mark.lines.extend(range(_first_line(node, self._lines), max(last, node.lineno) + 1))
        if any(_COMPILED.search(_dotted(each)) for each in getattr(node, "decorator_list", ())):
            mark.lines.extend(range(node.lineno, (node.end_lineno or 0) + 1))
            return
        if isinstance(node, ast.ClassDef):
            for base in node.bases:
                if isinstance(base, _MAY_BE_OBJECTS) and _root(base) not in self._plain:
                    self._around(base, f"_tfcompat_base[{self._new(base)}, ", "]")
        elif isinstance(node, ast.Assign) and self._is_probed_target(target := node.targets[0], node.value):
            assert isinstance(target, ast.Attribute)
            number, owner = self._new(target, [node.value]), _dotted(target.value)
            self._around(node.value, f"_tfcompat_set[{number}, (", f"), {owner}, {target.attr!r}]", 1)
        else:
            self._children(node, 0)
        for block in blocks:
            if isinstance(node, ast.If) and block is node.orelse and self._is_elif(block[0]):
                self._statement(block[0], mark)
            else:
                self._block(block)

    def _is_elif(self, node: ast.stmt) -> bool:
        return isinstance(node, ast.If) and self._lines[node.lineno - 1].lstrip().startswith(b"elif")

    def _is_probed_target(self, target: ast.expr, value: ast.expr) -> bool:
        """The owner is evaluated once more for the probe, so it must be a plain dotted name."""
        if not isinstance(target, ast.Attribute) or isinstance(value, ast.Yield | ast.YieldFrom):
            return False
        owner = _dotted(target.value, through_calls=False)
        is_known = owner == "self" or _root(target) in self._modules or target.attr not in self._vocabulary.of_libraries
        return bool(owner) and "__" not in owner and not is_known

    def _children(self, node: ast.AST, depth: int) -> None:
        for field, value in ast.iter_fields(node):
            for child in () if field in _LEFT_ALONE else value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST) and not isinstance(child, ast.stmt):
                    self._expression(child, depth)

    def _expression(self, node: ast.AST, depth: int) -> None:
        if depth >= MAX_NESTING or isinstance(node, ast.JoinedStr | ast.Name | ast.Constant):
            return
        if isinstance(node, ast.Call):
            self._call(node, depth)
        elif isinstance(node, ast.Attribute) and self._is_probed_read(node):
            self._around(node.value, f"_tfcompat_read[{self._new(node)}, ", f", {node.attr!r}]", depth + 1)
        elif not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            self._children(node, depth)

    def _is_probed_read(self, node: ast.Attribute) -> bool:
        is_own = _dotted(node.value, through_calls=False) == "self" and node.attr in self._own_attributes
        may_matter = isinstance(node.ctx, ast.Load) and node.attr in self._vocabulary.of_libraries and not is_own
        return may_matter and self._is_probed_member(node)

    def _is_probed_member(self, node: ast.Attribute) -> bool:
        owner = node.value
        is_known = _dotted(owner, through_calls=False).partition(".")[0] in self._modules or _dotted(owner) == "super"
        return isinstance(owner, _MAY_BE_OBJECTS) and not is_known and not node.attr.startswith("__")

    def _call(self, node: ast.Call, depth: int) -> None:
        callee, arguments = node.func, list[ast.expr | ast.keyword]([*node.args, *node.keywords])
        name = _dotted(callee, through_calls=False)
        if name == "getattr" and len(node.args) == 2 and ast.Starred not in map(type, node.args):
            self._getattr(node, depth)
            return
        is_method = isinstance(callee, ast.Attribute) and self._is_probed_member(callee)
        is_plain = isinstance(callee, ast.Attribute) and callee.attr in _PLAIN_METHODS and (is_method or not name)
        is_own = self._vocabulary.is_own(callee.attr if isinstance(callee, ast.Attribute) else name)
        is_own = is_own and (is_method or name in self._imported)
        if is_plain or is_own or name.partition(".")[0] in self._plain or "autograph" in name:
            self._expression(callee.value if isinstance(callee, ast.Attribute) else callee, depth)
        elif is_method and isinstance(callee, ast.Attribute) and self._ends_with_member(callee):
            self._insert(callee.lineno, callee.col_offset, f"_tfcompat_method[{self._new(node, arguments)}, ")
            self._expression(callee.value, depth + 1)
            member = f".{callee.attr}".encode()
            end = (callee.end_col_offset or 0) - len(member)
            self._insert(callee.end_lineno or 0, end, f", {callee.attr!r}]", len(member))
        elif isinstance(callee, _MAY_BE_OBJECTS):
            self._around(callee, f"_tfcompat_call[{self._new(node, arguments)}, ", "]", depth + 1)
        for argument in arguments:
            self._expression(argument, depth + 1)

    def _getattr(self, node: ast.Call, depth: int) -> None:
        owner, name = node.args
        if _root(owner) in self._plain or self._lines[node.lineno - 1][node.col_offset :][:8] != b"getattr(":
            return
        self._insert(node.lineno, node.col_offset + 8, f"*_tfcompat_getattr[{self._new(node)}, ")
        self._expression(owner, depth + 2)
        self._expression(name, depth + 2)
        self._insert(node.end_lineno or 0, (node.end_col_offset or 0) - 1, "]")

    def _ends_with_member(self, node: ast.Attribute) -> bool:
        """Whether nothing stands between the dot and the name."""
        return self._lines[(node.end_lineno or 0) - 1][: node.end_col_offset].endswith(f".{node.attr}".encode())

    def _new(self, node: ast.expr, arguments: Sequence[ast.expr | ast.keyword] = ()) -> int:
        self._probes.append(Probe(self._file, [], key_of(node), arguments))
        return len(self._probes) - 1

    def _around(self, node: ast.expr, before: str, after: str, depth: int = MAX_NESTING) -> None:
        """Put text around `node`, and probes within it."""
        self._insert(node.lineno, node.col_offset, before)
        self._expression(node, depth)
        self._insert(node.end_lineno or 0, node.end_col_offset or 0, after)

    def _insert(self, line: int, column: int, text: str, replaced: int = 0) -> None:
        self._count += 1
        self._inserts.setdefault(line, []).append((column, self._count, text, replaced))


class _Names(NamedTuple):
    imported: set[str]  # and bound in no other way
    modules: set[str]  # of those, the ones from TensorFlow or from a plain module
    plain: set[str]  # names that surely are not TensorFlow's
    attributes: set[str]  # that the file sets or defines


def _known_names(tree: ast.Module) -> _Names:
    imported: dict[str, set[str]] = {}
    modules, bound, attributes = set(), set(), set()
    functions = {each.name for each in tree.body if isinstance(each, ast.FunctionDef) and not each.decorator_list}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound.add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.FunctionDef) or (isinstance(node, ast.Attribute) and type(node.ctx) is ast.Store):
            attributes.add(node.name if isinstance(node, ast.FunctionDef) else node.attr)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                name = alias.asname or alias.name.partition(".")[0]
                source = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else alias.name
                imported.setdefault(name, set()).add(top := source.partition(".")[0])
                if top in _PLAIN_MODULES or top in ("tensorflow", "keras"):
                    modules.add(name)
    plain = {name for name, sources in imported.items() if sources <= _PLAIN_MODULES}
    plain |= (functions | _BUILTINS) - imported.keys()
    return _Names(imported.keys() - bound, modules - bound, plain - bound, attributes)


def _blocks(node: ast.stmt) -> Iterator[list[ast.stmt]]:
    parts = (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ()))
    return filter(None, (getattr(part, name, None) for part in parts for name in ("body", "orelse", "finalbody")))


def _must_come_first(node: ast.stmt) -> bool:
    if isinstance(node, ast.ImportFrom):
        return node.module == "__future__"
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _first_line(node: ast.stmt, lines: Sequence[bytes]) -> int:
    """That of its first decorator's `@`, if it has one."""
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    line = decorators[0].lineno if decorators else node.lineno
    while decorators and not lines[line - 1].lstrip().startswith(b"@"):
        line -= 1
    return line


def _dotted(node: ast.expr, *, through_calls: bool = True) -> str:
    """`a.b` for `a.b`, and for `a.b(x)`. Empty for any other expression."""
    if isinstance(node, ast.Attribute):
        return (owner := _dotted(node.value, through_calls=False)) and f"{owner}.{node.attr}"
    if isinstance(node, ast.Call) and through_calls:
        return _dotted(node.func, through_calls=False)
    return node.id if isinstance(node, ast.Name) else ""


def _root(node: ast.expr) -> str:
    return _dotted(node, through_calls=False).partition(".")[0]
