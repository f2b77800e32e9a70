"""The end of a run, in the controlling process: baselines, report files and the terminal summary."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
import pytest

from pytest_tfcompat.envs.matrix import describe
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.files import write_atomically
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.report import Report, Result
from pytest_tfcompat.model.setup import EnvInfo
from pytest_tfcompat.plugin.collection import Collection
from pytest_tfcompat.plugin.item import CaseResult
from pytest_tfcompat.plugin.lanes import Seen
from pytest_tfcompat.report import format_for, render, render_file
from pytest_tfcompat.sources.cases.results import Results, files_of, unchecked
from pytest_tfcompat.wording.text import first_few

_HEIGHT = 76  # With what pytest prints, and what a first run says of its installs, that is under 100 lines.


class Summary:
    def __init__(self, collection: Collection) -> None:
        self._collection, self._settings = collection, collection.settings
        self._verdicts: list[CaseResult] = []
        self._uncollected: dict[str, Result] = {}
        self._selected: set[str] = set()
        self._report: Report | None = None
        self._lines: list[str] = []
        self._errors: list[str] = []

    def pytest_report_header(self) -> str:
        return f"tfcompat: {', '.join(spec.label for spec in self._settings.specs)} on the {self._settings.device}"

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._uncollected[report.nodeid] = unchecked(report.nodeid, str(report.longrepr))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._selected = {item.nodeid for item in session.items}

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self._selected = set(ids)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if carried := getattr(report, "tfcompat", None):
            self._verdicts.append(msgspec.json.decode(carried, type=CaseResult))
            self._selected.discard(report.nodeid)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.config.option.collectonly:
            return
        with self._noting_errors():
            self._finish()
        if self._errors:
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter", config: pytest.Config) -> None:
        shown = self._report if self._verdicts else None
        if shown or self._lines or self._errors:
            terminalreporter.write_sep("=", "tfcompat")
        if shown:
            writer = config.get_terminal_writer()
            height = None if shown.complete else _HEIGHT
            terminalreporter.write(
                render(shown, "text", width=writer.fullwidth, colour=writer.hasmarkup, height=height)
            )
        for line in self._lines:
            terminalreporter.write_line(line)
        for error in self._errors:
            terminalreporter.write_line(f"ERROR: {error}", red=True)

    @contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except TfcompatError as error:
            self._errors.append(str(error))

    def _finish(self) -> None:
        settings = self._settings
        position = {spec.label: index for index, spec in enumerate(settings.specs)}
        self._verdicts.sort(key=lambda verdict: (position[verdict.seen.label], verdict.id))
        infos = self._environments()
        names = {label: infos[label].id if label in infos else label for label in position}

        def result(verdict: CaseResult, seen: Seen, problem: str = "") -> Result:
            return Result(verdict.id, names[seen.label], seen.observation, verdict.fingerprint, problem)

        observed = [result(verdict, verdict.seen, verdict.problem) for verdict in self._verdicts]
        unique = list({info.id: info for info in infos.values()}.values())
        files = files_of(observed, settings.root, self._collection.files)
        results = Results([*observed, *self._unreached(names)], unique, files)
        if settings.update:
            with self._noting_errors():  # The report files then keep what was observed.
                self._lines.append(f"Recorded baselines. Files changed: {len(results.record())}.")
        orphans = self._collection.orphans()
        self._errors += [orphan.message for orphan in orphans if orphan.fails]
        previous = [result(verdict, verdict.previous) for verdict in self._verdicts if verdict.previous]
        report = results.report(settings.config, previous, orphans)
        self._report = msgspec.structs.replace(
            report.narrowed(settings.impacts),
            gaps=[*self._uncollected.values(), *report.gaps],
            notes=[*self._notes(), *report.notes],
            expand=settings.fail_on,
            complete=settings.complete,
            on_request="Add -k ID for one change in full, or --tfcompat-all for every one.",
        )
        for path in settings.reports:
            write_atomically(path, render_file(self._report, format_for(path)))
            self._lines.append(f"Wrote {path}")

    def _environments(self) -> dict[str, EnvInfo]:
        """Each environment by its label. One that was never opened is described from the matrix."""
        found = {seen.label: seen.info for one in self._verdicts for seen in (one.seen, one.previous) if seen}
        infos = {}
        for spec in self._settings.specs:
            env = spec.known_id(self._settings.device)
            if info := found.get(spec.label) or (describe(env) if env else None):
                infos[spec.label] = info
        return infos

    def _unreached(self, names: dict[str, str]) -> Iterator[Result]:
        """The items that -x, Ctrl-C or a collection error kept from running."""
        stopped = Observation("not-run", message="pytest stopped before it got here.")
        for case in (case for file in self._collection.files for case in file.functions.values()):
            for spec in self._settings.specs:
                if case.id + self._settings.item_suffix(spec) in self._selected:
                    yield Result(case.id, names[spec.label], stopped)

    def _notes(self) -> Iterator[str]:
        yield from dict.fromkeys(note for verdict in self._verdicts for note in verdict.seen.notes)
        stand_ins = Counter((one.seen.label, one.stand_in) for one in self._verdicts if one.stand_in)
        for (label, nearest), count in stand_ins.items():
            yield f"{label} has no baseline for {count} of its items: held against {nearest}, the nearest recorded."
        if stale := sorted({verdict.id for verdict in self._verdicts if verdict.stale}):
            yield f"The code of {first_few(stale, 1)} is newer than its baseline. Record again with --tfcompat-update."
