"""`tfcompat scan` as people run it."""

import json
import shlex
from pathlib import Path

import pytest
import yaml

from pytest_tfcompat.config import load_config
from pytest_tfcompat.files import shipped
from pytest_tfcompat.records.catalogue import recorded_cases

OLD = "import tensorflow as tf\ntf.Session()\n"
DEVICE_FUNCTION = "tfcompat/devices/device_function.py::case_reads_node_def"
# The function to fix, its use and the layer that trips over it are in three files.
TOWERS = {
    "net/__init__.py": "",
    "net/base.py": """
        class Base:
            def variables_on_cpu(self, worker):
                def choose(op):
                    return "/cpu:0" if op.node_def.op.startswith("Variable") else worker

                return choose

            def describe(self, op):
                return op.node_def.op
        """,
    "net/layers.py": """
        import tensorflow as tf

        def upsample(x, layout):
            return tf.layers.conv2d_transpose(x, 8, 2, data_format=layout)
        """,
    "train.py": """
        import tensorflow as tf
        from net.base import Base

        class Trainer(Base):
            def build(self):
                with tf.device(self.variables_on_cpu("/gpu:0")):
                    self.model()
        """,
}


def changes_in(output):
    return json.loads(output)["changes"]


def test_the_device_function_comes_first(project):
    project.write(TOWERS)
    status, output, _ = project.command("1.9", "1.15", ".", "--format", "json")
    first = changes_in(output)[0]
    assert status == 1
    assert [first[key] for key in ("id", "kind", "file", "line", "confidence")] == [
        DEVICE_FUNCTION,
        "broken",
        "net/base.py",
        4,
        "high",
    ]
    assert "node_def" in first["after"]["message"]
    assert first["fix"]["advice"]
    assert [change["line"] for change in changes_in(output) if change["id"] == DEVICE_FUNCTION] == [4]


def test_a_release_against_itself_finds_nothing(project):
    project.write({**TOWERS, "old.py": OLD})
    status, output, _ = project.command("2.15", "2.15", ".", "--format", "json", "--confidence", "low")
    assert (status, changes_in(output)) == (0, [])


def test_nothing_is_executed(project):
    project.write({"a.py": "import b\n" + OLD, "b.py": "open('ran', 'w')", "conftest.py": "open('ran', 'w')"})
    assert project.scan().changes
    assert not Path("ran").exists()


def test_accepted_changes_and_fail_on_decide_the_status(project):
    project.write({"a.py": OLD})
    assert project.command("1.15", "2.15", "a.py", "--fail-on", "broken")[0] == 0
    assert [project.command("1.15", "2.15", "a.py", "--impact", each)[0] for each in ("results", "fails")] == [0, 1]
    project.write({"tfcompat.toml": '[accept]\n"survey/names/*" = "We rename these last."'})
    status, output, _ = project.command("1.15", "2.15", "a.py", "--format", "json")
    assert (status, [change["accepted"] for change in changes_in(output)]) == (0, ["We rename these last."])


def test_an_unreadable_file_is_never_an_all_clear(project):
    project.write({"a.py": "def ("})
    status, output, _ = project.command("1.15", "2.15", ".")
    assert status == 3
    assert "a.py:1" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("1.15 2.15 missing", "missing does not exist"),
        ("1.15 9.9 a.py", "not a known TensorFlow series"),
        ("1.15.2 1.15 a.py", "1.15.5"),
        ("1.15 2.15", "Missing argument"),
    ],
)
def test_bad_usage(project, arguments, message):
    project.write({"a.py": OLD})
    status, output, errors = project.command(*arguments.split())
    assert (status, output) == (2, "")
    assert message in errors


def test_a_projects_own_case_without_a_baseline_is_a_gap_where_it_matches(project):
    case = 'TFCOMPAT_a = {"patterns": [{"call": "tf.ones", "confidence": "high"}]}\ndef case_a(tf): pass'
    project.write({"tfcompat.toml": 'paths = ["checks"]', "checks/a.py": case, "a.py": "tf.ones([])", "b.py": "tf.eye"})
    status, output, _ = project.command("2.15", "2.22", "a.py", "--format", "json")
    assert (status, {gap["id"] for gap in json.loads(output)["gaps"]}) == (3, {"checks/a.py::case_a"})
    assert project.command("2.15", "2.22", "b.py")[0] == 0


@pytest.mark.parametrize("patterns", ['"tf.ones"', '[{"call": "tf.ones"}]', "{1: {2: 3}}", '[{"unseen": ""}]'])
def test_invalid_patterns_stop_only_the_scan(project, patterns):
    case = f'TFCOMPAT_a = {{"patterns": {patterns}}}\ndef case_a(tf): pass'
    project.write({"tfcompat.toml": 'paths = ["checks"]', "checks/a.py": case, "a.py": ""})
    assert recorded_cases(load_config())[0].id == "checks/a.py::case_a"
    status, _, errors = project.command("2.15", "2.22", "a.py")
    assert status == 2
    assert "checks/a.py::case_a, pattern 1: " in errors


