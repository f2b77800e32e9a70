"""What is said about one change, whatever the format."""

import re
from collections.abc import Sequence

import msgspec

from pytest_tfcompat.model.change import Change, Remedy
from pytest_tfcompat.model.comparison import HARMFUL, Kind
from pytest_tfcompat.model.explanation import Explanation
from pytest_tfcompat.model.report import Match
from pytest_tfcompat.model.route import adjacent
from pytest_tfcompat.model.setup import TF_KERAS, Setup
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.report.contrast import Contrast, Span, contrast, in_brief
from pytest_tfcompat.report.quotes import Quote, quotes_of
from pytest_tfcompat.report.way import PACKAGES, package_series
from pytest_tfcompat.wording.releases import label, release_ranges, short_label
from pytest_tfcompat.wording.text import first_few, one_line

QUOTED = 3

Fact = tuple[str, str]  # a label and its text


class Advice(msgspec.Struct, frozen=True):
    """A fix that was run on the target release. `proof` says where it held."""

    advice: str
    code: str
    proof: str


class Card(msgspec.Struct, frozen=True, kw_only=True):
    """One change in full. Text is as its source gave it: each format escapes it in its own way."""

    subject: Subject
    kind: Kind
    title: str
    places: Sequence[str] = ()
    quotes: Sequence[Quote] = ()
    is_at_several_places: bool = False
    paths: str = ""
    measured_on: str = ""  # whose values the contrast has, if they could be taken for the user's
    contrast: Contrast
    facts: list[Fact]  # what stands between the contrast and the fix
    fix: Advice | None
    no_fix: str
    avoid: str

    @property
    def has_edit(self) -> bool:
        """Whether it shows an edit. The verified `fix` is then another way, and its proof is not of that edit."""
        return any(sign != " " for quote in self.quotes for sign, _ in quote.lines)


def card_for(change: Change, room: int, repeats: Sequence[Change] = (), quoted: int | None = QUOTED) -> Card:
    """`room` is how many characters a value may take. `repeats` are the same change at other places, of which
    `quoted` have their lines shown.
    """
    known, terse = change.known, change.category.terse
    explained = known or change
    fix = advice_for(change.remedy, change) or advice_for(explained.remedy, explained)
    variant = change.avoided_by or explained.avoided_by
    only_the_ends_ran = len(change.subject.history) == 2 and not adjacent(change.start, change.end)
    facts = [] if terse and only_the_ends_ran else [("when", since(change))]
    if change.cause and not change.cause.is_message:
        facts.append(("cause", change.cause.text))
    facts += causes(explained.explanations, explained.start) + instead(explained)
    if known:
        facts.append(("known", f"{title_of(known)}: {since(known)}. {known.subject.id}"))
    return Card(
        subject=change.subject,
        kind=change.kind,
        title=title_of(change),
        places=places_of(change, *repeats),
        quotes=quotes_of([change, *repeats], quoted),
        is_at_several_places=bool(repeats),
        measured_on=measured_on(change),
        paths="" if terse else first_few(list(dict.fromkeys(one.path for one in change.differences if one.path)), 4),
        contrast=contrast(change, room),
        facts=facts,
        fix=fix,
        no_fix="" if change.remedy and known else no_fix_for(explained),
        avoid=_avoidance(variant, change) if variant else "",
    )


def measured_on(change: Change) -> str:
    """A scan runs nothing, so the values of its findings are those of a record. A name's presence has none."""
    category = change.subject.category
    if not change.confidence or (change.kind == "removed" and category.bulk):
        return ""
    origin = "our API survey" if category.bulk else "your case" if category.own else "our case"
    return f"from {origin}, not from your program"


def _avoidance(variant: Setup, change: Change) -> str:
    if change.keras_imports:
        return f"Keras 2 ({short_label(variant)}) helps only once `import keras` is `import tf_keras as keras`."
    return f"{short_label(variant)} (Keras 2) keeps the old behaviour of tf.keras."


