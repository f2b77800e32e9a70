"""Each edit is made in a program, which then gives on a real new release what it gave on the old one."""

import json
import runpy
import textwrap
from pathlib import Path

import pytest
from msgspec.structs import replace

from pytest_tfcompat.files import read_toml, shipped
from pytest_tfcompat.model.comparison import same_result
from pytest_tfcompat.records.catalogue import recorded_id
from pytest_tfcompat.records.index import indexed_corpus
from pytest_tfcompat.sources.cases.options import read_edits

pytestmark = pytest.mark.real

HERE = Path(__file__).parent
fixing = runpy.run_path(str(HERE.parents[1] / "benchmarks/fixing.py"))
# For the edits that a step's own case does not show, or not alone.
PROGRAMS = runpy.run_path(str(HERE / "programs.py"))
UPGRADES = {("1.15", "2.15"): PROGRAMS["FROM_1X"], ("2.15", "2.22"): PROGRAMS["FROM_KERAS_2"]}
UPGRADES["1.15", "2.22"] = {}  # for what takes the place of an edit that needs Keras 2
TRIALS = {("1.15", "2.15"): {}, ("2.15", "2.22"): PROGRAMS["ON_TRIAL"]}


def wherever(edit):
    """What an edit writes, be it at the line that was found or on trial."""
    return edit and replace(edit, at=(), when="likely")


def restored(folder, start, end, cases, programs, *, on_trial=False):
    """The edits after which a case or program gives its old result, and what went wrong with the programs."""
    texts = {name: fixing["as_program"](case) for name, case in cases.items()}
    texts |= {name: PROGRAMS["HEAD"] + textwrap.dedent(text) for name, text in programs.items()}
    paths = {name: folder / f"{start}-{end}-{on_trial}-{number}.py" for number, name in enumerate(texts)}
    for name, path in paths.items():
        path.write_text(texts[name])
    wanted = {name: case.history[recorded_id(start, "cpu")] for name, case in cases.items()}
    wanted |= fixing["results"](start, {name: paths[name] for name in programs}) if programs else {}
    made, proven = {}, []
    for name, path in paths.items() if on_trial else ():
        trusted = [case.id for case in indexed_corpus() if case.id == name or case.id.endswith(f"::case_{name}")]
        made |= fixing["port"]([path], start, end, trusted)
    made |= {} if on_trial else fixing["port"](paths.values(), start, end)
    assert fixing["port"](paths.values(), start, end) == {}
    problems = [f"{name} was not edited" for name in programs if paths[name] not in made]
    for name, seen in fixing["results"](end, {name: path for name, path in paths.items() if path in made}).items():
        tolerance = cases[name].tolerance if name in cases else 1e-5
        if wanted[name].outcome == "value" and same_result(wanted[name], seen, tolerance):
            proven += map(wherever, made[paths[name]])
        elif name in programs:
            problems.append(f"{name}: {wanted[name]} became {seen}\n{paths[name].read_text()}")
    return proven, problems


def cases_with_edits(start, end, but_for=()):
    old, new = recorded_id(start, "cpu"), recorded_id(end, "cpu")
    working = (case for case in indexed_corpus() if old in case.history and case.history[old].outcome == "value")
    return {
        case.id: case
        for case in working
        if any(
            wherever(edit) not in but_for
            for step in case.explanations
            if step.lies_between(old, new)
            for edit in step.edits
        )
    }


def test_every_edit_brings_back_an_old_result(tmp_path):
    proven, problems = [], []
    for on_trial, upgrades in ((False, UPGRADES), (True, TRIALS)):
        for (start, end), programs in upgrades.items():
            cases = cases_with_edits(start, end, but_for=proven)
            edits, wrong = restored(tmp_path, start, end, cases, programs, on_trial=on_trial)
            proven, problems = proven + edits, problems + wrong
    edits = [(case.id, edit) for case in indexed_corpus() for step in case.explanations for edit in step.edits]
    advice = read_toml(shipped("matrix") / "advice.toml")["advice"]
    edits += [(entry["for"][0], edit) for entry in advice for edit in read_edits(entry.get("edits"))]
    edits = [(name, edit) for name, edit in edits if not edit.switch and not edit.requires]
    problems += [f"{name}: nothing proves {edit}" for name, edit in edits if wherever(edit) not in proven]
    assert len(edits) > 200
    assert not problems, "\n".join(problems)


def test_a_failure_that_only_a_run_confirms_is_edited_and_run_again(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    code = PROGRAMS["HEAD"] + "def clear(metric):\n    metric.reset_states()\n"
    code += "import copy\nclear(copy.copy(keras.metrics.Mean()))\n"
    code += "compiled().fit(X, X[:, :1], verbose=0, workers=1)\n"
    Path("train.py").write_text(code)
    result = command("fix", "2.15", "2.22", ".", "--format=json", "--", "python", "train.py")
    report = json.loads(result.stdout)
    assert (report["verdict"], result.returncode) == ("same-results", 0)
    assert "+    metric.reset_state()" in report["exhibits"][0]["text"]
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("train.py", code)]


SLIM = """\
import numpy as np
import tensorflow as tf

slim = tf.contrib.slim
x = tf.constant(np.arange(96, dtype="float32").reshape(2, 4, 4, 3) % 7)
with slim.arg_scope([slim.conv2d, slim.fully_connected], normalizer_fn=slim.batch_norm):
    y = slim.max_pool2d(slim.repeat(x, 2, slim.conv2d, 4, [3, 3]), 2)
    y = tf.contrib.layers.fully_connected(slim.dropout(slim.flatten(y), 0.8), 4)
loss = tf.reduce_mean(tf.square(y - 1))
step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for _ in range(3):
        session.run([loss, step])
"""


@pytest.mark.thorough
def test_a_slim_program_trains_the_same_on_tf_slim(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    Path("train.py").write_text(SLIM)
    result = command("fix", "1.15", "2.22", ".", "--keep-keras-2", "--format=json", "--", "python", "train.py")
    report = json.loads(result.stdout)
    assert (report["verdict"], report["evidence"]["steps"]) in [("same", 3), ("same-results", 3)]
