"""Silent changes: what the two sides' runs show when their facts and readings are put side by side."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from pytest_tfcompat.sources.program import texts
from pytest_tfcompat.sources.program.divergence import Context, Divergence, diverge
from pytest_tfcompat.sources.program.events import Fact, Reading, Watched
from pytest_tfcompat.sources.program.facts import Facts, changed_facts, steady_facts
from pytest_tfcompat.sources.program.findings import Finding, Rank, capitalised, silent
from pytest_tfcompat.sources.program.origins import Origins
from pytest_tfcompat.sources.program.pairing import INNER, Paired, pair_readings, variable_partners, with_old_keys
from pytest_tfcompat.sources.program.readings import steady_readings
from pytest_tfcompat.sources.program.run import Run, Scope
from pytest_tfcompat.sources.program.training import TOO_FAR_TO_COMPARE, Drift
from pytest_tfcompat.wording.text import counted

# One run on each side.
Round = tuple[Run, Run]


@dataclass
class Judged:
    """One process or test. `unsteady` is what two runs on one side disagree on. `unpaired` is each side's."""

    findings: list[Finding]
    walk: Divergence
    paired: Paired
    variables: int
    steps: int = 0
    optimizer: Fact | None = None
    unsteady: list[Watched] = field(default_factory=list)
    unpaired: tuple[list[Watched], list[Watched]] = field(default_factory=lambda: ([], []))

    @property
    def has_other_results(self) -> bool:
        return any(finding.impact == "results" for finding in self.findings)


def judge(rounds: list[Round], names: Iterable[str], origins: Origins | None, *, on_gpu: bool) -> dict[str, Judged]:
    """With two rounds, only what both show is judged."""
    runs = [run for pair in rounds for run in pair]
    # What one side lacks says nothing if it was cut short, or if the watcher may have missed it.
    complete = not any(run.troubles or not (run.succeeded or run.tests) for run in runs)
    return {
        name: _judge(
            [[pair[side].scopes.get(name, Scope()) for pair in rounds] for side in (0, 1)], origins, on_gpu, complete
        )
        for name in names
    }


def _judge(sides: list[list[Scope]], origins: Origins | None, on_gpu: bool, complete: bool) -> Judged:
    (before, unsteady), (after, also) = (steady_facts([scope.facts for scope in side]) for side in sides)
    (olds, disputed), (news, more) = (steady_readings([scope.readings for scope in side]) for side in sides)
    if origins:
        after = with_old_keys(before, after, variable_partners(news))
    facts = changed_facts(before, after, unsteady | also, on_gpu=on_gpu, is_port=origins is not None)
    facts = [finding for finding in facts if complete or finding.topic not in ("variables", "traces", "restore")]
    paired = pair_readings(olds, news, origins)
    trained_at = after.get(("steps", "steps"))
    steps = int(str(trained_at.fields["steps"])) if trained_at else 0
    optimizer = next((fact for fact in after.values() if fact.what == "optimizer"), trained_at)
    unequal = _why_unequal(news, facts) or _why_unrepeatable([*disputed, *more])
    walk = diverge(paired.pairs, Context(list(after.values()), facts, origins is not None, unequal, steps))
    findings = [*facts, *walk.findings]
    is_open = not (
        walk.obscured or walk.drift.size > TOO_FAR_TO_COMPARE or any(f.impact == "results" for f in findings)
    )
    if complete and is_open:
        unsure = {each.key for each in (*disputed, *more)}
        findings += _other_length(before, after)
        findings += [] if origins else _one_sided_texts(paired, unsure)
    variables = sum(what == "variable" and (what, key) in after for what, key in before)
    shaky: list[Watched] = [*(fact for fact in (unsteady | also).values() if fact.what != "warning"), *disputed, *more]
    return Judged(
        findings,
        walk,
        paired,
        variables,
        steps,
        optimizer,
        shaky,
        _unpaired(before, after, paired) if origins else ([], []),
    )