def card_for_match(match: Match, room: int) -> Card:
    change = match.change
    brought = change if change and change.kind in HARMFUL else None
    ended = f"fixed {since_in_brief(change)}" if change else "no recorded release accepts this"
    facts = [("when", since(brought) if brought else ended), ("fails", f"on {release_ranges(match.fails_on)}")]
    if match.works_on:
        facts.append(("works", f"on {release_ranges(match.works_on)}"))
    before = [Span(in_brief(brought.before, room))] if brought else []
    spared = [env for env in match.works_on if env.variant == TF_KERAS]
    spared = [env for env in spared if Setup(env.version, device=env.device) in match.fails_on]
    return Card(
        subject=match.subject,
        kind=brought.kind if brought else "broken",
        title=title_for(match.subject, match.explanations),
        contrast=Contrast(before, [Span(in_brief(match.error, room))]),
        facts=facts + causes(match.explanations) + (instead(brought) if brought else []),
        fix=advice_for(match.remedy, brought),
        no_fix=no_fix_for(brought) if brought else "",
        avoid=f"Stay on Keras 2, as in {short_label(spared[-1])}, imported as tf.keras or tf_keras." if spared else "",
    )


def title_of(change: Change) -> str:
    """Of several steps that do harm, it gives the one with the change's impact, which says what goes wrong."""
    steps = change.explanations
    if steps[1:] and change.kind in HARMFUL and all(step.title for step in steps):
        leading = next((step for step in steps if step.impact == change.impact), steps[-1])
        return f"{title_for(change.subject, [leading], change.start)} (1 of {len(steps)} steps)"
    return title_for(change.subject, steps, change.start)


def title_for(subject: Subject, steps: list[Explanation], start: Setup | None = None) -> str:
    """The title of the only step. For several steps, or none, that of the subject."""
    return one_line((_step_title(steps[0], start) if len(steps) == 1 else "") or subject.title or subject.id)


def _step_title(step: Explanation, start: Setup | None) -> str:
    """A downgrade, or going back to Keras 2, undoes a step that `start` already has."""
    return f"Undone: {step.title}" if step.title and start and step.is_in(start) else step.title


def step_release(step: Explanation) -> str:
    return ".".join(map(str, step.release or ()))


def causes(steps: list[Explanation], start: Setup | None = None) -> list[Fact]:
    """The cause of the only step; or each step, in the order taken, as `2.16 (keras): Title. Cause`."""
    if not steps[1:]:
        return [("cause", step.cause) for step in steps if step.cause]
    undone = [step for step in reversed(steps) if start and step.is_in(start)]
    return [
        ("step", f"{step_release(step)} ({step.package}): {_step_title(step, start).rstrip('.')}. {step.cause}".strip())
        for step in (*undone, *(step for step in steps if step not in undone))
    ]


def instead(change: Change) -> list[Fact]:
    """What to write instead, as far as that is advice that was not run."""
    return [("instead", step.advice) for step in change.explanations if step.advice and change.kind in HARMFUL]


def cause_of(change: Change) -> str:
    """The cause as one text. Two changes of a program have the same text only if they share a cause."""
    if cause := change.cause:
        return cause.text if cause.number == 1 else f"{cause.text} ({cause.number})"
    return "\n\n".join(text for _, text in causes(change.explanations, change.start))


def no_fix_for(change: Change) -> str:
    """Why no fix brings back the old result, for a harmful change. The steps that it undoes are left out."""
    if change.kind not in HARMFUL or (change.remedy and not change.remedy.result_of):
        return ""
    steps = [step for step in change.explanations if not step.is_in(change.start)]
    none = "None for the step of {}." if change.explanations[1:] else "None."
    if reasons := [f"{none.format(step_release(step))} {step.no_fix}" for step in steps if step.no_fix]:
        return " ".join(reasons)
    return f"None is verified on {label(change.end)}." if not change.remedy and any(s.fixes for s in steps) else ""


def advice_for(remedy: Remedy | None, change: Change | None) -> Advice | None:
    if remedy is None:
        return None
    where = release_ranges(remedy.holds_on)
    if not remedy.fix.is_called:
        proof = f"that name exists on {where}"
    elif change and remedy.result_of:
        older = release_ranges(remedy.result_of)
        proof = f"works on {where}. It gives the result of {older}, not that of {short_label(change.start)}"
    else:
        proof = f"{'gives the old result' if change and change.before.outcome == 'value' else 'works'} on {where}"
    return Advice(remedy.fix.advice, remedy.fix.code, f"Verified: {proof}.")


