"""A difference between the two sides, before it is placed in a report."""

from enum import IntEnum
from typing import Literal, NamedTuple

import msgspec

from pytest_tfcompat.model.explanation import Impact
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.values import Value
from pytest_tfcompat.sources.program.events import Frame, Watched


class Rank(IntEnum):
    """What explains other differences comes before them, and what changes results before what changes names."""

    FLIP = 0
    SETUP = 1
    MATHS = 2
    STORED = 3
    NAMES = 4
    WARNING = 5


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    rank: Rank
    topic: str
    title: str
    before: Observation
    after: Observation
    file: str
    line: int
    cause: str = ""
    frames: tuple[Frame, ...] = ()
    impact: Impact = "fails"  # That of a flip: a test or program that ends differently.
    tolerance: float | None = None  # within which `before` and `after` were compared
    explains: Literal["", "updates", "results", "all"] = ""  # which of the numbers that differ later it accounts for
    short_id: str = ""  # without the test in which it was seen
    nearby: tuple[tuple[str, int], ...] = ()  # other lines at which a recorded change may explain it
    comes_from: tuple[str, int] | None = None  # a statement whose inputs hold the cause, which the watcher did not see


class Doubt(NamedTuple):
    """Why finding no difference would not show that there is none."""

    text: str


def silent(
    seen: Watched,
    topic: str,
    rank: Rank,
    title: str,
    before: Value,
    after: Value,
    cause: str,
    impact: Impact = "results",
) -> Finding:
    """A difference in something that was watched. `seen` is from the later side, whose line is shown."""
    short_id = f"{seen.key.removesuffix(f'::{topic}')}::{topic}"
    return Finding(
        id=f"{seen.scope}::{short_id}" if seen.in_test else short_id,
        short_id=short_id,
        rank=rank,
        topic=topic,
        title=f"{title}, in {seen.scope}" if seen.in_test else title,
        before=Observation("value", before),
        after=Observation("value", after),
        file=seen.file,
        line=seen.line,
        cause=cause,
        impact=impact,
    )


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
