"""`tfcompat init`"""

import os
from pathlib import Path

import click

from pytest_tfcompat.config import Config, load_config
from pytest_tfcompat.envs.lanes import lane_name
from pytest_tfcompat.envs.naming import parse_list
from pytest_tfcompat.envs.scaffold import (
    CASES,
    default_releases,
    requirement_for,
    scaffold,
    scaffold_for_tests,
    tox_file_for,
)
from pytest_tfcompat.files import write_atomically


@click.command()
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option("--tf", "envs", metavar="LIST", help="Your releases. Default: the config's, else yours and the latest.")
@click.option("--source", metavar="URL", help="Where tox installs this tool from. Default: where this copy came from.")
@click.option("--tests", is_flag=True, help="Lanes that run your ordinary tests, instead of cases.")
@click.option("--watch", is_flag=True, help="With --tests: each lane also compares results with the release before.")
def command(folder: Path, envs: str | None, source: str | None, tests: bool, watch: bool) -> None:
    """Set a project up: config, a first case, tox lanes and a GitHub workflow. Overwrites nothing."""
    if watch and not tests:
        raise click.UsageError("--watch is for lanes of tests. Add --tests.")
    root = folder.absolute()
    config = load_config(root)
    is_configured = config.root == root and config != Config(root=root)
    config = config if is_configured else Config(root=root)
    specs = parse_list(envs, releases_only=True) if envs is not None else list(config.envs) or default_releases()
    cases = next((os.path.relpath(path, root) for path in config.paths if path.suffix != ".py"), CASES)
    requirement = requirement_for(source)
    tox_file = tox_file_for(root, tests=tests)
    if tests:
        contents = scaffold_for_tests(root, specs, requirement, is_configured=is_configured, watch=watch)
    else:
        contents = scaffold(root, specs, requirement, cases if is_configured else None)
    for name, text in contents.items():
        if os.path.lexists(root / name):
            click.echo(f"kept     {folder / name}")
        else:
            write_atomically(root / name, text)
            click.echo(f"created  {folder / name}")
    if is_configured and not tests and root / cases not in config.paths:
        click.echo(f'\nYour settings are unchanged. Add "{cases}" to their `paths`, so that the first case is run.')
    if "://" not in requirement or "file://" in requirement:
        click.echo(f"\nThe lanes install {requirement}\nIf CI cannot, put this tool's git URL in `deps` in {tox_file}.")
    tox = "tox" if tox_file == "tox.ini" else f"tox -c {tox_file}"
    pytest = "pytest --tfcompat-tests" + " --tfcompat-watch" * watch if tests else "pytest --tfcompat"
    click.echo(f"\nNext: `{pytest}` runs every release, and `{tox} -e {lane_name(specs[0], 'cpu')}` runs one lane.")
    click.echo("Have git ignore results/ and .tox/.")