def links_of(subject: Subject) -> list[str]:
    """The references that are safe to link to."""
    return [address for address in subject.references if re.fullmatch(r"https?://[^\s<>\"`]+", address)]


def sureness(change: Change) -> str:
    """`high confidence`, or with a run `high confidence, executed`. Empty for what was not found in source."""
    ran = {None: "", True: ", executed", False: ", not executed"}[change.executed]
    return f"{change.confidence} confidence{ran}" if change.confidence else ""


def places_of(*changes: Change) -> list[str]:
    """Where they occur in the user's code, a line for each file: `train.py:12, 40 (high confidence)`."""
    files: dict[tuple[str, int, str], list[int]] = {}
    for change in changes:
        if change.file:
            files.setdefault((change.file, change.cell, sureness(change)), []).append(change.line)
    places = []
    for (file, cell, sure), (line, *others) in files.items():
        place = ":".join(str(part) for part in (file, cell and f"cell {cell}", line) if part)
        place += "".join(f", {other}" for other in sorted({*others} - {line}))
        places.append(one_line(f"{place} ({sure})" if sure else place))
    return places


def mention(change: Change) -> str:
    """How a list of related changes names one. A test goes by its id alone, which has its file."""
    name = title_of(change) if change.category.terse else change.subject.id
    return name if change.subject.title == change.subject.id else " ".join([*places_of(change), name])


def shown_id(change: Change) -> str:
    """The id to put under a title in a brief list, if it adds anything."""
    adds = title_of(change) != change.subject.id and (change.accepted or not change.category.bulk)
    return change.subject.id if adds else ""


def short_id(change: Change) -> str:
    """What `--symbol` and `-k` take for it: a case's name without its file, or a surveyed name."""
    subject = change.subject
    return subject.symbol if subject.category.bulk else subject.id if change.is_own else subject.id.rpartition("::")[2]


def advice_in_brief(change: Change) -> list[Fact]:
    """What to do about it, without the evidence."""
    if change.accepted:
        return [("reason", change.accepted)]
    if change.remedy and change.remedy.fix.advice:
        return [("fix", change.remedy.fix.advice)]
    return instead(change)


def title_in_code(change: Change) -> str:
    """Its title, with what became of a surveyed name."""
    title = title_of(change)
    if change.kind != "removed" or change.accepted or any(step.title for step in change.explanations):
        return title
    return f"{' -> '.join(filter(None, [title, change.subject.moved_to]))} (gone {since_in_brief(change)})"


def since(change: Change) -> str:
    first, last = label(change.first_changed), label(change.last_same)
    if package := change.last_same.moved_pin(change.first_changed):
        name = PACKAGES.get(package, package)
        first, last = (f"{name} {env.pinned(package)}" for env in (change.first_changed, change.last_same))
    elif change.start.version == change.end.version:
        return f"differs between {last} and {first}"
    elif (brought := _brought_by(change)) and change.start < change.end:
        first = f"{brought}, which comes with {first}"
    down = ", going down," if change.start > change.end else ""
    if adjacent(change.last_same, change.first_changed):
        return f"first changed{down} in {first} (last the same: {last})"
    return f"changed{down} after {last}, by {first} (none between was measured)"


def since_in_brief(change: Change) -> str:
    exact, release = adjacent(change.last_same, change.first_changed), short_label(change.first_changed)
    if package := change.last_same.moved_pin(change.first_changed):
        release = package_series(package, dict(change.first_changed.pins)[package].release)
    return f"{'in' if exact else 'by'} {release}"


def _brought_by(change: Change) -> str:
    """`Keras 3.6`, for a step within a major version that arrives where the change does."""
    steps = (step for step in change.explanations if step.release == change.first_changed.version.release[:2])
    dated = ((step.package, step.package_release) for step in steps if not change.first_changed.pins)
    return next((package_series(name, series) for name, series in dated if series and series[1]), "")
