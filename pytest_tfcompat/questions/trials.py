"""Trying the edits that source alone does not justify, and keeping those that a run shows to help."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pytest_tfcompat.envs.cache import Progress
from pytest_tfcompat.fix.porting import Doubt, Line, Port
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.model.setup import Setup

MAX_RUNS = 12
_EVIDENCE = ("tests", "steps", "variables", "outputs")


class Tried(NamedTuple):
    """Edited files, and how they compare with the unedited ones."""

    port: Port
    run: Report

    @property
    def failures(self) -> list[Change]:
        return [change for change in self.run.changes if change.kind in ("broken", "removed")]

    @property
    def differences(self) -> list[Change]:
        return [change for change in self.run.changes if change.impact == "results"]

    def sees_as_much_as(self, other: "Tried") -> bool:
        """Fewer differences mean nothing where less was compared."""
        mine, theirs = self.run.verdict, other.run.verdict
        assert mine and theirs
        counts = [(getattr(mine.evidence, kind), getattr(theirs.evidence, kind)) for kind in _EVIDENCE]
        has_all = len(self.run.gaps) <= len(other.run.gaps) and all(own >= others for own, others in counts)
        return len(self.failures) <= len(other.failures) and (not mine.doubts or has_all)

    def differs_less_than(self, other: "Tried") -> bool:
        return self.sees_as_much_as(other) and len(self.differences) < len(other.differences)

    def gets_past(self, other: "Tried") -> bool:
        """Whether it has lost one of the other's errors, and gained none at a line that the other does not have."""
        errors, before = ({change.after.message for change in each.failures} for each in (self, other))
        new = (change for change in self.failures if change.after.message not in before)
        return bool(before - errors) and not any(self._is_new(change, other.port) for change in new)

    def _is_new(self, failure: Change, other: Port) -> bool:
        mine = self.port.drafts.documents.get(failure.file)
        theirs = other.drafts.documents.get(failure.file) or self.port.drafts.originals.get(failure.file)
        if not (mine and theirs):
            return False
        line = mine.text.split("\n")[failure.line - 1 : failure.line]
        return not set(line) <= set(theirs.text.split("\n"))


@dataclass
class Trials:
    """`compare` runs the files of a port. A change's file is named from `project`."""

    compare: Callable[[Port], Report]
    project: Path
    upgrade: tuple[Setup, Setup]
    progress: Progress
    runs: int = 0
    _known: dict[frozenset[tuple[str, bytes]], Report] = field(default_factory=dict)

    def best(self, port: Port) -> Tried:
        best = self._tried(port, port)
        while best and (better := self._past_a_failure(best) or self._closer(best)):
            best = better
        assert best
        return best

    @property
    def ran_out(self) -> bool:
        return self.runs >= MAX_RUNS

    def _tried(self, port: Port, earlier: Port) -> Tried | None:
        contents = frozenset((label, each.data) for label, each in port.drafts.documents.items())
        if contents not in self._known:
            if self.ran_out:
                return None
            for reason in dict.fromkeys(made.reason for made in port.drafts.made[len(earlier.drafts.made) :]):
                self.progress(f"Trying the edit for: {reason}")
            self.runs += 1
            self._known[contents] = self.compare(port)
        return Tried(port, self._known[contents])

    def _past_a_failure(self, now: Tried) -> Tried | None:
        """One edit at a time: those for the error's recorded cause, then the others at its line, then the rest."""
        if not now.failures:
            return None
        causes, lines = self._blamed(now.failures)
        doubts = now.port.doubts(*self.upgrade)
        blamed = [each for each in doubts if each.is_among(causes, lines)]
        rest = [each for each in doubts if each.change.impact == "fails" and not each.is_among(causes, lines)]
        for doubt in sorted(blamed, key=lambda each: (not each.is_among(causes, ()), each.change.impact != "fails")):
            port = now.port.copy()
            port.edit_at(lines, doubt.change.subject.id, *self.upgrade)
            port.upgrade(*self.upgrade)
            if tried := self._if_past(port, now) or self._if_past(self._with(now.port, [doubt]), now):
                return tried
        if not self._if_past(self._with(now.port, rest), now):
            return None
        return next(filter(None, (self._if_past(self._with(now.port, [each]), now) for each in rest)), None)

    def _if_past(self, port: Port, now: Tried) -> Tried | None:
        tried = self._tried(port, now.port)
        return tried if tried and tried.gets_past(now) else None

    def _with(self, port: Port, doubts: Sequence[Doubt]) -> Port:
        port = port.copy()
        port.upgrade(*self.upgrade, trusted=[each.change.subject.id for each in doubts])
        return port

    def _closer(self, now: Tried) -> Tried | None:
        """The edits that the run points to, and then all of them."""
        if now.failures or not now.differences:
            return None
        causes, lines = self._blamed(now.differences)
        doubts = [each for each in now.port.doubts(*self.upgrade) if each.change.kind == "value-changed"]
        blamed = [each for each in doubts if each.is_among(causes, lines)]
        for group in filter(None, (blamed, doubts)):
            if better := self._fewest(now, group):
                return better
        return None

    def _fewest(self, now: Tried, doubts: Sequence[Doubt]) -> Tried | None:
        """Halve a group for as long as one half does as well as the whole, or the whole does harm."""
        if (whole := self._tried(self._with(now.port, doubts), now.port)) is None:
            return None
        helps = whole.differs_less_than(now)
        harms = not whole.sees_as_much_as(now) or now.differs_less_than(whole)
        middle = len(doubts) // 2
        for half in (doubts[:middle], doubts[middle:]) if middle and (helps or harms) else ():
            if (part := self._fewest(now, half)) and not whole.differs_less_than(part):
                return part
        return whole if helps else None

    def _blamed(self, changes: list[Change]) -> tuple[set[str], set[Line]]:
        """The recorded changes behind these, by id, and their lines."""
        causes = {change.known.subject.id for change in changes if change.known}
        return causes, {(self.project / change.file, change.line) for change in changes if change.file}
