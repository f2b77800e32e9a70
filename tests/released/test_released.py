"""What commit 176c518 wrote and accepted still works. Its samples, beside this file, are never written again."""

import ast
import json
import shlex
import shutil
from pathlib import Path

import click
import pytest

from pytest_tfcompat.cli import tfcompat
from pytest_tfcompat.config import load_config
from pytest_tfcompat.model.baseline import dump_baseline, parse_baseline

SAMPLES = Path(__file__).parent
CASE = "checks/activations.py::case_hard_sigmoid"
# The command line that wrote each file in reports/.
REPORTS = {
    "report": "report 2.15 2.22 --symbol hard_sigmoid,tf.keras.Input,tf.keras.dtensor",
    "scan": "scan 2.15 2.22 train.py",
    "explain": "explain \"AttributeError: '_TfDeviceCaptureOp' object has no attribute 'node_def'\"",
    "merge": "merge lane.json",
    "env": "env list 2.15",
}


@pytest.fixture
def answer(project, command):
    """Runs a command line in a copy of the sample project, upgraded as the changelog says, and returns its JSON."""
    shutil.copytree(SAMPLES / "project", project.path, dirs_exist_ok=True)
    code, _, literal = Path("checks/activations.py").read_text().partition("TFCOMPAT = ")
    options = ast.literal_eval(literal)["case_hard_sigmoid"]
    [pattern] = options.pop("patterns")
    step = {"release": pattern.pop("crosses"), "package": "keras", "title": "The slope of hard_sigmoid"}
    options["steps"] = [
        {
            **step,
            "cause": "Keras 3 uses 1/6 where Keras 2 used 0.2.",
            "fixes": ["fix_hard_sigmoid"],
            "patterns": [pattern],
        }
    ]
    Path("checks/activations.py").write_text(f"{code}TFCOMPAT_hard_sigmoid = {options!r}\n")
    return lambda line: json.loads(command(*shlex.split(line), "--format", "json").stdout)


def fields(data, path=""):
    """Each field's path and type. Recorded values and tables of names are data, so they are not entered."""
    if path.endswith((".value", ".differences[].before", ".differences[].after")):
        return {path}
    found = {f"{path}: {type(data).__name__}"}
    if isinstance(data, dict) and not path.endswith((".packages", ".coverage")):
        found = found.union(*(fields(value, f"{path}.{key}") for key, value in data.items()))
    return found.union(*(fields(item, f"{path}[]") for item in data)) if isinstance(data, list) else found


@pytest.mark.parametrize("name", REPORTS)
def test_every_json_field_is_still_there(answer, name):
    released = fields(json.loads((SAMPLES / "reports" / f"{name}.json").read_text()))
    assert len(released) > 10
    assert released - fields(answer(REPORTS[name])) == set()


def test_every_flag_is_still_there(pytester):
    plugin = pytester.runpytest("--help").stdout.str().replace("=", " ").replace(",", " ").split()
    lines = [line.split() for line in (SAMPLES / "flags.txt").read_text().splitlines()]
    assert len(lines) > 80
    for program, *names, flag in lines:
        command = tfcompat
        for name in names:
            command = command.get_command(click.Context(command), name)
        flags = [each for option in command.params for each in (*option.opts, *option.secondary_opts)]
        assert flag in (plugin if program == "pytest" else flags), names


def test_the_baseline_is_fresh_and_the_shard_records_it_byte_for_byte(answer, command):
    path = Path("checks/activations.json")
    released = path.read_text()
    assert dump_baseline(parse_baseline(released)) == released
    assert command("sweep", "--check").returncode == 0
    path.unlink()
    assert command("merge", "lane.json", "--record", "--check", "--expect", "2.15,2.22").returncode == 0
    assert path.read_text() == released


def test_the_case_file_still_gives_its_cause_fix_and_pattern(answer):
    [change] = [change for change in answer("scan 2.15 2.22 train.py")["changes"] if change["id"] == CASE]
    assert (change["line"], change["title"]) == (3, "The slope of hard_sigmoid")
    assert change["cause"] == "Keras 3 uses 1/6 where Keras 2 used 0.2."
    assert change["fix"]["advice"] == "Write the old formula out."


def test_a_case_file_that_was_not_upgraded_is_told_how(project, command):
    shutil.copytree(SAMPLES / "project", project.path, dirs_exist_ok=True)
    result = command("scan", "2.15", "2.22", "train.py")
    assert result.returncode == 2
    assert "activations.py:17: TFCOMPAT for a whole file is no longer read" in " ".join(result.stderr.split())


def test_every_accepted_id_still_names_its_change(answer):
    changes = [change for end in ("2.16", "2.22") for change in answer(f"report 2.15 {end}")["changes"]]
    assert {change["id"]: change["accepted"] for change in changes if "accepted" in change} == load_config().accept
