"""The user's own line at a finding, with the edit for it as a diff."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pytest_tfcompat.model.change import Change
from pytest_tfcompat.wording.text import one_line, printable, shorten

Sign = Literal[" ", "-", "+"]
_WIDEST = 240
_GAP: tuple[Sign, str] = " ", "..."


class Quote(NamedTuple):
    place: str
    lines: list[tuple[Sign, str]]

    @property
    def diff(self) -> str:
        return "\n".join(f"{sign} {text}" for sign, text in self.lines)


def place_of(change: Change) -> str:
    """`train.py:12`, or `demo.ipynb:cell 3:12`. Empty if it is not in the user's code."""
    parts = (change.file, change.cell and f"cell {change.cell}", change.line)
    return one_line(":".join(str(part) for part in parts if part)) if change.file else ""


def quotes_of(changes: Sequence[Change], most: int | None = None) -> list[Quote]:
    """For the first `most` that have their line."""
    return [Quote(place_of(change), _lines(change)) for change in [each for each in changes if each.code][:most]]


def _lines(change: Change) -> list[tuple[Sign, str]]:
    pieces: list[tuple[int, list[tuple[Sign, str]]]] = []
    for hunk in change.edit:
        pieces.append((hunk.line, [*(("-", text) for text in hunk.old), *(("+", text) for text in hunk.new)]))
    if not any(hunk.line <= change.line < hunk.line + len(hunk.old) for hunk in change.edit):
        pieces.append((change.line, [(" ", change.code)]))
    first, *others = (_dedented(lines) for _, lines in sorted(pieces, key=lambda piece: piece[0]))
    left: list[tuple[Sign, str]] = [(" ", shorten(one_line(f"^ Left. {change.skipped}"), _WIDEST))]
    return [*first, *(line for lines in others for line in (_GAP, *lines)), *left * bool(change.skipped)]


def _dedented(lines: list[tuple[Sign, str]]) -> list[tuple[Sign, str]]:
    shown = [(sign, printable(text).rstrip()) for sign, text in lines]
    indent = min((len(text) - len(text.lstrip()) for _, text in shown if text), default=0)
    return [(sign, shorten(text[indent:], _WIDEST)) for sign, text in shown]
