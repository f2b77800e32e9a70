"""`tfcompat fix`: the edits that carry a user's files through an upgrade, and what is left for a person."""

import dataclasses
import difflib
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from pytest_tfcompat.analysis.discovery import SourceFiles
from pytest_tfcompat.analysis.quoting import with_code
from pytest_tfcompat.config import Config
from pytest_tfcompat.envs.cache import Progress
from pytest_tfcompat.envs.matrix import release_of
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.files import read_bytes
from pytest_tfcompat.fix.documents import Document
from pytest_tfcompat.fix.drafts import Drafts, Made
from pytest_tfcompat.fix.porting import Port
from pytest_tfcompat.fix.requirements import lists, requirement_files, upgraded
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.edit import Edit
from pytest_tfcompat.model.report import Exhibit, Report
from pytest_tfcompat.model.setup import TF_KERAS, EnvInfo, Setup
from pytest_tfcompat.questions.trials import MAX_RUNS, Trials
from pytest_tfcompat.records.catalogue import recorded_id, recorded_upgrade
from pytest_tfcompat.run.workspace import project_root
from pytest_tfcompat.sources.survey import recorded_survey
from pytest_tfcompat.wording.text import counted

_LAST_OF_1X = "1.15"
_TRIED = ". The run needs the old behaviour: check that you want it"
_FROM_SOURCE = "A finding with a confidence comes from your source. The run did not show it, or did not get that far."


@dataclass(frozen=True)
class Edited:
    label: str
    old: Document
    new: Document

    def diff(self) -> str:
        """Unified, as `git apply` takes it."""
        old, new = (re.findall(r".*\n|.+", each.text) for each in (self.old, self.new))
        lines = difflib.unified_diff(old, new, f"a/{self.label}", f"b/{self.label}", n=2)
        return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


@dataclass(frozen=True)
class Fixed:
    """`offered` are edits to requirement files that were not among those named. `left` is a scan of the result.

    `packages` are those that the edited code needs beside TensorFlow.
    """

    edited: list[Edited]
    offered: list[Edited]
    made: list[Made]
    left: Report
    packages: tuple[str, ...]

    def reasons(self) -> Iterator[str]:
        counts = Counter((made.file, made.reason, made.is_tried) for made in self.made)
        for (file, reason, is_tried), count in sorted(counts.items()):
            yield f"{file}: {reason.rstrip('.')}" + f" ({count} edits)" * (count > 1) + _TRIED * is_tried

    def exhibits(self) -> list[Exhibit]:
        diffs = [Exhibit(each.label, each.diff(), "diff") for each in self.edited]
        return [*diffs, Exhibit("Why", "\n".join(self.reasons()))] if diffs else []


def with_keras_2(end: Setup) -> Setup:
    """`end` itself, if it has only Keras 2."""
    release = release_of(end.version)
    pins = tuple(pin for pin in end.pins if pin.package != "keras")
    return Setup(end.version, TF_KERAS, end.device, pins=pins) if release and release.tf_keras else end


