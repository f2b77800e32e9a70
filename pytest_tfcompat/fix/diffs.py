"""A file as it was read and as it is to be."""

import difflib
import re
from dataclasses import dataclass

from pytest_tfcompat.analysis.documents import Document


@dataclass(frozen=True)
class EditedFile:
    """`old` is None for a file that is new."""

    label: str
    old: Document | None
    new: Document

    def diff(self) -> str:
        """Unified, as `git apply` takes it."""
        old, new = (re.findall(r".*\n|.+", each.text) if each else [] for each in (self.old, self.new))
        lines = difflib.unified_diff(old, new, f"a/{self.label}" if self.old else "/dev/null", f"b/{self.label}", n=2)
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)
