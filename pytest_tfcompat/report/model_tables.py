"""The atlas's tables of saved files: for each writer and reader what happened, why, and what works instead."""

from collections import defaultdict
from typing import Any

from pytest_tfcompat.model.change import change_between
from pytest_tfcompat.model.comparison import HARMFUL, same_result
from pytest_tfcompat.model.observation import INCONCLUSIVE
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.subject import Saved, Subject
from pytest_tfcompat.report.card import title_of
from pytest_tfcompat.report.contrast import in_brief
from pytest_tfcompat.sources.saved_models.reasons import reason_for, unrestored
from pytest_tfcompat.sources.saved_models.table import SAMPLES, loader_call
from pytest_tfcompat.wording.text import printable

_ROOM = 300


def model_tables(subjects: list[Subject]) -> dict[str, Any]:
    """`tables` has a row of cells for each format and writer, and `readers` names their columns."""
    files = {subject.saved: subject for subject in subjects if subject.saved}
    readers = sorted({env for subject in files.values() for env in subject.history})
    tables: dict[str, dict[Setup, list[dict[str, Any]]]] = defaultdict(dict)
    cases = {subject.id: subject for subject in subjects if not subject.category.bulk}
    for saved in files:
        tables[saved.format][saved.writer] = [_cell(files, cases, saved, reader) for reader in readers]
    return {"readers": readers, "tables": tables}


def _is_measured(subject: Subject, *envs: Setup) -> bool:
    return all(env in subject.history and subject.history[env].outcome not in INCONCLUSIVE for env in envs)


def _loads(subject: Subject, writer: Setup, reader: Setup) -> bool:
    seen = subject.history
    return (
        _is_measured(subject, writer, reader)
        and seen[reader].outcome == "value"
        and same_result(seen[writer], seen[reader], subject.tolerance)
    )


def _cell(files: dict[Saved, Subject], cases: dict[str, Subject], saved: Saved, reader: Setup) -> dict[str, Any]:
    subject, writer = files[saved], saved.writer
    cell: dict[str, Any] = {"case": subject.id, "writer": writer.series, "reader": reader.series}
    cell["what"] = f"Saved by {writer.series} as {saved.format}, loaded by {reader.series}"
    if not _is_measured(subject, writer, reader):
        return cell | {"style": "unmeasured", "glyph": "", "text": "not measured"}
    cell |= {"call": loader_call(saved.format, reader), "others": _harmed(cases, saved, reader)}
    if _loads(subject, writer, reader):
        glyph = "\u2713" + "*" * bool(cell["others"])
        return cell | {"style": "value", "glyph": glyph, "text": "loads by the call below, and gives the same numbers"}
    if (seen := subject.history[reader]).outcome == "value":
        lost = f". Not restored: {', '.join(names)}" if (names := unrestored(seen)) else ""
        cell |= {"style": "value odd", "glyph": "\u2260", "text": f"loads with no error, and gives other numbers{lost}"}
    else:
        cell |= {"style": "error", "glyph": "\u00d7", "text": printable(in_brief(seen, _ROOM))}
    reason = reason_for(saved.format, seen)
    return cell | {
        "cause": reason.cause if reason else "None is recorded.",
        "related": reason.case if reason else "",
        "fix": _ways_round(files, saved, reader),
        "command": f"tfcompat load {writer.series} {reader.series} PATH --convert DIR",
    }


def _harmed(cases: dict[str, Subject], saved: Saved, reader: Setup) -> list[dict[str, str]]:
    """The cases about other calls and other models in this format that the same upgrade breaks."""
    related = (cases[name] for name in SAMPLES[saved.format].cases if name in cases and saved.writer < reader)
    changes = (change_between(case, saved.writer, reader) for case in related)
    return [
        {"title": title_of(change), "case": change.subject.id, "from": saved.writer.series, "to": reader.series}
        for change in changes
        if change and change.kind in HARMFUL
    ]


def _ways_round(files: dict[Saved, Subject], saved: Saved, reader: Setup) -> str:
    """Only what the table itself has measured."""
    subject, writer = files[saved], saved.writer
    formats = [each.format for each in files if each.writer == writer and _loads(files[each], writer, reader)]
    readers = [env for env in sorted(subject.history) if _loads(subject, writer, env)]
    ways = []
    if formats:
        ways.append(f"Save it on {writer.series} as {' or '.join(formats)}, which {reader.series} loads whole.")
    for env in readers:
        again = files.get(Saved(saved.format, env))
        if again and _loads(again, env, reader):
            ways.append(f"{env.series} loads it, and what {env.series} saves in this format loads on {reader.series}.")
            break
    if not ways:
        ways.append(f"No format that was measured goes from {writer.series} to {reader.series}.")
    if readers:
        ways.append(f"As it is, the file loads on {', '.join(env.series for env in readers)}.")
    return " ".join(ways)
