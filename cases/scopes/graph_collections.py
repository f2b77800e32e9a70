"""The graph's collections, which eager execution does not fill."""


def case_trainable_collection(tf, v1):
    """Whether trainable_variables() lists a new variable"""
    gain = tf.Variable(1.0, name="gain")
    return [variable.name for variable in v1.trainable_variables() if variable is gain]


def fix_trainable_collection(tf, v1):
    """Build inside `tf.Graph().as_default()`, or keep your own list of the variables."""
    with tf.Graph().as_default():
        gain = tf.Variable(1.0, name="gain")
        return [variable.name for variable in v1.trainable_variables() if variable is gain]


TFCOMPAT_trainable_collection = {
    "symbols": ["tf.compat.v1.trainable_variables", "tf.compat.v1.global_variables", "tf.Variable"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "trainable_variables() comes back empty",
            "cause": """
                2.x executes eagerly, and an eager variable joins no collection (`ResourceVariable._init_from_args`).
                The same goes for `global_variables()` and whatever defaults to these lists, such as `minimize` and
                `Saver`.
            """,
            "impact": "results",
            "fixes": ["fix_trainable_collection"],
            "edits": [
                {"needs_keras_2": True, "switch": "1.x"},
                {
                    "only": {
                        "use": "*",
                        "unless": {"call": "*.{fit,evaluate,predict,train_on_batch}", "same_program": True},
                    },
                    "switch": "1.x",
                },
            ],
            "patterns": [
                {
                    "call": "v1.{trainable_variables,global_variables}",
                    "eager": True,
                    "confidence": "medium",
                    "match": ["v1.trainable_variables()"],
                    "no_match": ["v1.disable_v2_behavior()\nv1.trainable_variables()", "model.trainable_variables"],
                },
                {
                    "call": "v1.get_collection",
                    "passes": {"0": "v1.GraphKeys.{TRAINABLE,GLOBAL}_VARIABLES"},
                    "eager": True,
                    "confidence": "medium",
                    "match": ["v1.get_collection(v1.GraphKeys.TRAINABLE_VARIABLES)"],
                    "no_match": ["v1.get_collection('mine')"],
                },
            ],
        }
    ],
}


def case_losses_collection(tf, v1):
    """Whether get_losses() lists a loss that was just computed"""
    v1.losses.mean_squared_error([1.0], [3.0])
    return len(v1.losses.get_losses())


def fix_losses_collection(tf, v1):
    """Build inside `tf.Graph().as_default()`, or add up the losses that the functions return."""
    with tf.Graph().as_default():
        v1.losses.mean_squared_error([1.0], [3.0])
        return len(v1.losses.get_losses())


TFCOMPAT_losses_collection = {
    "symbols": ["tf.compat.v1.losses.get_losses", "tf.compat.v1.losses.get_total_loss"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "get_losses() comes back empty",
            "cause": """
                While executing eagerly, as 2.x does, `losses.add_loss` (ops/losses/util.py) adds nothing, so
                `get_total_loss` has no losses to sum.
            """,
            "impact": "results",
            "fixes": ["fix_losses_collection"],
            "edits": [
                {"needs_keras_2": True, "switch": "1.x"},
                {
                    "only": {
                        "use": "*",
                        "unless": {"call": "*.{fit,evaluate,predict,train_on_batch}", "same_program": True},
                    },
                    "switch": "1.x",
                },
            ],
            "patterns": [
                {
                    "call": "v1.losses.{get_losses,get_total_loss}",
                    "eager": True,
                    "confidence": "medium",
                    "match": ["v1.losses.get_total_loss()"],
                    "no_match": ["with tf.Graph().as_default():\n    v1.losses.get_total_loss()"],
                }
            ],
        }
    ],
}
