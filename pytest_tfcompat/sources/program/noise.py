"""The randomness that the watcher switches off or replaces, compared by its settings."""

from collections.abc import Iterator

from msgspec.structs import replace

from pytest_tfcompat.model.values import Value, same_value
from pytest_tfcompat.sources.program.events import Fact
from pytest_tfcompat.sources.program.facts import Facts, differing, matched
from pytest_tfcompat.sources.program.findings import Doubt, Finding, Rank, capitalised, silent


def changed_noise(before: Facts, after: Facts, *, complete: bool) -> Iterator[Finding | Doubt]:
    """What only one side has counts only if both runs are `complete`."""
    yield from _layers(before, after, complete)
    yield from _shuffles(before, after, complete)
    for identity, new in after.items():
        if new.what == "initializer" and (old := before.get(identity)):
            was, now = differing(old, new, dict.fromkeys([*old.fields, *new.fields]))
            if was:
                title = f"{capitalised(new.label)} starts from other values"
                cause = f"The initial values at {new.place} follow another distribution."
                yield silent(new, "initial", Rank.SETUP, title, was, now, cause)


def _layers(before: Facts, after: Facts, complete: bool) -> Iterator[Finding | Doubt]:
    pairs, *left = matched(before, after, "noise")
    for old, new in pairs:
        names = [name for name in old.fields if name in new.fields and (complete or not name.startswith("active"))]
        was, now = differing(old, new, [name for name in names if not _same_range(old.fields[name], new.fields[name])])
        if old.owner != new.owner:
            was, now = {"layer": old.owner}, {"layer": new.owner}
        if was:
            cause = f"It passed data through on both sides, but its settings differ ({new.place})."
            yield silent(new, "noise", Rank.SETUP, f"{new.label} adds other noise", was, now, cause)
    olds, news = ([each for each in side if each.fields["active"] and complete] for side in left)
    if olds and news:
        yield Doubt(f"{olds[0].label} at {olds[0].place} gave way to {news[0].label}, whose noise cannot be compared.")
        return
    for seen in (*olds, *news):
        title = f"{seen.label} {'now adds' if news else 'no longer adds'} noise"
        cause = f"Such layers pass data through while they are watched, and only one side has the one at {seen.place}."
        yield silent(seen, "noise", Rank.SETUP, title, {"layer": bool(olds)}, {"layer": bool(news)}, cause)


def _same_range(one: Value, other: Value) -> bool:
    """One Keras keeps a factor of 0.1 as it was given, and another as `(-0.1, 0.1)` or `(0, 0.1)`."""
    if isinstance(other, float) and isinstance(one, list):
        one, other = other, one
    return isinstance(one, float) and any(same_value([low, one], other) for low in (-one, 0.0, one))


def _shuffles(before: Facts, after: Facts, complete: bool) -> Iterator[Finding]:
    pairs, olds, news = matched(before, after, "shuffle", by_owner=False)
    olds, news = ([each for each in side if _buffer(each) != 1] for side in (olds, news))
    # A port may move a shuffle, as from `fit` into a dataset.
    olds += [old for old, new in pairs if _buffer(new) == 1 != _buffer(old)]
    turned_off = [new for old, new in pairs if _buffer(new) == 1 != _buffer(old)]
    news += [new for old, new in pairs if _buffer(old) == 1 != _buffer(new)]
    pairs = [pair for pair in pairs if 1 not in map(_buffer, pair)]
    for old, new in (*pairs, *zip(olds, news, strict=False)):
        was, now = differing(old, new, ["anew in each epoch"])
        buffers = _buffer(old, new), _buffer(new, old)
        are_whole = all(_buffer(own, other) == _size(own, other) for own, other in ((old, new), (new, old)))
        if None not in buffers and buffers[0] != buffers[1] and not (are_whole and old.key != new.key):
            was["buffer"], now["buffer"] = buffers
        if was:
            cause = f"Both sides were compared with their data in order, but they ask for other shuffles ({new.place})."
            yield silent(new, "shuffle", Rank.STORED, "The data is shuffled otherwise", was, now, cause)
    shuffles = [
        any(each.what == "shuffle" and _buffer(each) != 1 for each in side.values()) for side in (before, after)
    ]
    lone = [*olds[len(news) :], *news[len(olds) :]]
    # A second shuffle of the same examples changes nothing, but one before a split or of other data does.
    if complete and lone and (not all(shuffles) or any(each.owner != "fit" or turned_off for each in lone)):
        is_new = len(news) > len(olds)
        seen = lone[0] if is_new else next(iter(turned_off), lone[0])
        title = f"The data is {'now' if is_new else 'no longer'} shuffled"
        cause = "Both sides were compared with their data in order, but only one of them asks for this shuffle."
        was, now = {"shuffled": not is_new}, {"shuffled": is_new}
        yield silent(replace(seen, key="shuffle"), "shuffle", Rank.STORED, title, was, now, cause)


def _size(own: Fact, other: Fact | None = None) -> int | None:
    size = own.fields["size"] or (other and other.fields["size"])
    return size if isinstance(size, int) else None


def _buffer(own: Fact, other: Fact | None = None) -> int | None:
    """No larger than the data, whose size only the other side may know."""
    buffer = own.fields["buffer"]
    return min(buffer, _size(own, other) or buffer) if isinstance(buffer, int) else None
