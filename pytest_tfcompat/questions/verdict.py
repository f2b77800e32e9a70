"""What a comparison adds up to: one word, the evidence for it, and the figures for a picture."""

import math

from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.verdict import Distance, Evidence, Failure, Picture, Place, Unpaired, Verdict, Word
from pytest_tfcompat.sources.program import flips, readings, texts
from pytest_tfcompat.sources.program.comparing import Compared
from pytest_tfcompat.sources.program.divergence import label_of
from pytest_tfcompat.sources.program.events import Reading
from pytest_tfcompat.sources.program.pairing import INNER, Pair
from pytest_tfcompat.sources.program.silent import Judged
from pytest_tfcompat.sources.program.training import TOO_FAR_TO_COMPARE
from pytest_tfcompat.wording.text import counted, first_few

MAX_BARS = 40
_BREAKING = ("broken", "removed")


def verdict_on(outcome: Compared, changes: list[Change], old_code: str) -> Verdict:
    judged = list(outcome.judged.values())
    evidence = _evidence(outcome)
    doubts = _doubts(outcome, changes, evidence, is_port=bool(old_code))
    unpaired = [
        Unpaired(side, seen.label, seen.file, seen.line)
        for each in judged
        for side, left in (("from", each.unpaired[0]), ("to", each.unpaired[1]))
        for seen in left
    ]
    telling = max(judged, key=lambda each: (each.walk.parts_at is not None, len(each.walk.compared)), default=None)
    return Verdict(
        word=_word(changes, doubts),
        evidence=evidence,
        doubts=doubts,
        limits=_limits(outcome),
        unpaired=list(dict.fromkeys(unpaired)),
        failing_on_both=outcome.failing_on_both,
        old_code=old_code,
        failures=[_failure(outcome, change) for change in changes if change.kind in _BREAKING],
        first_difference=next((Place(each.file, each.line) for each in changes if each.impact == "results"), None),
        picture=_picture(telling) if telling else None,
    )


def _word(changes: list[Change], doubts: list[str]) -> Word:
    if any(change.kind in _BREAKING for change in changes):
        return "breaks"
    if any(change.impact == "results" for change in changes):
        return "differs"
    return "unknown" if doubts else "same-results" if changes else "same"


def _failure(outcome: Compared, change: Change) -> Failure:
    run, is_test = outcome.rounds[0][1], change.subject.topic == "test"
    ended = flips.result_of(run, change.subject.id) if is_test else run.program
    frames = ended.callers or (Place(change.file, change.line),) * bool(change.file)
    return Failure(change.subject.id, frames, ended.progress, 0 if is_test else run.training_steps)


def _evidence(outcome: Compared) -> Evidence:
    steps = trained = outputs = 0
    distances = []
    for each in outcome.judged.values():
        pairs = [pair for pair in each.walk.compared if pair[1].outputs or texts.has_numbers(pair[1].text)]
        steps += len(
            {new.step for _, new in pairs if new.what == "update" or (new.what == "loss" and not new.of_epoch)}
            - {each.steps}
        )
        trained += each.steps
        outputs += len({(new.what, new.key) for _, new in pairs if not new.variable})
        distances += [_distance(*pair) for pair in pairs]
    return Evidence(
        tests=outcome.coverage["tests"] - len(outcome.failing_on_both),
        steps=steps,
        steps_run=max(steps, trained),
        variables=outcome.coverage["variables"],
        outputs=outputs,
        largest=max(distances, key=lambda each: math.inf if each.size is None else each.size, default=None),
    )


def _distance(old: Reading, new: Reading, parts: bool = False) -> Distance:
    size = readings.plain_distance(old, new)
    return Distance(label_of(new), new.file, new.line, float(f"{size:.3g}") if math.isfinite(size) else None, parts)


