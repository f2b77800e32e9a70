"""`tfcompat env`."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from pytest_tfcompat.cli.reporting import device_option
from pytest_tfcompat.envs import editing, matrix
from pytest_tfcompat.envs.cache import Cache, show_size
from pytest_tfcompat.envs.cuda_check import check_cuda
from pytest_tfcompat.envs.environment import Environment
from pytest_tfcompat.envs.gpu import Purpose
from pytest_tfcompat.envs.lanes import lane_name
from pytest_tfcompat.envs.naming import EnvSpec, InvalidEnvSpec, parse_list, parse_release, parse_spec
from pytest_tfcompat.envs.provision import Extras, discard, entry_name, is_cached, open_environment, to_stderr
from pytest_tfcompat.errors import CouldNotRun
from pytest_tfcompat.model.setup import Device


def _layer(function: Callable[..., Any]) -> Callable[..., Any]:
    requirement = click.option(
        "--with", "requirements", metavar="REQ", multiple=True, help="A package of yours, or . for the project."
    )
    file = click.option("-r", "files", metavar="FILE", type=Path, multiple=True, help="A requirements file.")
    return requirement(file(function))


@click.group("env")
def command() -> None:
    """List, build, lock and prune environments."""


@command.command("list")
@click.argument("names", nargs=-1)
@device_option
@click.option("--landmarks", is_flag=True, help="Only the landmark releases.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
def list_(names: tuple[str, ...], device: Device, landmarks: bool, form: str) -> None:
    """Show the matrix, or the releases NAMES, and what the cache holds."""
    cache = Cache.from_environment()
    sizes = {entry.name: entry.size for entry in cache.entries()}
    rows = [_row(spec, device) for spec in parse_list(",".join(names) or "all", releases_only=True)]
    rows = [row for row in rows if row["landmark"] or not landmarks]
    if form == "json":
        click.echo(json.dumps({"format": 1, "environments": rows}, indent=2))
        return
    layout = "{:<15}{:<9}{:<12}{:<9}{:<6}{:<7}{:<10}{}"
    click.echo(layout.format("name", "release", "date", "python", "cuda", "cudnn", "", "cached"))
    for row in rows:
        size = sizes.pop(entry_name(parse_spec(row["name"]), device) or "", 0)
        facts = [row[key] for key in ("name", "tensorflow", "date", "python", "cuda", "cudnn")]
        click.echo(
            layout.format(*facts, "landmark" * row["landmark"], show_size(size) if row["cached"] else "").rstrip()
        )
    if sizes:
        click.echo("\nAlso in the cache:")
        for name, size in sorted(sizes.items()):
            click.echo(f"  {name:<66}{show_size(size)}")
    click.echo(f"\n{_usage(cache)}")


@command.command()
@click.argument("names", nargs=-1, required=True)
@device_option
@_layer
def build(names: tuple[str, ...], device: Device, requirements: tuple[str, ...], files: tuple[Path, ...]) -> int:
    """Build environments now, rather than on first use. Those for the GPU are checked, and need no card."""
    status = 0
    for spec in parse_list(",".join(names)):
        try:
            with _built(spec, device, Extras(requirements, files), "build") as environment:
                facts = check_cuda(environment) if device == "gpu" else []
            click.echo(f"{environment.id} is ready (Python {environment.info.python})")
            for fact in facts:
                click.echo(f"  {fact}")
        except CouldNotRun as error:
            to_stderr(f"error: {spec}: {error}")
            status = error.exit_status
    return status


@command.command()
@click.argument("name")
@device_option
@_layer
def path(name: str, device: Device, requirements: tuple[str, ...], files: tuple[Path, ...]) -> None:
    """Print the path of an environment's Python, building it if needed."""
    with _built(parse_spec(name), device, Extras(requirements, files), "run") as environment:
        click.echo(environment.python)


