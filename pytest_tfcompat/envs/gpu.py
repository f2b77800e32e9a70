"""Whether this machine can run a release's GPU build, decided before any download, and where its CUDA comes from."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from packaging.version import InvalidVersion, Version

from pytest_tfcompat.envs import conda
from pytest_tfcompat.envs.cache import Blueprint, Progress
from pytest_tfcompat.envs.children import ChildFailed, run_child
from pytest_tfcompat.envs.matrix import Release, releases
from pytest_tfcompat.errors import CouldNotRun
from pytest_tfcompat.files import cache_folder

Purpose = Literal["run", "build"]

# From this CUDA version on: the oldest Linux driver that runs it.
_OLDEST_DRIVER = {
    "8.0": "375.26",
    "9.0": "384.81",
    "10.0": "410.48",
    "10.1": "418.39",
    "11.0": "450.80.02",
    "12.0": "525.60.13",
    "13.0": "580",
}
# From this TensorFlow on: the newest major compute capability that its builds have kernels for. Kernels also run on
# later minor versions. On a later major one the driver compiles each again, which can take half an hour.
_NEWEST_CARD = {"0": "6", "1.5": "7", "2.4": "8", "2.16": "9"}
# The same for the oldest compute capability.
_OLDEST_CARD = {"0": "3.0", "1.13": "3.5", "2.15": "5.0", "2.17": "6.0"}
# The CUDA versions that conda-forge has, each with its cuDNN that is nearest to TensorFlow's and no older.
_CONDA_CUDNN = {"10.0": "7.6", "10.1": "7.6", "11.0": "8.0", "11.2": "8.1", "11.8": "8.9"}
_USE_CPU = "Run this lane on a machine with an NVIDIA GPU, or use the CPU lane."


class NoCard(CouldNotRun):
    """The machine has no driver, or the driver shows no card."""


@dataclass(frozen=True)
class Card:
    """`capability` is None where the driver is too old to report it."""

    name: str
    driver: Version
    capability: Version | None


def visible_cards() -> list[Card]:
    """The cards that a worker would see. Raises NoCard if there is none."""
    program = shutil.which("nvidia-smi")
    if program is None:
        raise NoCard(f"No GPU: there is no NVIDIA driver here (nvidia-smi is not on PATH). {_USE_CPU}")

    def query(fields: str) -> list[list[str]]:
        command = [program, f"--query-gpu={fields}", "--format=csv,noheader"]
        output = run_child(
            command, os.environ, Path(program).parent, "No GPU: the NVIDIA driver does not answer", _USE_CPU
        )
        return [row for line in output.splitlines() if len(row := [*map(str.strip, line.split(","))]) >= 4]

    try:
        rows = query("index,uuid,name,driver_version,compute_cap")
    except ChildFailed:
        rows = query("index,uuid,name,driver_version")
    chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
    if chosen is not None and "MIG-" not in chosen:
        names = [name.strip() for name in chosen.split(",") if name.strip()]
        rows = [row for row in rows if row[0] in names or row[1].startswith(tuple(names))]
    if not rows:
        cause = "the driver lists no card" if chosen is None else f"CUDA_VISIBLE_DEVICES={chosen!r} selects no card"
        raise NoCard(f"No GPU: {cause}. {_USE_CPU}")
    return [Card(row[2], _version(row[3]) or Version("0"), _version("".join(row[4:]))) for row in rows]


def cards_for(purpose: Purpose) -> list[Card]:
    """The visible cards. An environment that is only built, as for a runner's image, needs none."""
    try:
        return visible_cards()
    except NoCard:
        if purpose == "run":
            raise
        return []