def _doubts(outcome: Compared, changes: list[Change], evidence: Evidence, is_port: bool) -> list[str]:
    """Each reason why finding no difference would not show that there is none."""
    judged = outcome.judged.values()
    doubts = [f"Numbers were not compared, because {each.walk.obscured}." for each in judged if each.walk.obscured][:1]
    if outcome.gaps:
        doubts.append(f"Not compared: {first_few(list(dict.fromkeys(gap.id for gap in outcome.gaps)), 3)}.")
    if any(change.kind == "fixed" and change.subject.topic == "program" for change in changes):
        advice = "" if is_port else " If you have ported it, name the code that ran there with --old-code."
        doubts.append(f"The command fails on the old side, so there is no result to hold the new one against.{advice}")
    if troubles := sorted({trouble for runs in outcome.rounds for run in runs for trouble in run.troubles}):
        doubts.append(f"The watcher could not read everything, so a change may be missed: {'; '.join(troubles[:3])}")
    firsts = (seen for each in judged for seen in each.unsteady if isinstance(seen, Reading) and not seen.index)
    if shaky := next((seen for seen in firsts if seen.outputs and seen.what != "weights" and not seen.step), None):
        doubts.append(
            f"Two runs on one side disagree on the {label_of(shaky)} at {shaky.place}, so it was not compared. "
            "If an order comes from a set, as a vocabulary's often does, sort it."
        )
    ends = [new for each in judged for _, new in each.walk.compared if new.what not in INNER]
    if is_port and not evidence.tests and any(each.steps for each in judged) and not any(new.variable for new in ends):
        doubts.append("No variable's training could be paired with one of the old code.")
    if not (
        doubts or _word(changes, []) in ("breaks", "differs") or evidence.tests or evidence.steps or evidence.outputs
    ):
        doubts.append("No numbers were compared, only how the command ends and what it sets up.")
    return doubts


def _limits(outcome: Compared) -> list[str]:
    """What was left out of a comparison that still stands."""
    judged, limits = outcome.judged.values(), []
    agreeing = [each for each in judged if not each.has_other_results]
    far = [
        (step, size) for each in agreeing for step, size in each.walk.drift.by_step.items() if size > TOO_FAR_TO_COMPARE
    ]
    if far:
        limits.append(
            f"After {counted(far[0][0], 'step')} the weights are {far[0][1]:.0%} apart. Rounding alone can do that, so "
            "later numbers were not compared. --steps N ends training sooner."
        )
    if unsteady := sorted({f"the {seen.label} at {seen.place}" for each in judged for seen in each.unsteady}):
        limits.append(f"Left out, because two runs on one side disagree: parts of {first_few(unsteady, 2)}.")
    written = (new for each in judged for _, new in each.paired.pairs if new.what == "file")
    if unread := list(dict.fromkeys(new.label for new in written if not (new.text or new.outputs))):
        limits.append(f"Neither text nor arrays, so not compared: {first_few(unread, 3)}.")
    return limits


def _picture(judged: Judged) -> Picture | None:
    parts_at, pairs = judged.walk.parts_at, judged.paired.pairs
    losses = [
        pair for pair in pairs if pair[1].what == "loss" and not pair[1].of_epoch and pair[1].outputs[0].size == 1
    ]
    losses = [pair for pair in losses if pair[1].objective] or losses
    curve = [pair for pair in losses if pair[1].key == losses[0][1].key] if losses else []
    old, new = (
        [(pair[side].step + 1, pair[side].outputs[0].mean) for pair in curve if not pair[side].outputs[0].not_finite]
        for side in (0, 1)
    )
    step = parts_at.step if parts_at and parts_at.what not in ("printed", "file") else 0
    rows: dict[tuple[str, str], Pair] = {}
    for pair in pairs:
        seen = pair[1]
        is_shown = seen.what in ("layer", "update") or seen is parts_at or (seen.what == "loss" and not seen.logged)
        if seen.step == step and seen.outputs and is_shown:
            rows.setdefault((seen.what, seen.key), pair)
    bars = [_distance(*pair, parts=pair[1] is parts_at) for pair in rows.values()]
    start = max(0, next((number for number, bar in enumerate(bars) if bar.parts), 0) - MAX_BARS // 2)
    parting = parts_at.step + 1 if parts_at else None
    return Picture(old, new, parting, step + 1, bars[start : start + MAX_BARS]) if bars or curve else None