@command.command()
@click.argument("names", nargs=-1)
@device_option
@click.option("--all", "everything", is_flag=True, help="Remove everything that no run is using.")
def prune(names: tuple[str, ...], device: Device, everything: bool) -> int:
    """Remove the environments NAMES; without any, unfinished builds and whatever exceeds the limit."""
    cache = Cache.from_environment()
    specs = parse_list(",".join(names)) if names else []
    wanted = {entry_name(spec, device) for spec in specs}
    named = [entry for entry in cache.entries() if entry.name in wanted]
    kept = [spec.label for spec in specs if not discard(spec, device)]
    trimmed = [] if names and not everything else (Cache(cache.root, 0) if everything else cache).trim()
    left = {entry.name for entry in cache.entries()}
    for entry in named + trimmed:
        if entry.name not in left:
            click.echo(f"Removed {entry.name} ({show_size(entry.size)})")
    for name in sorted(left) if everything else kept:
        to_stderr(f"Kept {name}: a run is using it, or it is read-only. Prune again later.")
    click.echo(_usage(cache))
    return CouldNotRun.exit_status if kept or (everything and left) else 0


@command.command()
@click.argument("names", nargs=-1, required=True)
@device_option
def lock(names: tuple[str, ...], device: Device) -> None:
    """Resolve the locks of matrix releases again. For a checkout of pytest-tfcompat."""
    editing.require_checkout()
    wanted = {}
    for spec in parse_list(",".join(names), releases_only=True):
        env_id = spec.known_id(device)
        if env_id is None or env_id not in matrix.matrix_ids(device):
            raise InvalidEnvSpec(f"{spec} is not in the matrix, so it has no lock. `tfcompat env add` adds a release.")
        wanted[env_id] = matrix.nearest_release(env_id.version)
    editing.write_locks(wanted, to_stderr)


@command.command()
@click.argument("version")
@click.option("--python", metavar="X.Y.Z", help="Default: as the release before.")
@click.option("--cuda", metavar="X.Y", help="Default: that of its GPU lock, or else as the release before.")
@click.option("--cudnn", metavar="X.Y", help="Default: that of its GPU lock, or else as the release before.")
def add(version: str, **options: str | None) -> None:
    """Add a release to the matrix: its entry, locks and tox lanes. For a checkout of pytest-tfcompat."""
    editing.require_checkout()
    exact = parse_release(version, "cpu").version
    release = editing.add_release(exact, {name: value for name, value in options.items() if value}, to_stderr)
    click.echo(
        f"Added {release.version}: Python {release.python}, CUDA {release.cuda}, cuDNN {release.cudnn}. Check them "
        f"with `tfcompat env build {release.series} --device gpu`, then record its baselines with `tfcompat sweep`."
    )


@contextmanager
def _built(spec: EnvSpec, device: Device, extras: Extras, purpose: Purpose) -> Iterator[Environment]:
    with open_environment(spec, device, extras, purpose=purpose) as environment:
        for note in environment.notes:
            to_stderr(note)
        yield environment


def _row(spec: EnvSpec, device: Device) -> dict[str, Any]:
    env_id = spec.known_id(device)
    release = matrix.release_of(env_id.version) if env_id else None
    if env_id is None or release is None:
        raise InvalidEnvSpec(f"{spec} is not a release of a series in the matrix. Try `tfcompat env build {spec}`.")
    return {
        "name": spec.label,
        "id": str(env_id),
        "lane": lane_name(spec, device),
        "tensorflow": str(env_id.version),
        "date": str(release.date_of(env_id.version) or ""),
        "python": release.python,
        "cuda": release.cuda,
        "cudnn": release.cudnn,
        "landmark": release.landmark and not env_id.variant,
        "cached": is_cached(spec, device),
    }


def _usage(cache: Cache) -> str:
    used = sum(entry.size for entry in cache.entries())
    return f"The cache holds {show_size(used)} of {show_size(cache.limit)}, in {cache.root}"
