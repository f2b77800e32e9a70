"""Starting processes so that they, and whatever they start, can be ended for certain.

Once a process has been reaped, its number may go to a stranger. So a process is known by a `psutil.Process`, which
notices that, and one that we started is reaped only after its group has been killed.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from pytest_tfcompat.errors import CouldNotRun


class Started:
    """A process in a group of its own, which Ctrl-C does not reach. Pair it with `stop` in a `finally`."""

    def __init__(self, command: Sequence[str | Path], **options: Any) -> None:
        try:
            self._popen = subprocess.Popen([str(word) for word in command], start_new_session=True, **options)
        except OSError as error:
            raise CouldNotRun(
                f"Cannot start {command[0]}: {error.strerror}. Check that it exists and may be run."
            ) from None
        self.stdin, self.stdout, self.handle = self._popen.stdin, self._popen.stdout, find(self._popen.pid)
        self._reaping = threading.Lock()

    def ends_within(self, seconds: float) -> bool:
        deadline, pause = time.monotonic() + seconds, 0.001
        while _is_alive(self.handle):
            if (left := deadline - time.monotonic()) <= 0:
                return False
            time.sleep(min(pause := min(pause * 2, 0.05), left))
        return True

    def stop(self, grace: float = 0) -> int:
        """Kill it and what it started, and return its status. With `grace`, it gets SIGTERM and that long first."""
        try:
            if grace and sys.platform == "linux":  # There the keeper finds even those that have left their parents.
                send(self.handle, signal.SIGTERM)
                self.ends_within(grace)
        finally:
            with self._reaping:
                kill_tree(self.handle)
                status = self._popen.wait()
        return status


def find(pid: int) -> psutil.Process | None:
    """The process that has this number now. Ask as soon as the number is known."""
    try:
        return psutil.Process(pid)
    except psutil.Error:
        return None


def tree_of(process: psutil.Process | None) -> list[psutil.Process]:
    """The process and its descendants. Empty once it has been reaped."""
    with suppress(psutil.Error):
        if process and process.is_running():
            return [process, *process.children(recursive=True)]
    return []


def send(process: psutil.Process | None, number: int) -> None:
    with suppress(psutil.Error, ValueError):  # Windows refuses most signals.
        if process and _is_alive(process):
            process.send_signal(number)


def kill_tree(process: psutil.Process | None) -> None:
    """Kill a process, its descendants and the group that it leads, unless it has been reaped."""
    members = tree_of(process)
    if members and sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(members[0].pid, signal.SIGKILL)
    for member in members:
        with suppress(psutil.Error):
            member.kill()


def _is_alive(process: psutil.Process | None) -> bool:
    try:
        return process is not None and process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def describe_exit(status: int) -> str:
    """A return code in words."""
    if status >= 0:
        return f"exited with status {status}"
    names = {member.value: member.name for member in signal.Signals}
    return f"killed by {names.get(-status, f'signal {-status}')}"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
