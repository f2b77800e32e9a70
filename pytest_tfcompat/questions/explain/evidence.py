"""What a traceback shows besides its message: the releases that can have printed it, and what `scan` finds in it."""

import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pytest_tfcompat.analysis.interpret.guesses import guessed_class
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.files import read_source
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.records.complaints import Complaint
from pytest_tfcompat.records.facts import Facts
from pytest_tfcompat.records.known import Known, complaint_terms, known_error, type_name
from pytest_tfcompat.records.matching import judge, pasted_terms
from pytest_tfcompat.records.names import ROOTS, usual_names
from pytest_tfcompat.records.pasted import Pasted
from pytest_tfcompat.records.rules import Judgement, Nearness
from pytest_tfcompat.records.tracebacks import Frame, possible_releases
from pytest_tfcompat.sources.survey import recorded_survey

_MAX_FRAMES = 12
# With the newest, these releases have between them nearly every name that there has ever been.
_STOPS = ("1.15", "2.3", "2.10", "2.15")


class Evidence:
    def __init__(self, pasted: Pasted, known: list[Setup]) -> None:
        """`known` are the releases in question, such as all of them or the one that a program was just run on."""
        self.pasted = pasted
        self.releases = possible_releases(pasted.frames, pasted.prose, known)
        self.frames = [frame for frame in pasted.frames if frame.is_users][-_MAX_FRAMES:]
        measured = {
            "ever-there": lambda facts: self.ever_had(*facts["name"]),
            "familiar-owner": lambda facts: any(map(self._is_familiar, facts["owner"])),
            "same-public-owner": lambda facts: self._public(facts, "") == self._public(facts, "known."),
        }
        self.facts = Facts(pasted_terms(pasted, self.line, self._code) | measured)
        self._complaints = [*map(self._about, pasted.complaints)]

    def judge(self, subject: Subject, error: Observation) -> Judgement | None:
        """How like `error` the user's is, and what more it takes. None if it is another error."""
        if error.type and self.pasted.types and type_name(error).lower() not in self.pasted.vocabulary:
            return None
        return self.judge_known(known_error(subject, error))

    def judge_known(self, known: Known) -> Judgement | None:
        return judge(known, self.facts, self._complaints)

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

    def ever_had(self, name: str) -> bool:
        return any(recorded_survey().entry(name, env) for env in self.surveyed[::-1])

    def owners(self, complaint: Complaint) -> list[str]:
        """The public classes or functions that a complaint may be about."""
        facts = self._about(complaint)
        if facts["anyones"]:
            return []
        found = usual_names(complaint.owner, self.stops)
        if not found and complaint.kind == "attribute" and not facts["stranger"]:
            return [*filter(None, [guessed_class(complaint.owner, complaint.name)])]
        return found

    def _about(self, complaint: Complaint) -> Facts:
        return self.facts.plus(complaint_terms(complaint))

    def _is_familiar(self, owner: str) -> bool:
        return bool(guessed_class(owner, "") or usual_names(owner, self.stops))

    def _public(self, facts: Facts, side: str) -> str:
        """The likeliest public name of one side's owner, or else the owner as it is written."""
        complaint = Complaint._make("".join(facts[side + field]) for field in Complaint._fields)
        return "".join(self.owners(complaint)[:1]) or complaint.owner

    def findings(self, cases: Sequence[Subject], start: Setup, end: Setup) -> list[tuple[Nearness, Change]]:
        """What `scan` finds of `cases` and of the survey. Lines whose file is not here are scanned by themselves."""
        lines = [(frame.function, frame.source) for frame in self.frames] + [("", line) for line in self._restated]
        if self.facts["foreign"] or not lines or any(first["stranger"] for first in self._complaints[:1]):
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

    @property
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
