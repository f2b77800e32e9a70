"""The silent changes in the results of tests, grouped by cause and traced to the records."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from pytest_tfcompat.config import load_config
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.model.change import Cause, Change, change_between
from pytest_tfcompat.model.explanation import Explanation
from pytest_tfcompat.model.grid import Failure
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.report import Result
from pytest_tfcompat.model.setup import Setup, parse_setup
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.model.watching import SilentChange
from pytest_tfcompat.sources.program.category import PROGRAM
from pytest_tfcompat.sources.tests.table import Table


class SilentChanges:
    def __init__(self, results: list[Result], root: Path) -> None:
        self._root, self._recorded = root, cache(self._look_up)
        self._found = [
            (one.id, parse_setup(one.watched.against), env, change)
            for one in results
            if one.watched and one.watched.changes and (env := _setup_of(one))
            for change in one.watched.changes
            if not change.is_filtered
        ]

    def by_cause(self, table: Table) -> list[Failure]:
        """Those that count. A test's first change is its most telling, and stands for the others."""
        firsts: dict[tuple[str, Setup], tuple[Setup, SilentChange]] = {}
        for test, start, end, change in self._found:
            if change.counts:
                firsts.setdefault((test, end), (start, change))
        groups: dict[object, Failure] = {}
        for (test, end), (start, change) in firsts.items():
            failure = Failure(
                cause=Cause(change.title),
                rows={},
                file=change.file,
                line=change.line,
                first_failed=end,
                last_passed=start,
                known=self._recorded(change.explained_by, start, end),
                lacks_module=False,
                silent=change,
            )
            groups.setdefault((change.explained_by or change.id, end), failure).rows[test] = table.marks(test)
        return sorted(groups.values(), key=lambda failure: -len(failure.rows))

    def changes(self) -> Iterator[Change]:
        for test, start, end, silent in self._found:
            subject = Subject(
                id=f"{test}::{silent.id}",
                short_id=silent.id,
                title=f"{silent.title}, in {test}",
                topic="test",
                history={start: Observation("value", silent.before), end: Observation("value", silent.after)},
                category=PROGRAM,
                explanations=(Explanation(impact=silent.impact),),
            )
            if change := change_between(subject, start, end):
                known = self._recorded(silent.explained_by, start, end)
                yield replace(change, file=silent.file, line=silent.line, known=known, accepted=silent.accepted)

    def _look_up(self, name: str, start: Setup, end: Setup) -> Change | None:
        if not name:
            return None
        from pytest_tfcompat.records.catalogue import recorded_upgrade  # A run that finds nothing needs no records.
        from pytest_tfcompat.records.index import indexed_survey

        with suppress(TfcompatError):
            start, end, cases, _ = recorded_upgrade(start, end, load_config(self._root))
            subjects = chain(cases, (each for pair in [(start, end)] for each in indexed_survey(*pair)))
            return next((change_between(each, start, end) for each in subjects if each.id == name), None)
        return None


def _setup_of(result: Result) -> Setup | None:
    """A second environment of one release goes by its label, and has none."""
    with suppress(TfcompatError, ValueError):
        return parse_setup(result.environment)
    return None
