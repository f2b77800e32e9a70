"""One command of the user's, from start to certain end: its input, its limits, and the last of its output."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from pytest_tfcompat.run import memory, processes

_KEPT_BYTES = 8192
_CHUNK = 65536


@dataclass(frozen=True)
class Exit:
    """`limit` is the time limit that ended it, if one did."""

    status: int
    output: str
    limit: float | None = None
    out_of_memory: bool = False


class SharedInput:
    """Our standard input, for every run alike. It is read only as far as a run reads, so it need never end."""

    def __init__(self, record: Path) -> None:
        self._record, self._reading = record, threading.Lock()
        self._ended = os.isatty(0)  # Nobody could type the same for each run.
        record.touch()

    @property
    def is_empty(self) -> bool:
        return not self._record.stat().st_size

    def feed(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe, self._record.open("rb", buffering=0) as record:
            while data := record.read(_CHUNK) or self._read_on(record):
                pipe.write(data)
                pipe.flush()

    def _read_on(self, record: IO[bytes]) -> bytes:
        with self._reading:  # An earlier run's feeder may still be waiting for input, and may get some.
            if not self._ended and record.tell() == self._record.stat().st_size:
                with self._record.open("ab") as end:
                    self._ended = not end.write(os.read(0, _CHUNK))
        return record.read(_CHUNK)


def run_command(
    words: Sequence[str],
    folder: Path,
    variables: Mapping[str, str],
    stdin: SharedInput,
    broken_limit: Callable[[], float | None],
    echo: bool,
) -> Exit:
    """`words` come from `Workspace.confine`. `broken_limit` is asked four times a second, and ends it with a number."""
    pipe, most = subprocess.PIPE, memory.limit()
    process = processes.Started(words, cwd=folder, env=variables, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT)
    output, limit, out_of_memory = bytearray(), None, False
    reader = threading.Thread(target=_keep_the_end, args=(process.stdout, output, echo), daemon=True)
    try:
        reader.start()
        threading.Thread(target=stdin.feed, args=(process.stdin,), daemon=True).start()
        while limit is None and not out_of_memory and not process.ends_within(0.25):
            limit, out_of_memory = broken_limit(), memory.exceeds(processes.tree_of(process.handle), most)
    finally:
        status = process.stop(grace=5)
    reader.join(2)
    return Exit(status, output.decode("utf-8", "replace"), limit, out_of_memory)


def _keep_the_end(pipe: IO[bytes], output: bytearray, echo: bool) -> None:
    with pipe:
        while data := pipe.read1(_CHUNK):  # type: ignore[attr-defined]
            output[:] = (output + data)[-_KEPT_BYTES:]
            if echo:
                print(data.decode("utf-8", "replace"), end="", file=sys.stderr, flush=True)
