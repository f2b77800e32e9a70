"""The release table, `matrix/releases.toml`, and what can be said about an environment without building it."""

import datetime
import platform
import re
import sys
from functools import cache
from pathlib import Path

import msgspec
from packaging.version import Version

from pytest_tfcompat import files
from pytest_tfcompat.errors import CouldNotRun, TfcompatError
from pytest_tfcompat.model.setup import TF_KERAS, Device, EnvInfo, Setup

LOCKED_PLATFORM = "linux-x86_64"
_PIN = re.compile(r"^([a-z0-9-]+)==([^\s;\\]+)", re.MULTILINE)


class Release(msgspec.Struct, frozen=True, kw_only=True, rename="kebab", omit_defaults=True):
    """One series, represented by its last patch. The head of releases.toml explains each field."""

    version: Version
    date: datetime.date
    python: str
    distribution: str
    gpu_distribution: str
    cuda: str
    cudnn: str
    platforms: tuple[str, ...]
    landmark: bool = False
    tf_keras: str = ""
    also: tuple[str, ...] = ()
    gpu_also: tuple[str, ...] = ()
    patches: dict[Version, datetime.date] = {}

    @property
    def series(self) -> str:
        return Setup(self.version).series

    @property
    def versions(self) -> list[Version]:
        """Every patch of the series that can be installed, oldest first, ending with `version`."""
        return sorted([*self.patches, self.version])

    def date_of(self, version: Version) -> datetime.date | None:
        return self.date if version == self.version else self.patches.get(version)

    def ids(self, device: Device = "cpu") -> list[Setup]:
        return [Setup(self.version, variant, device) for variant in (["", TF_KERAS] if self.tf_keras else [""])]


class _Table(msgspec.Struct):
    release: tuple[Release, ...]


def table_path() -> Path:
    return files.shipped("matrix") / "releases.toml"


@cache
def releases() -> tuple[Release, ...]:
    """The matrix, oldest first."""
    path = table_path()
    data = files.read_toml(path)
    if data.get("format") != 1:
        raise TfcompatError(f"{path} has format {data.get('format')!r}, and we read 1. Upgrade pytest-tfcompat.")
    try:
        table = msgspec.convert(data, _Table, dec_hook=lambda _, text: Version(text))
    except msgspec.ValidationError as error:
        raise TfcompatError(f"{path} is not a release table: {error}. Correct that entry.") from None
    return tuple(sorted(table.release, key=lambda release: release.version))


def release_of(version: Version) -> Release | None:
    """The matrix's entry for the series that `version` belongs to."""
    series = (version.major, version.minor)
    return next((each for each in releases() if (each.version.major, each.version.minor) == series), None)


def nearest_release(version: Version) -> Release:
    """The entry for this series, or else the last one before it."""
    return release_of(version) or next((each for each in releases()[::-1] if each.version < version), releases()[0])


def matrix_ids(device: Device = "cpu") -> list[Setup]:
    """Every series and variant, sorted."""
    return [env_id for release in releases() for env_id in release.ids(device)]


def lock_path(env_id: Setup) -> Path:
    return files.shipped("matrix") / "locks" / f"{env_id}.txt"


def pins(lock: str) -> dict[str, str]:
    """The version of each package in the text of a lock."""
    return dict(_PIN.findall(lock))


def describe(env_id: Setup) -> EnvInfo:
    """What is known offline. Outside the matrix there are no packages, and outside its series no Python either."""
    release = release_of(env_id.version)
    lock = lock_path(Setup(env_id.version, env_id.variant, env_id.device))
    pinned = {pin.package: str(pin.version) for pin in env_id.pins}
    return EnvInfo(
        id=str(env_id),
        tensorflow=str(env_id.version),
        python=release.python if release else "",
        device=env_id.device,
        packages=pins(files.read_text(lock)) | pinned if lock.is_file() else {},
    )


def locked_cuda(release: Release) -> dict[str, str]:
    """The `cuda` and `cudnn` series that its GPU lock holds. Empty where pip does not bring them."""
    packages = describe(release.ids("gpu")[0]).packages
    return {
        field: ".".join(version.split(".")[:2])
        for field, library in (("cuda", "nvidia-cuda-runtime"), ("cudnn", "nvidia-cudnn"))
        for name, version in packages.items()
        if re.fullmatch(rf"{library}(-cu\d+)?", name)
    }


def this_platform() -> str:
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    machine = platform.machine().lower()
    return f"{system}-{ {'amd64': 'x86_64', 'aarch64': 'arm64'}.get(machine, machine) }"


def require_build(release: Release, device: Device, machine: str) -> None:
    """Raise, naming the releases that would work, unless this one can be installed on `machine`."""
    if device == "gpu" and machine != LOCKED_PLATFORM:
        raise CouldNotRun(f"GPU lanes need {LOCKED_PLATFORM}, and this is {machine}. Use the CPU lane here.")
    if machine not in release.platforms:
        available = ", ".join(each.series for each in releases() if machine in each.platforms)
        raise CouldNotRun(
            f"TensorFlow {release.series} has no wheel for {machine}. "
            + (f"These releases do: {available}. " if available else "No release has one. ")
            + f"Run it on {LOCKED_PLATFORM} (a container will do), or read the recorded results with `tfcompat report`."
        )
