"""What all commands that report have in common: their options, their output and their exit status."""

import functools
import gc
import os
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from pytest_tfcompat.config import load_config
from pytest_tfcompat.errors import CouldNotRun
from pytest_tfcompat.files import write_atomically
from pytest_tfcompat.model.comparison import HARMFUL, Kind, parse_kinds
from pytest_tfcompat.model.explanation import parse_impacts
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.model.setup import Device
from pytest_tfcompat.outputs import check_output
from pytest_tfcompat.report import FORMATS, Format, Screen, format_for, render, render_file
from pytest_tfcompat.wording.text import inert

_Command = TypeVar("_Command", bound=Callable[..., Any])


def output_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the arguments `format` and `output`, to be handed to `emit`. A bad `output` is refused before the run."""

    @functools.wraps(function)
    def command(*, output: Path | None, **given: Any) -> Any:
        output = None if output == Path("-") else output
        if output:
            check_output(output, _named_files(click.get_current_context()))
            chosen_format(given["format"], output)
        return function(output=output, **given)

    command = click.option(
        "-o",
        "--output",
        type=click.Path(dir_okay=False, readable=False, path_type=Path),
        metavar="FILE",
        help="Write to FILE instead of stdout. Its suffix sets the format, unless --format does.",
    )(command)
    return click.option("--format", type=click.Choice(FORMATS, case_sensitive=False), help="Default: text.")(command)


def fail_on_option(command: _Command) -> _Command:
    """Adds the argument `fail_on: frozenset[Kind]`: from the flag, else the config, else the harmful kinds."""
    return click.option(
        "--fail-on",
        metavar="KINDS",
        callback=_parse_fail_on,
        help="Exit 1 on changes of these kinds: a list with commas, all, or none. "
        "Default: fail-on in the config, else broken,value-changed,removed.",
    )(command)


def impact_option(command: _Command) -> _Command:
    """Adds the argument `impacts: frozenset[Impact] | None`, for `Report.narrowed`: from the flag, else the config."""
    return click.option(
        "--impact",
        "impacts",
        metavar="LIST",
        callback=lambda _, __, text: load_config().impacts if text is None else parse_impacts(text),
        help="List, and fail on, only changes of these impacts: results, fails, saved-files, cosmetic. "
        "Default: impact in the config, else all.",
    )(command)


device_option = click.option(
    "--device", type=click.Choice(get_args(Device), case_sensitive=False), default="cpu", help="Default: cpu."
)


@contextmanager
def without_collection() -> Iterator[None]:
    """Turn the garbage collector off. It takes a sixth of the time of a command that only loads records."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def emit(report: Report, format: Format | None, output: Path | None) -> None:
    """Write the report to `output`, or to stdout."""
    if output:
        write_atomically(output, render_file(report, chosen_format(format, output)))
        click.echo(inert(f"Wrote {output}"), err=True)
        return
    show(render(report, format or "text", **screen()._asdict()))


def screen() -> Screen:
    wants_colour = os.environ.get("FORCE_COLOR") or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")
    return Screen(shutil.get_terminal_size().columns, bool(wants_colour and not os.environ.get("NO_COLOR")))


def show(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(text.encode(encoding, "backslashreplace").decode(encoding), nl=False, color=True)


def exit_status(report: Report, fail_on: frozenset[Kind] | None) -> int:
    """3 if anything was not run, or is unknown; else 1 if a change of these kinds has not been accepted; else 0."""
    if any(result.observation.outcome == "not-run" for result in report.all_gaps):
        return CouldNotRun.exit_status
    kinds = HARMFUL if fail_on is None else fail_on
    has_findings = any(change.kind in kinds and not change.accepted for change in report.changes)
    # Accepting or filtering the changes that were found does not vouch for what could not be compared.
    if report.verdict and (report.verdict.word == "unknown" or (report.verdict.doubts and not has_findings)):
        return CouldNotRun.exit_status
    return int(has_findings)


def chosen_format(format: Format | None, output: Path | None) -> Format:
    return format or (format_for(output) if output and output.suffix else "text")


def _named_files(context: click.Context) -> Iterator[Path]:
    """Every file that the command line may name as an input, also within a word such as `--data=a.json`."""
    yield Path("/dev/stdin")
    for name, given in context.params.items():
        for value in given if isinstance(given, tuple) else [given]:
            if isinstance(value, Path) and name != "output":
                yield value
            elif name in ("words", "text", "requirements", "build"):
                parts = [] if name == "text" else re.split(r"""[\s=:,;<>|&()'"@]+|^-\w""", value)
                yield from (Path(os.path.expanduser(part)) for part in (value, value.partition("=")[2], *parts) if part)


def _parse_fail_on(_: click.Context, __: click.Parameter, text: str | None) -> frozenset[Kind]:
    kinds = load_config().fail_on if text is None else parse_kinds(text)
    return HARMFUL if kinds is None else kinds
