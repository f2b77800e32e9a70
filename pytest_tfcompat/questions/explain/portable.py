"""What `explain` knows, as plain data for the atlas's search: its patterns, the recorded errors, and what was lost.

Everything that depends only on the records is worked out here. templates/atlas-explain.js reads the pasted text, and
tests/report/test_real_pages.py holds its answers to those of `explain`.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pytest_tfcompat.analysis.interpret import guesses
from pytest_tfcompat.envs.matrix import matrix_ids
from pytest_tfcompat.model.change import Change, steps_of
from pytest_tfcompat.model.comparison import HARMFUL
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.questions.explain.cases import failures_of, match_of
from pytest_tfcompat.questions.explain.evidence import Evidence
from pytest_tfcompat.questions.explain.judging import LEADING_NAME, pattern_words
from pytest_tfcompat.records import complaints, matching, names, pasted, tracebacks
from pytest_tfcompat.records.index import from_survey
from pytest_tfcompat.sources.survey import recorded_survey
from pytest_tfcompat.sources.survey.losses import losses


def portable(subjects: Iterable[Subject], *, with_survey: bool) -> dict[str, Any]:
    """Releases go by their series. Without the survey, only the errors of `subjects` are known."""
    cases = (each for each in subjects if not each.category.bulk and not each.saved)
    known = {each.id: case for each in cases if (case := _case(each))}
    surveyed = from_survey("losses", lambda: _classes() | _losses()) if with_survey else {}
    return {"rules": _rules(), "cases": known, "usual": {}, "bases": {}, "losses": [], **surveyed}


def _script(pattern: str | re.Pattern[str]) -> tuple[str, str]:
    """A pattern's source and flags for JavaScript."""
    compiled = re.compile(pattern)
    source, flags = compiled.pattern.replace("(?P<", "(?<"), "m" * bool(compiled.flags & re.MULTILINE)
    if compiled.flags & re.VERBOSE:
        source = re.sub(r"(\\.|\[(?:\\.|[^\]])*\])|#.*|\s+", r"\1", source)
    return source.replace("(?i:", "(?:"), flags + "i" * ("(?i:" in source)


def _whole(table: dict[str, str]) -> list[tuple[tuple[str, str], str]]:
    return [(_script(f"^(?:{pattern})$"), value) for pattern, value in table.items()]


def _rules() -> dict[str, Any]:
    patterns: dict[str, str | re.Pattern[str]] = {
        "colour": pasted.COLOUR,
        "prefix": pasted.PREFIX,
        "type": pasted.TYPE,
        "warning": pasted.WARNING,
        "arrow": f"^{tracebacks.ARROW.pattern}",
        "listing": f"^{tracebacks.LISTING.pattern}",
        "call": tracebacks.CALL,
        "framework": tracebacks.FRAMEWORK,
        "machinery": tracebacks.MACHINERY,
        "builtIn": f"^(?:{complaints.BUILT_IN.pattern})$",
        "address": matching.ADDRESS,
        "leadingName": LEADING_NAME,
    }
    return {
        "patterns": {name: _script(pattern) for name, pattern in patterns.items()},
        "headers": [_script(f"^(?:{header.pattern})") for header in tracebacks.HEADERS],
        "clues": [(_script(clue), _series(filter(test, matrix_ids()))) for clue, test in tracebacks.CLUES.items()],
        "forms": [(_script(pattern), kind, sign) for kind, sign, pattern in complaints.FORMS],
        "withdrawnFrom": complaints.WITHDRAWN_FROM,
        "roots": names.ROOTS,
        "spellings": [(_script(pattern), usual.replace("\\", "$")) for pattern, usual in names.SPELLINGS],
        "privateClasses": _whole(names.PRIVATE_CLASSES),
        "classKinds": _whole(matching.CLASS_KINDS),
        "distinctive": guesses.DISTINCTIVE,
        "customary": [(_script(guesses.ending_in(name)), owner) for owner, name in guesses.CUSTOMARY.items()],
    }


def _series(envs: Iterable[Setup]) -> list[str]:
    return [*dict.fromkeys(env.series for env in envs)]


def _pair(change: Change | None) -> list[str] | None:
    return [change.start.series, change.end.series] if change else None


