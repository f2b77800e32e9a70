"""Findings about behaviour. A row's key is a name and a recipe, so equal keys mean equal calls on equal inputs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from pytest_tfcompat.model.comparison import classify
from pytest_tfcompat.model.explanation import Explanation, Rewrite
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.model.surface import ApiChange
from pytest_tfcompat.sources.survey import arguments
from pytest_tfcompat.sources.survey.api import V1, Api, plainest_first
from pytest_tfcompat.sources.survey.categories import BEHAVIOUR, EDGES
from pytest_tfcompat.sources.survey.history import LazyHistory
from pytest_tfcompat.sources.survey.reproducer import call_text, reproducer
from pytest_tfcompat.sources.survey.table import Table

_NOT_CALLED = Observation("skipped", message="this call was not made")
_NONE_KNOWN = "No other call is known to give the old result."
_FOUND_BY_WORD = ("activations", "initializers", "regularizers", "constraints", "losses", "metrics", "optimizers")
_EDGE = re.compile(r"\b(edge|nonfinite)_")
_EDGE_INPUTS = {
    "nonfinite_": "NaN and infinity",
    "edge_empty": "an empty batch",
    "edge_ints": "negative integers",
    "edge_column": "flat labels and a column of predictions",
    "edge_": "edge values",
}
# By the function of worker/survey/harness.py that drives the call. Each tolerance is relative and absolute.
_TOLERANCES = {"distribution": 0.03, "three_steps": 1e-3}
_TOLERANCE = 1e-4
_RESULTS = {
    "distribution": "distribution of initial values",
    "three_steps": "three steps with default settings",
    "outline": "type and shape of the result",
}


def key_of(name: str, recipe: str) -> str:
    """The row of one call. With no recipe, the row that says why the callable was not called."""
    return f"{name} {recipe}"


def parts_of(key: str) -> tuple[str, str]:
    name, _, recipe = key.partition(" ")
    return name, recipe


def tolerance_of(recipe: str) -> float:
    return _TOLERANCES.get(recipe.partition("(")[0], _TOLERANCE)


def is_edge(recipe: str) -> bool:
    return _EDGE.search(recipe) is not None


def differs(recipe: str, before: Observation | None, after: Observation | None) -> bool:
    """Whether a call that was made on both sides, and worked on one at least, has changed."""
    if before is None or after is None or "value" not in (before.outcome, after.outcome):
        return False
    # A NumPy scalar in place of a Python number is nothing that a caller notices.
    if any(type(seen.value) in (int, float) for seen in (before, after)):
        before, after = _unboxed(before), _unboxed(after)
    return classify(before, after, tolerance_of(recipe)) is not None


def _unboxed(seen: Observation) -> Observation:
    match seen.value:
        case {"$array": scalar, "shape": []}:
            return Observation("value", scalar)
    return seen


def reported(api: Api, calls: Table[Observation], start: Setup, end: Setup) -> Iterator[ApiChange]:
    """One finding for each object whose behaviour changes."""
    changed: dict[str, list[str]] = defaultdict(list)
    for key, (before, after) in calls.differing(start, end).items():
        name, recipe = parts_of(key)
        if differs(recipe, before, after):
            changed[name].append(recipe)
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name in sorted(changed, key=plainest_first):
        groups[api.identity(name, start), _leading(changed[name])].append(name)
    for (_, recipe), group in groups.items():
        while group:  # Names of one object may have parted ways since.
            ends = {name: calls.get(key_of(name, recipe), end) for name in group}
            alike = [name for name in group if not differs(recipe, ends[group[0]], ends[name])]
            yield _finding(api, calls, alike, recipe, (start, end))
            group = [name for name in group if name not in alike]


def findings_for(api: Api, calls: Table[Observation], name: str, start: Setup, end: Setup) -> list[ApiChange]:
    # Only names under tf are called. One under keras behaves as its twin does while the two are one object.
    if all((entry := api.entry(name, env)) and f"tf.{name}" in entry.aliases for env in (start, end)):
        name = f"tf.{name}"
    recipes = {key: parts_of(key)[1] for key in calls.keys_from(key_of(name, ""))}
    changed = [recipe for key, recipe in recipes.items() if differs(recipe, calls.get(key, start), calls.get(key, end))]
    return [_finding(api, calls, [name], _leading(changed), (start, end))] if changed else []


def changed_meaning(calls: Table[Observation], word: str, start: Setup, end: Setup) -> str:
    """The function that Keras finds under a word such as 'hard_sigmoid', if that gives another result on `end`."""
    for name in (f"tf.keras.{module}.{word}" for module in _FOUND_BY_WORD):
        for key in calls.keys_from(key_of(name, "")):
            if not is_edge(recipe := parts_of(key)[1]) and differs(recipe, calls.get(key, start), calls.get(key, end)):
                return name
    return ""


def _leading(recipes: Iterable[str]) -> str:
    """Which of a callable's changed calls to show: one with ordinary inputs, if there is one."""
    return min(recipes, key=lambda recipe: (is_edge(recipe), "nonfinite_" in recipe, "_empty" in recipe, recipe))


def _finding(
    api: Api, calls: Table[Observation], names: Sequence[str], recipe: str, step: tuple[Setup, Setup]
) -> ApiChange:
    """`names` are the aliases of one object, best known first."""
    name, edge = names[0], is_edge(recipe)
    topic = "edges" if edge else "behaviour"
    result = _RESULTS.get(recipe.partition("(")[0], "result")
    inputs = next((f" for {words}" for mark, words in _EDGE_INPUTS.items() if mark in recipe), "")
    defaults = arguments.changed_defaults(name, *(api.entry(name, env) for env in step))
    fixes = _fixes(api, calls, name, recipe, *step)
    # If it failed before, there is nothing to restore.
    advice = _NONE_KNOWN if _result(calls, key_of(name, recipe), step[0]).outcome == "value" else ""
    subject = Subject(
        id=f"survey/{topic}/{call_text(name, recipe).replace(' ', '')}",
        history=_history(calls, name, recipe),
        category=EDGES if edge else BEHAVIOUR,
        title=f"{name}: {result}{inputs}",
        explanations=(Explanation(cause=defaults, fixes=fixes, advice="" if fixes else advice),),
        topic=topic,
        symbols=tuple(names),
        code=reproducer(name, recipe),
        tolerance=tolerance_of(recipe),
    )
    return ApiChange(subject=subject, about="edge" if edge else "behaviour")


def _history(calls: Table[Observation], name: str, recipe: str) -> LazyHistory:
    return LazyHistory(calls.columns, partial(_result, calls, key_of(name, recipe)))


def _result(calls: Table[Observation], key: str, env: Setup) -> Observation:
    return calls.get(key, env) or _NOT_CALLED


def _fixes(
    api: Api, calls: Table[Observation], name: str, recipe: str, start: Setup, end: Setup
) -> tuple[Rewrite, ...]:
    """Another name of the same function or class, if the same call on that still gives the old result."""
    before, entry = calls.get(key_of(name, recipe), start), api.entry(name, start)
    others = {V1 + name.removeprefix("tf"), name.replace(".optimizers.", ".optimizers.legacy.")}
    for other in sorted(others.union(entry.aliases if entry else ()) - {name}, key=plainest_first):
        after = calls.get(key_of(other, recipe), end)
        if before and after and before.outcome == after.outcome == "value" and not differs(recipe, before, after):
            return (Rewrite(f"Use {other}.", reproducer(other, recipe), _history(calls, other, recipe)),)
    return ()
