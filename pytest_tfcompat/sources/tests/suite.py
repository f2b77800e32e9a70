"""The user's pytest in one setup. It collects once, and then runs one test at a time, as it is asked."""

import queue
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec
import psutil

from pytest_tfcompat.errors import CouldNotRun
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.run import processes
from pytest_tfcompat.run.parent import BOOTSTRAP, last_output
from pytest_tfcompat.run.session import Session
from pytest_tfcompat.run.workspace import project_root
from pytest_tfcompat.sources.program.command import Command
from pytest_tfcompat.sources.program.events import Begun, Ended
from pytest_tfcompat.sources.program.program import DEFAULT_TEST_TIMEOUT
from pytest_tfcompat.sources.tests.events import Collected, Event, Missing, Test, Told

EVERYTHING = "."  # the id of the group that holds every test
TEAR_DOWN_SECONDS = 60
CANCELLED_SECONDS = 5  # A CI runner kills a job some ten seconds after cancelling it, and the report must be written.


def root_of(folder: Path) -> Path:
    """The project that is tested from `folder`. Ids start there, whichever paths are named."""
    return project_root(folder, ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "tox.ini"))


class Outcome(msgspec.Struct, frozen=True):
    """How a test ended, or a file that failed or was skipped as a whole."""

    ended: Ended
    told: tuple[Told, ...] = ()


class Contents(msgspec.Struct, frozen=True):
    tests: list[Test] = []
    groups: list[Outcome] = []


def not_run(test: str, reason: str) -> Outcome:
    return Outcome(Ended(id=test, observation=Observation("not-run", message=reason)))


class Suite:
    """A test that ends its process costs that test alone: pytest is started again for the next."""

    def __init__(
        self, session: Session, root: Path, arguments: Sequence[str], import_paths: tuple[Path, ...], timeout: float
    ) -> None:
        self._session, self._root, self._arguments, self._import_paths = session, root, arguments, import_paths
        self._timeout = timeout
        self._pytest: _Pytest | None = None
        self._contents = Contents()
        self._promised: str | None = None

    def collect(self) -> Contents:
        """Start pytest, unless it is waiting already. Raises CouldNotRun if it refuses its arguments or settings."""
        if self._pytest is None:
            self._pytest, self._promised = self._start(), None
            self._contents = self._collect(self._pytest)
        return self._contents

    def run(self, test: str, following: str | None) -> Outcome:
        """The fixtures that the `following` test needs too are kept."""
        if self._promised not in (None, test):  # Those of another test were kept.
            self.close()
        self.collect()
        if self._pytest is None:
            return not_run(test, "pytest was started again, and ended before it had collected the tests.")
        self._promised = following
        self._pytest.ask(test, following)
        told: list[Told] = []
        begun = Begun(id=test, file="", line=0)
        while not isinstance(event := self._pytest.next_event(self._timeout), Ended):
            if isinstance(event, Missing):
                self.close()
                return not_run(test, "pytest did not collect it a second time. Give it an id that does not vary.")
            if isinstance(event, Observation):
                ended = Ended(id=test, observation=event, file=begun.file, line=begun.line)
                return Outcome(ended, (*told, Told(id=test, stderr=self._abandon())))
            if isinstance(event, Told):
                told.append(event)
            elif isinstance(event, Begun):
                begun = event
        if any(each.is_last for each in told):
            self.close()
        return Outcome(event, tuple(told))

    def close(self) -> None:
        pytest, self._pytest = self._pytest, None
        if pytest:
            pytest.close()

    def _start(self) -> "_Pytest":
        env, workspace = self._session.environment, self._session.workspace
        assert workspace
        workspace.reset()
        folder = Path(tempfile.mkdtemp(dir=workspace.scratch))
        # With a cache of its own, it leaves alone the list of failures that --lf reads.
        own = [f"--rootdir={self._root}", "-o", f"cache_dir={folder / 'cache'}"]
        command = Command(
            ("python", str(BOOTSTRAP), "suite", str(self._root), *own, *self._arguments), workspace.folder
        )
        words, variables = command.prepared(env, workspace, self._import_paths, folder / "events", 1)
        variables.pop("PYTEST_ADDOPTS", None)  # Our own pytest has read it, and `arguments` hold what is for theirs.
        return _Pytest(workspace.confine(words, env), workspace.folder, variables, folder / "output")

    def _collect(self, pytest: "_Pytest") -> Contents:
        groups: dict[str, Ended] = {}
        told: list[Told] = []
        while not isinstance(event := pytest.next_event(max(self._timeout, DEFAULT_TEST_TIMEOUT)), Collected):
            if isinstance(event, Ended):
                groups[event.id] = event
            elif isinstance(event, Told):
                told.append(event)
            elif isinstance(event, Observation):
                refused, output = pytest.has_refused, self._abandon()
                if refused and not groups:
                    raise CouldNotRun(_refusal(output, self._session.environment.id.release))
                if not refused:
                    groups[EVERYTHING] = Ended(id=EVERYTHING, observation=event, group=True)
                told.append(Told(id=EVERYTHING, stderr=output))
                break
        outcomes = [Outcome(ended, tuple(one for one in told if one.id == ended.id)) for ended in groups.values()]
        return Contents(event.tests if isinstance(event, Collected) else [], outcomes)

    def _abandon(self) -> str:
        """End a pytest that has died or hangs. Returns the last of its output."""
        pytest, self._pytest = self._pytest, None
        assert pytest
        pytest.kill()
        return last_output(pytest.log)


