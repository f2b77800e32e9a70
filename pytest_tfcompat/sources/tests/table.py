"""The results of a run, by test and environment."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import get_args

from pytest_tfcompat.model.grid import Column, Mark
from pytest_tfcompat.model.observation import FAILURES, Observation
from pytest_tfcompat.model.report import Result
from pytest_tfcompat.model.setup import EnvInfo, parse_setup
from pytest_tfcompat.sources.program.flips import groups_of

PASSED = Observation("value", "passed")


class Table:
    """A file that fails or is skipped as a whole has one result, which stands for each test in it."""

    def __init__(self, results: Iterable[Result], environments: Iterable[EnvInfo]) -> None:
        self._setups = {info.id: parse_setup(info.id) for info in environments}
        self._results: dict[str, dict[str, Result]] = {name: {} for name in sorted(self._setups, key=parse_setup)}
        for result in results:
            self._results.setdefault(result.environment, {})[result.id] = result

    @cached_property
    def columns(self) -> list[Column]:
        """The oldest release first."""
        counted = {name: Counter(map(_mark, results.values())) for name, results in self._results.items() if results}
        unused = {"absent"} if any(counts["changed"] for counts in counted.values()) else {"absent", "changed"}
        return [
            Column(name, self._setups.get(name), {mark: counts[mark] for mark in get_args(Mark) if mark not in unused})
            for name, counts in counted.items()
        ]

    def failed(self) -> list[Result]:
        return [one for row in self._results.values() for one in row.values() if one.observation.outcome in FAILURES]

    def result(self, test: str, column: Column) -> Result | None:
        results = self._results[column.environment]
        if found := results.get(test) or next(filter(None, map(results.get, groups_of(test))), None):
            return found
        return Result(test, column.environment, PASSED) if test in self._imported[column.environment] else None

    def marks(self, test: str) -> list[Mark]:
        return [_mark(result) if (result := self.result(test, column)) else "absent" for column in self.columns]

    @cached_property
    def _imported(self) -> dict[str, set[str]]:
        """The files and folders whose tests were collected."""
        return {
            name: {group for test in results for group in groups_of(test)} for name, results in self._results.items()
        }


def _mark(result: Result) -> Mark:
    outcome = result.observation.outcome
    if outcome in FAILURES:
        return "known" if result.is_known else "failed"
    if result.watched and result.watched.counted:
        return "changed"
    return "passed" if outcome == "value" else "skipped" if outcome == "skipped" else "not-run"
