"""`fix` with a command, on real releases. The edits themselves are tested in contracts/."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.real

UNTRACED = """\
import copy
import numpy as np
from tensorflow import keras

def clear(metric):
    metric.reset_states()

clear(copy.copy(keras.metrics.Mean()))
model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="ones", input_shape=(2,))])
model.compile("sgd", "mse")
model.fit(np.ones((4, 2)), np.ones((4, 1)), verbose=0, workers=1)
"""


def test_a_failure_that_only_a_run_confirms_is_edited_and_run_again(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    Path("train.py").write_text(UNTRACED)
    result = command("fix", "2.15", "2.22", ".", "--format=json", "--", "python", "train.py")
    report = json.loads(result.stdout)
    assert (report["verdict"], result.returncode) == ("same-results", 0)
    assert "+    metric.reset_state()" in report["exhibits"][0]["text"]
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("train.py", UNTRACED)]
