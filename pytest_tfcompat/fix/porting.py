"""Porting a set of files in memory: scan, edit, and scan again until nothing more can be edited."""

import copy
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pytest_tfcompat.analysis.discovery import SourceFiles
from pytest_tfcompat.analysis.findings import Finding
from pytest_tfcompat.analysis.interpret.values import AFTER, ELLIPSIS, Literal, possible
from pytest_tfcompat.analysis.scanner import Scanned, examine
from pytest_tfcompat.fix import imports, placing, switches
from pytest_tfcompat.fix.choosing import edits_for, findings_at, is_usable
from pytest_tfcompat.fix.code import Replacement
from pytest_tfcompat.fix.drafts import Drafts, Made
from pytest_tfcompat.model.change import Change, change_between
from pytest_tfcompat.model.comparison import HARMFUL
from pytest_tfcompat.model.edit import Edit
from pytest_tfcompat.model.pattern import Confidence
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.model.surface import Survey

MAX_PASSES = 25
Line = tuple[Path, int]


class Doubt(NamedTuple):
    """A recorded change whose edits were held back, with the lines that they would touch."""

    change: Change
    lines: frozenset[Line]

    def is_among(self, subject_ids: Collection[str], lines: Collection[Line]) -> bool:
        return self.change.subject.id in subject_ids or not self.lines.isdisjoint(lines)


class Port:
    def __init__(
        self, files: SourceFiles, cases: Sequence[Subject], survey: Survey, is_accepted: Callable[[Change], bool]
    ) -> None:
        self.drafts = Drafts(files)
        self._cases, self._survey, self._is_accepted = cases, survey, is_accepted

    def copy(self) -> "Port":
        other = copy.copy(self)
        other.drafts = self.drafts.copy()
        return other

    def scan(self, start: Setup, end: Setup, least: Confidence = "medium") -> Scanned:
        shapes = [shape for _, edit in self._edits_elsewhere(start, end) for shape in edit.at]
        scanned = examine(self.drafts.sources, start, end, self._cases, self._survey, least, shapes)
        self.drafts.exists = partial(_is_on_target, scanned)
        return scanned

    def upgrade(self, start: Setup, end: Setup, trusted: Collection[str] = ()) -> None:
        """Make every edit that is sure enough, and all those of the subjects whose ids are `trusted`."""
        scanned = self.scan(start, end, "low")
        if start.version.major < end.version.major:
            candidates = self._candidates(scanned)
            graphs = {each.site.origin.file for each in candidates if _needs_1x(each, scanned, trusted)}
            if switches.keep_1x(self.drafts, graphs, self._likely(scanned), scanned):
                scanned = self.scan(start, end, "low")
        if switches.move_to_slim(self.drafts, self._likely(scanned), scanned):
            scanned = self.scan(start, end, "low")
        for _ in range(MAX_PASSES):
            for finding in self._candidates(scanned):
                self._answer(finding, scanned, is_trusted=finding.change.subject.id in trusted)
            if not self.drafts.end_pass():
                break
            scanned = self.scan(start, end, "low")

    def doubts(self, start: Setup, end: Setup) -> list[Doubt]:
        scanned = self.scan(start, end, "low")
        found: dict[str, Doubt] = {}
        for finding in self._candidates(scanned):
            if any(edits_for(_unguessed(finding), scanned.matcher, scanned.symbols)):
                doubt = found.get(finding.change.subject.id, Doubt(finding.change, frozenset()))
                found[finding.change.subject.id] = doubt._replace(lines=doubt.lines | self._lines_of(finding))
        return list(found.values())

    def edit_at(self, lines: Collection[Line], subject_id: str, start: Setup, end: Setup) -> bool:
        """Make one subject's edits at lines that are known to fail, even on a guess. Returns whether any was made."""
        scanned = self.scan(start, end, "low")
        for finding in self._candidates(scanned):
            if finding.change.subject.id == subject_id and not self._lines_of(finding).isdisjoint(lines):
                self._answer(_unguessed(finding), scanned, is_trusted=True)
        return self.drafts.end_pass()

    def keep_keras_2(self) -> None:
        switches.keep_keras_2(self.drafts)

    def preview(self, finding: Finding, scanned: Scanned) -> tuple[str, list[Replacement]]:
        """The text of a finding's file or cell, and the replacements that would answer it alone. None is made."""
        self.drafts.exists, origin = partial(_is_on_target, scanned), finding.site.origin
        symbols, finding = scanned.symbols, finding._replace(confidence="high", penalty=0)
        needs_1x = symbols.start.version.major < symbols.end.version.major and _needs_1x(finding, scanned)
        has_edit = needs_1x or finding.change.kind == "removed" or any(edits_for(finding, scanned.matcher, symbols))
        if not has_edit or any(step.no_fix and not step.edits for step in finding.steps):
            return "", []
        draft = self.drafts[origin.file]
        if (code := draft.cells.get(origin.cell)) is None:
            return "", []
        if needs_1x and not draft.has_chosen_a_mode:
            if draft.first_cell != origin.cell:
                return "", []  # Half of the answer belongs elsewhere.
            made = Made(origin.file, origin.cell, switches.AS_1X)
            self.drafts.attempt(made, imports.switch_to_1x, code, draft.spelling)
        self._answer(finding, scanned)
        return code.text, self.drafts.withdraw(origin.file, origin.cell)

    def _edits_elsewhere(self, start: Setup, end: Setup) -> Iterator[tuple[Change, Edit]]:
        for case in (case for case in self._cases if any(edit.at for step in case.explanations for edit in step.edits)):
            if (change := change_between(case, start, end)) and change.kind in HARMFUL:
                yield from ((change, edit) for step in change.explanations for edit in step.edits if edit.at)

    def _candidates(self, scanned: Scanned) -> list[Finding]:
        """Cases before the survey, and early steps first: `lr=` is renamed for 2.11, and dropped for 2.16."""

        def order(finding: Finding) -> tuple[int, ...]:
            return min((step.release or (99,) for step in finding.steps), default=(99,))

        found = list(scanned.findings)
        for change, edit in self._edits_elsewhere(scanned.symbols.start, scanned.symbols.end):
            found += findings_at(change, edit, scanned.matcher)
        return sorted((each for each in found if not self._is_accepted(each.change)), key=order)

    def _likely(self, scanned: Scanned) -> list[Finding]:
        return [each for each in scanned.findings if each.is_likely and not self._is_accepted(each.change)]

    def _lines_of(self, finding: Finding) -> frozenset[Line]:
        site, path = finding.site, self.drafts.paths[finding.site.origin.file]
        return frozenset((path, line) for line in range(site.span[0], site.last_line + 1))

    def _answer(self, finding: Finding, scanned: Scanned, *, is_trusted: bool = False) -> None:
        fitting = edits_for(finding, scanned.matcher, scanned.symbols)
        edits = [edit for edit in fitting if is_trusted or _is_due(edit, finding)]
        is_gone = finding.change.kind == "removed" and finding.is_likely
        origin, subject, drafts = finding.site.origin, finding.change.subject, self.drafts
        if not (edits or is_gone) or (code := drafts[origin.file].cells.get(origin.cell)) is None:
            return
        reason = next((step.title for step in finding.steps if step.title), "")
        reason = reason or f"{subject.title} is {'gone' if finding.change.kind == 'removed' else 'changed'}"
        made = Made(origin.file, origin.cell, reason, subject.id)
        # A module may import a name only for others to use.
        spare = drafts.once_used[origin.file] if scanned.programs.importers[origin.file] else None
        if is_gone and drafts.attempt(
            made, placing.unused_import, code, drafts[origin.file].spelling, finding.site, spare
        ):
            return
        for edit in edits:
            if edit.suffix:
                self._rename_files(finding, scanned, replace(made, edit=edit), edit)
            elif edit.switch == "public-keras":
                for label in (each for each in drafts.paths if scanned.programs.may_run_with(each, origin.file)):
                    for cell, other in drafts[label].cells.items():
                        moving = replace(made, file=label, cell=cell, edit=edit)
                        drafts.attempt(moving, imports.to_public_keras, other, drafts.exists)
            elif any([self._place(each, replace(made, edit=edit), edit) for each in _targets(finding, edit, scanned)]):
                return

    def _place(self, finding: Finding, made: Made, edit: Edit) -> bool:
        origin = finding.site.origin
        made, draft = replace(made, file=origin.file, cell=origin.cell), self.drafts[origin.file]
        return origin.cell in draft.cells and self.drafts.attempt(made, placing.placed, draft, finding, edit)

    def _rename_files(self, finding: Finding, scanned: Scanned, made: Made, edit: Edit) -> None:
        """A name that is changed where a file is written must change where it is read."""
        for argument, suffix in edit.suffix.items():
            for text in possible(tuple(scanned.matcher.values(finding.site, argument)), members=True):
                old = re.split(f"[/{ELLIPSIS}]", text.value)[-1] if isinstance(text, Literal) and text.value else ""
                if stem := old.rpartition(".")[0]:
                    for label in self.drafts.paths:
                        for cell, code in self.drafts[label].cells.items():
                            renaming = replace(made, file=label, cell=cell)
                            self.drafts.attempt(renaming, placing.renamed_file, code, old, stem + suffix)


