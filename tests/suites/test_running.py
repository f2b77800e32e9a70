"""`pytest --tfcompat-tests`, on stand-ins that borrow the host's pytest."""

import json
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest

import pytest_tfcompat.report

KNOWN = "tfcompat-known-failures.json"
OLD, NEW = "2.15.1-cpu", "2.22.0-cpu"


def requirements(report):
    return [each["requirement"] for each in report["tests"]["requirements"]]


def test_the_grid_the_cause_and_the_requirement(suite):
    suite.write("tests/test_b.py", "from tensorflow import gone\ndef test_b(): pass")
    result = suite.run("--junitxml=out.xml", "--tfcompat-report=out.md", "--tfcompat-report=out.html")
    result.assert_outcomes(passed=5, failed=3, xfailed=2)
    result.stdout.fnmatch_lines(
        [
            "> *tf.gone()",
            "about to 1-cpu",
            "2.15 * 4 * 0 * 1",
            "2.22 * 1 * 3 * 1",
            "AttributeError: module 'tensorflow' has no attribute 'gone' (2 tests)",
            "  where * tests/test_a.py:11",
            "  when * fails on 2.22.0, and passes on 2.15.1; none between was run",
            "  ok * FAIL * tests/test_a.py::test_gone?1-cpu?",
            "  ok * FAIL * tests/test_b.py",
            "  tensorflow>=2.15,<2.16",
        ]
    )
    assert (suite.path / "log").read_text().split("\n") == ["up 2.15.1", "down 2.15.1", "up 2.22.0", "down 2.22.0", ""]
    jsonschema.validate(
        result.report, json.loads(Path(pytest_tfcompat.report.__file__).with_name("schema.json").read_text())
    )
    assert [change["kind"] for change in result.report["changes"]] == ["broken"] * 3
    junit = ElementTree.parse(suite.path / "out.xml").iter("testcase")
    assert "test_gone[1-cpu][new-cpu]" in [test.get("name") for test in junit if test.find("failure") is not None]
    assert "| ok | FAIL | `tests/test_a.py::test_gone[\\xe9\\|2]` |" in (suite.path / "out.md").read_text()
    assert "tensorflow&gt;=2.15,&lt;2.16" in (suite.path / "out.html").read_text()


def test_selection_and_stopping(suite):
    stopped = suite.run("-x", "-m", "slow", envs="new")
    assert [one["outcome"] for one in stopped.seen.values()] == ["error", "not-run"]
    assert (suite.path / "log").read_text().endswith("down 2.22.0\n")
    assert suite.run("--lf", envs="new").seen.keys() == {("test_gone[1-cpu]", NEW)}
    pasted = suite.run("tests/test_a.py::test_gone[1-cpu][old-cpu]", envs=None)
    assert (pasted.ret, list(pasted.seen), requirements(pasted.report)) == (0, [("test_gone[1-cpu]", OLD)], [])
    suite.write("tests/test_b.py", "import no_such_package")
    chosen = suite.run("-k", "slow and not xe9", envs="old")
    assert chosen.seen.keys() == {("test_gone[1-cpu]", OLD), ("tests/test_b.py", OLD)}
    assert "add it with --tfcompat-with" in chosen.text


def test_only_news_fails_once_failures_are_recorded(suite):
    assert suite.run("--tfcompat-update", envs="new").ret == 0
    recorded = (suite.path / KNOWN).read_text()
    known = suite.run(envs="new")
    assert (known.ret, known.report["tests"]["counts"][NEW]["known"], requirements(known.report)) == (0, 2, [])
    suite.write(
        "tests/test_a.py", (suite.path / "tests/test_a.py").read_text().replace("tf.gone()", "assert size == '1-cpu'")
    )
    news = suite.run(envs="new")
    assert "It passes, and is recorded to fail" in news.seen["test_gone[1-cpu]", NEW]["problem"]
    assert "Its known failure is another" in news.seen["test_gone[\\xe9|2]", NEW]["problem"]
    assert (news.ret, (suite.path / KNOWN).read_text()) == (1, recorded)


def test_lanes_merge_into_the_grid_of_one_run(suite, command):
    suite.write("tests/test_b.py", "from tensorflow import gone\ndef test_b(): pass")
    for lane in ("old", "new"):
        suite.run(f"--tfcompat-report={lane}.json", envs=lane)
    merged = command("merge", "old.json", "new.json", "--check", "--record", "--format=json")
    assert (merged.returncode, requirements(json.loads(merged.stdout))) == (1, ["tensorflow>=2.15,<2.16"])
    assert len(json.loads((suite.path / KNOWN).read_text())["cases"]) == 3
    assert command("merge", "old.json", "--expect", "2.15,2.22").returncode == 3


