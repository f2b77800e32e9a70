"""A port as the description of a pull request: what is proposed, what a run showed, what is left, and each edit."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from pytest_tfcompat.model.edit import Hunk
from pytest_tfcompat.model.fixing import FixedLine, Proposal
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.report.card import advice_in_brief, title_in_code
from pytest_tfcompat.report.outline import Outline, Tone
from pytest_tfcompat.report.quotes import place_of
from pytest_tfcompat.wording.releases import label
from pytest_tfcompat.wording.text import counted, one_line, printable

_NOT_RUN = "Nothing was run, so the edits are unproven. Add `-- COMMAND` to compare the old code with the new."
_HUNK = re.compile(r"^(?=@@ -\d)", re.MULTILINE)
_RENUMBERED = "Lines are numbered as they are after the edits."


class Line(NamedTuple):
    """Of a diff. `number` is where it was before the edits, or 0 if it is new."""

    sign: str
    text: str
    number: int = 0


class Reason(NamedTuple):
    """`where` is `line 3`, or `lines 3, 7`. An `alternative` is what to know of another edit, and its lines."""

    where: str
    text: str
    remarks: list[str]
    alternatives: list[tuple[str, list[Line]]]


class Edit(NamedTuple):
    """One hunk of a diff, with the reasons for it. Reasons that no hunk has, as in a notebook, have no `lines`."""

    reasons: list[Reason]
    lines: list[Line]


class File(NamedTuple):
    name: str
    is_new: bool
    edits: list[Edit]
    reasons: list[Reason]  # all of them, for where there is no room for the diff


class Left(NamedTuple):
    """Each of the `places` has the text of its line, if that is known."""

    title: str
    remarks: list[str]
    places: list[tuple[str, str]]


class Description(NamedTuple):
    title: str
    tone: Tone
    summary: list[str]
    proposed: list[tuple[str, int]]  # how many edits there are for each reason
    run: Sequence[str]
    missed: list[tuple[str, list[str]]]  # what the run did not reach, and where that is
    left: list[Left]
    about_left: str  # that nothing is, or how to read its places
    files: list[File]
    patch: str


def describe(report: Report, proposal: Proposal, plan: Outline) -> Description:
    fixes, left = report.fixes or [], [*_left(report), *(Left(each, [], []) for each in proposal.chores)]
    start, end = proposal.upgrade
    done = f"{counted(len(fixes), 'edit')} in {counted(len(proposal.diffs), 'file')}"
    edited = f"Wrote {done}." if proposal.written else f"Nothing was written. `--write` makes {done}."
    to_do = sum(len(each.places) or 1 for each in left)
    is_partial = bool(plan.gaps or report.unchecked or report.unlisted)
    scope = "in what could be checked" if is_partial else "that is known to need an edit"
    nothing_left = f"Nothing is left {scope}."
    summary = [
        edited if proposal.diffs else "No edit was made.",
        f"The run's verdict is {plan.title}." if report.verdict else "The code was not run.",
        f"Left to do: {to_do:,}." if left else nothing_left,
    ]
    is_proven = report.verdict and plan.tone == "good" and not (left or is_partial)
    return Description(
        title=f"Port from TensorFlow {label(start)} to {label(end)}",
        tone="good" if is_proven else "bad" if plan.tone == "bad" else "unsure",
        summary=summary,
        proposed=Counter(one_line(each.reason) for each in fixes).most_common(),
        run=plan.verdict if report.verdict else [_NOT_RUN],
        missed=[*_missed(report)],
        left=left,
        about_left=_RENUMBERED * bool(proposal.diffs) if left else nothing_left,
        files=[_file(name, diff, fixes) for name, diff in proposal.diffs.items()],
        patch="".join(proposal.diffs.values()),
    )


def _missed(report: Report) -> Iterator[tuple[str, list[str]]]:
    if report.verdict:
        seen = report.verdict.evidence
        for what, reached in (("Edits", seen.edits), ("Lines at which the scan expects a change", seen.findings)):
            if reached and reached.missed:
                yield f"{what} that it did not reach", [*map(str, reached.missed)]


def _left(report: Report) -> Iterator[Left]:
    """What the run showed comes first. A finding at a line where the run failed is told by that failure."""
    kinds: dict[tuple[str, ...], list[tuple[str, str]]] = defaultdict(list)
    changes = [each for each in report.ordered if each.is_harmful and not each.accepted and each.impact != "cosmetic"]
    for change in sorted(changes, key=lambda each: bool(each.confidence)):
        advice = [text for _, text in advice_in_brief(change.known or change)]
        remarks = ["The run showed this." * (not change.confidence), change.skipped, *advice]
        kinds[(title_in_code(change), *remarks)].append((place_of(change), one_line(change.code)))
    failing = {(each.file, each.line) for each in changes if not each.confidence}
    listed = {(each.file, each.line, each.subject.id) for each in report.changes}
    for each in report.skipped or ():
        if not each.id or not ((each.file, each.line) in failing or (each.file, each.line, each.id) in listed):
            kinds[one_line(each.reason),].append((one_line(each.place), ""))
    for (title, *remarks), places in kinds.items():
        yield Left(title, [*filter(None, remarks)], [each for each in dict.fromkeys(places) if each[0]])


def _file(name: str, diff: str, all_fixes: list[FixedLine]) -> File:
    head, *hunks = _HUNK.split(diff)
    fixes = unplaced = [each for each in all_fixes if each.file == name]
    edits = []
    for lines in (list(_lines(hunk)) for hunk in hunks):
        places = {(0, line.number) for line in lines if line.number}
        edits.append(Edit(_reasons(each for each in unplaced if (each.cell, each.line) in places), lines))
        unplaced = [each for each in unplaced if (each.cell, each.line) not in places]
    first = [Edit(_reasons(unplaced), [])] if unplaced else []
    return File(name, head.startswith("--- /dev/null"), first + edits, _reasons(fixes))


def _lines(hunk: str) -> Iterator[Line]:
    """`hunk` begins with its header, such as `@@ -3,5 +3,6 @@`."""
    header, *rows = hunk.removesuffix("\n").split("\n")
    numbers = count(int(re.findall(r"\d+", header)[0]))
    for sign, text in ((row[:1], row[1:]) for row in rows if not row.startswith("\\")):
        yield Line(sign, printable(text.removesuffix("\r")), 0 if sign == "+" else next(numbers))


def _reasons(fixes: Iterable[FixedLine]) -> list[Reason]:
    alike: dict[tuple[int, str, str, bool, bool], list[FixedLine]] = defaultdict(list)
    for each in fixes:
        alike[each.cell, each.reason, each.caution, each.safe, each.confirmed].append(each)
    found = []
    for (cell, text, caution, is_safe, is_confirmed), group in alike.items():
        lines = sorted({each.line for each in group})
        where = f"cell {cell}, " * bool(cell) + f"line{'s' * bool(lines[1:])} {', '.join(map(str, lines))}"
        needed = "The run needs the old behaviour: check that you want it."
        remarks = [needed if is_confirmed else "This edit is unsafe." * (not is_safe), caution]
        others = (each.alternative for each in group if each.alternative)
        alternatives = [(each.caution, [*_replaced(each.edit)]) for each in others]
        found.append(Reason(where, one_line(text), [*filter(None, remarks)], alternatives))
    return found


def _replaced(hunks: Iterable[Hunk]) -> Iterator[Line]:
    for hunk in hunks:
        yield from (Line("-", printable(text).rstrip()) for text in hunk.old)
        yield from (Line("+", printable(text).rstrip()) for text in hunk.new)
