"""What a walk through the two sides' readings is given, and what it finds."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_tfcompat.sources.program.events import Fact, Reading
from pytest_tfcompat.sources.program.findings import Finding
from pytest_tfcompat.sources.program.rounding import Rounding
from pytest_tfcompat.sources.program.training import Drift

OUTPUT = ("printed", "file")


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

    def facts_of(self, what: str) -> list[Fact]:
        return [fact for fact in self.facts if fact.what == what]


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


def label_of(reading: Reading) -> str:
    return f"update of {reading.label}" if reading.what == "update" else reading.label
