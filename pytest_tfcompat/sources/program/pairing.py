"""Which of the old side's readings and facts each of the new side's is compared with.

The same code gives the same keys on both sides. In a port so does each statement that can be traced to an old one
(see origins.py). What is left is paired by role, step and order, or else by its values.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from pytest_tfcompat.model.arrays import Arrays, Summary
from pytest_tfcompat.sources.program import readings, texts
from pytest_tfcompat.sources.program.events import Reading
from pytest_tfcompat.sources.program.facts import Facts
from pytest_tfcompat.sources.program.origins import Origins

Pair = tuple[Reading, Reading]

# Values on the way to a result, which a port is free to compute otherwise.
INNER = frozenset({"layer", "line", "gradient", "batch"})


@dataclass
class Paired:
    """`pairs` are in the new side's order. `left` holds each side's readings that have no partner."""

    pairs: list[Pair] = field(default_factory=list)
    left: tuple[list[Reading], list[Reading]] = field(default_factory=lambda: ([], []))


def pair_readings(before: list[Reading], after: list[Reading], origins: Origins | None) -> Paired:
    if origins is None:
        olds = {reading.identity: reading for reading in before}
        pairs = [(olds.pop(new.identity, None), new) for new in after]
        left = [*olds.values()], [new for old, new in pairs if old is None]
        return Paired([(old, new) for old, new in pairs if old], left)
    partners = variable_partners(after)
    after = [
        replace(
            new,
            variable=partners.get(new.variable, new.variable),
            rewritten=(new.file, new.line) in (origins.reworded if new.text else origins.rewritten),
        )
        for new in after
    ]
    return _PortPairing(before, after).paired()


def variable_partners(after: list[Reading]) -> dict[str, str]:
    """The old key of each variable of the new side. The watcher chose them, to give it their initial values."""
    return {new.variable: new.partner for new in after if new.partner}


def with_old_keys(before: Facts, after: Facts, partners: dict[str, str]) -> Facts:
    """A port's facts, each under the key of its partner. Optimizers and saves that are left go by their order."""
    spare = defaultdict(list)
    for what, key in before:
        if (what, key) not in after and what in ("optimizer", "checkpoint", "signature"):
            spare[what].append(key)
    renamed = {}
    for (what, key), fact in after.items():
        if what in ("variable", "initializer") and (key in partners or key in partners.values()):
            key = partners.get(key, f"{key}+")
        elif (what, key) not in before and spare[what]:
            key = spare[what].pop(0)
        renamed[what, key] = fact
    return renamed


class _Values:
    """Every array that one side saw, by step and size."""

    def __init__(self, seen: list[Reading]) -> None:
        self._arrays: dict[tuple[int, int], list[Summary]] = defaultdict(list)
        for reading in seen:
            if not reading.variable:
                for array in (*reading.outputs, *reading.inputs):
                    self._arrays[reading.step, array.size].append(array)

    def find(self, step: int, array: Summary) -> Summary | None:
        alike = self._arrays.get((step, array.size), [])
        return next((each for each in alike if readings.same_numbers([each], [array], readings.USUAL_TOLERANCE)), None)


