"""Dtypes that Keras converts on the user's behalf."""

import numpy as np


def _measured(tf, metric, labels):
    """The metric of a model that predicts its input, on a dataset with these labels."""
    x = tf.keras.Input((1,))
    model = tf.keras.Model(x, tf.keras.layers.Activation("linear")(x))
    model.compile("sgd", "mse", metrics=[metric])
    rows = tf.data.Dataset.from_tensors((np.array([[2.0], [4.0]], "float32"), labels))
    return round(float(model.evaluate(rows, steps=1, verbose=0)[1]), 3)


def case_labels_in_a_metric_function(tf):
    """A metric function that multiplies integer labels by the predictions"""

    def agreement(y_true, y_pred):
        return tf.reduce_mean(y_true * y_pred)

    return _measured(tf, agreement, np.array([[1], [0]], "int32"))


def fix_labels_in_a_metric_function(tf):
    """Start the function with y_true = tf.cast(y_true, y_pred.dtype)."""

    def agreement(y_true, y_pred):
        y_true = tf.cast(y_true, y_pred.dtype)
        return tf.reduce_mean(y_true * y_pred)

    return _measured(tf, agreement, np.array([[1], [0]], "int32"))


TFCOMPAT_labels_in_a_metric_function = {
    "symbols": ["tf.keras.Model.compile", "tf.keras.metrics.MeanMetricWrapper"],
    "steps": [
        {
            "release": "1.5",
            "title": "tf.keras.Model arrives, and evaluate takes only arrays",
            "cause": "Its check of the input accepts an array, or a list or dict of arrays, and no dataset.",
        },
        {
            "release": "1.6",
            "title": "evaluate refuses a dataset with an AttributeError",
            "cause": "It reads the input's ndim without first checking that the input is an array.",
        },
        {
            "release": "1.9",
            "title": "evaluate accepts a dataset",
            "cause": """
                Model (keras/engine/training.py) now makes an iterator of a dataset, and takes the inputs and labels
                from it.
            """,
        },
        {
            "release": "2.16",
            "package": "keras",
            "title": "A metric function gets integer or float64 labels as they are, not as float32",
            "cause": """
                Keras 2's MeanMetricWrapper.update_state casts the labels and predictions to the metric's dtype. Keras
                3's (keras/src/metrics/reduction_metrics.py) does not, so an op that combines the two fails.
            """,
            "impact": "fails",
            "fixes": ["fix_labels_in_a_metric_function"],
            "patterns": [
                {
                    "call": "tf.keras.Model().compile",
                    "written": {"metrics|2": "lambda"},
                    "also": {
                        "call": [
                            "arg.__{add,sub,mul,eq}__",
                            "tf.{equal,multiply,subtract}",
                            "tf.keras.backend.{equal,flatten}",
                        ],
                        "same_program": True,
                    },
                    "unless": [
                        {
                            "call": ["tf.cast", "tf.keras.backend.cast"],
                            "passes": {"0": "arg"},
                            "inside": "fn tf.keras.Model().compile",
                            "same_program": True,
                        },
                        {"call": ["tf.keras.metrics.*accuracy", "tf.one_hot"], "inside": "fn tf.keras.Model().compile"},
                    ],
                    "confidence": "medium",
                    "match": [
                        "def overlap(wanted, got):\n"
                        "    return tf.reduce_sum(wanted * got)\n"
                        "keras.Sequential().compile('sgd', metrics=[overlap])"
                    ],
                    "no_match": [
                        "def overlap(wanted, got):\n"
                        "    return tf.cast(wanted, got.dtype) * got\n"
                        "keras.Sequential().compile('sgd', metrics=[overlap])",
                        "def overlap(wanted, got):\n"
                        "    return wanted * got\n"
                        "keras.Sequential().compile('sgd', loss=overlap)",
                    ],
                }
            ],
            "misses_case": "The function reaches compile's list through a helper's parameter.",
        },
    ],
}