class Fixer:
    """Makes the edits in memory. `named` are the paths from which `files` were found."""

    def __init__(self, config: Config, start: Setup, end: Setup, files: SourceFiles, named: Sequence[Path]) -> None:
        start, end, cases, self._notes = recorded_upgrade(start, end, config)
        if end.precedes(start):
            raise TfcompatError(f"{end.series} is older than {start.series}, and fix only upgrades. Use scan instead.")
        self._config, self._end, self._named = config, end, named
        self._port = Port(files, cases, recorded_survey(), lambda each: bool(config.mark_accepted([each])[0].accepted))
        # The edits for 2.x use compat.v1, which the scan must find on the release that it starts from.
        between = recorded_id(_LAST_OF_1X, "cpu")
        self._legs = list(pairwise([start, *[between] * (start < between < end), end]))
        for leg in self._legs:
            self._port.upgrade(*leg)
        if end.variant and not start.variant:
            self._port.keep_keras_2()

    def result(self) -> Fixed:
        return self._result_of(self._port)

    def _result_of(self, port: Port) -> Fixed:
        reports, drafts = [port.scan(*leg).report for leg in self._legs], port.drafts
        edited = [Edited(label, drafts.originals[label], new) for label, new in sorted(drafts.documents.items())]
        changes = _unanswered([change for each in reports for change in each.changes], edited, drafts)
        edits = (made.edit for made in drafts.made if made.edit)
        packages = sorted({*(edit.requires for edit in edits), *map(_missing_package, changes)} - {""})
        inside, offered = _requirements(self._end, self._named, packages)
        listed = {name for name in packages if any(lists(each.new.text, name) for each in inside)}
        changes = [change for change in changes if _missing_package(change) not in listed]
        inside, offered = ([each for each in files if each.new.data != each.old.data] for files in (inside, offered))
        pinned = (Made(each.label, 0, f"The project now needs TensorFlow {self._end.series}") for each in inside)
        left = replace(
            reports[-1],
            changes=self._config.mark_accepted(with_code(changes, drafts.sources)),
            environments=_environments(*reports),
            scope="left in your source",
            notes=[*self._notes, *_on_keras_2(changes, self._end), *reports[-1].notes],
        )
        return Fixed([*edited, *inside], offered, [*drafts.made, *pinned], left, tuple(packages))

    def prove(self, compare: Callable[[dict[Path, bytes], tuple[str, ...]], Report], progress: Progress) -> Fixed:
        """`compare` runs the edited files. Where they fail or differ, the doubtful edits are tried."""

        def run_of(port: Port) -> Report:
            fixed = self._result_of(port)
            return compare({each.new.path: each.new.data for each in fixed.edited}, fixed.packages)

        project = project_root(Path.cwd())
        trials = Trials(run_of, project, self._legs[-1], progress)
        port, run = trials.best(self._port)
        fixed, sure = self._result_of(port), len(self._port.drafts.made)
        kept = [dataclasses.replace(made, is_tried=True) for made in port.drafts.made[sure:]]
        fixed.made[sure : sure + len(kept)] = kept
        seen = {(each.file, each.line) for each in run.changes}
        unseen = [each for each in fixed.left.changes if (_within(project, each.file), each.line) not in seen]
        both = replace(
            run,
            changes=[*self._config.mark_accepted(run.changes), *unseen],
            environments=_environments(fixed.left, run),
            gaps=[*run.gaps, *fixed.left.gaps],
            notes=[
                *_on_trials(trials, len(kept)),
                *run.notes,
                *_on_keras_2(fixed.left.changes, self._end),
                *[_FROM_SOURCE] * bool(unseen),
            ],
        )
        return dataclasses.replace(fixed, left=both)


def _on_trials(trials: Trials, kept: int) -> Iterator[str]:
    if trials.runs > 1:
        runs = counted(trials.runs - 1, "more run")
        yield f"Less certain edits were tried in {runs}, and {kept or 'none'} of them helped."
    if trials.ran_out:
        yield f"Trying stops after {MAX_RUNS} runs. An edit that was not shown to help is not made."


def _within(project: Path, label: str) -> str:
    return Path(os.path.relpath(label, project)).as_posix()


def _environments(*reports: Report) -> list[EnvInfo]:
    return list({info.id: info for report in reports for info in report.environments}.values())


def _unanswered(changes: list[Change], edited: list[Edited], drafts: Drafts) -> list[Change]:
    """Without what is found again at a line that was just edited for it."""
    answered = {(made.file, made.cell, made.subject) for made in drafts.made}
    lines = set()
    for each in edited:
        for cell, code in each.new.cells.items():
            old = set(each.old.cells[cell].split("\n"))
            lines |= {(each.label, cell, n) for n, line in enumerate(code.split("\n"), 1) if line not in old}
    return [
        change
        for change in changes
        if change.kind != "value-changed"
        or (change.file, change.cell, change.subject.id) not in answered
        or (change.file, change.cell, change.line) not in lines
    ]


def _missing_package(change: Change) -> str:
    """The package whose absence is all that is wrong with a line."""
    edits = (edit for step in change.explanations for edit in step.edits)
    only = all(step.edits for step in change.explanations)
    return next((edit.requires for edit in edits if only and edit == Edit(requires=edit.requires)), "")


def _requirements(end: Setup, named: Sequence[Path], packages: list[str]) -> tuple[list[Edited], list[Edited]]:
    """The requirement files in the folders that were named, and the project's others, each as it should be."""
    folders = [path.absolute() for path in named if path.is_dir()]
    inside: list[Edited] = []
    outside: list[Edited] = []
    for root in dict.fromkeys([*folders, project_root(named[0].absolute())]):
        for path in requirement_files(root):
            old = Document(path, read_bytes(path))
            if old.is_readable:
                new = old.with_cells({0: upgraded(path, old.text, end, packages)})
                edited = Edited(Path(os.path.relpath(path)).as_posix(), old, new)
                (inside if root in folders else outside).append(edited)
    return inside, outside


def _on_keras_2(changes: list[Change], end: Setup) -> list[str]:
    avoided = [change for change in changes if change.avoided_by and change.impact == "fails"]
    if not avoided:
        return []
    return [
        f"No edit is known for {counted(len(avoided), 'line')} that Keras 3 breaks. Short of rewriting by hand, the "
        f"only way is to stay on Keras 2: add --keep-keras-2, which moves the project to {end.series}+{TF_KERAS}."
    ]
