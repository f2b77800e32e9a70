"""Runs one command of the user's, and kills all that it started when it ends, on SIGTERM, or when the host dies.

`bootstrap.py keep [LIBRARY FOLDER...] -- WORD...`. With FOLDERs, Landlock allows writes there alone; LIBRARY is where
the `landlock` package lies. The host's own Python runs this, so that it starts at once.
"""

import contextlib
import os
import signal
import subprocess
import sys
from typing import List

from . import orphans


def main(arguments: List[str]) -> None:
    host, split = os.getppid(), arguments.index("--")
    if split:
        sys.path.append(arguments[0])
        _allow_writes_only_in(arguments[1:split])
    orphans.adopt()
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # In a background job, the command would ignore it.
    try:
        command = subprocess.Popen(arguments[split + 1 :])
        while command.returncode is None and os.getppid() == host:
            with contextlib.suppress(subprocess.TimeoutExpired):
                command.wait(0.2)
    except OSError as error:
        sys.exit("Cannot start {}: {}".format(arguments[split + 1], error.strerror))
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        orphans.kill_all()
    if command.returncode is None:  # The host is gone, and only on Linux has everything been killed by now.
        with contextlib.suppress(OSError):
            os.killpg(os.getpid(), signal.SIGKILL)  # Only a group that we lead, never our caller's.
        sys.exit(1)
    if command.returncode < 0:  # End as it did.
        with contextlib.suppress(OSError):
            signal.signal(-command.returncode, signal.SIG_DFL)
        os.kill(os.getpid(), -command.returncode)
    sys.exit(command.returncode)


def _allow_writes_only_in(folders: List[str]) -> None:
    from landlock import FSAccess, Ruleset

    reads = FSAccess.EXECUTE | FSAccess.READ_FILE | FSAccess.READ_DIR
    rules = Ruleset(FSAccess.all() & ~reads)
    rules.allow(*folders)
    rules.apply()
