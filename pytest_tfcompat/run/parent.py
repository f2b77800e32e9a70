"""The host's end of one worker process. worker/parent.py describes the messages."""

import contextlib
import json
import os
import subprocess
import threading
from pathlib import Path

import psutil

from pytest_tfcompat.errors import CouldNotRun
from pytest_tfcompat.run import processes

BOOTSTRAP = Path(__file__).parents[1] / "worker" / "bootstrap.py"
IMPORT_TIMEOUT = 600


class Child:
    """One job's process. If it `ended` with no `status`, its parent died first."""

    def __init__(self) -> None:
        self.process: psutil.Process | None = None
        self.status: int | None = None
        self.ended = threading.Event()


class Parent:
    """A process that has imported TensorFlow. It forks for each job, or, without `fork`, runs one job itself."""

    def __init__(self, python: Path, command: list[str], variables: dict[str, str], log: Path, *, fork: bool) -> None:
        self._python, self._log, self._fork = python, log, fork
        self._children: dict[str, Child] = {}
        self._lock = threading.Lock()
        self._answered = threading.Event()
        self.imported = False
        self.alive = True
        with log.open("wb") as errors:
            self._process = processes.Started(
                command, env=variables, cwd=log.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
            )
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def start(self, folder: Path) -> Child:
        """Start the job in `folder`, once TensorFlow is imported."""
        if not self._answered.wait(IMPORT_TIMEOUT):
            self._process.stop()
            raise CouldNotRun(f"{self._python} did not import TensorFlow in {IMPORT_TIMEOUT} s. Try it by hand.")
        if not self.imported:
            last_words = "".join(last_output(self._log).strip().splitlines()[-1:])
            raise CouldNotRun(
                f"{self._python} cannot import TensorFlow ({processes.describe_exit(self._process.stop())}): "
                f"{last_words} Repair that environment; if it is one of ours, `tfcompat env prune` removes it."
            )
        child = Child()
        with self._lock:
            if not self.alive:
                child.ended.set()
                return child
            self._children[str(folder)] = child
            assert self._process.stdin
            with contextlib.suppress(OSError, ValueError):  # If it has just died, the listener ends the child.
                os.write(self._process.stdin.fileno(), json.dumps(str(folder)).encode() + b"\n")
        return child

    def close(self) -> None:
        assert self._process.stdin
        with self._lock:
            self._process.stdin.close()
        if self.imported:
            self._listener.join(5)  # It kills its children and their orphans, which we could not find.
        if self.alive:
            self._process.stop()
        self._listener.join(5)

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                if line.startswith(b'{"ready"'):
                    self.imported = True
                    self._answered.set()
                elif line.startswith(b'{"job"'):
                    self._note(json.loads(line))
        self._process.ends_within(2)  # Let it report its own exit status.
        status = self._process.stop()
        with self._lock:
            self.alive = False
            for child in self._children.values():
                if not self._fork:
                    child.status = status
                else:
                    processes.kill_tree(child.process)
                child.ended.set()
        self._answered.set()

    def _note(self, message: dict[str, object]) -> None:
        with self._lock:
            folder = str(message["job"])
            if isinstance(pid := message.get("pid"), int):
                self._children[folder].process = processes.find(pid)
            elif isinstance(status := message.get("status"), int):
                child = self._children.pop(folder)
                child.status = status
                child.ended.set()


def last_output(path: Path, size: int = 8000) -> str:
    try:
        with path.open("rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - size))
            return file.read(size).decode("utf-8", "replace")
    except OSError:
        return ""
