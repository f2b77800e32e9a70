"""Giving each finding the text of its line."""

import re
from collections import defaultdict
from pathlib import Path

from msgspec.structs import replace

from pytest_tfcompat.analysis.discovery import SourceFiles
from pytest_tfcompat.analysis.documents import Document
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.wording.text import shorten

_LONGEST = 500  # Generated code can have thousands of findings on one enormous line.


def with_code(changes: list[Change], files: SourceFiles) -> list[Change]:
    """One file is held at a time. A finding stays as it is if its file can no longer be read."""
    paths = {label: path for path, label in files.labels.items()}
    by_file: dict[str, list[int]] = defaultdict(list)
    for index, change in enumerate(changes):
        by_file[change.file].append(index)
    quoted = list(changes)
    for label in by_file.keys() & paths.keys():
        cells = _lines(Path(paths[label]), files.contents.get(paths[label]))
        for index in by_file[label]:
            change = changes[index]
            for line in cells.get(change.cell, [])[change.line - 1 : change.line]:
                quoted[index] = replace(change, code=shorten(line, _LONGEST))
    return quoted


def _lines(path: Path, data: bytes | None) -> dict[int, list[str]]:
    try:
        cells = Document.of(path, data).code()
    except TfcompatError:
        return {}
    return {number: re.split(r"\r\n?|\n", code) for number, code in cells.items()}
