"""What is said about a run of the user's tests, whatever the format."""

from collections import Counter
from collections.abc import Iterator

from pytest_tfcompat.model.grid import Failure, Grid, Mark, Requirement
from pytest_tfcompat.model.observation import FAILURES
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.model.route import adjacent
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.report.card import Fact, advice_for, instead, since, title_of
from pytest_tfcompat.wording.releases import label, release_ranges, short_label
from pytest_tfcompat.wording.text import counted, first_few

MARKS: dict[Mark, str] = {
    "passed": "ok",
    "changed": "CHANGED",
    "failed": "FAIL",
    "known": "known",
    "skipped": "skip",
    "not-run": "not run",
    "absent": "-",
}
_HEADINGS: dict[Mark, str] = {
    "passed": "passed",
    "changed": "changed",
    "failed": "failed",
    "known": "known failures",
    "skipped": "skipped",
    "not-run": "not run",
}

Table = list[list[str]]  # The first row is the head.


def names(grid: Grid) -> list[str]:
    """Each column's series, or its whole version where that would not tell it apart."""
    short = [short_label(column.setup) if column.setup else column.environment for column in grid.columns]
    return [
        label(column.setup) if column.setup and (short.count(name) > 1 or column.setup.version.is_prerelease) else name
        for name, column in zip(short, grid.columns, strict=True)
    ]


def counts(grid: Grid) -> Table:
    shown = [
        mark for mark in _HEADINGS if mark in ("passed", "failed") or any(c.counts.get(mark) for c in grid.columns)
    ]
    rows = [
        [name, *(f"{c.counts[mark]:,}" for mark in shown)] for name, c in zip(names(grid), grid.columns, strict=True)
    ]
    return [["TensorFlow", *(_HEADINGS[mark] for mark in shown)], *rows]


def marks(grid: Grid, failure: Failure, limit: int) -> Table:
    """A row for each test. Releases that follow one another and agree share a column."""
    spans: list[list[int]] = []
    for index, column in enumerate(grid.columns):
        agrees = all(row[index] == row[index - 1] for row in failure.rows.values())
        if index and agrees and _follows(grid.columns[index - 1].setup, column.setup):
            spans[-1].append(index)
        else:
            spans.append([index])
    named = names(grid)
    head = ["..".join(dict.fromkeys([named[span[0]], named[span[-1]]])) for span in spans]
    rows = [[*(MARKS[row[span[0]]] for span in spans), test] for test, row in list(failure.rows.items())[:limit]]
    return [[*head, "test"], *rows]


def _follows(one: Setup | None, other: Setup | None) -> bool:
    return bool(one and other and (one.variant, one.device) == (other.variant, other.device) and adjacent(one, other))


def facts(failure: Failure) -> Iterator[Fact]:
    first, last, known = failure.first_failed, failure.last_passed, failure.known
    if failure.file:
        yield "where", f"{failure.file}:{failure.line}" if failure.line else failure.file
    if first and last:
        between = "" if adjacent(last, first) else "; none between was run"
        if failure.silent:
            yield "before", failure.silent.before
            yield "after", failure.silent.after
            yield "when", f"computes something else on {label(first)} than on {label(last)}{between}"
            yield "id", failure.silent.id
        else:
            yield "when", f"fails on {label(first)}, and passes on {label(last)}{between}"
    if known:
        yield "known", f"{title_of(known)}: {since(known)}. {known.subject.id}"
        if fix := advice_for(known.remedy, known):
            yield "fix", f"{fix.advice} {fix.proof}"
        yield from instead(known)
    if failure.lacks_module:
        yield "hint", "If your project needs that package, declare it, or add it with --tfcompat-with."


def advice(grid: Grid) -> Iterator[tuple[str, str, str]]:
    """Each requirement to publish, between its lead and its reservation. Where there is none, the lead says why."""
    for each in grid.requirements or ():
        lead = "With tf-keras installed and TF_USE_LEGACY_KERAS=1" if each.variant else "The requirement to publish"
        yield f"{lead}:", each.text, _reservation(each)
    if grid.requirements == []:
        rows = {test: row for failure in grid.failures for test, row in failure.rows.items()}
        always = [test for test, row in rows.items() if len(row) > 1 and set(row) <= {"failed", "known"}]
        reason = f" Failing on every one: {first_few(always, 2)}." if always else ""
        same = " with unchanged results" * bool(grid.changed)
        yield f"No requirement: no release that was run passes all the tests{same}.{reason}", "", ""


def _reservation(requirement: Requirement) -> str:
    assumed = release_ranges(requirement.assumed)
    return f"It also allows {assumed}, on which the tests were not run." if assumed else ""


def troubles(report: Report) -> Iterator[str]:
    """What fails a run, or leaves it incomplete, without being a failure of a test."""
    results = report.results or []
    reasons = Counter(one.observation.message for one in results if one.observation.outcome == "not-run")
    for reason, count in reasons.items():
        yield f"Not run ({count:,}): {reason}"
    passing = (one for one in results if one.problem and one.observation.outcome not in (*FAILURES, "not-run"))
    if fixed := [one.id for one in passing if one.watched is None]:
        listed = first_few(list(dict.fromkeys(fixed)), 2)
        yield f"No longer failing: {listed}. Record that with --tfcompat-update."
    if new := sum(bool(one.problem) for one in results if one.observation.outcome in FAILURES):
        yield f"{counted(new, 'new failure')}. To have later runs fail only on news, record with --tfcompat-update."
    yield from _watching(report)


def _watching(report: Report) -> Iterator[str]:
    """Which results were compared, and what fails a run besides the changes that are listed."""
    passed = [one for one in report.results or () if one.observation.outcome == "value"]
    watched = [(one, one.watched) for one in passed if one.watched is not None]
    if not watched:
        if passed:
            yield "Results were not compared: a test that passes may compute something else. Add --tfcompat-watch."
        return
    for reason, count in Counter(each.obstacle for _, each in watched if each.obstacle).items():
        yield f"Results not compared ({count:,}): {reason}"
    if gone := [one.id for one, each in watched if each.gone]:
        yield f"No longer changing: {first_few(list(dict.fromkeys(gone)), 2)}. Record that with --tfcompat-update."
    if new := sum(any(not change.is_known for change in each.counted) for _, each in watched):
        yield f"{counted(new, 'newly changed result')}. Accept the id, or record with --tfcompat-update."
    pairs = {one.environment: each.against for one, each in watched if each.against}
    if pairs:
        yield f"Results were compared: {', '.join(f'{env} against {other}' for env, other in pairs.items())}."
    first = report.grid.columns[0].environment if report.grid and pairs else ""
    if alone := [*dict.fromkeys(one.environment for one in passed if one.environment not in (*pairs, first))]:
        yield f"No results were compared on {', '.join(alone)}. That takes an earlier release, in --tf or in envs."
    for env, doubt in dict.fromkeys((one.environment, each.doubt) for one, each in watched if each.doubt):
        yield f"On {env} a change may have been missed. {doubt}"
