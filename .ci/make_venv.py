"""`make_venv.py FOLDER PYTHON RESOLUTION` installs this project and its tests' packages in FOLDER/venv.

PYTHON is a full version, which comes from conda-forge as those of the environments do. RESOLUTION is `highest`, or
`lowest-direct` for the lower bounds in pyproject.toml.
"""

import sys
from pathlib import Path

from pytest_tfcompat.envs import conda
from pytest_tfcompat.envs.installer import installer_in

PROJECT = Path(__file__).resolve().parents[1]


def main(folder: Path, version: str, resolution: str) -> None:
    (prefix := folder / "python").mkdir(parents=True)
    conda.interpreter(version, print).build(prefix)
    with installer_in(folder, f"Cannot install the project on Python {version}") as installer:
        python = installer.create(folder / "venv", conda.python_in(prefix))
        options = PROJECT / "pyproject.toml", f"--resolution={resolution}"
        # In two steps, so that a package of the tests cannot lift one of the product's above its lower bound.
        pins = installer.resolve(python, installer.resolve(python, "", *options), *options, "--extra=test")
        print(" ".join(pins.split()))
        installer.install(python, f"{pins}\n-e {PROJECT.as_uri()}", "--compile-bytecode")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), *sys.argv[2:])