def _why_unequal(news: list[Reading], facts: list[Finding]) -> str:
    """Why numbers that differ would prove nothing, unless a finding already says that the variables differ."""
    lone = next((new for new in news if new.what == "initial" and new.random and not new.partner), None)
    if lone is None or any(finding.explains == "all" for finding in facts):
        return ""
    return f"the {lone.label} at {lone.place} could not be given the old side's initial values"


def _why_unrepeatable(disputed: list[Reading]) -> str:
    """If not even the first step repeats, a later number that happens to, such as an argmax, proves nothing."""
    first = {each.what for each in disputed if not (each.step or each.index)}
    is_unrepeatable = "loss" in first or ("update" in first and not first.isdisjoint({"line", "layer"}))
    return "two runs on one side already disagree in the first step" * is_unrepeatable


def _other_length(before: Facts, after: Facts) -> Iterator[Finding]:
    old, new = (side.get(("steps", "steps")) for side in (before, after))
    if old and new and old.fields != new.fields and not (old.unsteady or new.unsteady):
        cause = "The steps that both sides take agree, but training ends at another one."
        yield silent(new, "steps", Rank.MATHS, "Training takes another number of steps", old.fields, new.fields, cause)


def _one_sided_texts(paired: Paired, unsure: set[str]) -> Iterator[Finding]:
    """The first text that only one side prints or writes."""
    for side, left in enumerate(paired.left):
        for only in [each for each in left if each.text and each.key not in unsure][:1]:
            title = f"{capitalised(only.label)} has {'a line more' if side else 'a line less'}"
            values = ("", only.text) if side else (only.text, "")
            cause = f"Nothing that was watched differs before the {only.label}, at {only.place}."
            finding = silent(only, only.what, Rank.MATHS, title, *values, cause)
            yield replace(finding, comes_from=(only.file, only.line))


def _unpaired(before: Facts, after: Facts, paired: Paired) -> tuple[list[Watched], list[Watched]]:
    """The variables, optimizers, results and outputs of a port that were compared with nothing. One for each place."""
    compared = [{(each.what, each.key) for each in side} for side in zip(*paired.pairs, strict=True)] or [set(), set()]

    def of_side(side: int, own: Facts, other: Facts) -> list[Watched]:
        facts: list[Fact] = [own[key] for key in own if key not in other and key[0] in ("variable", "optimizer")]
        readings = {
            (each.place, each.label): replace(each, label=f"{each.label}, as logged") if each.logged else each
            for each in paired.left[side]
            if not (each.variable or each.what in (*INNER, "rate") or (each.what, each.key) in compared[side])
            and (each.what != "printed" or texts.has_numbers(each.text))
        }
        return [*facts, *readings.values()]

    return of_side(0, before, after), of_side(1, after, before)


def late_parting(judged: Judged, natural: Judged) -> Finding | None:
    """A jump in the weights' distance is a change if it is far more than nudging the old side's weights gives."""
    drift, jump = judged.walk.drift, judged.walk.drift.jump
    if jump is None:
        return None
    early, late = jump
    rounding = Drift()
    for old, new in natural.paired.pairs:
        if old.what == "weights":
            rounding.note(new, old.outputs[0], new.outputs[0])
    by_rounding = [size for step, size in rounding.by_step.items() if late <= step <= 2 * late]
    if not by_rounding or drift.by_step[late] < 30 * max(by_rounding):
        return None
    moved = [(old, new) for old, new in judged.paired.pairs if old.what == "weights" and old.step == late]
    if not moved:
        return None
    seen = max(moved, key=lambda pair: pair[0].outputs[0].gap(pair[1].outputs[0]))[1]
    title = f"Training parts between steps {early:,} and {late:,}"
    cause = (
        f"The weights agree for {counted(early, 'step')}, and then part far faster than rounding makes them. Look at "
        "what changes during training: a schedule, a callback, or the data of a new epoch."
    )
    was, now = ({"step": step, "apart": float(f"{drift.by_step[step]:.2g}")} for step in jump)
    place = judged.optimizer or seen
    finding = silent(replace(seen, key="training"), "weights", Rank.MATHS, title, was, now, cause)
    return replace(finding, file=place.file, line=place.line, comes_from=(place.file, place.line))
