"""Loading a user's files on two releases, one release at a time."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import msgspec

from pytest_tfcompat.envs.environment import Environment
from pytest_tfcompat.envs.naming import EnvSpec
from pytest_tfcompat.envs.provision import Extras, open_environment
from pytest_tfcompat.model.change import changes_between
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.report import Exhibit, Report, Result
from pytest_tfcompat.model.setup import parse_setup
from pytest_tfcompat.run.engine import Engine
from pytest_tfcompat.run.sandbox import open_workspace
from pytest_tfcompat.sources.program.old_code import OldCode
from pytest_tfcompat.sources.saved_models.formats import InvalidModel, SavedFile, candidates, recognise
from pytest_tfcompat.sources.saved_models.judging import Attempt, JudgedLoad
from pytest_tfcompat.sources.saved_models.loaders import Loader, job_for, loaders_for

# A deep model sums in another order on another release.
TOLERANCE = 1e-4

_Observed = dict[SavedFile, list[Observation]]


class Check(msgspec.Struct, frozen=True, kw_only=True):
    build: str = ""
    inputs: Path | None = None
    extras: Extras = Extras()
    tolerance: float = TOLERANCE
    old_code: OldCode | None = None  # holds the `build` of the first release

    def run(self, start: EnvSpec, end: EnvSpec, paths: Iterable[Path], progress: Callable[[str], None]) -> Report:
        plans, refused = self._plan(paths)
        if not plans:
            raise InvalidModel("\n".join(refused.values()))
        earlier: _Observed = {}
        envs, sides, said = zip(
            *(
                self._observe(spec, code, plans, earlier, progress)
                for spec, code in ((start, self.old_code), (end, None))
            ),
            strict=True,
        )
        infos = [env.info for env in envs]
        notes = [*(note for env in envs for note in env.notes), *said[0], *said[1]]
        if self.old_code:
            notes.append(f"On {envs[0].id.release} the model was built by the code of {self.old_code.name}.")
        old, new = (parse_setup(info.id) for info in infos)
        verdicts = [
            JudgedLoad(file, list(map(Attempt, loaders, sides[0][file], sides[1][file])), old, new, self.tolerance)
            for file, loaders in plans.items()
        ]
        subjects = [verdict.subject() for verdict in verdicts]
        unread = [Result(str(path), str(new), Observation("not-run", message=why)) for path, why in refused.items()]
        return Report(
            environments=infos,
            changes=changes_between(subjects, old, new),
            subjects=subjects,
            steps=[(old, new)],
            gaps=[*unread, *(gap for verdict in verdicts for gap in verdict.gaps())],
            coverage={"saved models": len(subjects)},
            notes=list(dict.fromkeys(notes)),
            exhibits=[Exhibit(f"Loaders on {new.release}", "\n\n".join(verdict.loaders() for verdict in verdicts))],
            scope="saved models",
        )

    def _plan(self, paths: Iterable[Path]) -> tuple[dict[SavedFile, list[Loader]], dict[Path, str]]:
        """The loaders for each file; and for each file that cannot be checked, why."""
        plans, refused = {}, {}
        for path in (candidate for given in paths for candidate in candidates(given)):
            try:
                file = recognise(path)
            except InvalidModel as error:
                refused[path] = str(error)
                continue
            if loaders := loaders_for(file, can_build=bool(self.build)):
                plans[file] = loaders
            else:
                refused[path] = f"{path} holds only weights. Name the function that builds their model with --build."
        return plans, refused

    def _observe(
        self,
        spec: EnvSpec,
        code: OldCode | None,
        plans: dict[SavedFile, list[Loader]],
        earlier: _Observed,
        progress: Callable[[str], None],
    ) -> tuple[Environment, _Observed, list[str]]:
        """What each loader makes of each file, which is left in `earlier` for the next release; and notes on the run.

        One job runs at a time: a model may fill most of the memory.
        """
        observed: _Observed = {file: [] for file in plans}
        folder, extras = (code.folder, code.extras(self.extras)) if code else (Path.cwd(), self.extras)
        build = code.redirect(self.build) if code else self.build
        with ExitStack() as stack:
            workspace = stack.enter_context(open_workspace(folder, progress)) if build else None
            opener = partial(open_environment, extras=extras, progress=progress)
            session = stack.enter_context(Engine(opener, workspace=workspace)).session(spec)
            if workspace:
                workspace.reset()
            for file, loaders in plans.items():
                progress(f"Loading {file.path} on {session.environment.id.release}")
                for loader in loaders:
                    job = job_for(file, loader, build, self.inputs, earlier.get(file, ()), folder)
                    observed[file].append(session.run(job))
                    if workspace:
                        workspace.check()
        earlier.update(observed)
        return session.environment, observed, workspace.notes if workspace else []