def _refusal(output: str, release: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    first = max((index for index, line in enumerate(lines) if line.startswith("ERROR")), default=len(lines) - 1)
    said = "\n".join(line for line in lines[first:] if not line.startswith(("ERROR: usage:", "inifile:", "rootdir:")))
    return (
        f"pytest did not start its tests on TensorFlow {release}:\n{said[-600:]}\n"
        "Correct that path or option. If a package or a plugin is missing, add it with --tfcompat-with."
    )


class _Pytest:
    """One process of worker/suite.py."""

    def __init__(self, words: list[str], folder: Path, variables: dict[str, str], log: Path) -> None:
        self.log = log
        self._events: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._decoder: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
        self._pytest: psutil.Process | None = None  # `_process` is its keeper.
        self._is_busy = True
        with log.open("wb") as output:
            pipe = subprocess.PIPE
            self._process = processes.Started(words, cwd=folder, env=variables, stdin=pipe, stdout=pipe, stderr=output)
        threading.Thread(target=self._read, args=(self._process.stdout,), daemon=True).start()

    @property
    def has_refused(self) -> bool:
        """Whether it ended with an exit status, as pytest does for bad usage, and not by a signal."""
        return self._process.ends_within(0) and self._process.stop() > 0

    def ask(self, test: str, following: str | None) -> None:
        assert self._process.stdin
        self._is_busy = True
        with suppress(OSError):  # It has died, which its events will show.
            self._process.stdin.write(msgspec.json.encode([test, following]) + b"\n")
            self._process.stdin.flush()

    def next_event(self, timeout: float) -> Event | Observation:
        """An observation says why there will be none."""
        try:
            line = self._events.get(timeout=min(timeout, threading.TIMEOUT_MAX))
        except queue.Empty:
            return Observation("timeout", message=f"ran for more than {timeout:g} s")
        if not line.endswith(b"\n"):
            self._process.ends_within(TEAR_DOWN_SECONDS)  # Let it report its own exit status.
            return Observation("crash", message=processes.describe_exit(self._process.stop()))
        event = self._decoder.decode(line)
        if isinstance(event, Collected):
            self._pytest = processes.find(event.pid)
        if isinstance(event, Collected | Missing) or (isinstance(event, Ended) and not event.group):
            self._is_busy = False
        return event

    def close(self) -> None:
        """Let it tear its fixtures down. A test that is still running gets Ctrl-C, and a moment."""
        assert self._process.stdin
        try:
            with suppress(OSError):
                self._process.stdin.close()
            if self._pytest:
                if self._is_busy:
                    processes.send(self._pytest, signal.SIGINT)
                self._process.ends_within(CANCELLED_SECONDS if self._is_busy else TEAR_DOWN_SECONDS)
        finally:
            self.kill()

    def kill(self) -> None:
        assert self._process.stdin
        self._process.stop(grace=5)
        with suppress(OSError):
            self._process.stdin.close()

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            for line in pipe:
                self._events.put(line)
        self._events.put(b"")
