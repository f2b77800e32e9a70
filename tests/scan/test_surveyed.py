"""Which calls the shipped survey's findings apply to."""

import pytest

ADADELTA = "survey/default/tf.keras.optimizers.Adadelta/lr"
SLOPE = "survey/behaviour/values(tf.keras.activations.hard_sigmoid"


@pytest.mark.parametrize(
    ("upgrade", "line", "subject", "confidence"),
    [
        ("1.15 2.15", "tf.nn.max_pool(value=x)", "survey/argument/tf.nn.max_pool/value", "high"),
        ("1.15 2.15", "tf.nn.max_pool(x, 2, 2, 'SAME')", "survey/argument/", None),
        ("1.15 2.15", "tf.cond(p, f, g, True)", "survey/argument/tf.cond/strict", "high"),
        ("1.15 2.15", "tf.argmax(x, 0, 'best')", "survey/position/tf.argmax/name", "high"),
        ("1.15 2.15", "tf.argmax(x, 0, name='best')", "survey/", None),
        ("1.15 2.15", "tf.nn.dropout(x, rate=0.1)", "survey/argument/", None),
        ("1.15 2.15", "tf.keras.layers.LSTM(8)", "survey/default/tf.keras.layers.LSTM/recurrent_activation", "medium"),
        ("1.15 2.15", "tf.keras.layers.LSTM(8, 'tanh', 'sigmoid')", "survey/default/tf.keras.layers.LSTM/rec", None),
        ("1.9 1.15", "tf.keras.optimizers.Adadelta()", ADADELTA, "high"),
        ("1.9 1.15", "model.compile(optimizer='adadelta')", ADADELTA, "high"),
        ("1.9 1.15", "tf.keras.optimizers.Adadelta(**options)", ADADELTA, "medium"),
        ("1.9 1.15", "tf.keras.optimizers.Adadelta(lr=1.0)", ADADELTA, None),
        ("1.9 1.15", "tf.keras.optimizers.Adadelta(1.0)", ADADELTA, None),
        ("1.9 1.15", "import keras; keras.optimizers.Adadelta()", ADADELTA, "medium"),
        ("2.15 2.22", "tf.keras.layers.Dense(1, activation='hard_sigmoid')", SLOPE, "high"),
        ("2.15 2.22", "from keras.activations import hard_sigmoid", SLOPE, "high"),
        ("2.15 2.22", "import tf_keras; tf_keras.activations.hard_sigmoid(x)", SLOPE, None),
        ("2.15 2.22", "m = tf.keras.metrics.Mean(); m.reset_states()", "survey/names/tf.keras.metrics.Mean.", "high"),
        ("2.15 2.22", "tf.keras.Model().fit(x, workers=2)", "survey/argument/tf.keras.Model.fit/workers", "high"),
        ("2.15 2.22", "tf.keras.Model().fit(x)", "survey/argument/", None),
        ("2.15 2.22", "get_model().fit(x, workers=2)", "survey/argument/", None),
        ("2.15 2.22", "self.model.fit(x, workers=2)", "survey/argument/tf.keras.Model.fit/workers", "medium"),
        ("2.15 2.22", "tf.keras.callbacks.ModelCheckpoint(path, period=2)", "survey/argument/", "high"),
        ("2.15 2.22", "tf.keras.layers.Dense(1, batch_input_shape=shape)", "survey/argument/", "high"),
        ("2.15 2.22", "tf.keras.layers.Dense(1, input_shape=shape)", "survey/argument/", None),
        ("1.15 2.15", "tf.keras.models.load_model(path).predict_classes(x)", "survey/names/", "medium"),
        ("2.15 2.22", "import numpy as np; best = np.Inf", "survey/names/numpy.Inf", "high"),
        ("2.15 2.22", "from numpy import product", "survey/names/numpy.product", "high"),
        ("2.15 2.22", "import numpy as np; np.reshape(x, newshape=2)", "survey/argument/numpy.reshape/", "high"),
        ("2.15 2.22", "import numpy as np; np.reshape(x, 2).sum(); np.inf", "survey/", None),
        ("2.15 2.22", "import numpy as np; np.zeros(2).astype(int).tostring()", "survey/names/numpy.ndarray", "high"),
        ("1.15 2.15", "import h5py; h5py.File(path)['x'].value", "survey/names/h5py.Dataset.value", "high"),
        ("2.15 2.22", "from keras.src.engine import base_layer", "survey/names/keras.src.engine", "high"),
        ("1.15 2.15", "import tensorflow.python.training.tracking.util", "survey/names/tf.python.training", "high"),
        ("1.15 2.15", "from tensorflow.python.ops import math_ops", "survey/", None),
        ("1.15 2.22", "from keras.engine.topology import Layer", "survey/names/keras.engine", "medium"),
        ("1.15 2.22", "from keras.backend import sum", "survey/names/keras.backend.sum", "medium"),
        ("1.15 2.15", "tf.keras.optimizers.Adam()._set_hyper('a', 1)", "survey/names/", "high"),
        ("2.15 2.22", "tf.keras.Input((2,)).shape.as_list()", "survey/names/tf.keras.Input().shape.as_list", "high"),
        ("2.15 2.22", "tf.keras.layers.Dense(1).kernel.ref()", "survey/names/", "high"),
        ("2.15 2.22", "tf.Variable(1).ref(); tf.ones(1).shape.as_list()", "survey/", None),
        ("2.15 2.22", "m = tf.keras.Model(); m.inputs, m.history.history", "survey/", None),
        ("2.15 2.22", "tf.compat.v1.layers.dense(x, 1)", "survey/names/tf.compat.v1.layers.dense", "high"),
        ("2.15 2.22", "tf.keras.optimizers.legacy.Adam()", "survey/raises/", "high"),
        ("2.15 2.22", "from tensorflow.keras.optimizers.legacy import Adam", "survey/raises/", None),
        ("1.15 2.22", "tf.keras.Model().optimizer.lr", "survey/names/tf.keras.optimizers.Adam.lr", "medium"),
        ("2.15 1.15", "tf.keras.Model().optimizer.learning_rate", "survey/", None),
        ("2.15 2.22", "m = tf.keras.Sequential(); m.output_shape == s, m.input_shape[1:]", "survey/", None),
        ("2.15 2.22", "tf.keras.layers.Dense(1).output_shape == s", "survey/names/", "high"),
        ("2.15 2.22", "tf.keras.layers.Dense(1).input_shape[1:]", "survey/names/", "high"),
        ("2.15 2.22", "if getattr(tf.keras.layers.Layer(), 'stateful', False): ...", "survey/", None),
        ("2.15 2.22", "if tf.keras.layers.Layer().stateful: ...", "survey/names/", "high"),
        ("2.15 2.22", "import numpy as np; np.finfo(float).eps", "survey/", None),
        ("2.15 2.22", "tf.keras.Model().compile(metrics=['binary_accuracy'])", "survey/", None),
        ("2.15 2.22", "tf.keras.Model().compile(metrics=[tf.keras.metrics.binary_accuracy])", "survey/", None),
        ("2.15 2.22", "tf.keras.metrics.binary_accuracy(y, p)", "survey/behaviour/", "high"),
        ("2.15 1.15", "tf.random.set_seed(1)", "survey/names/tf.random.set_seed", "high"),
    ],
)
def test_a_finding_applies_only_to_the_calls_that_it_concerns(project, upgrade, line, subject, confidence):
    project.write({"a.py": f"import tensorflow as tf\n{line}"})
    changes = project.survey_scan(*upgrade.split()).changes
    assert {change.confidence for change in changes if change.subject.id.startswith(subject)} == {confidence} - {None}


def test_a_moved_name_comes_with_its_new_one(project):
    project.write({"a.py": "import tensorflow as tf\ntf.log(x)"})
    [change] = project.survey_scan().changes
    assert change.subject.fixes[0].advice == "Use tf.math.log."


def test_a_lost_module_is_not_listed_beside_its_member(project):
    project.write({"a.py": "import tensorflow as tf\ntf.layers.dense(x, 1)"})
    assert [change.subject.id for change in project.scan().changes] == ["survey/names/tf.layers.dense"]


def test_a_name_that_the_survey_cannot_list_is_never_passed_over(project):
    project.write({"a.py": "import tensorflow as tf\ntf.python.autograph.core.converter"})
    assert project.survey_scan("2.15", "2.22").notes == [
        "Not checked: names in modules that the survey does not list, at a.py:2."
    ]
