"""Sharing variables through `variable_scope` and `get_variable`."""


def case_model_function_called_twice(tf, v1, graph):
    """reuse=True shares the variables, but builds the ops again

    `variable_scope` shares only what `get_variable` returns; the Python body runs each time. Entering a scope object
    makes a new `VariableScope` of the same name (`_pure_variable_scope`) and a new, uniquified name scope for ops.
    """
    scopes = []

    def model():
        scopes.append(v1.get_variable_scope())
        return tf.square(v1.get_variable("weight", []), name="loss")

    with v1.variable_scope("model"):
        with v1.variable_scope(v1.get_variable_scope()):
            first = model()
        with v1.variable_scope(v1.get_variable_scope(), reuse=True):
            second = model()
    return {
        "scope_names": [scope.name for scope in scopes],
        "same_scope_object": scopes[0] is scopes[1],
        "variables": [variable.name for variable in v1.global_variables()],
        "ops": [first.op.name, second.op.name],
    }


TFCOMPAT_model_function_called_twice = {
    "symbols": ["tf.compat.v1.variable_scope", "tf.compat.v1.get_variable_scope"],
    "sources": ["https://github.com/tensorflow/tensor2tensor/issues/1778"],
}


def case_reused_variable_read_after_assign(tf, v1, graph, evaluate):
    """A reused variable read under control_dependencies sees the assignment

    `read_value` makes a new read op, which takes the control dependencies in force.
    """
    with v1.variable_scope("model"):
        update = v1.assign(v1.get_variable("weight", initializer=1.0), 5.0)
        with tf.control_dependencies([update]), v1.variable_scope(v1.get_variable_scope(), reuse=True):
            seen = v1.get_variable("weight").read_value()
    return float(evaluate(seen))


TFCOMPAT_reused_variable_read_after_assign = {
    "symbols": ["tf.compat.v1.variable_scope", "tf.control_dependencies", "tf.compat.v1.assign"],
    "sources": ["https://github.com/tensorflow/tensor2tensor/issues/1778"],
}


def case_get_variable_auto_reuse(v1):
    """Whether AUTO_REUSE and make_template share a variable between calls"""

    def fetch():
        with v1.variable_scope("encoder", reuse=v1.AUTO_REUSE):
            return v1.get_variable("gain", [])

    template = v1.make_template("decoder", lambda: v1.get_variable("gain", []))
    return {"scope_shares": fetch() is fetch(), "template_shares": template() is template()}


def fix_get_variable_auto_reuse(v1):
    """Wrap the function in `make_template` once and call that, or build inside `tf.Graph().as_default()`."""
    fetch = v1.make_template("encoder", lambda: v1.get_variable("gain", []))
    template = v1.make_template("decoder", lambda: v1.get_variable("gain", []))
    return {"scope_shares": fetch() is fetch(), "template_shares": template() is template()}


TFCOMPAT_get_variable_auto_reuse = {
    "symbols": [
        "tf.compat.v1.AUTO_REUSE",
        "tf.compat.v1.variable_scope",
        "tf.compat.v1.get_variable",
        "tf.compat.v1.make_template",
    ],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "AUTO_REUSE stops sharing variables, while make_template still shares",
            "cause": """
                2.x executes eagerly, and then `_get_single_variable` (ops/variable_scope.py) does not keep the
                variables that it makes, so every `get_variable` returns a fresh one. A template has a store of its own.
            """,
            "impact": "results",
            "fixes": ["fix_get_variable_auto_reuse"],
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
                    "call": "v1.variable_scope",
                    "given": "reuse",
                    "eager": True,
                    "confidence": "medium",
                    "match": ["v1.variable_scope('a', reuse=v1.AUTO_REUSE)", "v1.variable_scope('a', reuse=True)"],
                    "no_match": [
                        "v1.variable_scope('a')",
                        "v1.disable_eager_execution()\nv1.variable_scope('a', reuse=True)",
                    ],
                },
                {
                    "call": "*.reuse_variables",
                    "eager": True,
                    "confidence": "medium",
                    "match": ["v1.get_variable_scope().reuse_variables()"],
                    "no_match": ["with tf.Graph().as_default():\n    v1.get_variable_scope().reuse_variables()"],
                },
            ],
        }
    ],
}


def case_reuse_of_missing_variable(v1):
    """reuse=True with a misspelt name"""
    with v1.variable_scope("encoder"):
        v1.get_variable("gain", [])
    with v1.variable_scope("encoder", reuse=True):
        return v1.get_variable("gian", []).name


def fix_reuse_of_missing_variable(tf, v1):
    """Correct the name, and build inside `tf.Graph().as_default()`, where `reuse` is still checked."""
    with tf.Graph().as_default():
        with v1.variable_scope("encoder"):
            v1.get_variable("gain", [])
        with v1.variable_scope("encoder", reuse=True):
            return v1.get_variable("gain", []).name


TFCOMPAT_reuse_of_missing_variable = {
    "symbols": ["tf.compat.v1.variable_scope", "tf.compat.v1.get_variable"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "reuse=True with a misspelt name creates a variable instead of failing",
            "cause": """
                While executing eagerly, as 2.x does, `VariableScope.get_variable` (ops/variable_scope.py) sets `reuse =
                False` whatever the scope says. Inside `tf.Graph().as_default()` the name is still checked.
            """,
            "fixes": ["fix_reuse_of_missing_variable"],
        }
    ],
}


def case_reuse_flag_of_new_scope(v1):
    """`if scope.reuse:` for a scope that was never reused"""
    with v1.variable_scope("tower") as scope:
        return "reusing" if scope.reuse else "first build"


