"""The files that start a program, and which of those programs can reach a line."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from pytest_tfcompat.analysis.interpret.programs import Programs
from pytest_tfcompat.fix.code import Scope, first_line
from pytest_tfcompat.fix.model import Location
from pytest_tfcompat.fix.parsed import ImportStatement, ParsedFile
from pytest_tfcompat.fix.working_copy import WorkingCopy

_RUN_BY_A_TOOL = re.compile(r"(?:.*/)?(?:test_[^/]*|[^/]*_test|conftest|__main__)\.py|.*\.ipynb", re.I)
_MAIN_GUARD = re.compile(rb"__name__\s*==\s*['\"]__main__")
_MAY_ACT = re.compile(rb"^(?:with |for |while |def main\(|[\w.]+\()", re.M)
_DECLARES = re.compile(r"DEFINE_|register|logging|warnings|\.path\.|environ|disable_|enable_|seed")
# Methods that a framework or a test runner calls, so that the project need not.
_HOOK = re.compile(r"_|test|setUp|tearDown|call|build|on_|compute_|get_|from_|before_|after_|begin|end|\w+_step|run")
_WORD = re.compile(r"\w+")


class _Unit(NamedTuple):
    """A top-level function or class; or, without a name, all that runs as soon as the file is imported."""

    file: str
    name: str


class EntryPoints:
    """Files go by their labels."""

    def __init__(self, programs: Programs, copy: WorkingCopy, parsed: Callable[[str], ParsedFile]) -> None:
        self._programs, self._copy, self._parsed = programs, copy, parsed
        self.is_entry, self.acts, self.loading = cache(self._is_entry), cache(self._acts), cache(self._loading)
        self._users, self._reaching_unit = cache(self._find_users), cache(self._find_reaching)

    def is_imported(self, file: str) -> bool:
        return bool(self._programs.importers[file] - {file})

    def _is_entry(self, file: str) -> bool:
        if file not in self._copy.paths:
            return False
        if _RUN_BY_A_TOOL.fullmatch(file) or _MAIN_GUARD.search(self._copy.document(file).data):
            return True
        if self.is_imported(file) or self._copy.paths[file].name == "__init__.py":
            return False
        return file not in self._programs.in_packages or self.acts(file)

    def _acts(self, file: str) -> bool:
        """Whether it does more at its top level than define and declare things."""
        cells = self._parsed(file).cells.values() if _MAY_ACT.search(self._copy.document(file).data) else ()
        for node in (node for code in cells for node in code.tree.body):
            match node:
                case ast.With() | ast.For() | ast.While() | ast.FunctionDef("main"):
                    return True
                case ast.Expr(ast.Call(called)) if not _DECLARES.search(ast.unparse(called)):
                    return True
        return False

    def _loading(self, file: str) -> frozenset[str]:
        """The entry points whose programs import `file`, or are it."""
        return frozenset(filter(self.is_entry, self._programs.loaders(file)))

    def reaching(self, place: Location) -> frozenset[str]:
        """Those whose programs name the function or class around `place`, and what names that, and so on."""
        code = self._parsed(place.file).cells.get(place.cell)
        if code is None or _starts_by_itself(top := code.top_statement(place.line)):
            return self.loading(place.file)
        assert isinstance(top, Scope)
        inside = (each for each in top.body if first_line(each) <= place.line <= (each.end_lineno or 0))
        method = next(inside, None) if isinstance(top, ast.ClassDef) else None
        is_plain = isinstance(method, Scope) and not (method.decorator_list or _HOOK.match(method.name))
        if is_plain and not self._is_called_anywhere(getattr(method, "name", "")):
            return frozenset()
        return self._reaching_unit(_Unit(place.file, top.name))

    def _is_called_anywhere(self, method: str) -> bool:
        return any(re.search(rf"[.'\"]{method}\b".encode(), self._copy.document(f).data) for f in self._copy.paths)

    def _find_reaching(self, unit: _Unit) -> frozenset[str]:
        most = self.loading(unit.file)
        found: set[str] = set()
        seen = {unit}
        for each in (waiting := [unit]):
            if not each.name or (each.name == "main" and self.is_entry(each.file)):
                found |= self.loading(each.file)
            elif not self.loading(each.file) <= found:
                files = (file for file in self._programs.loaders(each.file) if not self.loading(file) <= found)
                new = set(self._naming(each.name, files)) - seen
                waiting += sorted(new)
                seen |= new
        return most & found

    def _naming(self, name: str, files: Iterable[str]) -> Iterator[_Unit]:
        for file in files:
            if file in self._copy.paths and name.encode() in self._copy.document(file).data:
                yield from self._users(file).get(name, ())

    def _find_users(self, file: str) -> dict[str, set[_Unit]]:
        """For each word, the units of a file that have it. Strings count, as `getattr` may be given them."""
        found = defaultdict(set)
        for code in self._parsed(file).cells.values():
            for top in code.tree.body:
                text = code.text[code.start_of_line(first_line(top)) : code.end_of_line(top.end_lineno or 0)]
                if isinstance(top, ImportStatement):
                    text = " ".join(alias.name for alias in top.names if alias.asname)
                unit = _Unit(file, "" if _starts_by_itself(top) else getattr(top, "name", ""))
                for word in set(_WORD.findall(text)):
                    found[word].add(unit)
        return found


def _starts_by_itself(statement: ast.stmt) -> bool:
    """All but a plain definition. A decorator may register one, and a runner finds a test by its name."""
    if not isinstance(statement, Scope):
        return True
    return bool(statement.decorator_list) or "test" in statement.name.lower()
