"""From a name to a working environment."""

import datetime
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.version import Version

from pytest_tfcompat import files
from pytest_tfcompat.envs import conda, gpu, inspection, matrix, recipe
from pytest_tfcompat.envs.cache import Blueprint, Cache, Progress, digest
from pytest_tfcompat.envs.environment import Environment
from pytest_tfcompat.envs.extras import Extras, read_extras
from pytest_tfcompat.envs.installer import installer_in, site_packages, venv_python
from pytest_tfcompat.envs.layer import open_layer
from pytest_tfcompat.envs.naming import EnvSpec, InvalidEnvSpec
from pytest_tfcompat.envs.pinning import open_pinned
from pytest_tfcompat.errors import CouldNotRun
from pytest_tfcompat.model.setup import Device, EnvInfo, Setup
from pytest_tfcompat.wording.text import inert

__all__ = ["Environment", "Extras", "discard", "entry_name", "is_cached", "open_environment", "to_stderr"]

_LOCK = "tfcompat-lock.txt"
_NO_EXTRAS = Extras()


def to_stderr(line: str) -> None:
    print(inert(line), file=sys.stderr, flush=True)


@contextmanager
def open_environment(
    spec: EnvSpec,
    device: Device = "cpu",
    extras: Extras = _NO_EXTRAS,
    progress: Progress = to_stderr,
    purpose: gpu.Purpose = "run",
) -> Iterator[Environment]:
    """The environment, built on first use and safe from eviction until exit.

    Raises CouldNotRun where this machine cannot provide it, and TfcompatError for a bad name or requirement. Whatever
    can be checked without a download is checked first.
    """
    cache = Cache.from_environment()
    requirements = read_extras(extras)
    with ExitStack() as stack:
        if plan := _plan(spec, device):
            environment = _open_built(plan, cache, stack, progress, purpose)
        else:
            if device == "gpu":
                gpu.cards_for(purpose)
            environment = inspection.own_environment(spec.path or Path(sys.executable), spec.variant, device)
        if spec.pins:
            environment = stack.enter_context(open_pinned(environment, spec.pins, cache, progress))
        yield stack.enter_context(open_layer(environment, requirements, cache, progress)) if extras else environment


def entry_name(spec: EnvSpec, device: Device = "cpu") -> str | None:
    """Its name in the cache. None for a Python of the user's."""
    plan = _plan(spec, device)
    return plan.name if plan else None


def is_cached(spec: EnvSpec, device: Device = "cpu") -> bool:
    name = entry_name(spec, device)
    return name is not None and Cache.from_environment().has(name)


def discard(spec: EnvSpec, device: Device = "cpu") -> bool:
    """Remove a cached environment, unless a run is using it. Returns whether it is gone."""
    name = entry_name(spec, device)
    cache = Cache.from_environment()
    try:
        return name is None or cache.remove(name)
    except OSError as error:
        raise CouldNotRun(f"Cannot remove {spec} from {cache.root}: {error.strerror}. Check its permissions.") from None


@dataclass(frozen=True)
class _Plan:
    """An environment that we build. `release` is the nearest in the matrix, and `lock` is empty outside it."""

    spec: EnvSpec
    device: Device
    release: matrix.Release
    recipe: recipe.Recipe
    lock: str

    @property
    def title(self) -> str:
        return str(self.spec.known_id(self.device) or f"{self.spec}-{self.device}")

    @property
    def name(self) -> str:
        day = datetime.datetime.now(datetime.timezone.utc).date() if self.spec.kind == "nightly" else ""
        return f"tf-{self.title}-{digest(self.recipe.python, self.lock or self.recipe, day)}"


def _plan(spec: EnvSpec, device: Device) -> _Plan | None:
    """Pins lie in a layer, so their setups share the release's plan."""
    machine, spec = matrix.this_platform(), spec.unpinned
    if spec.kind == "nightly":
        release = matrix.releases()[-1]
        return _Plan(spec, device, release, recipe.nightly_recipe(spec.variant, device, release), "")
    env_id = spec.known_id(device)
    if env_id is None:
        return None
    release = matrix.nearest_release(env_id.version)
    date = release.date_of(env_id.version)
    path = matrix.lock_path(env_id)
    is_locked = machine == matrix.LOCKED_PLATFORM and path.is_file()
    lock = re.sub(r"(?m)^#.*\n", "", files.read_text(path)) if is_locked else ""
    return _Plan(spec, device, release, recipe.recipe_for(env_id, release, date, machine), lock)


def _open_built(plan: _Plan, cache: Cache, stack: ExitStack, progress: Progress, purpose: gpu.Purpose) -> Environment:
    matrix.require_build(plan.release, plan.device, matrix.this_platform())
    libraries, can_import = None, True
    if plan.device == "gpu":
        gpu.require_fit(plan.release, cards := gpu.cards_for(purpose))
        can_import = bool(cards) or not gpu.links_the_driver(plan.release.version)
        libraries = gpu.libraries(plan.release, progress)
    wanted = plan.recipe if cache.has(plan.name) else _dated(plan)
    prefix = stack.enter_context(cache.use(conda.interpreter(wanted.python, progress), progress))
    cuda = stack.enter_context(cache.use(libraries, progress)) if libraries else None
    title = f"TensorFlow {plan.title}"

    def build(folder: Path) -> None:
        progress(f"Installing {title}" + ("" if plan.lock else f", resolved as of {wanted.date or 'today'}"))
        with installer_in(folder, f"Cannot install {title}") as installer:
            python = installer.create(folder, conda.python_in(prefix))
            lock = plan.lock or recipe.resolve(wanted if wanted.date else _dated(plan), python, installer)
            installer.install(python, lock, *(["--require-hashes"] if plan.lock else []))
        files.write_atomically(folder / _LOCK, lock)
        if can_import:
            inspection.check_imports(_environment(plan, folder, cuda))

    # Unpacked sizes grow from 0.3 GB at 1.0 to 1.5 GB; pip's CUDA libraries add about 4.
    estimate = (0.5 if plan.release.version.major < 2 else 1) + (3 if plan.device == "gpu" and not cuda else 0)
    folder = stack.enter_context(cache.use(Blueprint(plan.name, title, int(estimate * 1e9), build), progress))
    return _environment(plan, folder, cuda)


def _dated(plan: _Plan) -> recipe.Recipe:
    """The recipe with its release date, which only the index knows for a version that the table does not list."""
    if plan.recipe.date or plan.spec.version is None:
        return plan.recipe
    with installer_in(None, f"Cannot look TensorFlow {plan.spec.version} up") as installer:
        date = recipe.upload_date(plan.spec.version, plan.recipe.python, installer)
    if date is None:
        raise InvalidEnvSpec(
            f"The package index has no TensorFlow {plan.spec.version} for Python {plan.recipe.python}. "
            "See `tfcompat env list`."
        )
    return replace(plan.recipe, date=date)


def _environment(plan: _Plan, folder: Path, cuda: Path | None) -> Environment:
    packages = matrix.pins(plan.lock or files.read_text(folder / _LOCK))
    version = plan.spec.version or Version(
        next(packages[name] for name in inspection.TENSORFLOW_NAMES if name in packages)
    )
    env_id = Setup(version, plan.spec.variant, plan.device)
    site = site_packages(folder)
    return Environment(
        venv_python(folder),
        env_id,
        EnvInfo(str(env_id), str(version), plan.recipe.python, plan.device, packages),
        needs=gpu.variables(site, cuda) if plan.device == "gpu" else {},
        site=(site,),
    )
