"""On which releases a user's tests pass."""

from typing import Literal

import msgspec

from pytest_tfcompat.model.change import Cause, Change
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.watching import SilentChange

# `known` is a failure that the project has recorded, and `absent` a test that was not collected or not selected.
# `changed` is a test that passes, and computes something else than on the release before.
Mark = Literal["passed", "changed", "failed", "known", "skipped", "not-run", "absent"]


class Column(msgspec.Struct, frozen=True):
    """One environment, by the id that results have. It has no `setup` if it could not be built."""

    environment: str
    setup: Setup | None
    counts: dict[Mark, int]

    @property
    def fails(self) -> bool:
        return bool(self.counts["failed"] or self.counts["known"]) or self.has_changed

    @property
    def has_changed(self) -> bool:
        return bool(self.counts.get("changed"))

    @property
    def passes(self) -> bool:
        return bool(self.counts["passed"]) and not self.fails and not self.counts["not-run"]


class Failure(msgspec.Struct, frozen=True, kw_only=True):
    """The tests that fail, or compute something else, for one cause, each with its mark in every column."""

    cause: Cause
    rows: dict[str, list[Mark]]
    file: str
    line: int
    first_failed: Setup | None
    last_passed: Setup | None  # the release before that, if the test passed there
    known: Change | None  # the recorded change that explains it
    lacks_module: bool  # An import failed that no record explains, and the test passes on no release.
    silent: SilentChange | None = None  # If they pass: the first one's change, from `last_passed` to `first_failed`.


class Requirement(msgspec.Struct, frozen=True):
    """`assumed` are the series that `text` allows although they were not run."""

    text: str
    variant: str
    assumed: list[Setup]


class Grid(msgspec.Struct, frozen=True, kw_only=True):
    columns: list[Column]
    failures: list[Failure]
    changed: list[Failure]
    requirements: list[Requirement] | None  # None for a run that was not meant to give one
