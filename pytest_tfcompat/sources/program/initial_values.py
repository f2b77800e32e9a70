"""Initial values. The new side's were replaced by the old side's, so nothing follows from a difference in them."""

from collections.abc import Iterator

from msgspec.structs import replace

from pytest_tfcompat.model.explanation import Impact
from pytest_tfcompat.sources.program import readings
from pytest_tfcompat.sources.program.events import Reading
from pytest_tfcompat.sources.program.findings import Finding, Rank, capitalised, silent
from pytest_tfcompat.sources.program.readings import agree
from pytest_tfcompat.sources.program.walk import Context


class InitialValues:
    def __init__(self, context: Context) -> None:
        self._with_settings = {fact.key for fact in context.facts_of("initializer")}
        # An initializer's settings may have told of it already.
        self._told = {each.short_id for each in context.setup if each.topic == "initial"}
        self._told_of_seeds = False  # One variable stands for them all.

    def changed(self, old: Reading, new: Reading) -> Iterator[Finding]:
        if agree(old, new, readings.USUAL_TOLERANCE) or (key := f"{new.key}::initial") in self._told:
            return
        self._told.add(key)
        was, now, is_random = old.outputs[0], new.outputs[0], old.random or new.random
        # Both sides get the same draws, unless an initializer or the program's own seed makes them.
        is_scaled = readings.are_scaled(was, now) or (
            was.size < 3 and not (new.key in self._with_settings or new.seeded)
        )
        impact: Impact = "results"
        if not is_random or is_scaled or readings.other_distribution(was, now):
            title = f"{capitalised(new.label)} starts from other values"
            how = "follow another distribution" if is_random else "are not random, and differ"
            cause = f"The initial values at {new.place} {how}."
        elif old.seeded and new.seeded and not self._told_of_seeds:
            self._told_of_seeds, title, impact = True, "Another draw of initial values", "cosmetic"
            cause = "The same seed gives other initial values, from the same distribution."
        else:
            return
        finding = silent(new, "initial", Rank.SETUP, title, *readings.shown(old, new), cause, impact)
        yield replace(finding, tolerance=readings.USUAL_TOLERANCE)
