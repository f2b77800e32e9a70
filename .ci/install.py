"""Installs what .ci/run tests on, by the means that the product has for its own environments."""

from pathlib import Path

import click

from pytest_tfcompat.envs import conda
from pytest_tfcompat.envs.installer import installer_in

PROJECT = Path(__file__).resolve().parents[1]
FOLDER = click.Path(resolve_path=True, path_type=Path)


@click.group()
def install() -> None:
    pass


@install.command()
@click.argument("version")
@click.argument("prefix", type=FOLDER)
def python(version: str, prefix: Path) -> None:
    """Install the CPython VERSION from conda-forge in PREFIX."""
    prefix.mkdir(parents=True)
    conda.interpreter(version, print).build(prefix)


@install.command()
@click.argument("prefix", type=FOLDER)
@click.argument("venv", type=FOLDER)
def lowest(prefix: Path, venv: Path) -> None:
    """Make VENV from the Python in PREFIX, with this project and each dependency at its lower bound."""
    with installer_in(None, "Cannot install the lowest dependencies") as installer:
        interpreter = installer.create(venv, conda.python_in(prefix))
        options = PROJECT / "pyproject.toml", "--resolution=lowest-direct"
        # In two steps, so that a package of the tests cannot lift one of the product's above its bound.
        ours = installer.resolve(interpreter, "", *options)
        pins = installer.resolve(interpreter, ours, *options, "--extra=test")
        print(" ".join(pins.split()))
        installer.install(interpreter, f"{pins}\n-e {PROJECT.as_uri()}", "--compile-bytecode")


if __name__ == "__main__":
    install()
