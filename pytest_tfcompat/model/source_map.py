"""Which line of the old code each line of edited code came from."""

from collections.abc import Mapping

import msgspec


class FileMap(msgspec.Struct, frozen=True):
    """One edited file. Lines count from 1, and `old_lines[0]` is the origin of line 1: None if it was added.

    `edited` are the new lines that were changed or added, and `fixes` the title of the fix behind any of them.
    With an import added above two lines, of which the second was edited: `FileMap((None, 1, 2), frozenset({1, 3}))`.
    """

    old_lines: tuple[int | None, ...]
    edited: frozenset[int] = frozenset()
    fixes: Mapping[int, str] = {}

    def old_line(self, line: int) -> int | None:
        return self.old_lines[line - 1] if 0 < line <= len(self.old_lines) else None


class SourceMap(msgspec.Struct, frozen=True):
    """The edited files, by their paths from the project's root, with forward slashes."""

    files: Mapping[str, FileMap] = {}
