"""Putting edited files in place of the originals, with a copy of each to go back to."""

import os
import shlex
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pytest_tfcompat.errors import CouldNotRun
from pytest_tfcompat.files import cache_folder, read_bytes, write_atomically
from pytest_tfcompat.fix.diffs import EditedFile
from pytest_tfcompat.wording.text import counted


def write(files: Sequence[EditedFile], say: Callable[[str], None]) -> None:
    """Nothing is written if any file has changed since it was read. New files come first, as others import them."""
    for each in files:
        _require_unchanged(each, "Nothing was written.")
    say(f"The originals are kept. To undo: {_keep_originals(files)}")
    try:
        for each in sorted(files, key=lambda each: each.old is not None):
            if not _is_written(each):  # It is, if it is a hard link to an earlier one.
                _require_unchanged(each, "It was not written.")
                write_atomically(each.new.path, each.new.data)
            if each.old is None:
                with suppress(OSError, AttributeError):  # As root, it belongs to whoever owns its folder.
                    os.chown(each.new.path, *each.new.path.parent.stat()[4:6])
    except BaseException:
        done = [each.label for each in files if _is_written(each)]
        rest = [each.label for each in files if each.label not in done]
        say(f"Stopped after writing {counted(len(done), 'file')}: {', '.join(done) or 'none'}.")
        say(f"Not written: {', '.join(rest) or 'none'}. Undo, or run the command again to finish.")
        raise


def _keep_originals(files: Sequence[EditedFile]) -> str:
    """Returns the command that undoes the writing."""
    top = Path(os.path.commonpath([each.new.path.parent for each in files]))
    try:
        (home := cache_folder() / "originals").mkdir(parents=True, exist_ok=True)
        kept = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=home))
    except OSError as error:
        raise CouldNotRun(
            f"Cannot keep the originals in {cache_folder()}: {error.strerror}. Nothing was written. Free some space, "
            "or set TFCOMPAT_CACHE to another folder."
        ) from None
    for old in filter(None, (each.old for each in files)):
        write_atomically(kept / old.path.relative_to(top), old.data)
    added = [str(each.new.path) for each in files if each.old is None]
    return shlex.join(["cp", "-R", f"{kept}/.", str(top)]) + (f" && rm {shlex.join(added)}" if added else "")


def _is_written(file: EditedFile) -> bool:
    return file.new.path.is_file() and read_bytes(file.new.path) == file.new.data


def _require_unchanged(file: EditedFile, outcome: str) -> None:
    path = file.new.path
    if os.path.lexists(path) if file.old is None else read_bytes(path) != file.old.data:
        raise CouldNotRun(f"{path} has changed since it was read. {outcome} Run the command again.")
    if not os.access(needed := path if file.old else path.parent, os.W_OK):
        raise CouldNotRun(f"{needed} is read-only. {outcome} Make it writable, or leave it out with --exclude.")
