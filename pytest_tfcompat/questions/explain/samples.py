"""The sample files that a later release cannot load, as subjects whose errors `explain` knows."""

from msgspec.structs import replace

from pytest_tfcompat.model.explanation import Explanation
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.sources.saved_models.reasons import Reason, reason_for
from pytest_tfcompat.sources.saved_models.table import sample_subjects


def unreadable_samples() -> list[Subject]:
    """For each reason, the newest file that fails for it, with the readers that load it or fail so."""
    found: dict[Reason, Subject] = {}
    for sample in sample_subjects():
        assert sample.saved
        format, writer = sample.saved.format, sample.saved.writer
        later = {env: seen for env, seen in sample.history.items() if env >= writer}
        reasons = {env: reason_for(format, seen) for env, seen in later.items() if seen.outcome == "error"}
        for reader, reason in reasons.items():
            if reason:
                step = Explanation(
                    title=f"A {format} file that {writer.series} saved does not load",
                    cause=reason.cause,
                    impact="saved-files",
                    advice=f"`tfcompat load {writer.series} {reader.series} PATH --convert DIR` converts your files.",
                )
                history = {env: seen for env, seen in later.items() if reasons.get(env, reason) == reason}
                found[reason] = replace(sample, history=history, explanations=(step,))
    return [*{sample.id: sample for sample in found.values()}.values()]