def fix_reuse_flag_of_new_scope(v1):
    """Test `scope.reuse is True`."""
    with v1.variable_scope("tower") as scope:
        return "reusing" if scope.reuse is True else "first build"


TFCOMPAT_reuse_flag_of_new_scope = {
    "symbols": ["tf.compat.v1.variable_scope", "tf.compat.v1.get_variable_scope"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Eager execution by default",
            "title": "`if scope.reuse:` is true for a scope that was never reused",
            "cause": """
                While executing eagerly, as 2.x does, `VariableScope.__init__` (ops/variable_scope.py) sets `reuse` to
                `AUTO_REUSE`, which is truthy. Code that runs only on the first build is skipped.
            """,
            "impact": "results",
            "fixes": ["fix_reuse_flag_of_new_scope"],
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
                    "call": "v1.{get_variable_scope,variable_scope}().reuse.__bool__",
                    "eager": True,
                    "confidence": "medium",
                    "match": [
                        "if v1.get_variable_scope().reuse:\n    pass",
                        "with v1.variable_scope('a') as scope:\n    if not scope.reuse: pass",
                    ],
                    "no_match": ["options.reuse"],
                }
            ],
        }
    ],
}


def case_keras_layer_ignores_reuse(tf, v1, graph):
    """The weights of two Keras layers of one name under reuse=True"""
    for reuse in (None, True):
        with v1.variable_scope("tower", reuse=reuse):
            tf.keras.layers.Dense(1, use_bias=False, name="head")(tf.ones([1, 1]))
    return [variable.name for variable in v1.trainable_variables()]


def fix_keras_layer_ignores_reuse(tf, v1, graph):
    """Create the layer once, outside the scopes, and call that object wherever the weights are to be shared."""
    head = tf.keras.layers.Dense(1, use_bias=False, name="head")
    for reuse in (None, True):
        with v1.variable_scope("tower", reuse=reuse):
            head(tf.ones([1, 1]))
    return [variable.name for variable in v1.trainable_variables()]


TFCOMPAT_keras_layer_ignores_reuse = {
    "symbols": ["tf.compat.v1.variable_scope", "tf.keras.layers.Dense"],
    "steps": [
        {
            "release": "1.9",
            "title": "A Keras layer no longer shares weights under reuse=True",
            "cause": """
                The Keras `Layer` used to be a subclass of `tf.layers.Layer`, which makes weights with `get_variable`.
                `Layer.add_weight` (keras/engine/base_layer.py) now makes them directly, with `make_variable`, so each
                layer object has its own.
            """,
            "impact": "results",
            "fixes": ["fix_keras_layer_ignores_reuse"],
            "patterns": [
                {
                    "call": "tf.keras.layers.*",
                    "inside": "with v1.variable_scope",
                    "also": {"call": "v1.variable_scope", "given": "reuse", "same_program": True},
                    "confidence": "medium",
                    "match": ["with v1.variable_scope('a', reuse=True):\n    keras.layers.Dense(1)(x)"],
                    "no_match": [
                        "d = keras.layers.Dense(1)\nwith v1.variable_scope('a', reuse=True):\n    d(x)",
                        "with v1.variable_scope('a'):\n    keras.layers.Dense(1)(x)",
                    ],
                },
                {
                    "call": "tf.keras.layers.*",
                    "inside": "with v1.variable_scope",
                    "also": {"call": "*.reuse_variables", "same_program": True},
                    "confidence": "medium",
                    "match": [
                        "with v1.variable_scope('a') as scope:\n"
                        "    scope.reuse_variables()\n"
                        "    keras.layers.Dense(1)(x)"
                    ],
                    "no_match": ["with v1.variable_scope('a'):\n    keras.layers.Dense(1)(x)"],
                },
            ],
        }
    ],
}


def case_custom_getter_signature(v1, graph):
    """A custom getter that lists its arguments"""

    def frozen(getter, name, shape, dtype, initializer, regularizer, reuse, trainable, collections, caching_device,
               partitioner, validate_shape, use_resource=None):  # fmt: skip
        return getter(name, shape, dtype, initializer, trainable=False)

    with v1.variable_scope("encoder", custom_getter=frozen):
        return v1.get_variable("gain", []).name


def fix_custom_getter_signature(v1, graph):
    """Take `*args, **kwargs`, and hand them on."""

    def frozen(getter, *args, **kwargs):
        return getter(*args, **dict(kwargs, trainable=False))

    with v1.variable_scope("encoder", custom_getter=frozen):
        return v1.get_variable("gain", []).name


TFCOMPAT_custom_getter_signature = {
    "symbols": ["tf.compat.v1.variable_scope", "tf.compat.v1.get_variable"],
    "steps": [
        {
            "release": "1.10",
            "title": "A custom getter that lists its arguments fails on synchronization",
            "cause": """
                `_VariableStore.get_variable` (ops/variable_scope.py) passes every option to the getter by keyword, and
                there are two new ones: `synchronization` and `aggregation`.
            """,
            "impact": "fails",
            "fixes": ["fix_custom_getter_signature"],
            "patterns": [
                {
                    "call": "v1.{variable_scope,get_variable}",
                    "given": "custom_getter",
                    "confidence": "low",
                    "match": ["v1.variable_scope('a', custom_getter=frozen)"],
                    "no_match": ["v1.variable_scope('a')"],
                }
            ],
            "finds_fix": """
                The fix changes only the getter's parameter list, and no pattern can ask whether a function takes
                `**kwargs`.
            """,
        }
    ],
}
