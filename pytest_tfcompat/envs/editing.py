"""Changing the matrix in a checkout: writing locks, and adding a published release."""

import datetime
import re

import msgspec
import tomlkit
from packaging.version import Version

from pytest_tfcompat import files
from pytest_tfcompat.envs import conda, matrix, published
from pytest_tfcompat.envs.cache import Cache, Progress
from pytest_tfcompat.envs.installer import installer_in
from pytest_tfcompat.envs.lanes import own_tox_ini
from pytest_tfcompat.envs.matrix import LOCKED_PLATFORM, Release
from pytest_tfcompat.envs.recipe import Recipe, first_upload, recipe_for, resolve
from pytest_tfcompat.errors import CouldNotRun, TfcompatError
from pytest_tfcompat.model.setup import TF_KERAS, Setup

# The end of a wheel's file name on each platform.
_WHEEL_TAGS = {
    LOCKED_PLATFORM: r"manylinux\w*_x86_64",
    "linux-arm64": r"manylinux\w*_aarch64",
    "macos-x86_64": r"macosx\w*_x86_64",
    "macos-arm64": r"macosx\w*_arm64",
    "windows-x86_64": r"win_amd64",
}


def require_checkout() -> None:
    if not files.is_checkout():
        raise TfcompatError(
            "The matrix can be changed only in a checkout of pytest-tfcompat. To run another release, name it in full, "
            "as in --tf 1.15.2."
        )
    if matrix.this_platform() != LOCKED_PLATFORM:
        raise CouldNotRun(f"Locks are made on {LOCKED_PLATFORM}. Run this command there.")


def header(recipe: Recipe) -> str:
    """A lock's first lines. They restate its recipe, so that a test can tell when the lock is out of date."""
    return (
        '# "format": 1. Written by `tfcompat env lock`.\n'
        f"# {' '.join(recipe.requirements)} as of {recipe.date}, for Python {recipe.python} on {LOCKED_PLATFORM}\n"
    )


def write_locks(wanted: dict[Setup, Release], progress: Progress) -> None:
    """Resolve each environment, without installing it. Nothing is written unless all of them resolve."""
    cache = Cache.from_environment()
    locks = {}
    for env_id, release in wanted.items():
        recipe = recipe_for(env_id, release, release.date)
        python = cache.use(conda.interpreter(recipe.python, progress), progress)
        with python as prefix, installer_in(None, f"Cannot lock {env_id}") as installer:
            progress(f"Locking {env_id}")
            locks[env_id] = header(recipe) + resolve(recipe, conda.python_in(prefix), installer)
    for env_id, lock in locks.items():
        files.write_atomically(matrix.lock_path(env_id), lock)


def add_release(version: Version, given: dict[str, str], progress: Progress) -> Release:
    """Lock `version` for both devices and enter it in the table and tox.ini, in place of an earlier patch.

    `given` may set `python`, `cuda` and `cudnn`. Whatever the index cannot tell is taken from the release before.
    """
    replaced = matrix.release_of(version)
    if version.is_prerelease or (replaced and version < replaced.version):
        raise TfcompatError(f"The matrix holds the last patch of each series. Run {version} with --tf {version}.")
    release = _from_index(version, msgspec.structs.replace(matrix.nearest_release(version), **given))
    write_locks({env_id: release for env_id in (*release.ids("cpu"), *release.ids("gpu"))}, progress)
    release = msgspec.structs.replace(release, **matrix.locked_cuda(release) | given)
    others = [each for each in matrix.releases() if each is not replaced]
    head = files.read_text(matrix.table_path()).partition("[[release]]")[0]
    entries = [_as_toml(each) for each in sorted([*others, release], key=lambda each: each.version)]
    files.write_atomically(matrix.table_path(), head + tomlkit.dumps({"release": entries}))
    matrix.releases.cache_clear()
    files.write_atomically(*own_tox_ini())
    if replaced and replaced.version != version:
        for env_id in (*replaced.ids("cpu"), *replaced.ids("gpu")):
            matrix.lock_path(env_id).unlink(missing_ok=True)
    return release


def _from_index(version: Version, model: Release) -> Release:
    uploads = {
        each: wheels
        for each, wheels in published.wheels("tensorflow").items()
        if _same_series(each, version) and each <= version
    }
    if version not in uploads:
        raise TfcompatError(f"The package index has no TensorFlow {version}. Check the number.")
    tag = "-cp{}{}-".format(*model.python.split("."))
    names = [wheel.filename for wheel in uploads[version] if tag in wheel.filename]
    platforms = tuple(name for name, pattern in _WHEEL_TAGS.items() if any(re.search(pattern, each) for each in names))
    if LOCKED_PLATFORM not in platforms:
        raise TfcompatError(
            f"TensorFlow {version} has no Linux wheel for Python {model.python}. Give another --python."
        )
    dates = {each: first_upload(wheel.upload_time for wheel in uploads[each]) for each in sorted(uploads)}
    has_variant = version >= Version("2.16")
    keras = [each for each in published.wheels(TF_KERAS) if _same_series(each, version)] if has_variant else []
    return msgspec.structs.replace(
        model,
        version=version,
        date=dates.pop(version),
        platforms=platforms,
        landmark=model.landmark and _same_series(model.version, version),
        tf_keras=str(max(keras)) if keras else "",
        patches=dates,
    )


def _same_series(candidate: Version, version: Version) -> bool:
    return not candidate.is_prerelease and candidate.release[:2] == version.release[:2]


def _as_toml(release: Release) -> dict[str, object]:
    fields: dict[str, object] = msgspec.to_builtins(release, builtin_types=[datetime.date], enc_hook=str)
    if release.patches:
        fields["patches"] = patches = tomlkit.inline_table()
        patches.update({str(patch): day for patch, day in release.patches.items()})
    return fields