def _case(subject: Subject) -> dict[str, Any] | None:
    failures = failures_of(subject)
    errors = [_error(subject, seen, failures) for seen in dict.fromkeys(failures.values())]
    keys = [*_renamed_keys(subject)]
    return {"errors": errors, "keys": keys, "words": sorted(pattern_words(subject))} if errors or keys else None


def _error(subject: Subject, seen: Observation, failures: dict[Setup, Observation]) -> dict[str, Any]:
    on = sorted(env for env, other in failures.items() if other == seen)
    device = min(env.device for env in on)
    reworded = (env for env, other in failures.items() if seen.outcome == "error" and other.type == seen.type)
    fails_on = sorted(env for env in {*on, *reworded} if env.device == device)
    change = match_of(subject, seen, fails_on, [Setup(env.version, env.variant) for env in on]).change
    kind, message = seen.type.rpartition(".")[2], seen.message
    quoted = f"KeyError: '{message.strip(chr(39))}'" if kind == "KeyError" else message
    recorded = complaints.complaints_in(" ".join(quoted.split()))
    frames = tracebacks.split("\n".join(seen.where))[0]
    innermost = tracebacks.split("".join(seen.where[-1:]))[0]
    return {
        "type": kind,
        "isError": seen.outcome == "error",
        "on": _series(on),
        "pair": _pair(change),
        "isHarmful": not change or change.kind in HARMFUL,
        "isFirst": bool(change and change.first_changed == change.end),
        "complaints": [each._asdict() for each in recorded],
        "isPythons": "required" in message or "got an unexpected" in message.lower(),
        "places": sorted({" ".join(frame.place) for frame in frames if frame.is_framework}),
        "raisedIn": innermost[0].place if innermost and innermost[0].is_framework else None,
        **({} if recorded else _wording(message, subject.code)),
    }


def _wording(message: str, code: str) -> dict[str, Any]:
    return {
        **matching.wording_of(message, code),
        "isBare": not message,
        "isMisfit": matching.is_misfit(message, pasted.Pasted("")),
        "hasAddress": bool(matching.ADDRESS.search(message[:100])),
        "isEveryday": matching.is_everyday(message),
        "namesTensor": "Tensor" in message and "object is not" not in message,
        "leadsWithName": bool(LEADING_NAME.match(message)),
    }


def _renamed_keys(subject: Subject) -> Iterator[dict[str, Any]]:
    """The silent changes after which looking a key up fails, with the usual names of what holds the key."""
    has_keys = any(pattern.key for step in subject.explanations for pattern in step.patterns)
    for change in steps_of(subject) if has_keys else ():
        for pattern in (pattern for step in change.explanations for pattern in step.patterns):
            if pattern.key and change.kind == "value-changed":
                holders = {name.rpartition(".")[2] for name in pattern.of}
                holders |= {"logs"} if "history" in holders else set()
                yield {"keys": pattern.key, "holders": sorted(holders), "pair": _pair(change)}


def _classes() -> dict[str, Any]:
    """What a name without its module may stand for, and where a class's members may be listed."""
    survey, stops = recorded_survey(), Evidence(pasted.Pasted(""), []).stops
    tables = survey.whole.table, survey.whole.internals
    keys = {key for table in tables for root in ("tf.", "google.") for key in table.keys_from(root)}
    modules = set(names.USUAL_MODULES)
    heads = sorted({head for module, _, head in (key.rpartition(".") for key in keys) if module in modules})
    usual = {head: found for head in heads if (found := names.usual_names(head, stops))}
    owners = {*names.PRIVATE_CLASSES.values(), *guesses.CLASSES, *(name for each in usual.values() for name in each)}
    bases = {}
    for owner in sorted(owners):
        entries = [entry for env in stops if (entry := survey.entry(owner, env))]
        if found := [*dict.fromkeys(base for entry in entries for base in entry.bases)]:
            bases[owner] = found
    return {"usual": usual, "bases": bases}


def _losses() -> dict[str, Any]:
    """Tens of thousands share a few releases and sentences, so each of those is stored once."""
    shared: dict[object, int] = {}
    rows = []
    for each in losses(recorded_survey()):
        when = each.start.series, each.end.series, each.last.series
        numbers = [shared.setdefault(value, len(shared)) for value in (each.about, when, each.advice)]
        rows.append([each.name, each.argument, each.new_name, *numbers])
    return {"losses": rows, "shared": [*shared]}
