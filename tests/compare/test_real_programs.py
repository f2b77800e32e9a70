"""Unedited scripts on real releases. A comment in each script marks the line that is to be blamed."""

import subprocess
from pathlib import Path

import pytest

from pytest_tfcompat.envs.naming import parse_spec
from pytest_tfcompat.envs.provision import open_environment

pytestmark = pytest.mark.real

SCRIPTS = Path(__file__).parent / "scripts"


def compare(folder, name, start, end, *options):
    folder.write(name, (SCRIPTS / name).read_text())
    return folder.tfcompat("compare", start, end, *options, "--", "python", name)


@pytest.mark.parametrize(
    ("name", "start", "end", "mark", "known"),
    [
        pytest.param(
            "variable_in_layer.py",
            "2.15",
            "2.22",
            "untracked",
            "case_layer_holding_tf_variables",
            marks=pytest.mark.thorough,
        ),
        pytest.param("keras_fit.py", "2.15", "2.22", "gate", "case_hard_sigmoid_slope", marks=pytest.mark.thorough),
        ("custom_loop.py", "2.15", "2.22", "gate", "case_hard_sigmoid_slope"),
        ("graph_session.py", "1.15", "2.15", "keep_prob, then rate", "case_dropout_positional_argument"),
        ("device_function.py", "1.9", "1.15", "stand-in", "case_reads_node_def"),
    ],
)
def test_the_first_finding_is_the_line_to_fix(folder, name, start, end, mark, known):
    result = compare(folder, name, start, end)
    first = result.report["changes"][0]
    assert (result.returncode, result.gaps, first["file"]) == (1, set(), name)
    assert (SCRIPTS / name).read_text().splitlines()[first["line"] - 1].endswith(f"# {mark}")
    assert first["known"]["id"].endswith(f"::{known}")
    assert [path.name for path in folder.path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("name", "release"),
    [
        pytest.param("variable_in_layer.py", "2.15", marks=pytest.mark.thorough),
        pytest.param("keras_fit.py", "1.15", marks=pytest.mark.thorough),
        ("custom_loop.py", "2.22"),
        pytest.param("graph_session.py", "1.9", marks=pytest.mark.thorough),
        ("device_function.py", "1.9"),
    ],
)
def test_a_release_does_not_differ_from_itself(folder, name, release):
    result = compare(folder, name, release, release)
    assert (result.changes, result.gaps) == ({}, set())
    computes_nothing = name == "device_function.py"
    assert (result.returncode, result.report["verdict"]) == ((3, "unknown") if computes_nothing else (0, "same"))
    assert "could not read" not in str(result.report.get("doubts"))


def test_a_session_that_was_ported_to_fit(folder):
    folder.write("old/train.py", (SCRIPTS / "before_port.py").read_text())
    ported = (SCRIPTS / "after_port.py").read_text()

    def attempt(script):
        folder.write("train.py", script)
        return folder.tfcompat("compare", "1.15", "2.22", "--old-code=old", "--impact=results", "--", "train.py")

    right = attempt(ported)
    assert (right.returncode, right.report["verdict"], right.report["evidence"]["variables"]) == (0, "same-results", 4)
    wrong = attempt(ported.replace("LeakyReLU(0.2)", "LeakyReLU()"))
    assert (wrong.returncode, wrong.report["verdict"]) == (1, "differs")
    assert "LeakyReLU" in ported.splitlines()[wrong.report["changes"][0]["line"] - 1]


def test_steps_end_an_endless_training(folder):
    folder.write("train.py", (SCRIPTS / "graph_session.py").read_text().replace("range(20)", "range(10**12)"))
    result = folder.tfcompat("compare", "1.9", "1.15", "--steps=3", "--timeout=120", "--", "python", "train.py")
    assert (result.returncode, result.gaps) == (0, set())
    assert "Training was ended after 3 steps, at train.py:16" in result.notes


@pytest.mark.thorough
def test_a_seeded_program_without_dropout_or_shuffling_computes_the_same_when_watched(folder, tmp_path):
    seeded = "as tf\n\ntf.keras.utils.set_random_seed(3)\n"
    script = (SCRIPTS / "keras_fit.py").read_text().replace("as tf\n", seeded)
    script = script.replace("Dropout(0.25)", "Dropout(0.0)").replace("epochs=2", "epochs=2, shuffle=False")
    folder.write("train.py", script.replace("print(", "print('RESULT', "))
    with open_environment(parse_spec("2.15")) as env:
        alone = subprocess.check_output([env.python, "train.py"], env=env.variables(tmp_path, 0), text=True)
    watched = folder.tfcompat("compare", "2.15", "2.15", "--show-output", "--", "python", "train.py")
    assert alone.startswith("RESULT [0.")
    assert watched.stderr.count(alone) == 2


@pytest.mark.thorough
def test_a_strategys_own_variables_are_not_the_programs(folder):
    folder.write("a.py", "import tensorflow as tf\nwith tf.distribute.MirroredStrategy().scope():\n tf.Variable(1.0)")
    result = folder.tfcompat("compare", "2.15", "2.15", "--", "python", "a.py")
    assert result.report["coverage"]["variables"] == 1


@pytest.mark.parametrize(
    "start",
    [
        "child = mp.get_context('fork').Process(target=work); child.start(); child.join()",
        pytest.param(
            "pool = mp.get_context('spawn').Pool(1); pool.map(work, [1]); pool.close(); pool.join()",
            marks=pytest.mark.thorough,
        ),
    ],
    ids=["fork", "spawned pool"],
)
def test_a_changed_layer_in_a_child_process_is_seen(folder, start):
    lines = [
        "import multiprocessing as mp, numpy as np, tensorflow as tf",
        "def work(*_):",
        "    layer = tf.keras.layers.Dense(2, activation='hard_sigmoid')",
        "    layer(np.ones((1, 3), 'float32'))",
        f"if __name__ == '__main__': {start}",
    ]
    folder.write("train.py", "\n".join(lines))
    result = folder.tfcompat("compare", "2.15", "2.22", "--", "python", "train.py")
    first = result.report["changes"][0]
    assert (result.returncode, first["title"], first["line"]) == (1, "Output of Dense differs", 3)


@pytest.mark.thorough
def test_a_vocabulary_from_a_set_is_no_difference(folder):
    lines = [
        "import tensorflow.compat.v1 as tf",
        "tf.disable_v2_behavior()",
        "order = list(set('abcdefghij'))",
        "x = tf.one_hot([order.index(each) for each in 'abcabd'], 10)",
        "logits = tf.matmul(x, tf.get_variable('w', [10, 3]))",
        "loss = tf.reduce_mean(tf.square(logits - 1))",
        "step, best = tf.train.GradientDescentOptimizer(0.5).minimize(loss), tf.argmax(logits[0])",
        "with tf.Session() as session:",
        "    session.run(tf.global_variables_initializer())",
        "    for _ in range(5): print(session.run([best, loss, step])[0])",
    ]
    folder.write("train.py", "\n".join(lines))
    result = folder.tfcompat("compare", "1.15", "2.15", "--", "python", "train.py")
    assert (result.report["verdict"], "sort it" in str(result.report["doubts"])) == ("unknown", True)
