"""On which releases do my tests pass, why do they fail on the others, and what may I require?"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from pytest_tfcompat.model.change import Cause, Change, change_between
from pytest_tfcompat.model.comparison import HARMFUL, QUIET
from pytest_tfcompat.model.grid import Failure, Grid
from pytest_tfcompat.model.observation import FAILURES
from pytest_tfcompat.model.report import Report, Result
from pytest_tfcompat.model.route import neighbours
from pytest_tfcompat.model.setup import EnvInfo, Setup
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.questions.silent_tests import SilentChanges
from pytest_tfcompat.sources.program.category import PROGRAM
from pytest_tfcompat.sources.program.causes import causes_of
from pytest_tfcompat.sources.program.findings import Finding, Rank
from pytest_tfcompat.sources.tests.requirement import requirements
from pytest_tfcompat.sources.tests.table import PASSED, Table

MAX_LOOKED_UP = 50  # different errors, since each takes a search of the records

_Causes = dict[Cause, list[tuple[Result, Change | None]]]


def report_on_tests(
    results: list[Result], environments: list[EnvInfo], root: Path, notes: Sequence[str] = (), *, is_rerun: bool = False
) -> Report:
    """A rerun of what failed says nothing of the other tests, and so gives no requirement."""
    table = Table(results, environments)
    reader = _Reader(table, root)
    causes = reader.causes()
    failures = sorted((reader.failure(*each) for each in causes.items()), key=lambda failure: -len(failure.rows))
    silent = SilentChanges(results, root)
    return Report(
        environments=environments,
        changes=[*reader.changes(causes), *silent.changes()],
        steps=reader.steps,
        results=results,
        coverage={"tests": len({result.id for result in results if result.observation.outcome != "not-run"})},
        notes=list(notes),
        scope="your tests",
        grid=Grid(
            columns=table.columns,
            failures=failures,
            changed=silent.by_cause(table),
            requirements=None if is_rerun else requirements(table.columns),
        ),
    )


class _Reader:
    def __init__(self, table: Table, root: Path) -> None:
        self._table, self._root = table, root
        self._columns = {column.setup: column for column in table.columns if column.setup}
        self._setups = {column.environment: column.setup for column in table.columns}
        self.steps = neighbours(self._columns)
        self._looked_up = 0

    def causes(self) -> _Causes:
        failed = {str(number): result for number, result in enumerate(self._table.failed())}
        findings = [
            Finding(
                id=key,
                rank=Rank.FLIP,
                topic="test",
                title=result.id,
                before=PASSED,
                after=result.observation,
                file=result.file,
                line=result.line,
            )
            for key, result in failed.items()
        ]
        oldest = {(one.observation.type, one.observation.message): one for one in reversed(failed.values())}
        traced = causes_of(findings, lambda each: self._recorded(oldest[each.after.type, each.after.message]))
        causes: _Causes = {}
        for key, result in failed.items():
            causes.setdefault(traced[key][0], []).append((result, traced[key][1]))
        return causes

    def failure(self, cause: Cause, failed: list[tuple[Result, Change | None]]) -> Failure:
        first = failed[0][0]
        alike = [result for result, _ in failed if result.environment == first.environment]
        rows = {test: self._table.marks(test) for test in dict.fromkeys(result.id for result, _ in failed)}
        known = next((known for _, known in failed if known), None)
        return Failure(
            cause=cause,
            rows=rows,
            file=first.file,
            line=first.line,
            first_failed=self._setups[first.environment],
            last_passed=next(filter(None, map(self._last_passed, alike)), None),
            known=known,
            lacks_module=first.observation.type == "ModuleNotFoundError"
            and not known
            and "passed" not in rows[first.id],
        )

    def changes(self, causes: _Causes) -> Iterator[Change]:
        """How each test that fails anywhere differs from one release to the next."""
        why = {(one.id, one.environment): (cause, known) for cause, each in causes.items() for one, known in each}
        for test in dict.fromkeys(test for test, _ in why):
            found = {env: one for env, column in self._columns.items() if (one := self._table.result(test, column))}
            history = {env: result.observation for env, result in found.items()}
            subject = Subject(id=test, title=test, topic="test", history=history, category=PROGRAM, skips_count=True)
            for start, end in self.steps:
                if (change := change_between(subject, start, end)) and change.kind not in QUIET:
                    blamed = found[end if change.after.outcome in FAILURES else start]
                    cause, known = why.get((blamed.id, blamed.environment), (None, None))
                    known = known if blamed is found[end] else None
                    yield replace(change, file=blamed.file, line=blamed.line, cause=cause, known=known)

    def _last_passed(self, failed: Result) -> Setup | None:
        for start, end in self.steps:
            before = self._table.result(failed.id, self._columns[start])
            if end == self._setups[failed.environment] and before and before.observation.outcome == "value":
                return start
        return None

    def _recorded(self, failed: Result) -> Change | None:
        """The recorded change that gives this error: since the test last passed, or else at any time before."""
        from pytest_tfcompat.questions.explain.answer import change_behind, matches_of  # A run that passes needs none.

        env, file = self._setups[failed.environment], failed.file and str(self._root / failed.file)
        self._looked_up += 1
        if env is None or self._looked_up > MAX_LOOKED_UP:
            return None
        if start := self._last_passed(failed):
            return change_behind(failed.observation, start, env, file, failed.line)
        changes = (match.change for match in matches_of(failed.observation, env, file, failed.line))
        return next(
            (one for one in changes if one and one.kind in HARMFUL and one.last_same.version < env.version), None
        )
