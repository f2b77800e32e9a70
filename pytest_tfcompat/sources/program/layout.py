"""Laying a version of the project out in a temporary folder, with the data and the neighbours that it expects."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from pytest_tfcompat.run.copying import LEFT_OUT, is_tooling
from pytest_tfcompat.run.workspace import MAX_LINKS_BESIDE, entries, project_root
from pytest_tfcompat.sources.program.repositories import lend_git

# Small files are copied, so that the old code may write to them under any sandbox. The rest is linked.
_MAX_COPIED_BYTES = 2**27
_MAX_COPIED_ENTRIES = 2_000  # in one folder
_CODE = re.compile(r".*\.(py|ipynb)|.*requirements.*\.txt|pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|.*\.lock")


def counterpart(path: Path, scratch: Path) -> Path:
    """Where the copy in `scratch` has `path`. It is as deep, so the folders above the project have theirs too."""
    return scratch / "copy" / path.relative_to(path.anchor)


def surround(root: Path, inner: Path, original: Path, scratch: Path) -> None:
    """Make `root` a project with the working folder `inner`, and link around it what lies around `original`."""
    inner.mkdir(parents=True, exist_ok=True)
    for ours, theirs in zip(root.parents, original.parents, strict=False):
        if ours == scratch:
            break
        lend_git(theirs, ours)
        for entry in entries(theirs)[:MAX_LINKS_BESIDE]:
            if entry.name != ".git" and not os.path.lexists(ours / entry.name):
                (ours / entry.name).symlink_to(entry)
    if project_root(inner) != root:
        (root / "tfcompat.toml").touch()


class Filler:
    """Gives a folder what another has and it lacks."""

    def __init__(self, skipped: set[Path], takes_code: bool) -> None:
        self._skipped, self._takes_code, self._room = skipped, takes_code, _MAX_COPIED_BYTES
        self._ours = set()  # where our own output is sent
        for stream in (1, 2):
            with suppress(OSError):
                self._ours.add(os.fstat(stream)[1:3])

    def fill(self, source: Path, target: Path, takes_code: bool = False, is_inner: bool = False) -> list[Path]:
        """Returns what it took."""
        taken = []
        takes_code = takes_code or self._takes_code
        target.mkdir(parents=True, exist_ok=True)
        # A repository that git did not lay out is another's code, which every version of the project needs.
        takes_code = takes_code or (is_inner and (source / ".git").exists() and not (target / ".git").exists())
        lend_git(source, target)
        for entry in entries(source):
            new, is_folder = target / entry.name, entry.is_dir() and not entry.is_symlink()
            if entry in self._skipped or entry.name in LEFT_OUT or is_tooling(entry) or new.is_symlink():
                continue
            if is_folder and not new.is_file() and (new.is_dir() or len(entries(entry)) <= _MAX_COPIED_ENTRIES):
                taken += self.fill(entry, new, takes_code, is_inner=True)
            elif (
                not new.exists()
                and entry.lstat()[1:3] not in self._ours
                and (takes_code or not _CODE.fullmatch(entry.name))
            ):
                taken.append(entry)
                self._take(entry, new)
        return taken

    def _take(self, entry: Path, new: Path) -> None:
        size = entry.lstat().st_size
        if entry.is_file() and os.access(entry, os.R_OK) and (size <= self._room or entry.suffix == ".py"):
            self._room -= size
            shutil.copy2(entry, new)
        else:
            new.symlink_to(entry)