def test_sarif(project):
    project.write({"my dir/a.py": OLD, "bad.py": "def (", "tfcompat.toml": '[accept]\n"*/tf.log" = "Later."'})
    project.notebook("n.ipynb", "md:", "import tensorflow as tf\ntf.log(x)")
    project.command("1.15", "2.15", ".", "-o", "found.sarif")
    [run] = json.loads(Path("found.sarif").read_text())["runs"]
    results = {run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"]: result for result in run["results"]}
    [session] = results.values()
    [log] = [each for each in run["invocations"][0]["toolExecutionNotifications"] if "Later." in str(each)]
    assert session["level"] == "error"
    assert session["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "my%20dir/a.py"}, "region": {"startLine": 2}}}
    ]
    assert "tf.compat.v1.Session" in session["message"]["text"]
    assert "cell 2, line 2" in log["message"]["text"]
    assert run["invocations"][0]["executionSuccessful"] is False


def test_annotations_start_at_the_repositorys_root_and_every_result_has_a_place(project, monkeypatch, command):
    project.write({".git/HEAD": "", "sub/a.py": OLD})
    monkeypatch.chdir("sub")
    assert "file=sub/a.py," in project.command("1.15", "2.15", ".", "--format", "github")[1]
    assert '"sub/a.py"' in project.command("1.15", "2.15", ".", "--format", "sarif")[1]
    [run] = json.loads(command("report", "2.15", "2.16", "--topic=losses", "--format=sarif").stdout)["runs"]
    assert {len(result["locations"]) for result in run["results"]} == {1}


def test_github_annotations_keep_a_files_name_as_text(project):
    project.write({"a,b:100%\n::stop.py": OLD})
    _, output, _ = project.command("1.15", "2.15", ".", "--format", "github")
    verdict, finding = output.splitlines()
    assert verdict.startswith("::notice title=")
    assert finding.startswith("::error file=a%2Cb%3A100%25%0A%3A%3Astop.py,line=2,title=tf.Session::tf.Session (")
    assert "%0Afix: Use tf.compat.v1.Session." in finding


def test_the_pre_commit_hook_takes_the_releases_and_then_the_files(project):
    [hook] = yaml.safe_load((shipped("cases").parent / ".pre-commit-hooks.yaml").read_text())
    assert shlex.split(hook["entry"]) == ["tfcompat", "scan"]
    project.write({"a.py": OLD, "vendor/b.py": OLD})
    assert project.command("1.15", "2.15", "--exclude", "vendor/", "a.py", "vendor/b.py")[0] == 1
    assert project.command("1.15", "2.15", "--exclude", "vendor/", "vendor/b.py")[0] == 0


def test_a_case_that_cannot_run_on_the_old_release_still_counts(project):
    project.write({"a.py": "import tensorflow as tf\ntf.keras.optimizers.SGD().lr = 0.5"})
    status, output, _ = project.command("1.9", "2.22", "a.py", "--format", "json")
    report = json.loads(output)
    [change] = [change for change in report["changes"] if change["id"].endswith("case_assigning_to_lr")]
    assert (status, change["confidence"], change["first_changed"]) == (1, "medium", "2.16.2")
    assert change["from"] in [env["id"] for env in report["environments"][2:]]


def test_what_a_layer_makes_of_a_symbolic_tensor_is_symbolic(project):
    source = "import tensorflow as tf\ny = tf.keras.layers.Dense(1)({})\ntf.square(y)"
    project.write({"a.py": source.format("tf.keras.Input([1])"), "b.py": source.format("tf.ones([1, 1])")})
    assert [(change.file, change.line) for change in project.scan("2.15", "2.22").changes] == [("a.py", 3)]


def test_a_notebook_draws_on_modules_and_not_on_other_notebooks(project):
    project.notebook("a.ipynb", "import tensorflow as tf\ntf.keras.models.load_model('a.h5')")
    project.notebook("b.ipynb", "import tensorflow as tf\ntf.keras.layers.Lambda(f)")
    assert not project.scan("2.15", "2.22").changes
    project.write({"c.py": "import tensorflow as tf\ntf.keras.layers.Lambda(f)"})
    assert [change.file for change in project.scan("2.15", "2.22").changes] == ["a.ipynb"]


def test_a_name_that_stays_does_not_share_the_fate_of_its_alias(project):
    project.write({"a.py": "import tensorflow.compat.v1 as tf\ntf.losses.mean_squared_error(a, b)"})
    project.write({"b.py": "import tensorflow as tf\ntf.losses.mean_squared_error(a, b)"})
    assert {change.file for change in project.scan("1.15", "2.22").changes} == {"b.py"}
