"""The survey's findings that explain an error: a name, attribute or keyword that went, or a call that now fails."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.report import Match
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.questions.explain.cases import match_of
from pytest_tfcompat.questions.explain.evidence import Evidence
from pytest_tfcompat.records.complaints import Complaint
from pytest_tfcompat.records.known import known_error
from pytest_tfcompat.records.names import ROOTS, full_name
from pytest_tfcompat.records.rules import Nearness
from pytest_tfcompat.sources.survey import recorded_survey


def named_findings(evidence: Evidence) -> Iterator[Match]:
    """One for each complaint whose message is enough to look it up."""
    for complaint in evidence.pasted.complaints:
        names = _spellings(evidence, complaint.name) if complaint.kind == "name" else evidence.owners(complaint)
        # A class may be called by another name, as `Constant` is by tf.constant_initializer. Then the line decides.
        is_unseen = (
            complaint.kind == "keyword" and evidence.line and complaint.owner.rpartition(".")[2] not in evidence.line
        )
        matches = chain(
            scanned_findings(evidence) if is_unseen else (), (_look_up(evidence, complaint, n) for n in names)
        )
        if match := next(filter(None, matches), None):
            yield match


def scanned_findings(evidence: Evidence) -> Iterator[Match]:
    """Those that `scan` has at the failing line, if the error bears them out."""
    for start, end in reversed([*pairwise(evidence.stops)]):
        if start < max(evidence.releases):
            for nearness, change in evidence.findings([], start, end):
                if nearness == Nearness.LINE and (match := _borne_out(evidence, change)):
                    yield match


def _borne_out(evidence: Evidence, change: Change) -> Match | None:
    name, pasted, seen = change.subject.symbol, evidence.pasted, change.after
    owner, _, word = name.rpartition(".")
    for complaint in pasted.complaints:
        function = re.sub(r"_?[vV]\d$", "", complaint.owner.rpartition(".")[2])
        if complaint.kind == "attribute" and complaint.name == word:
            # A shape has become a tuple, and a dtype a str. Any other built-in object is there by mistake.
            entry = recorded_survey().entry(owner, change.end)
            is_expected = not complaint.is_about_built_in or (entry and entry.type == complaint.owner)
            return _look_up(evidence, complaint, owner) if is_expected else None
        if complaint.kind in ("keyword", "required") and (match := _look_up(evidence, complaint, name)):
            return match
        if complaint.kind == "call" and function == word and change.subject.topic == "arguments":
            return _where_changed(evidence, change.subject, change.start, change.end)
    if seen.outcome == "error" and not pasted.complaints and seen.type.lower() in pasted.vocabulary:
        facts = evidence.facts.plus(known_error(change.subject, seen).terms)
        if facts.holds("known.said !known.everyday !misfit same"):
            return _where_changed(evidence, change.subject, change.start, change.end)
    return None


def _spellings(evidence: Evidence, name: str) -> Iterator[str]:
    """What the user's line wanted of a missing name, then that name. If no release had it, where it used to be."""
    if not name.startswith(ROOTS):
        imported = re.match(rf"from ([\w.]+) import .*\b{name}\b", evidence.line)  # Python 3.6 names no module.
        if not imported or not (name := full_name(f"{imported[1]}.{name}")).startswith(ROOTS):
            return
    if not evidence.ever_had(name):
        name = f"tf.{name}" if name.startswith("keras.") else name.replace("tf.compat.v1.", "tf.")
    line = re.sub(r"^from (\S+) import \(?", r"\1.", evidence.line)
    rest = re.search(rf"\b{name.rpartition('.')[2]}((?:\.\w+)+)", line)
    words = rest[1].split(".") if rest else [""]
    for longer in (name + ".".join(words[:length]) for length in range(len(words), 1, -1)):
        if not re.search(r"\.[A-Z]\w*\.", longer):  # The class says more than one of its members.
            yield longer
    yield name


def _look_up(evidence: Evidence, complaint: Complaint, name: str) -> Match | None:
    """`name` is the one that is missing, or the class or function that the complaint is about."""
    survey, holds = recorded_survey(), {}
    name = f"{name}.{complaint.name}" if complaint.kind == "attribute" else name
    for env in evidence.surveyed:
        if complaint.kind in ("name", "attribute"):
            holds[env] = {"present": True, "absent": False}.get(survey.presence(name, env))
        elif entry := survey.entry(name, env):
            parameter = entry.signature.parameters.get(complaint.name) if entry.signature else None
            is_optional = parameter is None or parameter.default is not None
            holds[env] = entry.accepts(complaint.name) if complaint.kind == "keyword" else is_optional
    steps = [*pairwise(env for env in holds if holds[env] is not None)]
    lacking = [env for env in holds if holds[env] is False and env in evidence.releases]
    lost = [(old, new) for old, new in steps if holds[old] and not holds[new] and lacking and new <= lacking[-1]]
    if lost:
        pair = lost[-1][0], lacking[-1]
    elif complaint.kind == "name" and lacking and not any(holds[env] for env in holds if env < lacking[-1]):
        # Code that was written for a later release. An attribute or keyword might be anyone's.
        pair = next(((old, new) for old, new in steps if holds[new] and old >= lacking[-1]), (lacking[-1],) * 2)
    else:
        return None
    about = {"keyword": "argument", "required": "required"}.get(complaint.kind, "name")
    for found in survey.findings_for(name, *pair):
        if found.about == about and (about == "name" or found.argument == complaint.name):
            failing = [env for env, seen in found.subject.history.items() if seen.outcome in ("absent", "error")]
            if lost:  # Not the releases from before it was added.
                failing = [env for env in failing if env > pair[0]]
            return match_of(found.subject, found.subject.history[lacking[-1]], sorted(failing), lacking)
    return None


def _where_changed(evidence: Evidence, subject: Subject, start: Setup, end: Setup) -> Match | None:
    history = subject.history
    fails_on = sorted(env for env in history if env > start and history[env] == history[end])
    possible = [env for env in fails_on if env in evidence.releases]
    return match_of(subject, history[end], fails_on, possible) if possible else None
