"""The first place where the two sides' numbers part, and what merely follows from it.

Readings are walked in the order in which the program made them. The first that differs is a cause. A later one is a
cause of its own only if it is a layer that was given the same input and has the same weights.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from pytest_tfcompat.model.explanation import Impact
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.values import readable, rounding_of
from pytest_tfcompat.sources.program import readings, texts
from pytest_tfcompat.sources.program.events import Fact, Reading, Watched
from pytest_tfcompat.sources.program.findings import Finding, Rank, capitalised, silent
from pytest_tfcompat.sources.program.pairing import INNER, Pair
from pytest_tfcompat.sources.program.readings import agree, same_numbers
from pytest_tfcompat.sources.program.rounding import Rounding, is_notable
from pytest_tfcompat.sources.program.scores import Scores
from pytest_tfcompat.sources.program.training import TOO_FAR_TO_COMPARE, Drift, Updates, weights_in

MAX_FOLLOWERS = 4
# A guess at how much a relative difference in the weights grows on its way to an output or an update.
_AMPLIFICATION = {"update": 300.0, "gradient": 300.0, "rate": 0.0}
_USUAL_AMPLIFICATION = 30.0
# Two arrays that are this close are the same quantity, however a port has rearranged the code around them.
_SAME_QUANTITY = 0.05
# Where rounding allows for this much, a reading proves nothing.
_PROVES_NOTHING = 0.1
# Rounding grows from layer to layer, but not by this factor at once.
_ABRUPT = 300.0
_OUTPUT = ("printed", "file")


@dataclass
class Context:
    """What is known besides the readings. `facts` are the new side's, and `setup` the findings among facts.

    `unequal` says why the sides did not start alike, if they did not. Until `rounding` has been measured, a
    generous guess stands in for it, and the result says whether it relied on that.
    """

    facts: list[Fact] = field(default_factory=list)
    setup: list[Finding] = field(default_factory=list)
    is_port: bool = False
    unequal: str = ""
    steps: int = 0  # that the new side trained for
    old_steps: int = 0
    retuned: frozenset[tuple[str, int]] = frozenset()  # the lines in which a port changed only numbers or operators
    rounding: Rounding | None = None


class Measured(NamedTuple):
    """Two readings that were compared, and the distance by which they were judged."""

    old: Reading
    new: Reading
    size: float


@dataclass
class Divergence:
    """`obscured` says why some numbers could not be compared. `parts_at` is the first reading that differs.

    `rounded` are beyond their tolerance, but no further apart than rounding takes them. Where it takes them so far
    that they prove nothing, they are `left_out`.
    """

    findings: list[Finding] = field(default_factory=list)
    compared: list[Measured] = field(default_factory=list)
    rounded: list[Measured] = field(default_factory=list)
    left_out: list[Reading] = field(default_factory=list)
    obscured: str = ""
    drift: Drift = field(default_factory=Drift)
    parts_at: Reading | None = None
    may_be_rounding: bool = False  # The result depends on what rounding does, which is yet to be measured.
    other_way: Reading | None = None  # It differs behind an equal label, in a statement that a port rewrote.


@dataclass
class _Cause:
    """Without a `text`, it is no change: it only hides what comes after it."""

    text: str
    rank: Rank = Rank.MATHS
    followers: int = 0
    is_output: bool = False  # a print or a file, from which nothing that is computed follows


def diverge(pairs: list[Pair], context: Context) -> Divergence:
    walk = _Walk(pairs, context)
    for old, new in pairs:
        walk.visit(old, new)
    walk.finish()
    return walk.result


class _Walk:
    def __init__(self, pairs: list[Pair], context: Context) -> None:
        self.result = Divergence()
        self._context = context
        self._updates = Updates(
            pairs,
            lambda old: bool(context.rounding and context.rounding.of(old) > 0.5),
            adaptive=any("epsilon" in fact.fields for fact in self._facts("optimizer")),
        )
        self._scores = Scores(context.retuned)
        self._largest = 1e-6  # of the distances so far that were no difference
        self._pairs = pairs
        self._with_initializers = {fact.key for fact in self._facts("initializer")}
        self._initialised_at = {new.place for _, new in pairs if new.what == "initial" and new.random}
        self._streams: dict[tuple[str, str, int], list[Reading]] = defaultdict(list)
        for _, new in pairs:
            self._streams[new.what, new.key, new.step].append(new)
        dtypes = {summary.dtype for old, _ in pairs for summary in (*old.outputs, *old.inputs)}
        halves = any(rounding_of(dtype) > rounding_of("float32") for dtype in dtypes)
        self._least_tolerance = readings.HALF_PRECISION_TOLERANCE if halves else 0.0
        self._drift = 0.0
        self._reading_weights: tuple[str, int] | None = None
        self._cause: _Cause | None = None
        self._suspect: Pair | None = None  # a difference that can place a later one, but is no claim by itself
        self._told: set[tuple[str, str]] = set()
        self._other_weights: set[str] = set()  # the layers that have any
        self._dtypes: dict[tuple[str, str], str] = {}  # the cause of each change of dtype

    def visit(self, old: Reading, new: Reading) -> None:
        if old.what == "initial":
            self._initial(old, new)
            return
        if new.what == "line" and new.random and new.place in self._initialised_at:
            return  # It is an initial value, and is replaced.
        if not new.variable or (new.what, new.step) != self._reading_weights:
            self._drift = self.result.drift.size  # An update is not excused by the distance that its own step adds.
        self._reading_weights = (new.what, new.step) if new.variable else None
        if old.variable:
            self._note_weights(old, new)
        if old.what == "update" and old.variable in self._updates.stuck:
            self._no_longer_trained(old, new)
        elif old.what == "weights" or (new.objective and new.driver and self._least_tolerance):
            return  # Each Keras scales a loss of half precision in its own way.
        elif readings.differ_in_dtype_alone(old, new, self._allowed(old)):
            self._other_dtype(old, new)
        elif (size := self._distance(old, new)) <= self._tolerance(old, new):
            self._agreeing(old, new, size)
        elif self._is_rounding(old, new, size):
            self._rounded(old, new, size)
        elif old.what == "printed" and self._differ_by_framework(old, new):
            self._other_description(old, new)
        elif self._is_a_claim(old, new):
            suspects = [pair for pair in (self._suspect, *self._scores.left) if pair and pair[1].step == new.step]
            if suspects and self._is_open:
                self._differing(*suspects[0])
            self._differing(old, new)
        else:
            self._scores.differs(old, new)
            self._largest = max(self._largest, size if self._context.is_port and math.isfinite(size) else 0.0)
            if self._suspect is None or self._suspect[1].step != new.step:
                self._suspect = old, new

    def finish(self) -> None:
        """A difference on the way counts after all, if no loss or result came to show that it does not matter."""
        rounding, left = self._context.rounding, self._scores.left
        if left and self._is_open and self._context.is_port:
            if any(self._scores.is_same_code(new) or self._has_same_input(old, new) for old, new in left):
                self._differing(*left[0])
            else:
                self.result.other_way = left[-1][1]
        if self._is_open and not any(each.impact == "results" for each in self._context.setup):
            if rounding is None:
                self.result.may_be_rounding |= is_notable(self.result.drift)
            elif not self._context.unequal and (found := rounding.first_unexplained(self.result.drift)):
                self._weights_part(*found, rounding)

    @property
    def _is_open(self) -> bool:
        """Whether nothing that was computed has differed yet."""
        return self._cause is None or self._cause.is_output

    def _distance(self, old: Reading, new: Reading) -> float:
        # One side may have made a call more, which shifts its readings without changing any.
        others = self._streams[new.what, new.key, new.step] if old.what in ("line", "layer") else []
        size = readings.distance(old, new)
        return (
            size
            if size <= self._tolerance(old, new)
            else min([size, *(readings.distance(old, each) for each in others)])
        )

    def _tolerance(self, old: Reading, new: Reading) -> float:
        return max(readings.tolerance_for(old), self._least_tolerance) + 3 * max(old.wobble, new.wobble)

    def _allowed(self, reading: Reading) -> float:
        return self._tolerance(reading, reading) + self._allowance(reading)

    def _allowance(self, old: Reading) -> float:
        if self._context.rounding is None or old.what == "rate":
            return self._drift * _AMPLIFICATION.get(old.what, _USUAL_AMPLIFICATION)
        return self._context.rounding.allowance(old, self._drift)

    def _is_rounding(self, old: Reading, new: Reading, size: float) -> bool:
        rounding = self._context.rounding
        if old.what == "update" and self._updates.differ_in_signs(old, new):
            return rounding is None or rounding.moves_an_update
        # An accuracy moves in jumps, and a label at once, however little else does.
        may_jump = self._drift > readings.USUAL_TOLERANCE / 10 and (rounding is None or rounding.moves(old))
        if may_jump and old.what in ("metric", *_OUTPUT):
            size = readings.distance(old, new, slack=2 * math.sqrt(self._drift))
        is_label = bool(old.text) and math.isinf(size)
        is_excused = size <= self._tolerance(old, new) + self._allowance(old)
        return is_excused or (is_label and self._drift > TOO_FAR_TO_COMPARE and may_jump)

    def _rounded(self, old: Reading, new: Reading, size: float) -> None:
        self.result.may_be_rounding |= self._context.rounding is None and self._is_open
        if self._is_open:
            self.result.rounded.append(Measured(old, new, size))
            self.result.left_out += [new] * (max(size, self._allowance(old)) > _PROVES_NOTHING and not new.variable)
        self._note_agreement(new)

    def _differ_by_framework(self, old: Reading, new: Reading) -> bool:
        was, now = (replace(each, text=texts.without_framework(each.text)) for each in (old, new))
        has_any = texts.has_framework(old.text) or texts.has_framework(new.text)
        return has_any and texts.distance(was.text, now.text) <= self._allowed(old)

    def _other_description(self, old: Reading, new: Reading) -> None:
        self.result.compared.append(Measured(old, new, 0.0))
        if ("description", new.key) not in self._told:
            self._told.add(("description", new.key))
            title, cause = (
                f"{capitalised(new.label)} is worded otherwise",
                "Releases describe their objects differently.",
            )
            shown = readings.shown(old, new)
            self.result.findings.append(silent(new, "wording", Rank.NAMES, title, *shown, cause, "cosmetic"))

    def _weights_part(self, step: int, variable: str, rounding: Rounding) -> None:
        """No single update was seen to differ, but the weights are further apart than rounding takes them."""
        old, new = next(
            pair
            for pair in self._pairs
            if pair[0].variable == variable
            and pair[0].what in ("update", "weights")
            and pair[0].step + (pair[0].what == "update") == step
        )
        drift = self.result.drift
        early = max((each for each in drift.by_step if each < step), default=0)
        cause = (
            f"The {new.label} at {new.place} moves away far faster than when the old side is nudged by rounding. Look "
            "at what changes during training: a schedule, a callback, the data of a new epoch, or a small penalty."
        )
        was = {"step": step, "apart by rounding": float(f"{rounding.weights_at(step):.2g}")}
        now = {"step": step, "apart": float(f"{drift.by_step[step]:.2g}")}
        title = f"Training parts between steps {early:,} and {step:,}"
        finding = silent(replace(new, key="training"), "weights", Rank.MATHS, title, was, now, cause)
        place: Watched = next(iter(self._facts("optimizer") or self._facts("steps")), new)
        self.result.findings.append(
            replace(finding, file=place.file, line=place.line, comes_from=(place.file, place.line))
        )
        self.result.compared.append(Measured(old, new, drift.by_variable[variable][step]))
        self.result.parts_at = self.result.parts_at or new
        self.result.rounded, self.result.left_out = [], []

    def _is_a_claim(self, old: Reading, new: Reading) -> bool:
        if not (old.confirmed and new.confirmed):
            return False
        if self._context.is_port and old.what in INNER:
            is_close = new.outputs[0].size > 1 and agree(old, new, _SAME_QUANTITY)
            return is_close and new.what == "layer" and self._has_same_input(old, new)
        # Rounding alone may change an integer, such as the position of a maximum.
        return old.what != "line" or any("float" in each.outputs[0].dtype for each in (old, new))

    def _agreeing(self, old: Reading, new: Reading, size: float) -> None:
        plain = readings.plain_distance(old, new)  # It shows the rounding too.
        self.result.compared.append(Measured(old, new, plain if plain <= self._tolerance(old, new) else size))
        self._largest = max(self._largest, size)
        self._note_agreement(new)

    def _note_agreement(self, new: Reading) -> None:
        if new.outputs and self._context.is_port:
            self._scores.agrees(new)
        if self._suspect is None or not new.outputs:
            return
        went_on_alike = new.what == "layer" and new.outputs[0].deviation and self._suspect[1].rewritten
        if went_on_alike or (new.what in ("loss", "result", "metric") and self._suspect[1].what != "gradient"):
            self._suspect = None

    def _other_dtype(self, old: Reading, new: Reading) -> None:
        """The numbers are the same, so nothing that differs later is put down to it."""
        if (old.what, old.key) not in self._told and ("dtype", old.key) not in self._told:
            self._told.add(("dtype", old.key))
            was, now = old.outputs[0].dtype, new.outputs[0].dtype
            cause = self._dtypes.setdefault((was, now), f"The numbers are the same, but {now} from {new.place} on.")
            title = f"{capitalised(new.label)} has another dtype"
            impact: Impact = "results" if rounding_of(now) > rounding_of(was) else "cosmetic"
            self.result.findings.append(silent(new, "dtype", Rank.STORED, title, was, now, cause, impact))

    def _differing(self, old: Reading, new: Reading) -> None:
        if (new.what, new.key) in self._told or (new.logged and ("objective", "") in self._told):
            return
        self._told |= {("objective", "")} if new.objective else set()
        blamed: Watched = new
        is_own = old.leaf and new.leaf and self._has_same_input(old, new) and new.key not in self._other_weights
        size = readings.distance(old, new)
        is_first = self._cause is None or (self._cause.is_output and new.what not in _OUTPUT)
        if is_first and self._context.rounding is None and math.isfinite(size):
            is_abrupt = not (self._drift or new.variable or new.what == "gradient") and size > _ABRUPT * self._largest
            self.result.may_be_rounding |= not (is_abrupt or new.what == "rate" or (new.text and not self._drift))
        if self._cause is None or is_first or (is_own and self._cause.text and self._drift < readings.USUAL_TOLERANCE):
            self._cause, blamed = self._explain(old, new)
        cause = self._cause
        if not cause.text:
            return
        self.result.compared.append(Measured(old, new, size))
        self.result.parts_at = self.result.parts_at or new
        if cause.followers < MAX_FOLLOWERS or (new.what in ("loss", *_OUTPUT) and cause.followers < 2 * MAX_FOLLOWERS):
            self._told.add((new.what, new.key))
            self._report(old, new, blamed, cause)

    def _report(self, old: Reading, new: Reading, blamed: Watched, cause: _Cause) -> None:
        has_step = old.what in ("update", "loss") or (old.step and old.what not in (*_OUTPUT, "result", "metric"))
        title = f"{capitalised(label_of(new))} differs" + f" at step {new.step + 1}" * (has_step and not old.of_epoch)
        finding = silent(new, new.what, cause.rank, title, *readings.shown(old, new), cause.text)
        optimizers = [(fact.file, fact.line) for fact in self._facts("optimizer") if new.what == "update"]
        nearby = [(new.file, new.line), *optimizers, *filter(None, [new.driver])]
        leads, cause.followers = not cause.followers, cause.followers + 1
        self.result.findings.append(
            replace(
                finding,
                file=blamed.file,
                line=blamed.line,
                tolerance=0.0 if new.text else self._allowed(old),
                nearby=tuple(nearby) if leads else (),
                comes_from=self._source_of(old, new) if leads and cause.rank != Rank.SETUP else None,
            )
        )

    def _source_of(self, old: Reading, new: Reading) -> tuple[str, int] | None:
        """The statement whose inputs hold the cause, where the watcher saw only the effect."""
        if self._has_other_input(old, new):
            return new.driver
        is_own_log = new.logged and (new.file, new.line) != new.driver
        # A number that is printed after training depends on nearly every line.
        is_plain_output = new.what in _OUTPUT and (not new.step or texts.wording(old.text) != texts.wording(new.text))
        return (new.file, new.line) if new.what == "batch" or is_own_log or is_plain_output else None

    def _has_other_input(self, old: Reading, new: Reading) -> bool:
        allowed = max(readings.USUAL_TOLERANCE, self._least_tolerance) + self._drift * _USUAL_AMPLIFICATION
        is_known = new.what == "layer" and len(old.inputs) == len(new.inputs)
        return is_known and not same_numbers(old.inputs, new.inputs, allowed)

    def _has_same_input(self, old: Reading, new: Reading) -> bool:
        return 0 < len(old.inputs) == len(new.inputs) and not self._has_other_input(old, new)

    def _facts(self, what: str) -> list[Fact]:
        return [fact for fact in self._context.facts if fact.what == what]

    def _explain(self, old: Reading, new: Reading) -> tuple[_Cause, Watched]:
        """The cause of a difference that follows from no other, and the thing at whose line it lies."""
        what = f"the {'value' if new.what == 'line' else label_of(new)}" + f" at {new.place}" * (new.what != "printed")
        if hidden := self._why_hidden(old, new, what):
            self.result.obscured = self.result.obscured or hidden
            return _Cause(""), new
        if new.what == "batch" or self._has_other_input(old, new):
            told = f"{what} differs" if new.what == "batch" else f"the input behind {what} already differs"
            return _Cause(f"Other data: {told}, with random draws made the same."), new
        for finding in self._context.setup:
            is_after_training = new.what != "update" and new.step >= self._context.steps
            if {"all": True, "updates": new.what == "update", "results": is_after_training}.get(finding.explains):
                return _Cause(finding.cause, Rank.SETUP), new
        if new.what in _OUTPUT:
            return _Cause(self._explain_text(old, new), is_output=True), new
        apart = self._updates.apart
        if new.what == "loss" and new.driver and apart and self._updates.spares_some and not new.step:
            text = f"The layers agree, but the loss differs, and so does the update of {apart[0].label} at "
            return _Cause(f"{text}{apart[0].place}, unlike others. Look for a penalty on it."), apart[0]
        if new.logged and any(each.objective and each.step == new.step for _, each, _ in self.result.compared):
            return _Cause(f"The loss that is trained on agrees, but {what} is logged as another number."), new
        optimizers = self._facts("optimizer")
        if new.what == "update" and len(optimizers) == 1 and self._updates.all_differ(new.step):
            text = f"From the same weights and loss, the optimizer made at {optimizers[0].place} moves every variable"
            advice = "Look at its settings, and at what is done to the gradients."
            return _Cause(f"{text} otherwise. {advice}"), optimizers[0]
        if not self._is_open:
            return _Cause(
                f"Other maths, not other random numbers: from the same input and weights, {what} differs."
            ), new
        text = f"Other maths, not other random numbers: from the same initial values, {what} is the first to differ."
        return _Cause(text), new

    def _why_hidden(self, old: Reading, new: Reading, what: str) -> str:
        """Why a difference says nothing of the code or the release, if it does not."""
        if self._context.unequal:
            return self._context.unequal
        if new.what == "line" and (old.random or new.random):
            return f"{what} is drawn from other random numbers"
        if self._context.is_port and self._updates.are_cut_otherwise and self._context.steps != self._context.old_steps:
            return "the two sides divide their training into steps differently"
        was, now = (old.outputs, new.outputs) if new.what == "batch" else (old.inputs, new.inputs)
        is_data = new.what == "batch" or self._has_other_input(old, new)
        if is_data and old.loop != new.loop and not readings.other_distribution(was[0], now[0]):
            return "the two sides put other examples of like data into their batches"
        return ""

    def _explain_text(self, old: Reading, new: Reading) -> str:
        """A change of names or form becomes one of results when the program prints it."""
        changed = {*texts.wording(old.text)} ^ {*texts.wording(new.text)}
        lists = self._context.setup, self.result.findings
        shared = [
            (sum(bool(word[1:]) for word in changed & (_words(finding.before) ^ _words(finding.after))), index, side)
            for side, findings in enumerate(lists)
            for index, finding in enumerate(findings)
            if finding.impact != "results" and finding.topic not in ("flags", "wording")
        ]
        count, index, side = max(shared, default=(0, 0, 0))
        if count:
            lists[side][index] = replace(lists[side][index], impact="results", rank=Rank.SETUP)
            return lists[side][index].cause
        return f"Nothing that was watched differs before the {label_of(new)}, at {new.place}."

    def _initial(self, old: Reading, new: Reading) -> None:
        """The new side's values were replaced by the old side's, so nothing follows from a difference in them."""
        if agree(old, new, readings.USUAL_TOLERANCE) or ("initial", old.key) in self._told:
            return
        self._told.add(("initial", old.key))
        impact: Impact = "results"
        was, now = old.outputs[0], new.outputs[0]
        has_settings = new.key in self._with_initializers
        if any(each.topic == "initial" and each.short_id == f"{new.key}::initial" for each in self._context.setup):
            return
        is_scaled = readings.are_scaled(was, now) or (was.size < 3 and not (has_settings or new.seeded))
        if not (old.random or new.random) or is_scaled or readings.other_distribution(was, now):
            how = "follow another distribution" if old.random or new.random else "are not random, and differ"
            cause = f"The initial values at {new.place} {how}."
        elif old.seeded and new.seeded and ("initial", "") not in self._told:
            self._told.add(("initial", ""))  # One variable stands for them all.
            impact, cause = "cosmetic", "The same seed gives other initial values, from the same distribution."
        else:
            return
        title = (
            f"{capitalised(new.label)} starts from other values"
            if impact == "results"
            else "Another draw of initial values"
        )
        finding = silent(new, "initial", Rank.SETUP, title, *readings.shown(old, new), cause, impact)
        self.result.findings.append(replace(finding, tolerance=readings.USUAL_TOLERANCE))

    def _no_longer_trained(self, old: Reading, new: Reading) -> None:
        if ("stuck", old.variable) in self._told:
            return
        self._told.add(("stuck", old.variable))
        was = self._updates.stuck[old.variable]
        frozen = next((fact for fact in self._facts("frozen") if was and fact.key == new.owner), None)
        title = f"{capitalised(new.label)} is {'no longer' if was else 'now'} moved by training"
        text = f"Training {'leaves' if was else 'no longer leaves'} the {new.label} at {new.place} as it is."
        text = f"Training leaves the layers that are frozen at {frozen.place} as they are." if frozen else text
        seen = replace(new, key=new.variable, file=(frozen or new).file, line=(frozen or new).line)
        finding = silent(seen, "trained", Rank.SETUP, title, {"trained": was}, {"trained": not was}, text)
        self.result.findings.append(replace(finding, nearby=((new.file, new.line), *filter(None, [new.driver]))))
        self.result.parts_at = self.result.parts_at or new
        self._cause = _Cause(text, Rank.SETUP) if self._is_open else self._cause
        self.result.may_be_rounding |= self._context.rounding is None and len(new.outputs[0].shape) == 1

    def _note_weights(self, old: Reading, new: Reading) -> None:
        was, now = weights_in(old), weights_in(new)
        is_set = new.step >= self._context.steps and any(each.explains == "results" for each in self._context.setup)
        if self._is_open and not is_set:
            self.result.drift.note(old, new)
        if not same_numbers([was], [now], readings.USUAL_TOLERANCE / 10):
            self._other_weights.add(new.owner)


def _words(seen: Observation) -> set[str]:
    return {*texts.wording(str(readable(seen.value)))}


def label_of(reading: Reading) -> str:
    return f"update of {reading.label}" if reading.what == "update" else reading.label
