"""The end of a run of tests, in the controlling process: known failures, report files and the grid."""

from collections.abc import Generator, Iterator

import msgspec
import pytest
from msgspec.structs import replace

from pytest_tfcompat.envs.matrix import describe
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.files import write_atomically
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.report import Report, Result
from pytest_tfcompat.model.setup import EnvInfo
from pytest_tfcompat.plugin.tests.item import LaneResult
from pytest_tfcompat.plugin.tests.settings import Settings
from pytest_tfcompat.questions.tests import report_on_tests
from pytest_tfcompat.report import format_for, render


class Summary:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._selected: list[str] = []
        self._results: dict[str, Result] = {}
        self._infos: dict[str, EnvInfo] = {}
        self._notes: dict[str, None] = {}
        self._report: Report | None = None
        self._lines: list[str] = []
        self._errors: list[str] = []

    def pytest_report_header(self) -> str:
        settings = self._settings
        origin = f", with the dependencies in {settings.dependencies.origin}" * bool(settings.dependencies.origin)
        return f"tfcompat: your tests on {', '.join(map(str, settings.arguments))} on the {settings.device}{origin}"

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._selected = [item.nodeid for item in session.items]

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        self._selected = list(ids)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if carried := getattr(report, "tfcompat", None):
            verdict = msgspec.json.decode(carried, type=LaneResult)
            self._results[report.nodeid] = verdict.result
            self._notes.update(dict.fromkeys(verdict.notes))
            if verdict.info:
                self._infos[verdict.result.environment] = verdict.info

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.config.option.collectonly:
            return
        settings, environments = self._settings, self._environments()
        results = [
            replace(result, environment=info.id) if (info := environments.get(result.environment)) else result
            for result in self._all_results()
        ]
        infos = list(environments.values())
        ids = {info.id for info in infos}
        self._report = report_on_tests(results, infos, settings.root, [*self._notes], is_rerun=settings.is_rerun)
        try:
            for path in settings.reports:
                write_atomically(path, render(self._report, format_for(path)))
                self._lines.append(f"Wrote {path}")
        except TfcompatError as error:
            self._errors.append(str(error))
        try:
            if settings.update:
                self._lines.append(settings.known.record(results, infos, settings.whole))
            if settings.update and settings.watching:
                self._lines.append(settings.watching.known.record(one for one in results if one.environment in ids))
        except TfcompatError as error:
            self._errors.append(str(error))
        if self._errors:
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    # After pytest's list of failures, which is long where the grid matters most.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(
        self, terminalreporter: "pytest.TerminalReporter", config: pytest.Config
    ) -> Generator[None, None, None]:
        yield
        if self._report and self._results:
            writer = config.get_terminal_writer()
            terminalreporter.write_sep("=", "tfcompat")
            terminalreporter.write(render(self._report, "text", width=writer.fullwidth, colour=writer.hasmarkup))
        for line in self._lines:
            terminalreporter.write_line(line)
        for error in self._errors:
            terminalreporter.write_line(f"ERROR: {error}", red=True)

    def _environments(self) -> dict[str, EnvInfo]:
        """By label. One that never opened is described from the matrix; a second of one release keeps its label."""
        infos: dict[str, EnvInfo] = {}
        for spec in self._settings.arguments:
            env = spec.known_id(self._settings.device)
            info = self._infos.get(spec.label) or (describe(env) if env else None)
            if info and all(info.id != other.id for other in infos.values()):
                infos[spec.label] = info
        return infos

    def _all_results(self) -> Iterator[Result]:
        """In the order of the items, with those that -x or Ctrl-C kept from running."""
        stopped = Observation("not-run", message="pytest stopped before it got here.")
        for spec in self._settings.arguments:
            suffix = self._settings.item_suffix(spec)
            for item in (item for item in self._selected if item.endswith(suffix)):
                yield self._results.get(item) or Result(item.removesuffix(suffix), spec.label, stopped)
