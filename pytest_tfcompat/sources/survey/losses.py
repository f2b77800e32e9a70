"""Every name and keyword that some release lost, with those that a report folds into their module or leaves out."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.surface import COMPANIONS, ApiEntry
from pytest_tfcompat.sources.survey import advice, arguments
from pytest_tfcompat.sources.survey.internals import WholeApi
from pytest_tfcompat.sources.survey.reader import RecordedSurvey

# Copies of other modules, under names that no one writes.
_COPIES = ("tf.compat.v1.compat.", "tf.compat.v2.compat.", "tf.contrib.keras.api.", "tf.contrib.keras.python.")


class Loss(NamedTuple):
    """It was last lost between `start` and `end`, and is lacking up to `last`, for which the advice is meant."""

    name: str
    about: Literal["name", "argument", "required", "raises"]
    argument: str
    start: Setup
    end: Setup
    last: Setup
    new_name: str = ""
    advice: str = ""


def losses(survey: RecordedSurvey) -> Iterator[Loss]:
    api = survey.whole
    line = sorted(env for env in survey.environments if not (env.variant or env.pins) and env.device == "cpu")
    told: set[tuple[str, str, str]] = set()
    for start, end in reversed([*pairwise(line)]):
        later = line[line.index(end) :]
        differing = api.internals.differing(start, end) | api.table.differing(start, end)
        for name in sorted(name for name, (old, _) in differing.items() if old and not name.startswith(_COPIES)):
            for loss in _lost(api, name, start, later):
                if loss[:3] not in told:
                    told.add(loss[:3])
                    yield loss


def _lost(api: WholeApi, name: str, start: Setup, later: list[Setup]) -> Iterator[Loss]:
    end = later[0]
    if (before := api.own(name, start)) is None:
        return
    if after := api.entry(name, end):
        if after.raises and not before.raises:
            last = next(env for env in later[::-1] if (entry := api.entry(name, env)) and entry.raises)
            last = last if api.entry(name, later[-1]) else later[-1]
            instead = str(advice.written(api, name, start, last) or after.raises)
            yield Loss(name, "raises", "", start, end, last, advice=instead)
        found = [*arguments.aspects(name, before, after), *arguments.lost_keywords(before, after)]
        for aspect in found if found and api.table.get(name, start) else ():
            if aspect.about in ("argument", "required"):
                now = arguments.observe(aspect, after)
                last = next(env for env in later[::-1] if arguments.observe(aspect, api.entry(name, env)) == now)
                instead = arguments.advice_on(api, name, aspect, start, last)
                yield Loss(name, aspect.about, aspect.parameter.name, start, end, last, advice=instead)
    elif _is_asked_for(api, name, before, start, end) and api.presence(name, end) == "absent":
        last = next(env for env in later[::-1] if api.presence(name, env) == "absent")
        new, instead = advice.for_removed_name(api, name, start, last)
        if last != later[-1] and api.presence(name, later[-1]) != "present":  # Its module is no longer listed.
            if new and not api.entry(new, later[-1]):
                new, instead = advice.for_removed_name(api, new, last, later[-1])
            last = later[-1]
        yield Loss(name, "name", "", start, end, last, new or "", instead)


def _is_asked_for(api: WholeApi, name: str, entry: ApiEntry, start: Setup, end: Setup) -> bool:
    """Whether users meet it. What went together with its class or its private module is answered by that."""
    parent = name.rpartition(".")[0]
    owner, is_public = api.entry(parent, start), api.table.get(name, start) is not None
    if owner is None:
        return True
    if owner.kind != "module":
        return api.entry(parent, end) is not None and (parent.endswith(")") or bool(api.table.get(parent, start)))
    if is_public or entry.aliases:
        return True
    is_imported = entry.kind == "module" or "keras" in parent or name.startswith(COMPANIONS)
    return is_imported and api.entry(parent, end) is not None