def test_xdist(suite):
    result = suite.run("-p", "xdist.plugin", "-n", "2", separately=True)
    result.assert_outcomes(passed=4, failed=2, xfailed=2)
    assert requirements(result.report) == ["tensorflow>=2.15,<2.16"]


def test_a_test_that_ends_its_process_costs_only_itself(suite):
    suite.write(
        "test_faults.py",
        "import os, time, pytest\n"
        "def test_dies(): os.abort()\n"
        "def test_hangs(): time.sleep(60)\n"
        "def test_exits(): pytest.exit('enough')\n"
        "def test_meddles(capfd):\n    with capfd.disabled(): os.write(1, b'{\\n')\n",
    )
    result = suite.run("test_faults.py", "--tfcompat-timeout=0.7", envs="old")
    assert [one["outcome"] for one in result.seen.values()] == ["crash", "timeout", "error", "value"]


def test_the_projects_options_and_settings_are_for_its_own_pytest(suite):
    suite.write(
        "pytest.ini",
        "[pytest]\naddopts = --strict-config --flavour mint -m 'not slow'\ncolour = red\nmarkers = slow\n"
        "filterwarnings = error\ntestpaths = tests",
    )
    suite.write(
        "tests/test_b.py",
        "def test_b(pytestconfig):\n"
        "    assert (pytestconfig.option.flavour, pytestconfig.getini('colour')) == ('lime', 'red')",
    )
    suite.run("--flavour=lime", envs="new", separately=True).assert_outcomes(passed=2, xfailed=1)


def test_a_conftest_that_fails_is_a_failure_and_a_refusal_is_not_run(suite):
    suite.write("tests/conftest.py", "from tensorflow import gone")
    result = suite.run("tests", "--no-such-option")
    assert {key: one["outcome"] for key, one in result.seen.items()} == {(".", OLD): "not-run", (".", NEW): "error"}
    assert "unrecognized arguments: --no-such-option" in result.seen[".", OLD]["message"]
    assert (result.ret, requirements(result.report)) == (1, [])


def test_a_cancelled_run_tears_down_and_reports_even_as_a_background_job(suite, eventually):
    suite.write("tests/test_a.py", "import time\ndef test_waits(log): open('waiting', 'w').close(); time.sleep(60)")
    words = [sys.executable, "-m", "pytest", *suite.switches, "--tf=old", "--tfcompat-report=out.json"]
    ignoring = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    with subprocess.Popen(words, cwd=suite.path, stdout=subprocess.DEVNULL, preexec_fn=ignoring) as run:
        eventually((suite.path / "waiting").exists)
        run.send_signal(signal.SIGTERM)
    assert (run.returncode, (suite.path / "log").read_text()) == (2, "up 2.15.1\ndown 2.15.1\n")
    assert json.loads((suite.path / "out.json").read_text())["summary"]["not-run"] == 1


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["nowhere"], "nowhere does not exist"),
        (["--tfcompat"], "--tfcompat is for cases"),
        (["--tfcompat-fail-on=all"], "--tfcompat-fail-on is for cases"),
        (["--pdb"], "A debugger cannot reach"),
        (["--tfcompat-pytest-args='"], "No closing quotation"),
        ([f"--tfcompat-report={KNOWN}"], "an input of this run"),
        (["tests/test_a.py::test_same[1.9-cpu]"], "which --tf leaves out"),
    ],
)
def test_bad_input(suite, arguments, said):
    result = suite.run(*arguments)
    assert (result.ret, said in result.text) == (pytest.ExitCode.USAGE_ERROR, True)


def test_a_damaged_record_stops_the_run(suite):
    suite.write(KNOWN, "<<<<<<< HEAD")
    assert "Restore it from version control" in suite.run("--tfcompat-update").text
    assert (suite.path / KNOWN).read_text() == "<<<<<<< HEAD"


@pytest.mark.parametrize("path", ["tests", "tests/test_a.py"])
def test_the_switch_for_cases_points_here(project, path):
    project.write("tests/test_a.py", "def test_a(): pass")
    assert "For ordinary tests, use --tfcompat-tests" in project.run(path).text
