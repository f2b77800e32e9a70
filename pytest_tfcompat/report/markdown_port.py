"""The description of a port in Markdown."""

from collections.abc import Iterator, Sequence

from pytest_tfcompat.model.report import NextStep
from pytest_tfcompat.report.markdown_text import code, escape, fenced, more, prose
from pytest_tfcompat.report.pull_request import Description, File, Line, Reason
from pytest_tfcompat.wording.text import counted, first_few, shorten

_LONGEST_LINES = 50_000  # of one hunk


def blocks(port: Description, steps: Sequence[NextStep], hunks: int | None, most: int | None) -> Iterator[str]:
    """There is room for so many `hunks` of the diff, and for `most` items of each list."""
    yield f"## {escape(port.title)}"
    yield "\n".join(f"- **{prose(line)}**" for line in port.summary)
    if port.proposed:
        yield "### What is proposed"
        yield "\n".join(f"- {prose(reason)} ({counted(count, 'edit')})" for reason, count in port.proposed[:most])
        yield more(len(port.proposed) - len(port.proposed[:most]))
    yield "### What the run showed"
    yield "\n".join(f"- {prose(line)}" for line in port.run)
    for what, places in port.missed:
        yield f"{what}: {first_few([*map(code, places)], max(1, len(places[:most])))}."
    yield "### What is left"
    yield port.about_left
    yield "\n".join(_left(port, most))
    yield more(len(port.left) - len(port.left[:most]))
    if steps:
        yield "### Next"
        yield "\n".join(f"- {code(step.command)}: {escape(step.purpose)}" for step in steps)
    yield "### The edits" * bool(port.files)
    for file in port.files[:most]:
        fits = hunks is None or len(file.edits) <= hunks
        hunks = hunks - len(file.edits) if hunks and fits else hunks
        yield from _file(file, fits, most)
    yield more(len(port.files) - len(port.files[:most]))


def _left(port: Description, most: int | None) -> Iterator[str]:
    for each in port.left[:most]:
        yield f"- [ ] **{prose(each.title)}**" + "".join(f"<br>{prose(remark)}" for remark in each.remarks)
        shown = each.places[: most and 1 + most // 10]
        yield from (f"  - {code(place)} {code(shorten(text, 160))}".rstrip() for place, text in shown)
        if len(shown) < len(each.places):
            yield f"  - {more(len(each.places) - len(shown))}"


def _file(file: File, with_diff: bool, most: int | None) -> Iterator[str]:
    """A new file is one that `fix` ships, so its text is left to the pull request's own diff."""
    yield f"#### {code(file.name)}"
    if file.is_new:
        yield "A new file, which the edits use."
    if file.is_new or not with_diff:
        yield "\n".join(map(_reason, file.reasons[:most]))
        yield more(len(file.reasons) - len(file.reasons[:most]))
        return
    for edit in file.edits:
        yield "\n".join(map(_reason, edit.reasons))
        yield _diff(edit.lines)
        for caution, lines in (each for reason in edit.reasons for each in reason.alternatives):
            yield f"Or: {prose(caution)}"
            yield _diff(lines)


def _reason(reason: Reason) -> str:
    where = escape(shorten(reason.where, 300).capitalize())
    return "<br>".join([f"- **{where}:** {prose(reason.text)}", *map(prose, reason.remarks)])


def _diff(lines: Sequence[Line]) -> str:
    return fenced("\n".join(f"{line.sign} {line.text}" for line in lines), "diff", _LONGEST_LINES) if lines else ""
