"""Printing the diffs of edited files."""

import sys
from collections.abc import Iterable

import click

from pytest_tfcompat.fix.diffs import EditedFile
from pytest_tfcompat.wording.text import inert, printable


def show_diffs(files: Iterable[EditedFile], *, err: bool = False) -> None:
    """The diff comes first and unindented, so that the whole output can be given to `git apply`."""
    for each in files:
        diff = each.diff()
        if (sys.stderr if err else sys.stdout).isatty():
            colours = {"+": "green", "-": "red", "@": "cyan"}
            lines = (click.style(printable(line.rstrip("\r")), fg=colours.get(line[:1])) for line in diff.split("\n"))
            diff = "\n".join(lines)
        click.echo(inert(diff).encode("utf-8", "backslashreplace"), nl=False, err=err)
