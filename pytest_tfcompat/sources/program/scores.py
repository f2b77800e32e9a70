"""Values of a port that differ on the way to an equal label, such as the scores behind an argmax or a threshold."""

import math
from collections.abc import Collection

from pytest_tfcompat.model.arrays import Summary
from pytest_tfcompat.sources.program.events import Reading
from pytest_tfcompat.sources.program.pairing import INNER, Pair


class Scores:
    """Keeps each difference in a layer or line until numbers that were computed later, and are no labels, agree.

    `retuned` are the lines in which the port changed only numbers or operators.
    """

    def __init__(self, retuned: Collection[tuple[str, int]]) -> None:
        self._retuned = retuned
        self._open: dict[str, Pair] = {}
        self._order: dict[str, int] = {}

    def differs(self, old: Reading, new: Reading) -> None:
        self._order.setdefault(new.key, len(self._order))
        is_float = new.what in ("layer", "line") and "float" in new.outputs[0].dtype
        if is_float and old.confirmed and new.confirmed and not _is_rearranged(old.outputs[0], new.outputs[0]):
            self._open.setdefault(new.key, (old, new))

    def agrees(self, new: Reading) -> None:
        place = self._order.setdefault(new.key, len(self._order))
        for key, (_, seen) in list(self._open.items()):
            if new.step != seen.step and new.what != "update":
                continue
            is_rich = any(not _are_labels(each, seen.outputs[0].size) for each in new.outputs)
            if new.what in INNER:  # It may belong to the next input, or to another model.
                is_later = place > self._order[key] or (new.key == key and not self.is_same_code(seen))
                vouches = is_rich and is_later and (seen.file, seen.line) not in self._retuned
            else:
                vouches = new.what in ("loss", "metric") or (is_rich and new.what == "result")
            if vouches:
                del self._open[key]

    @property
    def left(self) -> list[Pair]:
        return list(self._open.values())

    def is_same_code(self, new: Reading) -> bool:
        return not new.rewritten or (new.file, new.line) in self._retuned


def _is_rearranged(was: Summary, now: Summary) -> bool:
    close = (
        math.isclose(*pair, abs_tol=1e-5 * was.magnitude)
        for pair in ((was.mean, now.mean), (was.deviation, now.deviation))
    )
    return was.size == now.size > 1 and was.shape != now.shape and all(close)


def _are_labels(array: Summary, count: int) -> bool:
    """Whole numbers; or a share of `count` things, as an accuracy is."""
    if array.size == 1:
        return abs(array.mean * count - round(array.mean * count)) <= 2e-7 * count
    squares = array.magnitude**2 * array.size
    is_whole = all(number == round(number) for number in array.numbers) and math.isclose(squares, round(squares))
    return is_whole or not array.deviation
