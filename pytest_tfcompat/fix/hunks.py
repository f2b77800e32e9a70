"""A fix as the whole lines that it changes in its finding's file or cell. Nothing is applied."""

from collections.abc import Iterator

from pytest_tfcompat.fix import imports
from pytest_tfcompat.fix.code import Code, edited, in_order
from pytest_tfcompat.fix.model import Fix, Import, TextEdit
from pytest_tfcompat.fix.project import Project
from pytest_tfcompat.model.edit import Hunk

_LONGEST = 2000  # characters of the lines around an edit; generated code can have one enormous line


def hunks_of(fix: Fix, project: Project) -> tuple[Hunk, ...]:
    """With its imports, and without the definitions of its shims."""
    here = fix.place[:2]
    file = project.file(fix.place.file)
    wanted = {part.statement: part for part in fix.parts if isinstance(part, Import) and part.place[:2] == here}
    edits = [*(imports.added(file, each) for each in wanted.values()), *fix.text_edits]
    own = [each for each in dict.fromkeys(edits) if each[:2] == here]
    return tuple(_hunks(file.code(fix.place.cell), own)) if own else ()


def _hunks(code: Code, edits: list[TextEdit]) -> Iterator[Hunk]:
    """Edits on the same lines make one hunk."""
    spans: list[tuple[int, int, list[TextEdit]]] = []
    for each in in_order(edits):
        start, end = code.start_of_line(code.line_of(each.start)), code.end_of_line(code.line_of(each.end))
        if spans and start <= spans[-1][1]:
            start, _, earlier = spans.pop()
            spans.append((start, end, [*earlier, each]))
        else:
            spans.append((start, end, [each]))
    if any(end - start > _LONGEST for start, end, _ in spans):
        return
    for start, end, inside in spans:
        shifted = (each._replace(start=each.start - start, end=each.end - start) for each in inside)
        sides = code.text[start:end], edited(code.text[start:end], shifted)
        old, new = ([line.rstrip("\r") for line in side.split("\n")] for side in sides)
        line = code.line_of(start)
        while old and new and old[-1] == new[-1]:
            del old[-1], new[-1]
        while old and new and old[0] == new[0]:
            del old[0], new[0]
            line += 1
        yield Hunk(line, tuple(old), tuple(new))