def _targets(finding: Finding, edit: Edit, scanned: Scanned) -> list[Finding]:
    if not edit.at or finding.for_edit:
        return [finding]
    found = findings_at(finding.change, edit, scanned.matcher)
    here = [each for each in found if scanned.programs.may_run_with(finding.site.origin.file, each.site.origin.file)]
    return [each for each in here if any(edits_for(each, scanned.matcher, scanned.symbols))]


def _is_due(edit: Edit, finding: Finding) -> bool:
    """Whether the finding alone is reason enough for the edit."""
    return not finding.for_edit and (edit.when == "possible" or (edit.when == "likely" and finding.is_likely))


def _needs_1x(finding: Finding, scanned: Scanned, trusted: Collection[str] = ()) -> bool:
    edits = [finding.for_edit] if finding.for_edit else [edit for step in finding.steps for edit in step.edits]
    is_trusted = finding.change.subject.id in trusted
    due = (edit for edit in edits if is_usable(edit, scanned.symbols) and (is_trusted or _is_due(edit, finding)))
    fitting = (
        edit for edit in due if not edit.only or any(scanned.matcher.fits(each, finding.site) for each in edit.only)
    )
    return any(edit.switch == "1.x" for edit in fitting) or (finding.is_likely and switches.runs_a_graph(finding))


def _unguessed(finding: Finding) -> Finding:
    return finding._replace(site=replace(finding.site, guessed_for=None))


def _is_on_target(scanned: Scanned, name: str) -> bool:
    entry = scanned.symbols.entry(name, AFTER)
    return entry is not None and not entry.raises
