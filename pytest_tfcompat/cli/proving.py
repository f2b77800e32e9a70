"""The runs of `tfcompat fix -- COMMAND`: the old code on FROM, against each edited copy on TO."""

import dataclasses
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pytest_tfcompat.cli.diffs import show_diffs
from pytest_tfcompat.cli.running import RunOptions
from pytest_tfcompat.cli.scan import facts_of_run
from pytest_tfcompat.envs.naming import parse_spec
from pytest_tfcompat.envs.provision import to_stderr
from pytest_tfcompat.fix.porting import Choice, Port
from pytest_tfcompat.fix.trial import Trial
from pytest_tfcompat.fix.trials import Trials
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.questions.compare import Before, Question
from pytest_tfcompat.questions.fix import Fixed, Fixer
from pytest_tfcompat.questions.proof import proven
from pytest_tfcompat.questions.scan import changes_in_files
from pytest_tfcompat.run.workspace import project_root
from pytest_tfcompat.sources.program.edited_copy import in_edited_copy
from pytest_tfcompat.sources.program.old_code import OldCode, open_old_code
from pytest_tfcompat.wording.text import one_line, shorten


class Interrupted(Exception):
    """Ctrl-C during the runs. `fixed` is the best that was known by then."""

    def __init__(self, fixed: Fixed) -> None:
        self.fixed = fixed


class Prover:
    """`old_code` is a revision or folder. Without it, the files as they are now are the old code."""

    def __init__(self, fixer: Fixer, start: str, options: RunOptions, old_code: str | None) -> None:
        self._fixer, self._start, self._old_code = fixer, start, old_code
        self._specs = parse_spec(start), parse_spec(fixer.end.release)
        self._options = dataclasses.replace(
            options, requirement_files=tuple(map(Path.absolute, options.requirement_files))
        )
        self._folder, self._root = Path.cwd(), project_root(Path.cwd())
        self._has_shown_the_first = False

    def prove(self, choice: Choice) -> Fixed:
        fixer = self._fixer
        if self._old_code is None:  # Else the lines that ran are not those that are edited.
            facts = facts_of_run(fixer.config, self._start, self._options, fixer.porter.files)
            fixer.porter.facts = replace(facts, failure="")  # The comparison tells of that.
        port = fixer.porter.port(choice)
        trials = Trials(fixer.porter, self._compare, self._root, self._announce)
        try:
            return proven(fixer, trials.improve(port), trials)
        except KeyboardInterrupt:
            raise Interrupted(proven(fixer, trials.best, trials) if trials.best else fixer.result(port)) from None

    def _announce(self, now: Trial, trial: str) -> None:
        """The first diff and verdict go to stderr, since stdout must hold one patch."""
        if not self._has_shown_the_first:
            self._has_shown_the_first = True
            show_diffs(self._fixer.edited_files(now.port), err=True)
            fault = now.faults[0]
            said = fault.after.message or fault.subject.title
            to_stderr(one_line(f"So far: {now.verdict.word}, at {fault.file}:{fault.line}. {shorten(said, 200)}"))
        to_stderr(one_line(trial))

    def _compare(self, port: Port) -> Report:
        config, contents = self._fixer.config, {e.new.path: e.new.data for e in self._fixer.edited_files(port)}
        if self._old_code is None:
            with in_edited_copy(contents) as copy, open_old_code(str(self._root), copy.folder) as old:
                report = self._run(port, copy, dataclasses.replace(old, name="your unedited files"))
        else:
            with open_old_code(self._old_code, self._folder) as old, in_edited_copy(contents) as copy:
                report = self._run(port, copy, dataclasses.replace(old, project=copy.root))
        return replace(report, changes=config.mark_accepted(report.changes))

    def _run(self, port: Port, copy: OldCode, old: OldCode) -> Report:
        config = self._fixer.config
        options = dataclasses.replace(self._options, words=tuple(map(copy.redirect, self._options.words)))
        question = Question(
            self._specs, options.device, options.command(), partial(changes_in_files, config), to_stderr
        )
        # Edits by hand are in no source map, so the statements of a port that is under way are traced by their text.
        source_map = port.copy.source_map(self._root) if self._old_code is None else None
        before = Before(old, options.dependencies(config, old), old.memory(options.words, fresh=False), source_map)
        return question.compare(options.dependencies(config).plus(tuple(sorted(port.copy.packages))), before)
