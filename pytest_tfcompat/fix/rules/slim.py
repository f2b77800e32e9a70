"""Moving contrib's slim, layers and arg_scope to the package tf-slim."""

import ast
import re
from collections.abc import Iterator
from functools import cache, partial

from pytest_tfcompat.analysis.findings import Finding
from pytest_tfcompat.analysis.patterns.symbols import paths_of
from pytest_tfcompat.files import read_text, shipped
from pytest_tfcompat.fix.code import Code
from pytest_tfcompat.fix.imports import import_of
from pytest_tfcompat.fix.model import Dependency, Fix, Part, Skipped, Unfit
from pytest_tfcompat.fix.parsed import written_paths
from pytest_tfcompat.fix.project import Project
from pytest_tfcompat.fix.rules import edits
from pytest_tfcompat.fix.rules.answers import answer

_TITLE = "contrib's slim and layers became the package tf-slim"
_CONTRIB = re.compile(r"tf\.(?:compat\.v1\.)?contrib\.(?:slim|layers|framework)(?:\.python\.slim)?(?=\.|$)")
# tf-slim 1.1.0 uses internals of TensorFlow for these, which have moved since.
_BROKEN = {"batch_norm", "nets", "optimize_loss", "recompute_grad", "rev_block"}
_BROKEN_FROM = 2, 14


def moved(finding: Finding, project: Project) -> Iterator[Fix | Skipped]:
    """The whole program moves, since an arg_scope reaches only the functions of its own package."""
    is_gone = project.symbols.end.version.major > 1 and finding.is_likely and not finding.for_edit
    if is_gone and _member(finding) is not None and not (finding.site.is_import or _own_fix(finding, project)):
        files = project.once(moved, lambda: project.files_that_say("contrib"))
        together = tuple(each for each in files if project.programs.may_run_with(each, finding.site.origin.file))
        parts = partial(project.once, (moved, together), lambda: list(_program_moved(project, together)))
        fix = answer(finding, project, "tf-slim", parts, title=_TITLE)
        lacking = Skipped(fix.place, "tf-slim lacks something else that the file takes from the same module.")
        yield (
            fix if isinstance(fix, Skipped) or any(each.file == fix.place.file for each in fix.text_edits) else lacking
        )


@cache
def _members() -> frozenset[str]:
    return frozenset(read_text(shipped("matrix") / "tf-slim.txt").splitlines()[1:])


def new_name(path: str) -> str:
    """`tf.contrib.layers.conv2d` is `tf_slim.conv2d`. Empty for what tf-slim lacks."""
    if not (found := _CONTRIB.match(path)):
        return ""
    rest = path[found.end() :]
    return f"tf_slim{rest}" if not rest or re.split(r"[.(\[]", rest)[1] in _members() else ""


def _member(finding: Finding) -> str | None:
    """The first word of its name in tf-slim, which is empty for the package itself."""
    names = filter(None, map(new_name, paths_of(finding.site.target)))
    return next(([*re.split(r"[.(\[]", name), ""][1] for name in names), None)


def _program_moved(project: Project, files: tuple[str, ...]) -> Iterator[Part]:
    broken = _BROKEN if project.symbols.end.version.release >= _BROKEN_FROM else set()
    for finding in project.findings:
        if finding.site.origin.file in files and finding.change.kind == "removed" and _member(finding) in broken:
            yield from _replaced(finding, project)
    for label in (each for each in files if not project.objection(each)):
        file = project.file(label)
        for code, statement, _ in file.imports_from("tensorflow"):
            pairs = [(local, new_name(path)) for local, path in written_paths(statement)]
            if all(new and _can_move(code, local, new) for local, new in pairs):
                lines = [import_of(new, local) for local, new in pairs]
                yield code.swap_for_lines(statement, lines)
        for code in file.cells.values():
            yield from _spelled_anew(project, code, broken)
    yield Dependency("tf-slim")


def _own_fix(finding: Finding, project: Project) -> Fix | None:
    """A safe edit for any finding at the same site, with which the line needs no package."""
    answers = (fix for each in project.findings_beside(finding) for fix in edits.written(each, project))
    return next((fix for fix in answers if isinstance(fix, Fix) and fix.is_safe and fix.text_edits), None)


def _replaced(finding: Finding, project: Project) -> tuple[Part, ...]:
    """A member that tf-slim has, but that fails there, needs an edit of its own."""
    if fix := _own_fix(finding, project):
        return fix.parts
    where, end = finding.site.origin.label(finding.site.line), project.symbols.end.series
    raise Unfit(f"The program would move to tf-slim, whose `{_member(finding)}` fails on {end}. It is used at {where}.")


def _spelled_anew(project: Project, code: Code, broken: set[str]) -> Iterator[Part]:
    """A module that is given a name moves only if tf-slim has all that the code takes from it."""
    for node in ast.walk(code.tree):
        if isinstance(node, ast.Attribute) and node.attr in ("slim", "layers", "framework"):
            spelling, parent = project.spelling(code, node), code.parent(node)
            if isinstance(parent, ast.Attribute):
                fits = parent.attr in _members() and parent.attr not in broken
            else:
                fits = isinstance(parent, ast.Assign) and _can_move(code, ast.unparse(parent.targets[0]), "tf_slim")
            if fits and new_name(spelling.path_of(node)) == "tf_slim":
                yield code.swap(node, spelling.of_code("tf_slim.name").removesuffix(".name"))
                yield from spelling.imports


def _can_move(code: Code, local: str, new: str) -> bool:
    if new != "tf_slim":
        return True
    uses = (node for node in ast.walk(code.tree) if isinstance(node, ast.Attribute))
    return {node.attr for node in uses if isinstance(node.value, ast.Name) and node.value.id == local} <= _members()
