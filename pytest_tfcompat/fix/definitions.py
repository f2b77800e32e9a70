"""Adding the functions, classes and statements that an edit needs, once for a file."""

import ast
import re
import textwrap
from collections.abc import Iterator
from functools import cache

from pytest_tfcompat.analysis.shims import MARK, shim_names
from pytest_tfcompat.files import read_source, shipped
from pytest_tfcompat.fix.code import Code, Replacement, Unfit
from pytest_tfcompat.fix.imports import Import, imports_of
from pytest_tfcompat.fix.spelling import Spelling

# A shim whose name ends in this is a template, which serves each member of a module.
MEMBER = "MEMBER"


@cache
def shipped_shims() -> dict[str, str]:
    """The source of each, by name."""
    found = {}
    for path in sorted((shipped("matrix") / "shims").glob("*.py")):
        lines = (source := read_source(path)).split("\n")
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                first = min(each.lineno for each in (node, *node.decorator_list))
                found[node.name] = "\n".join(lines[first - 1 : node.end_lineno])
    return found


def shim(name: str, member: str) -> Iterator[str]:
    """Its source, after that of the shims which it uses."""
    shims = shipped_shims()
    if (source := shims.get(name) or shims.get(name + member) or shims.get(name + MEMBER)) is None:
        raise Unfit
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Name) and node.id in shims and node.id != name:
            yield from shim(node.id, member)
    yield f"{MARK}\n{source.replace(MEMBER, member)}"


def added(cells: list[Code], spelling: Spelling, definition: str, line: int) -> list[Replacement]:
    """Put `definition` in the last of `cells`, after the imports that precede `line`, unless one of them has it."""
    code, text = cells[-1], spelling.of_code(textwrap.dedent(definition).strip())
    new = ast.parse(text).body[0]
    name = getattr(new, "name", "")
    has_it = any(ast.dump(node) == ast.dump(new) for each in cells for node in each.tree.body)
    if has_it or any(name in shim_names(each.text) for each in cells):
        return []
    if name and spelling.is_taken(name):
        raise Unfit
    gap = code.newline * (3 if name else 2)
    text = text.replace("\n", code.newline)
    if (last := _last_of_the_head(code, line)) is None:
        if not code.is_cell or code.text.startswith("%%"):
            raise Unfit
        return [Replacement(0, 0, text + gap, is_shared=True)]
    place = code.line_after(last, "").start
    found = [Replacement(place, place, gap + text, is_shared=True)]
    if name and (blank := re.compile(r"\r?\n(\r?\n)?(?=[^\r\n])").match(code.text, place)):
        found.append(Replacement(blank.end(), blank.end(), code.newline * (1 if blank[1] else 2), is_shared=True))
    return found


def _last_of_the_head(code: Code, line: int) -> ast.stmt | None:
    """The last shim before `line`, which a new one may use; or else the end of the imports there."""
    earlier = [node for node in code.tree.body if (node.end_lineno or 0) < line]
    names = shim_names(code.text)
    if shims := [node for node in earlier if getattr(node, "name", "") in names]:
        return shims[-1]
    libraries = set(imports_of(code, "tensorflow", "keras", "tf_keras", "tf_slim", "numpy"))
    importing = [index for index, node in enumerate(earlier) if not libraries.isdisjoint(ast.walk(node))]
    if not importing:
        return None
    last = importing[-1]
    while earlier[last + 1 :] and isinstance(earlier[last + 1], Import):
        last += 1
    return earlier[last]
