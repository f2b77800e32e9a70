"""Putting edited files in place of the originals, with a copy of each to go back to."""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from shlex import quote

from pytest_tfcompat.errors import CouldNotRun
from pytest_tfcompat.files import cache_folder, read_bytes, write_atomically
from pytest_tfcompat.fix.documents import Document


def write(pairs: Sequence[tuple[Document, Document]], say: Callable[[str], None]) -> None:
    """`pairs` are each file as it was read, and as it is to be. Nothing is written if any has changed since."""
    for old, _ in pairs:
        _require_unchanged(old, "Nothing was written.")
    top = Path(os.path.commonpath([old.path.parent for old, _ in pairs]))
    try:
        (home := cache_folder() / "originals").mkdir(parents=True, exist_ok=True)
        kept = Path(tempfile.mkdtemp(prefix=time.strftime("%Y-%m-%d-%H%M%S-"), dir=home))
    except OSError as error:
        raise CouldNotRun(
            f"Cannot keep the originals in {cache_folder()}: {error.strerror}. Nothing was written. Free some space, "
            "or set TFCOMPAT_CACHE to another folder."
        ) from None
    for old, _ in pairs:
        write_atomically(kept / old.path.relative_to(top), old.data)
    say(f"The originals are kept. To undo: cp -R {quote(f'{kept}/.')} {quote(str(top))}")
    for old, new in pairs:
        _require_unchanged(old, "It and the files after it were not written.")
        write_atomically(new.path, new.data)


def _require_unchanged(old: Document, outcome: str) -> None:
    if read_bytes(old.path) != old.data:
        raise CouldNotRun(f"{old.path} has changed since it was read. {outcome} Run the command again.")
    if not os.access(old.path, os.W_OK):
        raise CouldNotRun(f"{old.path} is read-only. {outcome} Make it writable, or leave it out with --exclude.")
