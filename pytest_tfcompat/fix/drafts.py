"""The user's files in memory. Replacements are gathered during a pass, and made together at its end."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from pytest_tfcompat.analysis.discovery import SourceFiles
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.files import read_bytes
from pytest_tfcompat.fix import imports
from pytest_tfcompat.fix.code import Code, Replacement, Unfit
from pytest_tfcompat.fix.documents import Document
from pytest_tfcompat.fix.spelling import Spelling
from pytest_tfcompat.model.edit import Edit

FRAMEWORKS = ("tensorflow", "keras", "tf_keras")


@dataclass(frozen=True)
class Made:
    """One edit that was made. `subject` is the id of the change that it answers, if it answers only one."""

    file: str
    cell: int
    reason: str
    subject: str = ""
    edit: Edit | None = None
    is_tried: bool = False  # It was made because a run showed that it helps.


@dataclass
class Draft:
    """A document during one pass, with the replacements that are to be made in it."""

    document: Document
    exists: Callable[[str], bool]
    pending: dict[int, list[Replacement]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self.cells: dict[int, Code] = {}
        with suppress(TfcompatError, ValueError, SyntaxError, AttributeError):  # The scan says what cannot be read.
            for number, text in self.document.cells.items() if self.document.is_readable else ():
                with suppress(SyntaxError, RecursionError):
                    self.cells[number] = Code(text, is_cell=bool(number))
        self.spelling = Spelling((code.tree for code in self.cells.values()), self.exists)

    def add(self, cell: int, replacements: Iterable[Replacement]) -> bool:
        """What touches an earlier replacement has to wait for the next pass."""
        code, pending = self.cells[cell], self.pending[cell]
        new = [each for each in dict.fromkeys(replacements) if code.text[each.start : each.end] != each.text]
        new = [each for each in new if not (each.is_shared and each in pending)]
        if not new or any(one.overlaps(other) for one in new for other in pending):
            return False
        pending += new
        return True

    @cached_property
    def has_chosen_a_mode(self) -> bool:
        return any(map(imports.has_chosen_a_mode, self.cells.values()))

    @cached_property
    def first_cell(self) -> int | None:
        """The first that imports TensorFlow or Keras."""
        return next((cell for cell, code in self.cells.items() if imports.imports_of(code, *FRAMEWORKS)), None)

    def edited(self) -> Document:
        """Raises Unfit or SyntaxError if the result would not be Python."""
        texts = {cell: self.cells[cell].edited(pending) for cell, pending in self.pending.items() if pending}
        first = self.first_cell or min(texts)
        for line in sorted(self.spelling.wanted):
            code = Code(texts.get(first, self.cells[first].text), is_cell=bool(first))
            texts[first] = code.edited([imports.add_import(code, line)])
        for cell, text in texts.items():
            Code(text, is_cell=bool(cell))
        return self.document.with_cells(texts)


class Drafts:
    """`originals` and `documents` hold, by label, the files that were edited: as they were read, and as they are.

    `exists` tells whether the new release has a name.
    """

    def __init__(self, files: SourceFiles) -> None:
        self._files = files
        self.paths = {label: Path(path) for path, label in files.labels.items()}
        self.originals: dict[str, Document] = {}
        self.documents: dict[str, Document] = {}
        self.made: list[Made] = []
        self.exists: Callable[[str], bool] = bool
        self.once_used: dict[str, set[str]] = {}  # the names that each file read before any edit
        self._open: dict[str, Draft] = {}
        self._making: list[Made] = []

    def copy(self) -> "Drafts":
        """Between passes. What is edited in the copy leaves this one as it is."""
        other = copy.copy(self)
        other.originals, other.documents, other.made = dict(self.originals), dict(self.documents), list(self.made)
        other._open, other._making = {}, []
        return other

    @property
    def sources(self) -> SourceFiles:
        """The files as they are after the edits so far."""
        return replace(self._files, contents={str(each.path): each.data for each in self.documents.values()})

    def __getitem__(self, label: str) -> Draft:
        if label not in self._open:
            path = self.paths[label]
            try:
                document = self.documents.get(label) or Document(path, read_bytes(path))
            except TfcompatError:
                document = Document(path, b"")
            self._open[label] = Draft(document, self.exists)
            self.once_used.setdefault(label, self._open[label].spelling.used)
        return self._open[label]

    def attempt(self, made: Made, make: Callable[..., Iterable[Replacement]], *given: object) -> bool:
        """Returns whether the edit fits, even if it has to wait."""
        draft, replacements = self[made.file], []
        wanted = set(draft.spelling.wanted)
        with suppress(Unfit):
            replacements = list(make(*given))
        if replacements and draft.add(made.cell, replacements):
            self._making.append(made)
        else:
            draft.spelling.wanted = wanted
        return bool(replacements)

    def withdraw(self, label: str, cell: int) -> list[Replacement]:
        """What is pending in one cell, with the imports that it needs. Nothing stays pending in that file."""
        draft = self[label]
        found = draft.pending.pop(cell, [])
        with suppress(Unfit):
            found += [imports.add_import(draft.cells[cell], line) for line in sorted(draft.spelling.wanted)]
        draft.pending.clear()
        draft.spelling.wanted, self._making = set(), []
        return found

    def end_pass(self) -> bool:
        """Returns whether any file changed."""
        changed = set()
        for label, draft in self._open.items():
            if any(draft.pending.values()):
                with suppress(Unfit, SyntaxError, UnicodeError):
                    self.documents[label] = draft.edited()
                    self.originals.setdefault(label, draft.document)
                    changed.add(label)
        self.made += [made for made in self._making if made.file in changed]
        self._open, self._making = {}, []
        return bool(changed)
