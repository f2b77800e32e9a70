"""Cache entries that come from conda-forge: every CPython, and the CUDA libraries of older releases."""

import os
import shutil
import sys
from pathlib import Path

from pytest_tfcompat.envs.cache import Blueprint, Progress
from pytest_tfcompat.envs.children import run_child
from pytest_tfcompat.envs.indexes import conda_channel, installer_variables
from pytest_tfcompat.envs.installer import installer_in


def interpreter(version: str, progress: Progress) -> Blueprint:
    minor = int(version.split(".")[1])
    build = "*cpython" if minor < 13 else f"*_cp3{minor}"  # Neither PyPy, nor a build without the GIL.
    return packages(f"python-{version}", f"Python {version}", [f"python =={version} {build}"], 250 * 10**6, progress)


def python_in(prefix: Path) -> Path:
    return prefix / ("python.exe" if sys.platform == "win32" else "bin/python")


def packages(name: str, title: str, specs: list[str], estimate: int, progress: Progress) -> Blueprint:
    def build(folder: Path) -> None:
        progress(f"Installing {title}")
        # In a child, because rattler starts threads that cannot be interrupted and reads certificates only at start.
        with installer_in(folder, f"Cannot install {title} from conda-forge") as installer:
            run_child(
                [sys.executable, "-m", "pytest_tfcompat.envs.conda_child", conda_channel(), folder, *specs],
                {**installer_variables(), "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                installer.scratch,
                installer.failure,
                "Check the network, or name a mirror of conda-forge in TFCOMPAT_CONDA_CHANNEL.",
            )
        for archive in list(folder.glob("lib/**/libpython*.a")):  # Half of an old Python's size; only for embedding.
            archive.unlink()
        for bitcode in folder.glob("lib/libdevice*.bc"):  # XLA looks for it where NVIDIA's installer puts it.
            (folder / "nvvm/libdevice").mkdir(parents=True, exist_ok=True)
            shutil.copy(bitcode, folder / "nvvm/libdevice")

    return Blueprint(name, title, estimate, build)