class _PortPairing:
    def __init__(self, before: list[Reading], after: list[Reading]) -> None:
        self._before, self._after = before, after
        self._old_values, self._new_values = _Values(before), _Values(after)
        self._used: set[int] = set()
        self._by_step: dict[tuple[int, bool], list[Reading]] = defaultdict(list)
        for old in before:
            if old.outputs and old.what in (*INNER, "result", "metric"):
                self._by_step[old.step, old.what in INNER].append(old)
        self._steps_begun: set[int] = set()

    def paired(self) -> Paired:
        partners: dict[int, Reading] = {}
        for role in (_role, _wording):  # Texts from statements that could not be traced get a second chance.
            olds = dict(_numbered([old for old in self._before if id(old) not in self._used], role))
            for identity, new in _numbered([new for new in self._after if id(new) not in partners], role):
                if (old := olds.get(identity)) and _is_comparable(old, new):
                    partners[id(new)] = old
                    self._used.add(id(old))
        result = Paired()
        for new in self._after:
            pairs = list(self._pairs(partners.get(id(new)), new))
            result.pairs += pairs
            if not pairs:
                result.left[1].append(new)
        result.left[0].extend(old for old in self._before if id(old) not in self._used)
        return result

    def _pairs(self, old: Reading | None, new: Reading) -> Iterator[Pair]:
        is_free = new.what in INNER or (new.what in ("result", "metric") and (old is None or new.rewritten))
        if not is_free or (old and readings.agree(old, new, readings.tolerance_for(new))):
            self._steps_begun |= {new.step} if new.what in INNER else set()
            yield from [(old, new)] if old else []
        elif new.what in INNER:
            yield from self._by_value(old, replace(new, outputs=new.outputs[:1]))
        else:
            for array in new.outputs:
                yield from self._by_value(None, replace(new, outputs=[array], rewritten=True))

    def _by_value(self, traced: Reading | None, new: Reading) -> Iterator[Pair]:
        """An array agrees if the old side has it anywhere in the step. Else it is held against one that is missed."""
        array, inputs = new.outputs[0], self._old_inputs(new)
        peers = self._by_step[new.step, new.what in INNER]
        if same := self._old_values.find(new.step, array):
            self._used.update(id(old) for old in peers if any(each is same for each in old.outputs))
            yield replace(new, outputs=[same], inputs=inputs), replace(new, rewritten=True)
            return
        missed = [
            (old, each)
            for old in ([traced] if traced else peers)
            for each in (old.outputs[:1] if new.what in INNER else old.outputs)
            if (traced or (each.size == array.size > 1 and (old.what == "gradient") == (new.what == "gradient")))
            and not self._new_values.find(new.step, each)
        ]
        if missed:
            old, nearest = min(missed, key=lambda pair: Arrays([pair[1]]).distance(Arrays([array])))
            self._used.add(id(old))
            old = replace(old, what=new.what, outputs=[nearest], inputs=(traced and traced.inputs) or inputs)
            yield old, new if traced else replace(new, rewritten=True)

    def _old_inputs(self, new: Reading) -> list[Summary]:
        """What the old side had in place of a layer's input: the same array, or for the first layer its batch."""
        is_first = new.what in INNER and new.step not in self._steps_begun
        self._steps_begun |= {new.step} if is_first else set()
        found = [same for array in new.inputs if (same := self._old_values.find(new.step, array))]
        if found or not (is_first and new.inputs):
            return found
        peers = self._by_step[new.step, True]
        batches = [each for old in peers for each in (old.outputs if old.what == "batch" else old.inputs)]
        width = math.prod(new.inputs[0].shape[1:])
        return [each for each in batches if each.shape and each.size == each.shape[0] * width][:1]


def _role(reading: Reading) -> Hashable:
    if reading.variable:
        return reading.what, reading.variable, reading.step if reading.what != "initial" else 0
    if reading.what in ("loss", "rate") or (reading.what == "metric" and reading.logged):
        return reading.what, reading.objective or reading.label, reading.step
    return reading.what, reading.key, 0 if reading.text else reading.step


def _wording(reading: Reading) -> Hashable:
    if reading.what == "file":
        return reading.label, bool(reading.text)
    return texts.wording(reading.text) if reading.text else id(reading)


def _numbered(seen: list[Reading], role: Callable[[Reading], Hashable]) -> Iterator[tuple[Hashable, Reading]]:
    turns: Counter[Hashable] = Counter()
    for reading in seen:
        turns[name := role(reading)] += 1
        yield (name, turns[name]), reading


def _is_comparable(old: Reading, new: Reading) -> bool:
    """A rewritten statement may print other things, and a rewritten loss may be left for the optimizer to sum."""
    if new.text and new.rewritten:
        return old.step == new.step and texts.wording(old.text).count("#") == texts.wording(new.text).count("#")
    return not new.objective or [each.size for each in old.outputs] == [each.size for each in new.outputs]
