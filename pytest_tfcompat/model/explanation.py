"""What is known about one step in a subject's history."""

from typing import Literal, get_args

import msgspec

from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.model.edit import Edit
from pytest_tfcompat.model.observation import History
from pytest_tfcompat.model.pattern import Pattern
from pytest_tfcompat.model.setup import TF_KERAS, Series, Setup

# Worst first. `results`: it runs, and computes something else. `fails`: it no longer runs. `saved-files`: files no
# longer load whole, or have other keys. `cosmetic`: the numbers are the same.
Impact = Literal["results", "fails", "saved-files", "cosmetic"]
IMPACTS: tuple[Impact, ...] = get_args(Impact)

# `keras` is Keras 3 and `tf-keras` its alternative from 2.16 on. Until then, Keras counts as part of TensorFlow.
Package = Literal["tensorflow", "keras", "tf-keras", "numpy", "protobuf", "h5py", "python"]


class InvalidImpact(TfcompatError):
    pass


def parse_impacts(text: str) -> frozenset[Impact]:
    """A list of impacts separated by commas, or `all`."""
    words = text.lower().replace("_", "-").replace(",", " ").split()
    if wrong := [word for word in words or [""] if word not in (*IMPACTS, "all")]:
        raise InvalidImpact(f"{wrong[0]!r} is not an impact. Choose from {', '.join(IMPACTS)} or all.")
    return frozenset(impact for impact in IMPACTS if impact in words or "all" in words)


class Rewrite(msgspec.Struct, frozen=True):
    """A rewrite, with what it did wherever it was run."""

    advice: str
    code: str
    history: History
    is_called: bool = True  # False if its history says only where a name exists


class Explanation(msgspec.Struct, frozen=True, kw_only=True):
    """`release` is the first TensorFlow series that has the step, and `package` is what brought it.

    Without a `release` it explains whichever change its subject shows, as for a finding that was just measured.
    """

    release: Series | None = None
    package: Package = "tensorflow"
    package_release: Series | None = None  # the first series of `package` that has it, where pins have shown that
    part_of: str = ""  # the larger change that many steps share, such as "Eager execution by default"
    title: str = ""
    cause: str = ""
    impact: Impact | None = None  # By default it follows from the kind of change.
    fixes: tuple[Rewrite, ...] = ()
    advice: str = ""  # what to write instead, or that nothing is known to; unlike a fix, it was not run
    no_fix: str = ""  # why no fix can exist
    patterns: tuple[Pattern, ...] = ()  # what the step looks like in source
    edits: tuple[Edit, ...] = ()  # for a line that it is found at; the first that fits is made
    unseen: str = ""  # why source cannot show it
    pattern_error: str = ""  # why its patterns could not be read, which stops only `scan`

    def is_in(self, setup: Setup) -> bool:
        """Whether `setup` has taken this step. A setup has one Keras, so it lacks the steps of the other."""
        lacking = "keras" if setup.variant == TF_KERAS else TF_KERAS
        if self.package_release and (pinned := setup.pinned(self.package)):
            return pinned.release[:2] >= self.package_release and self.package != lacking
        return self.release is not None and setup.version.release[:2] >= self.release and self.package != lacking

    def lies_between(self, start: Setup, end: Setup) -> bool:
        """Whether going from `start` to `end` takes this step, or undoes it."""
        return self.release is None or self.is_in(start) != self.is_in(end)
