"""What rounding alone does to the old side: how far each reading moves when its weights are nudged."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby

from pytest_tfcompat.sources.program import readings
from pytest_tfcompat.sources.program.events import Reading
from pytest_tfcompat.sources.program.pairing import Pair
from pytest_tfcompat.sources.program.training import Drift

# In roundings of a float32. Releases differ by about one at each op, so this moves what they move, and usually sooner.
NUDGE = 32
# Weights this far apart need an explanation: all of them together, or one variable's.
NOTABLE_DRIFT = 1e-4
NOTABLE_IN_A_VARIABLE = 1e-3
_JUMP = 0.02
_MARGIN = 3.0
_MARGIN_OF_WEIGHTS = 10.0

_Course = dict[int, float]  # the largest distance at each training step


@dataclass
class Rounding:
    """`jump` is where the two runs part at once and widely. Rounding does not do that: the old side does not repeat."""

    jump: Reading | None = None
    drift: Drift = field(default_factory=Drift)
    _by_place: dict[tuple[str, str], _Course] = field(default_factory=lambda: defaultdict(dict))
    _of_outputs: _Course = field(default_factory=dict)
    _moved: set[str] = field(default_factory=set)  # the keys of the readings that left their tolerance
    moves_an_update: bool = False  # beyond its tolerance

    @classmethod
    def measured(cls, pairs: list[Pair]) -> "Rounding":
        """Each pair is a reading of the old side, and the same reading after the nudge."""
        rounding = cls(_first_jump(pairs))
        for old, nudged in pairs:
            if old.what in ("update", "weights"):
                rounding.drift.note(old, nudged)
            size = readings.distance(old, nudged)
            if old.outputs and old.what not in ("initial", "weights"):
                is_output = old.what in ("layer", "loss", "result")
                for course in (rounding._by_place[old.key, old.loop], *[rounding._of_outputs] * is_output):
                    course[old.step] = max(course.get(old.step, 0.0), min(size, 2.0))
            if size > readings.tolerance_for(old):
                rounding._moved.add(old.key)
                rounding.moves_an_update |= old.what == "update"
        return rounding

    def of(self, old: Reading) -> float:
        return _most(self._by_place.get((old.key, old.loop), {}), old.step)

    def moves(self, old: Reading) -> bool:
        return old.key in self._moved

    def allowance(self, old: Reading, drift: float) -> float:
        """How far the reading may move, where the two sides' weights are `drift` apart.

        A single number may stay put by chance, so once training has moved the weights, it goes by the arrays too.
        """
        nudged = _most(self.drift.by_step, old.step)
        is_single = all(each.size < 10 for each in old.outputs) or (old.key, old.loop) not in self._by_place
        others = min(max(_most(self._of_outputs, old.step), nudged), 30 * drift) if is_single else 0.0
        return _MARGIN * max(self.of(old), others) * max(1.0, drift / nudged if nudged else 1.0)

    def first_unexplained(self, drift: Drift) -> tuple[int, str] | None:
        """The first step at which the weights are much further apart than after the nudge, and the variable."""
        nudged = self.drift.by_step
        steps = [
            (step, drift.furthest(step))
            for step, size in drift.by_step.items()
            if size > max(NOTABLE_DRIFT, _MARGIN_OF_WEIGHTS * _most(nudged, step))
        ]
        steps += [
            (step, variable)
            for variable, course in drift.by_variable.items()
            for step, size in course.items()
            if size > NOTABLE_IN_A_VARIABLE
            and size
            > _MARGIN_OF_WEIGHTS * max(_most(self.drift.by_variable.get(variable, {}), step), _most(nudged, step))
        ]
        return min(steps, default=None)

    def weights_at(self, step: int) -> float:
        return _most(self.drift.by_step, step)


def _first_jump(pairs: list[Pair]) -> Reading | None:
    """One variable's update may be nothing but rounding, so it takes most of them."""
    largest = 0.0
    for is_update, group in groupby(pairs, key=lambda pair: pair[0].what == "update"):
        numbers = [pair for pair in group if pair[0].outputs and "float" in pair[0].outputs[0].dtype]
        numbers = [pair for pair in numbers if pair[0].what not in ("initial", "gradient", "metric")]
        sizes = [(readings.distance(*pair), pair[0]) for pair in numbers if pair[0].trainable or not is_update]
        is_typical = not is_update or sum(size > _JUMP for size, _ in sizes) > len(sizes) / 2
        for size, seen in sizes:
            if size > _JUMP and is_typical and largest < readings.USUAL_TOLERANCE and seen.what != "weights":
                return seen
            largest = max(largest, 0.0 if is_update else size)
        largest = max([largest, *(size for size, _ in sizes)])
    return None


def is_notable(drift: Drift) -> bool:
    sizes = (size for course in drift.by_variable.values() for size in course.values())
    return max(drift.by_step.values(), default=0) > NOTABLE_DRIFT or max(sizes, default=0) > NOTABLE_IN_A_VARIABLE


def _most(course: _Course, step: int) -> float:
    """Up to twice the step, since chance decides when a difference begins to grow."""
    return max((size for at, size in course.items() if at <= 2 * step), default=0.0)
