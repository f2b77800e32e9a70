"""For each finding, the edit that would answer it alone. Nothing is written."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pytest_tfcompat.analysis.discovery import SourceFiles
from pytest_tfcompat.analysis.findings import Finding
from pytest_tfcompat.analysis.scanner import Scanned
from pytest_tfcompat.fix.code import Replacement
from pytest_tfcompat.fix.porting import Port
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.edit import Hunk
from pytest_tfcompat.model.surface import Survey

_LONGEST = 2000  # characters of the lines around an edit; generated code can have one enormous line


def with_edits(
    changes: list[Change], scanned: Scanned, files: SourceFiles, survey: Survey, labels: Sequence[str]
) -> list[Change]:
    """`changes`, of which those in the files `labels` have their edit, if one is known and fits."""
    paths = {label: path for path, label in files.labels.items()}
    by_file: dict[str, list[Finding]] = defaultdict(list)
    for finding in scanned.findings:
        by_file[finding.site.origin.file].append(finding)
    wanted = {(each.subject.id, each.file, each.cell, each.line) for each in changes if not each.accepted}
    edits: dict[tuple[str, str, int, int], tuple[Hunk, ...]] = {}
    for label in labels:
        port = Port(SourceFiles({paths[label]: label}), (), survey, lambda _: False)
        for finding in by_file[label]:
            key = finding.change.subject.id, label, finding.site.origin.cell, finding.site.line
            if key in wanted and not edits.get(key):
                edits[key] = tuple(_hunks(*port.preview(finding, scanned)))
    return [
        replace(each, edit=edit) if (edit := edits.get((each.subject.id, each.file, each.cell, each.line))) else each
        for each in changes
    ]


def _hunks(text: str, replacements: list[Replacement]) -> Iterator[Hunk]:
    """The whole lines that the replacements touch. Those on the same lines make one hunk."""
    spans: list[tuple[int, int, list[Replacement]]] = []
    for each in sorted(replacements, key=lambda each: each[:2]):
        start, end = text.rfind("\n", 0, each.start) + 1, text.find("\n", each.end)
        end = len(text) if end < 0 else end
        if spans and start <= spans[-1][1]:
            start, _, earlier = spans.pop()
            spans.append((start, end, [*earlier, each]))
        else:
            spans.append((start, end, [each]))
    if any(end - start > _LONGEST for start, end, _ in spans):
        return
    for start, end, inside in spans:
        edited = text[start:end]
        for each in reversed(inside):
            edited = edited[: each.start - start] + each.text + edited[each.end - start :]
        old, new = ([line.rstrip("\r") for line in side.split("\n")] for side in (text[start:end], edited))
        line = text.count("\n", 0, start) + 1
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        while old and new and old[0] == new[0]:
            del old[0], new[0]
            line += 1
        yield Hunk(line, tuple(old), tuple(new))
