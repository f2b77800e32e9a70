"""How a file spells the names that an edit uses, given what it imports."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from pytest_tfcompat.analysis.interpret.paths import SURVEYED
from pytest_tfcompat.analysis.interpret.project import library_path
from pytest_tfcompat.fix.code import Unfit

_NAME = re.compile(
    r"(?<![\w.$'\"])(tf|np|numpy|keras|tf_keras|tf_slim|h5py|google|os|collections|functools|inspect)((?:\.[A-Za-z_]\w*)+)"
)
_V1 = "tf.compat.v1"
_IMPORTS = {"tf": ("tf", "import tensorflow as tf"), "numpy": ("np", "import numpy as np")}


def bindings(statement: ast.AST) -> Iterator[tuple[str, str]]:
    """The names that an import binds, each with the path that it stands for."""
    if isinstance(statement, ast.Import):
        for alias in statement.names:
            whole = alias.name if alias.asname else alias.name.partition(".")[0]
            yield alias.asname or whole, library_path(whole)
    elif isinstance(statement, ast.ImportFrom) and statement.module and not statement.level:
        for alias in statement.names:
            yield alias.asname or alias.name, library_path(f"{statement.module}.{alias.name}")


class _Imported(NamedTuple):
    place: tuple[int, int]  # the number of its tree, and the line of the top-level statement that holds it
    statement: ast.AST
    is_top_level: bool


class Spelling:
    """`wanted` collects the imports that the names spelled so far need, and that the file lacks.

    `exists` tells whether the new release has a name.
    """

    def __init__(self, trees: Iterable[ast.Module], exists: Callable[[str], bool]) -> None:
        self.wanted: set[str] = set()
        self.used: set[str] = set()
        self._bound: dict[str, str] = {}
        self._taken: set[str] = set()
        self._defined: set[str] = set()  # functions, classes and parameters
        self._trees = list(trees)
        self.exists = exists
        for tree in self._trees:
            top = (node for node in tree.body if not isinstance(node, ast.FunctionDef | ast.ClassDef))
            self._bound.update(pair for node in top for inner in ast.walk(node) for pair in bindings(inner))
            for node in ast.walk(tree):
                if isinstance(node, ast.Name):
                    (self.used if isinstance(node.ctx, ast.Load) else self._taken).add(node.id)
                elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.arg):
                    self._defined.add(node.arg if isinstance(node, ast.arg) else node.name)

    def import_in_time(self, code: str, tree: ast.Module, line: int) -> None:
        """Also want the imports that `code` needs at `line` of `tree`, where the file has them only further down."""
        place = self._trees.index(tree), line
        for local, imports in self._imports.items():
            if imports[0].place > place and re.search(rf"(?<![\w.]){re.escape(local)}\.", code):
                self.wanted.update(ast.unparse(each.statement) for each in imports if each.is_top_level)

    @cached_property
    def _imports(self) -> dict[str, list[_Imported]]:
        """The imports that bind each name, in the file's order."""
        found = defaultdict(list)
        for number, tree in enumerate(self._trees):
            for top in tree.body:
                for node in ast.walk(top):
                    for local, _ in bindings(node):
                        found[local].append(_Imported((number, top.lineno), node, node is top))
        return found

    def is_taken(self, name: str) -> bool:
        return name in self._bound or name in self._taken or name in self._defined

    def is_a_library_name(self, name: str) -> bool:
        """Whether `name` can only be a library's own object, and not a subclass or whatever a caller passes."""
        return self._bound[name].startswith(SURVEYED) if name in self._bound else name not in self._defined

    def path_of(self, node: ast.expr) -> str:
        """What a dotted name stands for, going by the imports alone. Empty for any other expression."""
        if isinstance(node, ast.Attribute):
            return (owner := self.path_of(node.value)) and f"{owner}.{node.attr}"
        return self._bound.get(node.id, "") if isinstance(node, ast.Name) else ""

    def of_code(self, code: str) -> str:
        """`tf.keras.Input(np.ones(1))` may become `keras.Input(numpy.ones(1))`."""
        return _NAME.sub(lambda found: self._of_name({"np": "numpy"}.get(found[1], found[1]) + found[2]), code)

    def _of_name(self, name: str) -> str:
        twin = name.removeprefix("tf.") if name.startswith("tf.keras.") else f"tf.{name}"
        for path in (name, twin) if "keras." in name[:9] and self.exists(twin) else (name,):
            roots = {
                local: module
                for local, module in self._bound.items()
                if path.startswith(f"{module}.") and module.count(".") <= 1 + (module == _V1)
            }
            if roots:
                local = max(roots, key=lambda each: len(roots[each]))
                return local + path.removeprefix(roots[local])
        root, _, rest = name.partition(".")
        if root == "tf" and self._bound.get("tf") in (_V1, "tf.compat.v2"):
            return name
        local, statement = _IMPORTS.get(root, (root, f"import {'google.protobuf' if root == 'google' else root}"))
        if local in self._bound:
            raise Unfit
        if local not in self.used:  # Else it comes from a star import or a parameter, as the scan takes it to.
            if local in self._taken:
                raise Unfit
            self.wanted.add(statement)
        return f"{local}.{rest}"
