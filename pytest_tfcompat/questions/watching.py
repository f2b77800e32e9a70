"""Do my passing tests compute on this release what they did on the one before?"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from pytest_tfcompat.config import Config
from pytest_tfcompat.envs.cache import Progress
from pytest_tfcompat.envs.matrix import nearest_release
from pytest_tfcompat.envs.naming import EnvSpec
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.explanation import Impact
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.model.route import neighbours
from pytest_tfcompat.model.setup import Device
from pytest_tfcompat.model.watching import SilentChange, Watched
from pytest_tfcompat.sources.program.command import Command
from pytest_tfcompat.sources.program.dependencies import Dependencies
from pytest_tfcompat.sources.program.flips import groups_of
from pytest_tfcompat.wording.text import one_line, shorten
from pytest_tfcompat.wording.values import describe

_ROOM = 300


def release_before(spec: EnvSpec, run: Sequence[EnvSpec], config: Config, device: Device) -> EnvSpec | None:
    """The one before `spec` in this run; or else in the project's `envs`, which is all that a lane has to go by."""
    for specs in (list(run), list(dict.fromkeys([*config.envs, spec]))):
        by_id = {env: each for each in specs if (env := each.known_id(device))}
        if len(by_id) == len(specs):
            with_keras_3 = {env for env in by_id if not env.variant and nearest_release(env.version).tf_keras}
            line = by_id.keys() - with_keras_3 if spec.variant else by_id.keys()
            earlier = [by_id[start] for start, end in neighbours(line) if by_id[end] == spec]
        else:  # A Python of the user's, or a nightly build, has no place but that in the list.
            earlier = specs[: specs.index(spec)]
        if earlier:
            return earlier[-1]
    return None


@dataclass(frozen=True)
class Watch:
    """Runs `compare` on the tests. Changes of other `impacts` are kept, and marked."""

    config: Config
    dependencies: Dependencies
    device: Device
    impacts: frozenset[Impact]

    def compare(
        self, specs: tuple[EnvSpec, EnvSpec], command: Command, tests: Collection[str], progress: Progress
    ) -> dict[str, Watched]:
        """For each of `tests`. A change that cannot be given to one of them is given to all."""
        from pytest_tfcompat.questions.compare import Question  # Slow to import, and most runs do not watch.
        from pytest_tfcompat.questions.scan import changes_in_files

        question = Question(specs, self.device, command, partial(changes_in_files, self.config), progress)
        try:
            report = question.compare(self.dependencies)
        except TfcompatError as error:
            return dict.fromkeys(tests, Watched(obstacle=str(error)))
        found: dict[str, dict[str, SilentChange]] = {test: {} for test in tests}
        for change in self.config.mark_accepted(report.changes):
            if change.kind == "value-changed":
                owner = next((group for group in groups_of(change.subject.id) if group in found), None)
                for test in [owner] if owner else tests:
                    stored = self._stored(change, test)
                    found[test].setdefault(stored.id, stored)
        against, obstacles = str(report.steps[0][0]), _obstacles(report)
        doubt = " ".join(report.verdict.doubts[:3] if report.verdict else ())
        return {
            test: Watched(obstacle=obstacle)
            if (obstacle := obstacles.get(test) or obstacles.get(str(command)))
            else Watched(against=against, changes=tuple(changes.values()), doubt=doubt)
            for test, changes in found.items()
        }

    def _stored(self, change: Change, test: str) -> SilentChange:
        before, after = (shorten(one_line(describe(seen)), _ROOM) for seen in (change.before, change.after))
        return SilentChange(
            id=change.subject.short_id or change.subject.id,
            title=change.subject.title.removesuffix(f", in {test}"),
            impact=change.impact,
            before=before,
            after=after,
            file=change.file,
            line=change.line,
            explained_by=change.known.subject.id if change.known else "",
            accepted=change.accepted,
            is_filtered=change.impact not in self.impacts,
        )


def _obstacles(report: Report) -> dict[str, str]:
    """Why a test, or the command as a whole, could not be run."""
    return {gap.id: gap.observation.message for gap in report.gaps if gap.observation.outcome == "not-run"}
