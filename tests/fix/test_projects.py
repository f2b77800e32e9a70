"""Whole projects: `before/` must become `after/`. A module of shims is empty there, as its text is the shims' own."""

import ast
import json
import subprocess
from pathlib import Path

import pytest

from pytest_tfcompat.envs.naming import parse_spec
from pytest_tfcompat.envs.provision import open_environment
from pytest_tfcompat.files import read_toml

PROJECTS = {path.parent.name: path.parent for path in sorted(Path(__file__).parent.glob("projects/*/fix.toml"))}


def ported(fix, name):
    settings = read_toml(PROJECTS[name] / "fix.toml")
    result = fix(fix.files_in(PROJECTS[name] / "before"), *settings["arguments"].split(), "--format=json")
    assert result.returncode == settings["status"]
    return result


@pytest.mark.parametrize("name", PROJECTS)
def test_before_becomes_after(fix, name):
    result = ported(fix, name)
    texts = {file: "" if file.endswith("tfcompat_shims.py") else text for file, text in result.text.items()}
    assert texts == {file: data.decode() for file, data in fix.files_in(PROJECTS[name] / "after").items()}
    skipped = json.loads(result.stdout)["skipped"]
    assert bool(skipped) == bool(result.returncode)
    assert all(each["reason"] and each["line"] and each["file"] in texts for each in skipped)


def test_shims_are_defined_once_and_indented_as_the_project_is(fix):
    module = ast.parse(ported(fix, "three_modules_with_v1_layers").text["nets/tfcompat_shims.py"])
    definitions = [each for each in module.body if isinstance(each, ast.FunctionDef | ast.ClassDef)]
    assert [each.name for each in definitions].count("v1_dense") == 1
    assert {each.body[0].col_offset for each in definitions} == {2}


@pytest.mark.real
@pytest.mark.parametrize(
    ("name", "release", "script", "printed"),
    [
        ("three_modules_with_v1_layers", "2.22", "main.py", "(1, 1)"),
        ("graph_and_eager_scripts", "2.15", "eager_main.py", "[2.]"),
        ("method_with_a_caller_elsewhere", "2.22", "main.py", "5.0"),
    ],
)
def test_the_result_runs(fix, name, release, script, printed):
    ported(fix, name)
    with open_environment(parse_spec(release)) as environment:
        done = subprocess.run([environment.python, "-B", script], capture_output=True, text=True)
    assert done.stdout.strip() == printed, done.stderr
