"""Calls that Keras 3 refuses although the method is still there, so that no list of names or arguments shows them."""


def dense_model(tf, start):
    x = tf.keras.Input((1,))
    return tf.keras.Model(x, tf.keras.layers.Dense(1, kernel_initializer=start)(x))


def case_load_weights_of_a_checkpoint(tf, eager, tmp_path):
    """load_weights on a TensorFlow checkpoint"""
    path = tf.train.Checkpoint(dense_model(tf, "ones")).write(str(tmp_path / "cp.ckpt"))
    model = dense_model(tf, "zeros")
    model.load_weights(path)
    return model.get_weights()[0].item()


def fix_load_weights_of_a_checkpoint(tf, eager, tmp_path):
    """Before the upgrade, load the weights and save them under a name that ends in .weights.h5."""
    path = str(tmp_path / "cp.weights.h5")
    dense_model(tf, "ones").save_weights(path)
    model = dense_model(tf, "zeros")
    model.load_weights(path)
    return model.get_weights()[0].item()


TFCOMPAT_load_weights_of_a_checkpoint = {
    "symbols": ["tf.keras.Model.load_weights"],
    "steps": [
        {
            "release": "1.9",
            "title": "tf.train.Checkpoint appears, but takes objects only by keyword",
            "cause": """
                The class (training/checkpointable/util.py) becomes public. Its constructor has no positional parameter,
                so Checkpoint(model) raises TypeError.
            """,
        },
        {
            "release": "2.4",
            "title": "Checkpoint(model) writes a checkpoint that load_weights can read",
            "cause": """
                Checkpoint.__init__ (training/tracking/util.py) gains the positional parameter root, and stores that
                object's weights without a prefix, as save_weights does.
            """,
        },
        {
            "release": "2.16",
            "package": "keras",
            "title": "load_weights refuses a TensorFlow checkpoint",
            "cause": """
                Keras 3's load_weights (keras/src/saving/saving_api.py) reads only .keras, .weights.h5, .h5 and .hdf5
                files.
            """,
            "impact": "saved-files",
            "fixes": ["fix_load_weights_of_a_checkpoint"],
            "edits": [
                {
                    "only": {"call": "*", "passes": {"filepath|0": "tf.train.Checkpoint().{save,write}()"}},
                    "replace": "tf.train.Checkpoint($owner).read(${filepath|0}).assert_existing_objects_matched()",
                },
                {
                    "only": {
                        "call": "*.load_weights",
                        "omitted": "1",
                        "unless": {"define": "call", "inside": "class tf.keras.Model", "same_program": True},
                    },
                    "when": "possible",
                    "replace": "shims.load_weights_under_any_name($owner, ${filepath|0}$rest)",
                    "caution": (
                        "It raises if a checkpoint lacks one of the model's weights, which Keras 2 left as it was."
                    ),
                },
                {
                    "only": {"call": "*.load_weights", "omitted": "1"},
                    "replace": "shims.load_weights_under_any_name($owner, ${filepath|0}$rest)",
                    "when": "needed",
                    "caution": (
                        "Keras 3 cannot restore weights later on, so a subclassed model must be called once "
                        "before this line."
                    ),
                },
            ],
            "patterns": [
                {
                    "call": "tf.keras.Model().load_weights",
                    "written": {"filepath|0": r"(?<!\.keras)(?<!\.h5)(?<!\.hdf5)(?<!\u2026)'$"},
                    "confidence": "high",
                    "match": ["tf.keras.Model().load_weights('run/cp.ckpt')"],
                    "no_match": ["tf.keras.Model().load_weights('run/best.weights.h5')"],
                },
                {
                    "call": "tf.keras.Model().load_weights",
                    "passes": {
                        "filepath|0": [
                            "tf.train.latest_checkpoint()",
                            "tf.train.Checkpoint().{save,write}()",
                            "tf.train.CheckpointManager().{latest_checkpoint,save()}",
                        ]
                    },
                    "confidence": "high",
                    "match": ["tf.keras.Model().load_weights(tf.train.latest_checkpoint(folder))"],
                    "no_match": ["tf.keras.Model().load_weights(path)"],
                },
                {
                    "call": "*.load_weights().{expect_partial,assert_consumed,assert_existing_objects_matched}",
                    "confidence": "high",
                    "match": ["model.load_weights(path).expect_partial()"],
                    "no_match": ["checkpoint.restore(path).expect_partial()"],
                },
            ],
        },
    ],
}


