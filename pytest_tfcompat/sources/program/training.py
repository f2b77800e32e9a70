"""What the two sides' updates and weights show as a whole."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from pytest_tfcompat.model.arrays import Summary
from pytest_tfcompat.sources.program import readings
from pytest_tfcompat.sources.program.events import Reading
from pytest_tfcompat.sources.program.pairing import Pair

TOO_FAR_TO_COMPARE = 1e-2
_UNRELATED = 0.9  # Two updates of one size that have nothing in common are about 1.4 apart.
_FEW_SIGNS = 0.15  # One element in two hundred.
_ROUNDING = 1e-7
_FAINT = 0.01  # of the largest update of the step
_SECOND_HAND = 0.02  # How far an update moves because other variables took another step before it.


class Updates:
    """The updates of the steps that were watched, by variable. An `adaptive` optimizer is one like Adam."""

    def __init__(self, pairs: list[Pair], *, adaptive: bool) -> None:
        self._adaptive = adaptive
        self._all: dict[str, list[Pair]] = defaultdict(list)
        for old, new in pairs:
            if old.what == "update":
                self._all[old.variable].append((old, new))
        # The variables that training moves on one side only, and whether that is the old one.
        self.stuck: dict[str, bool] = {}
        firsts: dict[str, Pair] = {}
        faint = set()
        for key, own in self._all.items():
            olds, news = zip(*own, strict=True)
            if _moves_alone(olds, news) or _moves_alone(news, olds):
                self.stuck[key] = _moves_alone(olds, news)
            elif olds[0].trainable and any(map(_moves, olds)) and any(map(_moves, news)):
                firsts[key] = own[0]
            elif adaptive and all(map(_is_a_faint_bias, (*olds, *news))) and any(map(readings.distance, olds, news)):
                faint.add(key)
        self._trained = [self._all[key] for key in firsts]
        differing = [pair for pair in firsts.values() if not readings.agree(*pair, readings.TOLERANCE["update"])]
        unrelated = {key for key in firsts if any(readings.plain_distance(*one) > _UNRELATED for one in self._all[key])}
        # The trained variables whose first update differs, the most telling first.
        differing.sort(key=lambda pair: (pair[0].variable in unrelated, -readings.distance(*pair)))
        self.apart = [new for _, new in differing]
        rest = [pair for pair in differing if pair[0].variable not in unrelated]
        # A bias in front of a normalisation or a softmax has no gradient but rounding, which Adam makes a full step.
        is_noise = unrelated < firsts.keys() and all(self._differ_in_signs(*pair) for pair in rest)
        losses = [pair for pair in pairs if pair[0].what == "loss" and not pair[0].of_epoch and pair[0].step < 2]
        tolerance = readings.USUAL_TOLERANCE * (10 if rest else 0.2)
        is_noise = is_noise and all(readings.agree(*pair, tolerance) for pair in losses)
        self.noise = unrelated | faint if is_noise else set()
        # For example, one step of a session may run two optimizers, which count as two steps in eager code.
        self.are_cut_otherwise = any(
            _moves_alone([old], [new]) or _moves_alone([new], [old]) for old, new in firsts.values()
        )

    def all_differ(self, step: int) -> bool:
        """Whether there are several trained variables, and this step moves each one otherwise."""
        pairs = [pair for own in self._trained for pair in own if pair[1].step == step]
        return len(pairs) > 1 and not any(readings.agree(*pair, readings.TOLERANCE["update"]) for pair in pairs)

    @property
    def spares_some(self) -> bool:
        """Whether a variable's first two updates are about the same. Under Adam, the first shows only signs."""
        apart = {new.variable for new in self.apart}
        spared = (own[:2] for own in self._trained if own[0][1].variable not in apart)
        return any(all(readings.agree(*pair, _SECOND_HAND) for pair in own) for own in spared)

    def is_noise(self, old: Reading, new: Reading) -> bool:
        """Whether rounding explains a difference. Moving statistics follow a bias that only rounding moves."""
        follows_noise = bool(self.noise) and not old.trainable and old.index > 0
        return old.variable in self.noise or follows_noise or self._differ_in_signs(old, new)

    def _differ_in_signs(self, old: Reading, new: Reading) -> bool:
        """Whether a few elements went the other way, as under Adam where rounding decides a gradient's sign."""
        was, now = old.outputs[0].magnitude, new.outputs[0].magnitude
        same_size = abs(was - now) <= readings.TOLERANCE["update"] * was
        return self._adaptive and old.trainable and same_size and readings.agree(old, new, _FEW_SIGNS)


def _moves_alone(one: Sequence[Reading], other: Sequence[Reading]) -> bool:
    return any(map(_moves, one)) and not any(each.outputs[0].magnitude for each in other)


def _moves(update: Reading) -> bool:
    return update.outputs[0].magnitude > max(_ROUNDING, 10 * readings.NEGLIGIBLE * update.scale)


def _is_a_faint_bias(update: Reading) -> bool:
    """Adam takes so short a step only for a gradient far below its epsilon."""
    change = update.outputs[0]
    return update.trainable and len(change.shape) == 1 and 0 < change.magnitude < _FAINT * update.scale


@dataclass
class Drift:
    """How far apart the two sides' weights are, relative to their size.

    `by_step` leaves out the variables that only rounding moves.
    """

    by_step: dict[int, float] = field(default_factory=dict)
    _gaps: dict[str, tuple[float, float]] = field(default_factory=dict)  # for each variable, squared, with its norm
    _totals: list[float] = field(default_factory=lambda: [0.0, 0.0, 0.0])  # gaps, norms, and the gaps that are noise

    def note(self, reading: Reading, was: Summary, now: Summary, *, is_noise: bool = False) -> None:
        if not math.isfinite(gap := was.gap(now)):
            return
        old_gap, old_norm = self._gaps.get(reading.variable, (0.0, 0.0))
        self._gaps[reading.variable] = gap**2, was.norm**2
        self._totals[2 if is_noise else 0] += gap**2 - old_gap
        self._totals[1] += was.norm**2 - old_norm
        self.by_step[reading.step + (reading.what == "update")] = math.sqrt(
            max(self._totals[0], 0) / (self._totals[1] or 1)
        )

    @property
    def size(self) -> float:
        return math.sqrt(max(self._totals[0] + self._totals[2], 0) / (self._totals[1] or 1))

    @property
    def jump(self) -> tuple[int, int] | None:
        """The first two steps between which it grows faster than rounding usually does."""
        for (early, before), (late, after) in pairwise(self.by_step.items()):
            if after > max(TOO_FAR_TO_COMPARE / 10, 100 * before):
                return early, late
        return None
