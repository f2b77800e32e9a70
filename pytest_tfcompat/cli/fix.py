"""`tfcompat fix`: edit the user's source, so that it does on one release what it did on another."""

import dataclasses
import sys
from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from pytest_tfcompat.analysis.discovery import find_sources
from pytest_tfcompat.cli.reporting import chosen_format, emit, exit_status, fail_on_option, output_options
from pytest_tfcompat.cli.running import RunOptions, TakesPathsAndCommand, run_flags
from pytest_tfcompat.config import Config, load_config
from pytest_tfcompat.envs.naming import EnvSpec, parse_spec
from pytest_tfcompat.envs.provision import to_stderr
from pytest_tfcompat.errors import CouldNotRun
from pytest_tfcompat.fix.writing import write
from pytest_tfcompat.model.comparison import Kind
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.questions.compare import Before, Question
from pytest_tfcompat.questions.fix import Fixed, Fixer, with_keras_2
from pytest_tfcompat.questions.scan import changes_in_files
from pytest_tfcompat.records.catalogue import recorded_id
from pytest_tfcompat.report import Format
from pytest_tfcompat.sources.program.edited_copy import in_edited_copy
from pytest_tfcompat.sources.program.old_code import open_old_code
from pytest_tfcompat.wording.text import counted, inert, one_line, printable


@click.command(cls=TakesPathsAndCommand, short_help="Edit my code for the new release.")
@click.argument("start", metavar="FROM")
@click.argument("end", metavar="TO")
@click.argument(
    "paths", metavar="PATH... [-- COMMAND]", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path)
)
@click.option("--write", "writes", is_flag=True, help="Change the files. Default: only show a diff.")
@click.option("--keep-keras-2", is_flag=True, help="Move to the tf_keras package, in place of porting to Keras 3.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Leave out what this .gitignore line would.")
@run_flags
@fail_on_option
@output_options
def command(
    start: str,
    end: str,
    paths: tuple[Path, ...],
    writes: bool,
    keep_keras_2: bool,
    exclude: tuple[str, ...],
    options: RunOptions,
    fail_on: frozenset[Kind],
    format: Format | None,
    output: Path | None,
) -> int:
    """Edit Python files and notebooks, so that they do on TO what they did on FROM.

    With a COMMAND, it first runs the old code on FROM and an edited copy on TO, and compares them.

    \b
      tfcompat fix 2.15 2.22 .
      tfcompat fix 1.15 2.22 . --write --steps 20 -- python train.py
    """
    config = load_config()
    before, after = recorded_id(start, "cpu"), recorded_id(end, "cpu")
    after = with_keras_2(after) if keep_keras_2 else after
    fixer = Fixer(config, before, after, find_sources(paths, exclude), paths)
    specs = parse_spec(start), parse_spec(after.release)
    fixed = fixer.prove(partial(_compare, config, specs, options), to_stderr) if options.words else fixer.result()
    if writes and fixed.edited:
        write([(each.old, each.new) for each in fixed.edited], to_stderr)
    report = replace(fixed.left, notes=[*_notes(fixed, writes), *fixed.left.notes])
    if chosen_format(format, output) == "text" and not output:
        _show_edits(fixed)
    else:
        report = replace(report, exhibits=[*fixed.exhibits(), *report.exhibits])
    emit(report, format, output)
    if report.verdict and report.verdict.word == "unknown":
        return CouldNotRun.exit_status
    return exit_status(replace(report, changes=[each for each in report.changes if each.impact != "cosmetic"]), fail_on)


def _compare(
    config: Config,
    specs: tuple[EnvSpec, EnvSpec],
    options: RunOptions,
    contents: dict[Path, bytes],
    packages: tuple[str, ...],
) -> Report:
    """The files as they are on the first release, against a copy with these `contents` and `packages` on the second."""
    options = dataclasses.replace(options, requirement_files=tuple(map(Path.absolute, options.requirement_files)))
    with in_edited_copy(contents) as copy:
        options = dataclasses.replace(options, words=tuple(map(copy.redirect, options.words)))
        question = Question(specs, options.device, options.command(), partial(changes_in_files, config), to_stderr)
        with open_old_code(str(copy.project), copy.folder) as old:
            old = dataclasses.replace(old, name="your unedited files")
            before = Before(old, options.dependencies(config, old), old.memory(options.words, fresh=False))
            return question.compare(options.dependencies(config).plus(packages), before)


def _show_edits(fixed: Fixed) -> None:
    """The diff comes first and unindented, so that the whole output can be given to `git apply`."""
    for each in fixed.edited:
        diff = each.diff()
        if sys.stdout.isatty():
            colours = {"+": "green", "-": "red", "@": "cyan"}
            lines = (click.style(printable(line.rstrip("\r")), fg=colours.get(line[:1])) for line in diff.split("\n"))
            diff = "\n".join(lines)
        click.echo(inert(diff).encode("utf-8", "backslashreplace"), nl=False)
    if fixed.edited:
        click.echo(inert("\n".join(["", "Why", "===", *map(one_line, fixed.reasons()), ""])))


def _notes(fixed: Fixed, written: bool) -> list[str]:
    done = f"{counted(len(fixed.made), 'edit')} in {counted(len(fixed.edited), 'file')}"
    notes = [f"Wrote {done}." if written else f"Nothing was written. --write makes {done}."] * bool(fixed.edited)
    notes += [f"The new code needs the package {name}." for name in fixed.packages]
    for each in fixed.offered:
        lines = [line[1:].strip() for line in each.diff().split("\n")[2:] if line.startswith("+")]
        notes.append(f"{each.label} should now have: {' '.join(lines)}. Name its folder to have it edited.")
    return notes or ["There is nothing to edit."]