def require_fit(release: Release, cards: list[Card]) -> None:
    """Raise unless the driver is new enough for the release's CUDA, and each card of a generation that it knows."""
    needs = f"TensorFlow {release.series} uses CUDA {release.cuda}"
    for card in cards:
        driver = _since(_OLDEST_DRIVER, release.cuda)
        if card.driver < Version(driver):
            raise CouldNotRun(
                f"{needs}, which needs NVIDIA driver {driver} or later; this is {card.driver}. Upgrade it."
            )
        if card.capability and card.capability < Version(oldest := _since(_OLDEST_CARD, release.series)):
            raise CouldNotRun(
                f"{needs}, and the {card.name} (compute capability {card.capability}) is too old for it. "
                f"Use a card of capability {oldest} or later, or an earlier TensorFlow."
            )
        if not _knows(release, card):
            fitting = [each.series for each in releases() if _knows(each, card)]
            instead = f", or TensorFlow {fitting[0]} or later" if fitting else ""
            raise CouldNotRun(
                f"{needs}, and the {card.name} (compute capability {card.capability}) is too new for it. "
                f"Use a card of capability {_since(_NEWEST_CARD, release.series)}.x or older{instead}."
            )


def links_the_driver(version: Version) -> bool:
    """Whether its GPU build cannot even be imported without NVIDIA's driver."""
    return version < Version("1.14.0a0")


def libraries(release: Release, progress: Progress) -> Blueprint | None:
    """conda-forge's CUDA and cuDNN, or None where pip brings them or the machine has them. Raises if nobody does."""
    if "[and-cuda]" in release.gpu_distribution:
        return None
    if release.cuda not in _CONDA_CUDNN:
        _require_system_libraries(release)
        return None
    cudnn = _CONDA_CUDNN[release.cuda]
    specs = [f"cudatoolkit {release.cuda}.*", f"cudnn {cudnn}.*"]
    return conda.packages(
        f"cuda-{release.cuda}-{cudnn}", f"CUDA {release.cuda} and cuDNN {cudnn}", specs, 3 * 10**9, progress
    )


def variables(site: Path, conda_prefix: Path | None) -> dict[str, str]:
    """Where TensorFlow finds the libraries, ptxas and libdevice. Several releases miss pip's without this."""
    folders = [conda_prefix / "lib"] if conda_prefix else sorted(site.glob("nvidia/*/lib"))
    found = {"LD_LIBRARY_PATH": os.pathsep.join(map(str, folders))} if folders else {}
    if tools := (site / "nvidia/cuda_nvcc" if (site / "nvidia/cuda_nvcc").is_dir() else conda_prefix):
        found |= {"PATH": str(tools / "bin"), "XLA_FLAGS": f'--xla_gpu_cuda_data_dir="{tools}"'}
    # The driver's compiled kernels would otherwise be thrown away with each worker's HOME.
    return found | ({} if "CUDA_CACHE_PATH" in os.environ else {"CUDA_CACHE_PATH": str(cache_folder() / "kernels")})


def _require_system_libraries(release: Release) -> None:
    names = [
        f"libcudart.so.{release.cuda}",
        f"libcublas.so.{release.cuda}",
        f"libcudnn.so.{Version(release.cudnn).major}",
    ]
    run_child(
        [sys.executable, "-I", "-c", _LOAD, *names],
        os.environ,
        Path(sys.prefix),
        f"TensorFlow {release.series} needs CUDA {release.cuda} and cuDNN {release.cudnn}, which no package index has",
        "Install them on this machine and put their folders on LD_LIBRARY_PATH.",
    )


_LOAD = """
import ctypes, sys
try:
    for name in sys.argv[1:]:
        ctypes.CDLL(name)
except OSError as error:
    sys.exit(str(error))
"""


def _knows(release: Release, card: Card) -> bool:
    return card.capability is None or card.capability.major <= int(_since(_NEWEST_CARD, release.series))


def _since(table: dict[str, str], version: str) -> str:
    return [value for first, value in table.items() if Version(first) <= Version(version)][-1]


def _version(text: str) -> Version | None:
    try:
        return Version(text)
    except InvalidVersion:
        return None
