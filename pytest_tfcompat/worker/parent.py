"""The process that imports TensorFlow once, and then only forks: a child of a parent that ran an op would hang.

The host sends one job folder per line, as JSON. The parent answers, one JSON object per line:
`{"ready": true}`, then `{"job": FOLDER, "pid": N}` when a job starts and `{"job": FOLDER, "status": N}` when it ends.
When the host closes the channel, or dies, the parent kills whatever it started and exits.
"""

import contextlib
import gc
import importlib
import json
import os
import select
import signal
import sys
import threading
from typing import Any, Dict, Iterator, List, NoReturn, Optional, Tuple

from . import child, orphans


class Channel:
    """The pipes that the host gave us, moved off standard input and output before anything can print to them."""

    def __init__(self) -> None:
        self.reader, self.writer = os.dup(0), os.dup(1)
        self._unread = b""
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        os.write(self.writer, b"\n")  # Ends whatever a sitecustomize may have printed.

    def send(self, **message: Any) -> None:
        os.write(self.writer, json.dumps(message).encode("ascii") + b"\n")

    def receive(self) -> Optional[List[str]]:
        """The job folders that have arrived, or None once the host is gone."""
        data = os.read(self.reader, 65536)
        *lines, self._unread = (self._unread + data).split(b"\n")
        return [json.loads(line.decode("ascii")) for line in lines] if data else None


def main(fork: bool, contrib: bool) -> NoReturn:
    channel = Channel()
    gc.disable()  # An import makes little garbage, and collecting during it costs a tenth of its time.
    tf = importlib.import_module("tensorflow")
    if contrib:
        with contextlib.suppress(Exception):  # The case that needs it will meet the same error, and report it.
            dir(tf.contrib)
    if hasattr(gc, "freeze"):  # From Python 3.7. A child's collections then leave the shared pages alone.
        gc.freeze()
    gc.enable()
    channel.send(ready=True)
    (_serve_forks if fork else _serve_one)(channel, tf)
    os._exit(0)


def _serve_one(channel: Channel, tf: Any) -> None:
    folders = channel.receive()
    if folders:
        channel.send(job=folders[0], pid=os.getpid())
        threading.Thread(target=_die_with_host, args=(channel,), daemon=True).start()
        child.run(folders[0], tf)


def _die_with_host(channel: Channel) -> None:
    channel.receive()
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)
    os._exit(1)


def _serve_forks(channel: Channel, tf: Any) -> None:
    orphans.adopt()
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.signal(signal.SIGCHLD, lambda number, frame: None)
    signal.set_wakeup_fd(wake)
    running: Dict[int, str] = {}
    try:
        while True:
            ready = select.select([channel.reader, woken], [], [])[0]
            if woken in ready:
                os.read(woken, 4096)
                for ended in _reap(running):
                    channel.send(**ended)
            if channel.reader in ready:
                folders = channel.receive()
                if folders is None:
                    return
                for folder in folders:
                    pid = _fork(folder, tf, close=[channel.reader, channel.writer, woken, wake])
                    running[pid] = folder
                    channel.send(job=folder, pid=pid)
    finally:
        for pid in running:
            _kill_group(pid)
        orphans.kill_all()


def _fork(folder: str, tf: Any, close: List[int]) -> int:
    sys.stdout.flush()
    sys.stderr.flush()
    pid = os.fork()
    with contextlib.suppress(OSError):  # Both sides do it, so that the group exists whichever runs first.
        os.setpgid(pid, pid)
    if pid == 0:
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for descriptor in close:
            os.close(descriptor)
        child.run(folder, tf)
    return pid


def _reap(running: Dict[int, str]) -> Iterator[Dict[str, Any]]:
    with contextlib.suppress(ChildProcessError):
        for pid, status in iter(lambda: _reap_one(running), (0, 0)):
            if pid in running:
                code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
                yield {"job": running.pop(pid), "status": code}


def _reap_one(running: Dict[int, str]) -> Tuple[int, int]:
    """A job's group is killed first, while its number is still ours. Python on macOS cannot look without reaping."""
    if not hasattr(os, "waitid"):
        return os.waitpid(-1, os.WNOHANG)
    ended = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    if ended is None:
        return 0, 0
    if ended.si_pid in running:
        _kill_group(ended.si_pid)
    return os.waitpid(ended.si_pid, 0)


def _kill_group(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(pid, signal.SIGKILL)
