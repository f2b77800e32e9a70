"""What a passing test computes, held against the release before."""

import msgspec

from pytest_tfcompat.model.explanation import Impact


class SilentChange(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One difference, in a form that a lane can store. `id` leaves the test out, as `accept` may."""

    id: str
    title: str
    impact: Impact
    before: str
    after: str
    file: str = ""
    line: int = 0
    explained_by: str = ""  # the id of the recorded change behind it
    accepted: str = ""  # the project's reason
    is_filtered: bool = False  # its impact was not asked for
    is_known: bool = False  # the project has recorded it

    @property
    def counts(self) -> bool:
        return not (self.accepted or self.is_filtered)


class Watched(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """`against` is an environment's id. It is empty for the first release, and with an `obstacle`."""

    against: str = ""
    changes: tuple[SilentChange, ...] = ()
    doubt: str = ""  # why a change may have been missed
    obstacle: str = ""
    gone: tuple[str, ...] = ()  # the ids that are recorded for it, and no longer found

    @property
    def counted(self) -> list[SilentChange]:
        return [change for change in self.changes if change.counts]
