"""What a traceback shows besides its message: the releases that can have printed it, and what `scan` finds in it."""

import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from functools import cached_property
from pathlib import Path

from pytest_tfcompat.analysis.interpret.guesses import guessed_class
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.files import read_source
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.records.complaints import Complaint
from pytest_tfcompat.records.names import ROOTS, usual_names
from pytest_tfcompat.records.pasted import Pasted
from pytest_tfcompat.records.tracebacks import Frame, possible_releases
from pytest_tfcompat.sources.survey import recorded_survey

_MAX_FRAMES = 12
# With the newest, these releases have between them nearly every name that there has ever been.
_STOPS = ("1.15", "2.3", "2.10", "2.15")
_ANOTHER_FRAMEWORK = re.compile(r"^\s*(?:import|from) (?:torch|jax|flax|sklearn|mxnet|paddle)\b", re.MULTILINE)


class Nearness(IntEnum):
    """Where `scan` finds a change."""

    NOWHERE = 0
    FILE = 1  # in a file of the traceback, with at least medium confidence
    CALLER = 2  # at a line of the traceback
    LINE = 3  # at its last line of the user's, or in the very name or keyword that the error complains of


class Evidence:
    def __init__(self, pasted: Pasted, known: list[Setup]) -> None:
        """`known` are the releases in question, such as all of them or the one that a program was just run on."""
        self.pasted = pasted
        self.releases = possible_releases(pasted.frames, pasted.prose, known)
        self.frames = [frame for frame in pasted.frames if frame.is_users][-_MAX_FRAMES:]
        self.raised_in = next((frame for frame in pasted.frames[::-1] if frame.is_users or frame.is_framework), None)
        self.is_raised_by_user = bool(self.raised_in and self.raised_in.is_users)
        self.shows_framework = any(frame.is_framework for frame in pasted.frames)

    @cached_property
    def surveyed(self) -> list[Setup]:
        return [env for env in sorted(recorded_survey().environments) if not (env.variant or env.pins)]

    @cached_property
    def stops(self) -> tuple[Setup, ...]:
        return tuple(env for env in self.surveyed if env.series in _STOPS or env == self.surveyed[-1])

    @property
    def line(self) -> str:
        """The user's last line."""
        return self.frames[-1].source if self.frames else ""

    @cached_property
    def is_foreign(self) -> bool:
        """Whether the error is about another library's object, which may well be called `Sequential` or `Adam`."""
        if self.shows_framework:
            return False
        if self.raised_in and self.raised_in.function == "__getattr__":
            return True
        code = self._code
        return not re.search("tensorflow|keras", code) and bool(_ANOTHER_FRAMEWORK.search(code) or "torch." in code)

    def ever_had(self, name: str) -> bool:
        return any(recorded_survey().entry(name, env) for env in self.surveyed[::-1])

    def owners(self, complaint: Complaint) -> list[str]:
        """The public classes or functions that a complaint may be about."""
        if complaint.is_about_built_in or self.is_foreign:
            return []
        # Anyone may have a function called `load` or `split`.
        is_common = complaint.owner.isalpha() and complaint.owner.islower() and "_" not in complaint.name
        if is_common and not re.search(rf"\btf\.[\w.]*\b{complaint.owner}\(", self.line):
            return []
        found = usual_names(complaint.owner, self.stops)
        if not found and complaint.kind == "attribute" and not self._is_stranger(complaint):
            return [*filter(None, [guessed_class(complaint.owner, complaint.name)])]
        return found

    def _is_stranger(self, complaint: Complaint) -> bool:
        """Whether nothing ties the class that lacks an attribute to TensorFlow, as for `RandomForestClassifier`."""
        owner = complaint.owner
        if complaint.kind != "attribute" or complaint.is_about_built_in or self.shows_framework:
            return False
        is_subclass = f"self.{complaint.name}" in self.line or re.search(rf"\bclass {owner}\(\w", self._code)
        return not (is_subclass or guessed_class(owner, "") or usual_names(owner, self.stops))

    def findings(self, cases: Sequence[Subject], start: Setup, end: Setup) -> list[tuple[Nearness, Change]]:
        """What `scan` finds of `cases` and of the survey. Lines whose file is not here are scanned by themselves."""
        lines = [(frame.function, frame.source) for frame in self.frames] + [("", line) for line in self._restated]
        if self.is_foreign or not lines or any(map(self._is_stranger, self.pasted.complaints[:1])):
            return []
        from pytest_tfcompat.analysis.discovery import SourceFiles  # Slow to import, and many errors can do without.
        from pytest_tfcompat.analysis.excerpt import program_of
        from pytest_tfcompat.analysis.scanner import scan

        program, numbers = program_of(lines, lambda word: "".join(usual_names(word, (start,))[:1]))
        last = len(self.frames) - 1
        with tempfile.TemporaryDirectory(prefix="tfcompat-explain-") as folder:
            excerpt = Path(folder, "excerpt.py")
            excerpt.write_text(program, "utf-8", "replace")
            near: dict[tuple[str, int], Nearness] = {}
            for index, number in enumerate(numbers):
                frame = self.frames[index] if index <= last else None
                place = (str(self._files[frame][0]), frame.line) if frame in self._files else (str(excerpt), number)
                near[place] = Nearness.LINE if index >= last else Nearness.CALLER
            files = SourceFiles({file: file for file, _ in near})
            changes = scan(files, start, end, cases, recorded_survey(), "low").changes
        return [
            (nearness, change)
            for change in changes
            if (nearness := near.get((change.file, change.line)))
            or (change.file != str(excerpt) and change.confidence != "low" and (nearness := Nearness.FILE))
        ]

    @cached_property
    def _restated(self) -> list[str]:
        """What the error complains of, as lines of code: `tf.keras.layers.LSTM(time_major=_)`."""
        lines = []
        for complaint in self.pasted.complaints[:5]:
            owner = "".join(self.owners(complaint)[:1])
            if complaint.kind == "name" and complaint.name.startswith(ROOTS):
                lines.append(f"{complaint.name}()")
            elif complaint.kind == "attribute" and owner:
                lines.append(f"{owner.removesuffix('()')}().{complaint.name}()")
            elif complaint.kind == "keyword" and owner:
                lines.append(re.sub(r"(\.[A-Z]\w*)(?=\.)", r"\1()", owner) + f"({complaint.name}=_)")
        return lines

    @cached_property
    def _code(self) -> str:
        return "\n".join([*{text for _, text in self._files.values()}, *(frame.source for frame in self.frames)])

    @cached_property
    def _files(self) -> dict[Frame, tuple[Path, str]]:
        """The file and code of each frame whose line is here: at its path, or at its path's end under this folder."""
        found = {}
        for frame in self.frames:
            parts = Path(frame.file).parts if frame.line and frame.file.endswith(".py") else ()
            for path in (Path(*parts[start:]) for start in range(len(parts))):
                with suppress(TfcompatError, OSError, ValueError, IndexError):
                    if path.is_file():
                        line = (text := read_source(path)).split("\n")[frame.line - 1].strip()
                        if line and (frame.source or line).startswith(line):
                            found[frame] = path.absolute(), text
                            break
        return found