def case_add_metric(tf, eager):
    """A layer that calls add_metric"""

    class Watched(tf.keras.layers.Layer):
        def call(self, x):
            self.add_metric(tf.reduce_mean(x), name="level", aggregation="mean")
            return x

    layer = Watched()
    layer(tf.ones([1, 2]))
    return float(layer.metrics[0].result())


def fix_add_metric(tf, eager):
    """Create a tf.keras.metrics.Mean in __init__, and update it in call."""

    class Watched(tf.keras.layers.Layer):
        def __init__(self):
            super().__init__()
            self.level = tf.keras.metrics.Mean(name="level")

        def call(self, x):
            self.level.update_state(tf.reduce_mean(x))
            return x

    layer = Watched()
    layer(tf.ones([1, 2]))
    return float(layer.metrics[0].result())


TFCOMPAT_add_metric = {
    "symbols": ["tf.keras.layers.Layer.add_metric"],
    "steps": [
        {
            "release": "1.7",
            "title": "Eager mode appears, in which a layer has no add_metric",
            "cause": """
                tf.enable_eager_execution becomes public, so this code starts to run. Keras's Layer has no such method.
            """,
        },
        {
            "release": "1.14",
            "title": "What a layer passes to add_metric can be read from layer.metrics",
            "cause": "Layer (keras/engine/base_layer.py) already had add_metric, and gains the metrics property.",
        },
        {
            "release": "2.16",
            "package": "keras",
            "title": "A layer can no longer call add_metric",
            "cause": "Keras 3 keeps Layer.add_metric (keras/src/layers/layer.py) only to raise an error.",
            "impact": "fails",
            "fixes": ["fix_add_metric"],
            "edits": {
                "only": {"call": "*", "given": "name|1", "inside": "class tf.keras.layers.Layer"},
                "skip": {
                    "The value comes from a metric, which Keras 3 logs by itself": {
                        "call": "*",
                        "passes": {"value|0": "tf.keras.metrics.Metric().__call__()"},
                    }
                },
                "replace": "shims.add_mean_metric($owner, ${value|0}$rest)",
            },
            "patterns": [
                {
                    "call": "tf.keras.layers.Layer().add_metric",
                    "confidence": "high",
                    "match": ["tf.keras.Model().add_metric(loss, name='kl')"],
                    "no_match": ["tf.keras.Model().add_loss(loss)"],
                }
            ],
        },
        {
            "release": "2.17",
            "package": "keras",
            "title": "add_metric raises NotImplementedError instead of TypeError",
            "cause": """
                Layer.add_metric (keras/src/layers/layer.py) took no arguments, so a call failed before its body ran. It
                now takes any, and raises an error that points to compile(metrics=...).
            """,
        },
    ],
}


def case_sample_weight_mode(tf):
    """compile(sample_weight_mode="temporal")"""
    model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=(2, 1))])
    model.compile(optimizer="sgd", loss="mse", sample_weight_mode="temporal")
    return model.loss


def fix_sample_weight_mode(tf):
    """Leave it out: the shape of the weights says whether there is one for each step."""
    model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=(2, 1))])
    model.compile(optimizer="sgd", loss="mse")
    return model.loss


TFCOMPAT_sample_weight_mode = {
    "symbols": ["tf.keras.Model.compile"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "compile refuses sample_weight_mode",
            "cause": """
                Late Keras 2 accepts the argument and ignores it. Keras 3's Trainer.compile
                (keras/src/trainers/trainer.py) takes no further keywords.
            """,
            "impact": "fails",
            "fixes": ["fix_sample_weight_mode"],
            "edits": [{"drop": "sample_weight_mode"}],
            "patterns": [
                {
                    "call": "*.compile",
                    "given": "sample_weight_mode",
                    "confidence": "high",
                    "match": ["model.compile(loss='mse', sample_weight_mode='temporal')"],
                    "no_match": ["model.compile(loss='mse')"],
                }
            ],
        }
    ],
}
