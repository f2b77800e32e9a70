"""Which of the scanned files are the project's own, and so may be edited."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

_COPIES = {"vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "3rdparty", "build", "dist"}


class EditScope:
    """`named` are the paths that the user gave. What is named is theirs, wherever it lies."""

    def __init__(self, named: Sequence[Path]) -> None:
        self._named = {Path(os.path.abspath(path)) for path in named}
        self._real = [path.resolve() for path in self._named]
        self._about_folder = cache(self._find_in_folder)

    def covers(self, folder: Path) -> bool:
        return any(folder.is_relative_to(each) for each in self._named)

    def objection(self, path: Path) -> str:
        """Why the file is not edited. Empty if it may be."""
        if path in self._named:
            return ""
        if path.is_symlink():
            if not any((target := path.resolve()).is_relative_to(each) for each in self._real):
                return f"It is a link to {target}, outside what you named. Name that file to have it edited."
            return self._about_folder(path.parent) or self._about_folder(path.resolve().parent)
        return self._about_folder(path.parent)

    def _find_in_folder(self, folder: Path) -> str:
        if folder in self._named or folder in self._real or folder == folder.parent:
            return ""
        advice = f"Name {Path(os.path.relpath(folder)).as_posix()} to have it edited, or leave it out with --exclude."
        if folder.name.lower() in _COPIES:
            return f"It lies in a folder of copied or built code. {advice}"
        if os.path.lexists(folder / ".git"):
            return f"It belongs to another repository. {advice}"
        return self._about_folder(folder.parent)
