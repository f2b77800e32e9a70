"""The first screen of a report: what lies behind it, what is most dangerous, and what to do next."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pytest_tfcompat.envs.matrix import release_of
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.comparison import HARMFUL
from pytest_tfcompat.model.explanation import Impact
from pytest_tfcompat.model.report import NextStep, Report
from pytest_tfcompat.records.usage import public_usage
from pytest_tfcompat.report.causes import MainCause, main_causes
from pytest_tfcompat.report.dangers import Danger, top_dangers
from pytest_tfcompat.report.part import Part, typed_name
from pytest_tfcompat.report.sections import FEW
from pytest_tfcompat.wording.releases import short_label
from pytest_tfcompat.wording.text import counted

_FEW_FINDINGS = 3  # With their lines and edits, more no longer fit a screen.
_TO_EXPECT: dict[Impact, str] = {"results": "other results", "fails": "errors", "saved-files": "changed saved files"}


class Opening(NamedTuple):
    """A small report, which can be read whole, has only its `next_steps`."""

    headline: str = ""
    total: int = 0  # the changes of the main count that break, change silently or are removed
    unit: str = ""  # what they are, as in `176 cases`
    causes: Sequence[MainCause] = ()
    dangers: Sequence[Danger] = ()
    first_step: str = ""
    next_steps: Sequence[NextStep] = ()

    @property
    def other_causes(self) -> int:
        return self.total - sum(len(cause.changes) for cause in self.causes)

    @property
    def causes_heading(self) -> str:
        return f"Main causes, of {self.unit}"

    @property
    def dangers_heading(self) -> str:
        if all(danger.change.is_own for danger in self.dangers):
            return "Top dangers"
        return f"Top dangers, by impact and by use in {len(public_usage().projects)} public projects"


def opening(report: Report, parts: Sequence[Part]) -> Opening:
    groups = [group for part in parts for group in part.harmful]
    if len(groups) <= (_FEW_FINDINGS if any(group.first.confidence for group in groups) else FEW):
        return Opening(next_steps=report.next_steps)
    changes = [change for group in groups for change in (group.first, *group.others) if change.kind in HARMFUL]
    main = [change for change in changes if not change.category.label]
    causes = main_causes(main, report)
    named = (section for part in parts for section in part.sections if section.listing.detail == "names")
    gone = [change for section in named for change in section.changes if change.kind == "removed"]
    return Opening(
        headline=_headline(changes),
        total=len(main),
        unit=_unit(main, several=len(parts) > 1),
        causes=causes,
        dangers=top_dangers(groups, causes[0].changes if causes else [], gone),
        first_step="" if parts[1:] else _first_step(parts[0], main),
        next_steps=report.next_steps or _for_own_code(parts, changes),
    )


def _headline(changes: list[Change]) -> str:
    impacts = {change.impact for change in changes}
    if not (expected := [text for impact, text in _TO_EXPECT.items() if impact in impacts]):
        return ""
    listed = " and ".join(filter(None, [", ".join(expected[:-1]), expected[-1]]))
    move = "upgrade" if all(change.start.precedes(change.end) for change in changes) else "change"
    return f"Not a drop-in {move}: expect {listed}."


def _unit(main: list[Change], several: bool) -> str:
    if main and all(change.confidence for change in main):
        return f"{counted(len(main), 'finding')} in {counted(len({change.file for change in main}), 'file')}"
    if several or any(change.subject.source != "case" for change in main):
        return counted(len(main), "change")
    return f"{counted(len(main), 'case')} that break or change"


def _first_step(part: Part, main: list[Change]) -> str:
    """Keras 2 if that spares most. Else a release on the way, and 1.x's behaviour where that can be kept."""
    if part.start.version >= part.end.version:
        return ""
    if 2 * sum(change.avoided_by is not None for change in main) > len(main):
        return part.keras_2
    switched = sum(map(_is_undone_by_a_switch, main))
    on_1x = f"Keeping graph code on 1.x's behaviour, as `tfcompat fix` does, answers {switched:,} of the {len(main):,}."
    return " ".join(filter(None, [_stop(part), on_1x if switched else ""]))


def _is_undone_by_a_switch(change: Change) -> bool:
    steps = change.explanations
    return bool(steps) and all(any(edit.switch and edit.when != "needed" for edit in step.edits) for step in steps)


def _stop(part: Part) -> str:
    """The release before the largest jump, among those that bring at most two thirds of the changes."""
    stops, total = part.stops, part.stops.get(part.end, 0)
    early = [(here, after) for here, after in pairwise(stops) if 3 * stops[here] <= 2 * total]
    if not early or not total:
        return ""
    here, after = max(early, key=lambda pair: stops[pair[1]] - stops[pair[0]])
    return (
        f"Go to {short_label(here)} first: it brings {stops[here]:,} of the {total:,} changes, "
        f"where {short_label(after)} brings {stops[after]:,}."
    )


def _for_own_code(parts: Sequence[Part], changes: list[Change]) -> list[NextStep]:
    """From what is recorded to what it means for the reader's code."""
    start, end = parts[0].start, parts[-1].end
    if all(change.is_own for change in changes) or start == end or not all(release_of(e.version) for e in (start, end)):
        return []
    ends = f"{typed_name(start)} {typed_name(end)}"
    steps = [NextStep(f"tfcompat scan {ends} .", "find your lines that are affected")]
    if start.precedes(end):
        steps.append(NextStep(f"tfcompat fix {ends} .", "see the edits for them"))
    return steps
