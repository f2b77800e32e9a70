"""What training would have gone on to do, had `--steps` not ended it, compared as settings."""

from collections.abc import Iterator

from pytest_tfcompat.model.explanation import Impact
from pytest_tfcompat.sources.program.events import Fact
from pytest_tfcompat.sources.program.facts import Facts, differing, matched
from pytest_tfcompat.sources.program.findings import Doubt, Finding, Rank, silent

_WHOLE = "Compare it without --steps."
_CAUSE = "It acts after the steps that were run, so it was compared as a setting ({})."
_ONLY_WRITE = ("ModelCheckpoint", "CSVLogger", "TensorBoard", "BackupAndRestore")
_ONLY_SHOW = ("History", "ProgbarLogger", "RemoteMonitor")
_LOOPS = ("length", "fit", "train")


def changed_plans(before: Facts, after: Facts) -> Iterator[Finding | Doubt]:
    pairs, olds, news = matched(before, after, "plan")
    for old, new in pairs:
        if new.owner == "length":
            yield from _length(old, new)
            continue
        names = [name for name in old.fields if name in new.fields]
        was, now = differing(old, new, names)
        if new.owner == "schedule":  # The first step at which they part stands for the rest.
            was, now = (dict(list(side.items())[:1]) for side in (was, now))
        if was and new.owner not in _ONLY_SHOW:
            title = f"{new.label} has another {' and '.join(was)}"
            title = f"{new.label} differs from {next(iter(was))} on" if new.owner == "schedule" else title
            yield silent(new, "plan", Rank.SETUP, title, was, now, _CAUSE.format(new.place), _impact(new))
    if not any(new.owner == "length" for _, new in pairs):
        return  # One side ended by itself, and so has taken another number of steps.
    both_fit = any(new.owner == "fit" for _, new in pairs)
    olds, news = ([each for each in side if each.owner not in (*_LOOPS, *_ONLY_SHOW)] for side in (olds, news))
    acting = [[each for each in side if each.owner not in _ONLY_WRITE] for side in (olds, news)]
    for is_new, seen in (*((False, each) for each in olds), *((True, each) for each in news)):
        # Another callback, or a loop of the program's own, may have taken its work over.
        if seen.owner in _ONLY_WRITE or (both_fit and not all(acting)):
            title = f"{seen.label} is {'now' if is_new else 'no longer'} used"
            values = {"used": not is_new}, {"used": is_new}
            yield silent(seen, "plan", Rank.SETUP, title, *values, _CAUSE.format(seen.place), _impact(seen))
        else:
            yield Doubt(
                f"{seen.label} at {seen.place} acts after the steps that were run, and has no partner. {_WHOLE}"
            )


def _impact(seen: Fact) -> Impact:
    return "saved-files" if seen.owner in _ONLY_WRITE else "results"


def _length(old: Fact, new: Fact) -> Iterator[Finding | Doubt]:
    """Loops of one form are compared one by one. A loop and a `fit` can only be compared by their total."""
    steps = old.fields["steps"], new.fields["steps"]
    lengths = old.fields["lengths"], new.fields["lengths"]
    assert isinstance(lengths[0], list) and isinstance(lengths[1], list)
    if None not in steps:
        was, now = differing(old, new, ["steps"])
    elif old.fields["form"] == new.fields["form"]:
        is_other = any(None not in pair and pair[0] != pair[1] for pair in zip(lengths[0], lengths[1], strict=True))
        was, now = differing(old, new, ["lengths"] * is_other)
    else:
        yield Doubt(
            f"The port trains in another kind of loop at {new.place}, and one side's length is unknown. {_WHOLE}"
        )
        return
    if was:
        title = "Training is planned for another number of steps"
        yield silent(new, "plan", Rank.SETUP, title, was, now, _CAUSE.format(new.place))
