"""What a comparison's runs reached, of a port's edits and of the scan's findings, and what `--steps` kept them from."""

import ast
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.verdict import Place, Reached
from pytest_tfcompat.sources.program.comparing import Compared
from pytest_tfcompat.sources.program.origins import Origins
from pytest_tfcompat.sources.program.run import Run
from pytest_tfcompat.sources.program.statements import Statement, bare_numbers
from pytest_tfcompat.wording.text import first_few

_LATER = (ast.If, ast.While, ast.For, ast.IfExp, ast.Compare, ast.FloorDiv, ast.Mod)


@dataclass
class Coverage:
    edits: Reached | None = None
    findings: Reached | None = None
    doubts: list[str] = field(default_factory=list)


def coverage_of(
    outcome: Compared,
    origins: Origins | None,
    scan: Callable[[list[str]], list[Change]],
    statements: Callable[[str], list[Statement]],
) -> Coverage:
    """`scan` gives the findings in some of the project's files, and `statements` those of one file."""
    old, new = outcome.rounds[0]
    lines = {line for runs in outcome.rounds for line in runs[1].reached}
    if not lines or not (new.succeeded or new.tests):
        return Coverage()
    files = sorted({file for file, _ in lines if not file.startswith(("/", "<"))})
    ran = {(each.file, line) for file in files for each in statements(file) if _ran(each, lines) for line in each.lines}
    edits = [Place(each.file, each.lines.start) for each in (origins.edited if origins else ())]
    found = [Place(each.file, each.line) for each in scan(files) if each.impact in ("fails", "results") and each.line]
    found = [each for each in found if not (origins and origins.rewrote(each.file, each.line))]
    coverage = Coverage(_reached(edits, ran), _reached(found, ran))
    missed = coverage.findings.missed if coverage.findings else []
    if skipped := [each for each in missed if _is_in_a_left_loop(new, each.file, each.line)]:
        coverage.doubts.append(f"--steps left the loop before {_named(skipped)} ran, where the scan finds a change.")
    is_partial = new.stopped or any(each.walk.left_out for each in outcome.judged.values())
    if origins and is_partial and (later := list(_acting_later(outcome, origins, old, ran))):
        why = "--steps ended training" if new.stopped else "Rounding parted the sides"
        coverage.doubts.append(f"{why} before the port's change at {_named(later)} was seen to act or not.")
    return coverage


def _acting_later(outcome: Compared, origins: Origins, old: Run, ran: set[tuple[str, int]]) -> Iterator[Place]:
    """Other numbers or operators whose effect was not compared, and statements of a loop that were dropped unseen."""
    compared = {(pair.new.file, pair.new.line) for each in outcome.judged.values() for pair in each.walk.compared}
    for each in origins.retuned:
        decides = any(isinstance(node, _LATER) for node in ast.walk(each.node))
        if decides or bare_numbers(each.node) or not _ran(each, compared) or not _ran(each, ran):
            yield Place(each.file, each.lines.start)
    for each in origins.dropped if any(stop.bodies for stop in outcome.rounds[0][1].stopped) else ():
        is_unseen = _is_in_a_left_loop(old, each.file, each.lines.start) and not _ran(each, old.reached)
        if is_unseen and not each.text.startswith("print("):
            yield Place(each.file, each.lines.start)


def _ran(statement: Statement, lines: set[tuple[str, int]]) -> bool:
    return any((statement.file, line) in lines for line in statement.lines)


def _is_in_a_left_loop(run: Run, file: str, line: int) -> bool:
    return any(own == file and first <= line <= last for stop in run.stopped for own, first, last in stop.bodies)


def _reached(places: list[Place], ran: set[tuple[str, int]]) -> Reached | None:
    missed = sorted({each for each in places if (each.file, each.line) not in ran})
    return Reached(len({*places}), missed) if places else None


def _named(places: Iterable[Place]) -> str:
    return first_few(list(map(str, places)), 3)
