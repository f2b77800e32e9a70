"""What a page needs to recognise a pasted error: `explain`'s own patterns and rules, as data for its scripts."""

import re
from collections.abc import Iterable
from typing import Any

from pytest_tfcompat.analysis.interpret import guesses
from pytest_tfcompat.envs.matrix import matrix_ids
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.comparison import QUIET
from pytest_tfcompat.records import complaints, facts, known, matching, names, pasted, rules, tracebacks


def error_rules() -> dict[str, Any]:
    """A pattern is its source and its flags. Releases go by their series."""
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
        "class": known.CLASS,
        "test": facts.TEST,
    }
    tables = {
        "headers": [(_script(f"^(?:{header.pattern})"),) for header in tracebacks.HEADERS],
        "clues": [
            (_script(clue), [env.series for env in matrix_ids() if test(env)])
            for clue, test in tracebacks.CLUES.items()
        ],
        "forms": [(_script(pattern), kind, sign) for kind, sign, pattern in complaints.FORMS],
        "spellings": [(_script(pattern), usual.replace("\\", "$")) for pattern, usual in names.SPELLINGS],
        "privateClasses": _whole(names.PRIVATE_CLASSES),
        "classKinds": _whole(known.CLASS_KINDS),
        "customary": [(_script(guesses.ending_in(name)), owner) for owner, name in guesses.CUSTOMARY.items()],
        "termPatterns": [(_script(pattern), name, source) for name, (source, pattern) in rules.PATTERNS.items()],
    }
    return {
        "patterns": {name: _script(pattern) for name, pattern in patterns.items()},
        "tables": tables,
        "definitions": rules.DEFINITIONS,
        "complaints": rules.COMPLAINTS,
        "likeness": rules.LIKENESS,
        "needs": rules.NEEDS,
        "ranking": rules.RANKING,
        "ending": matching.ENDING,
        "releases": [env.series for env in matrix_ids()],
        "withdrawnFrom": complaints.WITHDRAWN_FROM,
        "roots": names.ROOTS,
        "distinctive": guesses.DISTINCTIVE,
    }


def errors_of(changes: Iterable[Change]) -> list[known.Known]:
    """The errors that these changes bring, as each release from the first changed one words them."""
    found: list[known.Known] = []
    for change in (each for one in changes for each in (one, one.known) if each and each.kind not in QUIET):
        subject = change.subject
        found += known.renamed_keys(change)
        if change.after.outcome == "error" or (change.after.outcome == "absent" and not subject.category.bulk):
            others = () if subject.category.bulk else subject.history.items()
            later = (seen for env, seen in others if env >= change.first_changed and seen.outcome == "error")
            found += [known.known_error(subject, seen) for seen in dict.fromkeys([change.after, *later])]
    return [*{repr(each): each for each in found}.values()]


def _script(pattern: str | re.Pattern[str]) -> tuple[str, str]:
    compiled = re.compile(pattern)
    source, flags = compiled.pattern.replace("(?P<", "(?<"), "m" * bool(compiled.flags & re.MULTILINE)
    if compiled.flags & re.VERBOSE:
        source = re.sub(r"(\\.|\[(?:\\.|[^\]])*\])|#.*|\s+", r"\1", source)
    return source.replace("(?i:", "(?:"), flags + "i" * ("(?i:" in source)


def _whole(table: dict[str, str]) -> list[tuple[tuple[str, str], str]]:
    return [(_script(f"^(?:{pattern})$"), value) for pattern, value in table.items()]
