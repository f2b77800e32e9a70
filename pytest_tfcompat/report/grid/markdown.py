"""The grid for a job summary or a pull-request comment."""

from collections.abc import Iterator

from pytest_tfcompat.model.report import Report
from pytest_tfcompat.report import Screen
from pytest_tfcompat.report.grid import words
from pytest_tfcompat.report.markdown import MAX_BYTES
from pytest_tfcompat.report.markdown_text import code, escape, prose
from pytest_tfcompat.wording.text import counted, inert

# How many causes are listed, and how many tests of each: the first that fits is used.
_BUDGETS = ((50, 20), (20, 5), (5, 3), (0, 0))
_MAX_NOTES = 15


def render(report: Report, screen: Screen) -> str:
    for causes, tests in _BUDGETS:
        text = inert("\n\n".join(filter(None, _blocks(report, causes, tests))) + "\n")
        if len(text.encode("utf-8", "replace")) <= MAX_BYTES:
            break
    return text


def _blocks(report: Report, causes: int, tests: int) -> Iterator[str]:
    grid = report.grid
    assert grid
    yield "## Your tests, by TensorFlow release"
    yield _table([[*map(escape, row)] for row in words.counts(grid)])
    for lead, requirement, reservation in words.advice(grid):
        yield " ".join(filter(None, [prose(lead), code(requirement)]))
        yield prose(reservation)
    yield from map(prose, [*words.troubles(report), *report.notes][:_MAX_NOTES])
    failures = [*grid.failures, *grid.changed]
    for failure in failures[:causes]:
        lead = "Passing with another result: " * bool(failure.silent)
        yield f"### {lead}{code(failure.cause.text)} ({counted(len(failure.rows), 'test')})"
        yield "\n".join(f"- **{name}**: {prose(text)}" for name, text in words.facts(failure))
        head, *rows = words.marks(grid, failure, tests)
        yield _table([[*map(escape, head)], *([*row[:-1], code(row[-1])] for row in rows)])
        yield f"And {len(failure.rows) - tests:,} more." * (len(failure.rows) > tests)
    if failures[causes:]:
        yield f"And {counted(len(failures) - causes, 'more cause')}. The JSON report has them all."


def _table(table: words.Table) -> str:
    head, *body = ([cell.replace("|", "\\|") for cell in row] for row in table)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))
