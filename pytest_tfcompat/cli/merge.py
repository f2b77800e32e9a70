"""`tfcompat merge`"""

from functools import partial
from pathlib import Path

import click

from pytest_tfcompat.cli.reporting import device_option, emit, exit_status, output_options
from pytest_tfcompat.config import load_config
from pytest_tfcompat.envs.naming import parse_list
from pytest_tfcompat.model.setup import Device
from pytest_tfcompat.questions.merge import merge
from pytest_tfcompat.report import Format


@click.command()
@click.argument("paths", metavar="SHARD...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--expect", metavar="LIST", help="The environments that must be there. One that is not gives exit 3.")
@device_option
@click.option("--record", is_flag=True, help="Store the results as baselines, beside the case files.")
@click.option("--check", is_flag=True, help="With --record: still exit 1 if an item failed in its lane.")
@output_options
def command(
    paths: tuple[Path, ...],
    expect: str | None,
    device: Device,
    check: bool,
    record: bool,
    format: Format | None,
    output: Path | None,
) -> int:
    """Join the JSON results of separate runs into one report. Exits 1 if an item failed in its lane."""
    specs = parse_list(expect, releases_only=True) if expect else []
    expected = [env for spec in specs if (env := spec.known_id(device))]
    report = merge(paths, expected, load_config(), record=record, progress=partial(click.echo, err=True))
    emit(report, format, output)
    has_failed = any(result.problem for result in report.results or ())
    return exit_status(report, frozenset()) or int(has_failed and (check or not record))
