import json
import os
import subprocess
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pytest_tfcompat.envs.matrix import describe, matrix_ids
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.report import Result
from pytest_tfcompat.sources.cases.shards import Shard, join

CASES = "def case_same():\n    return 1\ndef case_moves(tf):\n    return tf.__version__\n"


@pytest.fixture
def shards(project):
    project.write("a.py", CASES)
    for env in ("old", "new"):
        project.write(f"{env}.json", json.dumps(project.run("a.py", envs=env).report))
    return project


def test_shards_give_the_changes_of_one_run_and_can_be_recorded(shards, command):
    merged = command("merge", "new.json", "old.json", "--expect", "1.9,1.15", "--format", "json")
    assert merged.returncode == 1  # Alone in its lane, an item has nothing to be held against.
    assert json.loads(merged.stdout)["changes"] == shards.run("a.py").report["changes"] != []
    assert command("merge", "new.json", "old.json", "--record").returncode == 0
    shards.run("a.py").assert_outcomes(passed=4)


def test_a_missing_shard_fails(shards, command):
    merged = command("merge", "old.json", "--expect", "1.9,1.15")
    assert (merged.returncode, "2 not run" in merged.stdout) == (3, True)
    assert "nowhere.json" in command("merge", "old.json", "nowhere.json").stderr


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda text: text.replace('"value": 1', '"value": 2'), "conflict over a.py::case_same"),
        (lambda text: text.replace('"fingerprint": "', '"fingerprint": "0'), "ran different code"),
        (lambda text: text[:-9], "other.json is not the result of a run"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "Upgrade"),
    ],
)
def test_a_conflicting_or_damaged_shard_fails_and_records_nothing(shards, command, edit, words):
    shards.write("other.json", edit((shards.path / "old.json").read_text()))
    merged = command("merge", "old.json", "other.json", "--record")
    assert (merged.returncode, words in merged.stderr) == (2, True)
    assert not (shards.path / "a.json").exists()


def test_results_of_edited_code_are_not_recorded(shards, command):
    shards.write("a.py", CASES.replace("return 1", "return 2"))
    assert "not the code that ran" in command("merge", "old.json", "--record").stderr
    assert not (shards.path / "a.json").exists()


@given(st.lists(st.sets(st.integers(0, 3), min_size=1), min_size=6, max_size=6))
def test_however_results_are_split_or_repeated_they_merge_alike(homes):
    infos = [describe(env) for env in matrix_ids()[8:11]]
    results = [Result(case, info.id, Observation("value", info.id), "f") for info in infos for case in "ab"]
    parts = [[one for one, home in zip(results, homes, strict=True) if index in home] for index in range(4)]
    assert join([Shard(str(index), infos[::-1], part) for index, part in enumerate(parts)], [], {}).results == results


def test_it_fails_on_an_item_that_failed_in_any_lane(shards, command):
    shards.run("a.py", "--tfcompat-update")
    shards.write("passed.json", json.dumps(shards.run("a.py").report))
    assert command("merge", "passed.json").returncode == 0
    assert "2 of 2 items failed" in command("merge", "old.json").stdout
    shards.write("z.json", (shards.path / "old.json").read_text())
    for words in ("old.json", "passed.json z.json", "old.json --check", "old.json --record --check"):
        assert command("merge", *words.split()).returncode == 1
    assert command("merge", "old.json", "--record").returncode == 0
    assert command("merge", "old.json", "--expect", "1.9,1.15").returncode == 3


def test_the_generated_workflow_fails_on_a_failed_item(shards, command):
    command("init", "--tf", "1.9")
    steps = yaml.safe_load((shards.path / ".github/workflows/tfcompat.yml").read_text())["jobs"]["merge"]["steps"]
    script = f'tox() {{ shift 4; "{sys.executable}" -m pytest_tfcompat merge "$@"; }}\n{steps[-1]["run"]}'
    variables = os.environ | {"CPU": "tf1.9", "GPU": "", "GITHUB_STEP_SUMMARY": "summary.md"}

    def status(*options):
        shards.write("results/tf1.9-cpu.json", json.dumps(shards.run("a.py", *options, envs="old").report))
        return subprocess.run(["bash", "-eo", "pipefail", "-c", script], env=variables).returncode

    assert (status(), status("--tfcompat-update")) == (1, 0)
    assert "2 of 2 items failed" in (shards.path / "summary.md").read_text()
