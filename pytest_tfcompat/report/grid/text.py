"""The grid for a terminal."""

from pytest_tfcompat.model.grid import Failure, Grid
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.report import Screen
from pytest_tfcompat.report.grid import words
from pytest_tfcompat.report.terminal import Terminal
from pytest_tfcompat.wording.text import counted, one_line

MAX_CAUSES, MAX_TESTS = 20, 5


def render(report: Report, screen: Screen) -> str:
    grid, out = report.grid, Terminal(screen)
    assert grid
    _table(out, words.counts(grid), 0, numbers=True)
    causes, tests = (len(grid.failures), len(report.results or ())) if report.complete else (MAX_CAUSES, MAX_TESTS)
    _causes(out, grid, "Failures", grid.failures, causes, tests)
    _causes(out, grid, "Passing with another result", grid.changed, causes, tests)
    for lead, requirement, reservation in words.advice(grid):
        out.blank()
        out.say(lead, style="bold")
        out.verbatim(requirement, 2, "good")
        out.say(reservation)
    out.blank()
    for line in (*words.troubles(report), *report.notes):
        out.say(line, hang=2)
    return out.text()


def _causes(out: Terminal, grid: Grid, heading: str, failures: list[Failure], causes: int, tests: int) -> None:
    if failures:
        out.heading(f"{heading}, by cause ({len(failures):,})")
    for failure in failures[:causes]:
        out.blank()
        out.say(f"{failure.cause.text} ({counted(len(failure.rows), 'test')})", style="bad", hang=2)
        for name, text in words.facts(failure):
            out.field(name, text)
        _table(out, words.marks(grid, failure, tests), 2, numbers=False)
        if len(failure.rows) > tests:
            out.say(f"and {len(failure.rows) - tests:,} more", 2, "dim")
    if failures[causes:]:
        out.blank()
        out.say(f"And {counted(len(failures) - causes, 'more cause')}. The JSON report has them all.")


def _table(out: Terminal, table: words.Table, indent: int, *, numbers: bool) -> None:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for number, row in enumerate(table):
        cells = [
            one_line(cell).rjust(width) if numbers and index else one_line(cell).ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        out.verbatim("  ".join(cells).rstrip(), indent, "" if number else "dim")
