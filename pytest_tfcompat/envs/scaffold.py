"""What `tfcompat init` gives a project."""

import importlib.metadata
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from pytest_tfcompat import files
from pytest_tfcompat.envs.inspection import TENSORFLOW_NAMES
from pytest_tfcompat.envs.lanes import lane_name, lane_sections
from pytest_tfcompat.envs.naming import EnvSpec, InvalidEnvSpec, parse_list
from pytest_tfcompat.errors import TfcompatError

CASES = "tf_cases"
WORKFLOW = ".github/workflows/tfcompat.yml"
TESTS_WORKFLOW = ".github/workflows/tfcompat-tests.yml"

_NAME = "pytest-tfcompat"
_CONFIG = """\
# The releases that `pytest --tfcompat` runs, and where it finds your cases.
envs = {envs}
paths = ["{cases}"]

# What your cases import besides TensorFlow: packages, or "." for this project.
# with = ["."]
"""
_TESTS_CONFIG = """\
# The releases that `pytest --tfcompat-tests` runs your tests on.
envs = {envs}

# What your tests import besides TensorFlow and the dependencies that your project declares.
# with = ["mock"]
"""
# By whether the lanes run tests. A tox file that starts so is ours.
_HEADINGS = {
    False: "# TensorFlow lanes. Each writes results/<lane>.json and .xml.",
    True: "# Your tests on each TensorFlow release. A lane writes results/<lane>.json and .xml.",
}
_TOX = """\
{heading}
[tox]
requires =
    tox>=4.22
    tox-uv>=1.16
env_list = {lanes}

[testenv]
package = skip
deps = {source}

{sections}"""
# How the workflow for tests differs from our own.
_FOR_TESTS = {
    "name: TensorFlow lanes": "name: Tests on each TensorFlow",
    "group: tfcompat-": "group: tfcompat-tests-",
    "key: tfcompat-": "key: tfcompat-tests-",
    "'matrix/locks/*'": "'setup.*', '*requirements*.txt'",
    "      - run: tox run -e baselines\n": "",
}


def scaffold(root: Path, specs: Sequence[EnvSpec], source: str, cases: str | None) -> dict[str, str]:
    """The text of each file, by its path in the project. `cases` is the folder of an existing configuration."""
    contents = {}
    if cases is None:
        cases = CASES
        contents["tfcompat.toml"] = _CONFIG.format(envs=json.dumps([spec.label for spec in specs]), cases=cases)
    starter = files.shipped("cases") / "starter/first.py"
    # The baseline belongs to our first case. Beside another file of that name it would only be wrong.
    if not os.path.lexists(root / cases / starter.name):
        contents[f"{cases}/first.json"] = files.read_text(starter.with_suffix(".json"))
    contents[f"{cases}/first.py"] = files.read_text(starter)
    return contents | _lanes(root, specs, source, tests=False)


def scaffold_for_tests(
    root: Path, specs: Sequence[EnvSpec], source: str, *, is_configured: bool, watch: bool
) -> dict[str, str]:
    """As `scaffold`, for lanes that run the project's ordinary tests. The two can stand side by side."""
    config = _TESTS_CONFIG.format(envs=json.dumps([spec.label for spec in specs]))
    return ({} if is_configured else {"tfcompat.toml": config}) | _lanes(root, specs, source, tests=True, watch=watch)


def _lanes(root: Path, specs: Sequence[EnvSpec], source: str, *, tests: bool, watch: bool = False) -> dict[str, str]:
    if unfit := [spec for spec in specs if spec.kind != "release"]:
        raise InvalidEnvSpec(
            f"{unfit[0]} cannot have a lane. Name releases, as in --tf 1.15,2.15; nightly gets one anyway."
        )
    tox_file = tox_file_for(root, tests=tests)
    tox = _TOX.format(
        heading=_HEADINGS[tests],
        lanes=", ".join(lane_name(spec, "cpu") for spec in specs),
        source=re.sub(r"[#{}]", r"\\\g<0>", source),
        sections=lane_sections(specs, specs, tox_file, tests=tests, watch=watch),
    )
    workflow = files.read_text(files.shipped(WORKFLOW))
    for old, new in {
        "TOX_CONFIG_FILE: tox.ini": f"TOX_CONFIG_FILE: {tox_file}",
        **(_FOR_TESTS if tests else {}),
    }.items():
        workflow = workflow.replace(old, new)
    return {tox_file: tox, TESTS_WORKFLOW if tests else WORKFLOW: workflow}


def default_releases() -> list[EnvSpec]:
    """From the TensorFlow that is installed here, or else the last with Keras 2, to the newest."""
    for name in TENSORFLOW_NAMES:
        try:
            return parse_list(".".join(importlib.metadata.version(name).split(".")[:2]) + ",latest")
        except (importlib.metadata.PackageNotFoundError, InvalidEnvSpec):
            continue
    return parse_list("2.15,latest")


def requirement_for(source: str | None) -> str:
    """A requirement that installs this tool: from `source` (a URL or a path), or else from where this copy came."""
    if source is not None:
        if os.path.exists(source):
            return f"{_NAME} @ {Path(source).resolve().as_uri()}"
        if not re.fullmatch(r"[a-z+]+://\S+", source):
            raise TfcompatError(f"--source {source!r} is neither a path nor a URL. Give one that pip can install.")
        return f"{_NAME} @ {source}"
    distribution = importlib.metadata.distribution(_NAME)
    origin = json.loads(distribution.read_text("direct_url.json") or "{}")
    if not origin:  # It came by name, from an index of the user's.
        return f"{_NAME}=={distribution.version}"
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return f"{_NAME} @ {url}" + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")


def tox_file_for(root: Path, *, tests: bool = False) -> str:
    """Where the lanes go: tox.ini, unless that would replace or hide the project's own tox settings."""

    def text(name: str) -> str:
        return files.read_loosely(root / name) if (root / name).is_file() else ""

    if os.path.lexists(root / "tox.ini"):
        taken = not text("tox.ini").startswith(_HEADINGS[tests])
    else:
        taken = (
            (root / "tox.toml").exists() or "[tool.tox" in text("pyproject.toml") or "[tox:tox]" in text("setup.cfg")
        )
    return "tox.ini" if not taken else "tox-tfcompat-tests.ini" if tests else "tox-tfcompat.ini"
