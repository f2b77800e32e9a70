"""What the two sides' runs leave open, although no difference was found."""

from collections.abc import Iterator

from pytest_tfcompat.sources.program import texts
from pytest_tfcompat.sources.program.events import Reading
from pytest_tfcompat.sources.program.facts import Facts, matched
from pytest_tfcompat.sources.program.findings import Doubt
from pytest_tfcompat.sources.program.pairing import Paired
from pytest_tfcompat.sources.program.readings import TOLERANCE
from pytest_tfcompat.sources.program.rounding import Rounding
from pytest_tfcompat.sources.program.walk import Divergence, label_of

_EARLY = 10  # training steps
_WOBBLE = 5e-3


def unrepeated(walk: Divergence, disputed: list[Reading], rounding: Rounding | None) -> Iterator[Doubt]:
    """Later in training, runs may part as rounding adds up. Early on, something in the program is left to chance."""
    wobbling = [new for old, new, size in walk.compared if max(old.wobble, new.wobble) > _WOBBLE and size > _WOBBLE]
    early = [each for each in (*disputed, *wobbling) if each.outputs and each.what != "weights" and each.step < _EARLY]
    seen = min(early, key=lambda each: each.step, default=rounding.jump if rounding and walk.rounded else None)
    if seen:
        race = "Ops that one step runs in no fixed order do that: add a control dependency."
        advice = race if seen.step else "If an order comes from a set, as a vocabulary's often does, sort it."
        where = f"the {label_of(seen)} at {seen.place}" + f" in step {seen.step + 1}" * bool(seen.step)
        yield Doubt(f"Two runs on one side disagree on {where}, so it was not compared. {advice}")


def unread_files(before: Facts, after: Facts) -> Iterator[Doubt]:
    pairs, olds, news = matched(before, after, "bytes")
    for seen in (*(new for old, new in pairs if old.fields != new.fields), *olds, *news):
        yield Doubt(
            f"The {seen.label}, written at {seen.place}, has other bytes, and cannot be read as text or arrays."
        )


def lost_results(paired: Paired, olds: list[Reading], news: list[Reading], last_step: int) -> Iterator[Doubt]:
    """Numbers that only the old code prints, once it has finished training."""
    during = {each.key for each in olds if each.step < last_step}
    printed = [number for each in news if each.step >= last_step for number in texts.numbers_in(each.text)[:100]][:1000]
    for old in paired.left[0]:
        if old.what == "printed" and old.key not in during and not old.durations:
            numbers = (number for number in texts.numbers_in(old.text)[:10] if "." in number)
            if any(
                all(texts.distance(number, other) > TOLERANCE["printed"] for other in printed) for number in numbers
            ):
                yield Doubt(f"The old code prints a result at {old.place} that the new code does not print.")
                return
