"""Python's `if` on tensors, which autograph turns into graph control flow."""


def case_if_tensor_equals(tf, eager):
    """`if tensor == 3` inside a tf.function"""

    @tf.function
    def is_last(step):
        if step == 3:
            return tf.constant(1)
        return tf.constant(0)

    return int(is_last(tf.constant(3)))


def fix_if_tensor_equals(tf, v1, eager):
    """The branch now does what it says. `tf.compat.v1.disable_tensor_equality()` keeps it dead while you review it."""
    v1.disable_tensor_equality()

    @tf.function
    def is_last(step):
        if step == 3:
            return tf.constant(1)
        return tf.constant(0)

    return int(is_last(tf.constant(3)))


TFCOMPAT_if_tensor_equals = {
    "symbols": ["tf.function", "tf.Tensor"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "New defaults for control flow, variables, shapes and ==",
            "title": "`if tensor == 3` inside a tf.function begins to take its branch",
            "cause": """
                In 1.x `==` compares identity and is simply False, so the branch is never traced. With 2.x's tensor
                equality (`enable_tensor_equality` in framework/ops.py) it is a tensor, and autograph makes a real
                conditional of it.
            """,
            "impact": "results",
            "fixes": ["fix_if_tensor_equals"],
            "edits": {
                "when": "needed",
                "define": "tf.compat.v1.disable_tensor_equality()",
                "caution": (
                    "In the whole process == then compares tensors by identity, which is seldom what was meant."
                ),
            },
            "patterns": [
                {
                    "call": "tf.Tensor().__eq__",
                    "inside": "fn tf.function",
                    "unless": {"call": "v1.{disable_v2_behavior,disable_tensor_equality}", "same_program": True},
                    "confidence": "high",
                    "match": ["@tf.function\ndef f(x):\n    if tf.reduce_sum(x) == 3:\n        return x"],
                    "no_match": ["@tf.function\ndef f(x):\n    if tf.equal(tf.reduce_sum(x), 3):\n        return x"],
                },
                {
                    "call": "tf.Tensor().__eq__",
                    "outside": "fn tf.function",
                    "unless": {"call": "v1.{disable_v2_behavior,disable_tensor_equality}", "same_program": True},
                    "confidence": "medium",
                    "match": ["tf.argmax(x) == 3"],
                    "no_match": ["tf.equal(tf.argmax(x), 3)"],
                },
            ],
        }
    ],
}


def case_if_on_tensor_in_layer(tf, eager):
    """A layer whose call() has an `if` on a tensor, in a functional model"""

    class Magnitude(tf.keras.layers.Layer):
        def call(self, x):
            if tf.reduce_sum(x) > 0:
                return x
            return -x

    return list(tf.TensorShape(Magnitude()(tf.keras.Input((2,))).shape).as_list())


def fix_if_on_tensor_in_layer(tf, eager):
    """Use `tf.cond` in place of the `if`."""

    class Magnitude(tf.keras.layers.Layer):
        def call(self, x):
            return tf.cond(tf.reduce_sum(x) > 0, lambda: x, lambda: -x)

    return list(tf.TensorShape(Magnitude()(tf.keras.Input((2,))).shape).as_list())


def fix_if_on_tensor_in_layer_output_shape(tf, eager):
    """Give the layer a `compute_output_shape` method."""

    class Magnitude(tf.keras.layers.Layer):
        def call(self, x):
            if tf.reduce_sum(x) > 0:
                return x
            return -x

        def compute_output_shape(self, input_shape):
            return input_shape

    return list(tf.TensorShape(Magnitude()(tf.keras.Input((2,))).shape).as_list())


TFCOMPAT_if_on_tensor_in_layer = {
    "symbols": ["tf.keras.layers.Layer.call"],
    "patterns": [
        {
            "call": "tf.Tensor().__bool__",
            "inside": ["class tf.keras.layers.Layer", "def call"],
            "unless": {"define": "compute_output_shape"},
            "confidence": "medium",
            "match": [
                "class A(keras.layers.Layer):\n"
                "    def call(self, x):\n"
                "        if tf.reduce_sum(x) > 0:\n"
                "            return x"
            ],
            "no_match": [
                "class A(keras.layers.Layer):\n    def call(self, x):\n        if self.active:\n            return x"
            ],
        }
    ],
    "steps": [
        {
            "release": "1.9",
            "title": "In eager mode, a custom layer in a functional model needs compute_output_shape",
            "cause": """
                In eager mode Keras does not run `call` to build the model, but asks `compute_output_shape`. The default
                (keras/engine/base_layer.py) returned the input's shape with a warning, and now raises
                NotImplementedError.
            """,
            "impact": "fails",
            "fixes": ["fix_if_on_tensor_in_layer_output_shape"],
            "patterns": [
                {
                    "define": "call",
                    "inside": "class tf.keras.layers.Layer",
                    "outside": "class tf.keras.Model",
                    "also": {"call": ["tf.keras.Input", "tf.keras.layers.Input"], "same_program": True},
                    "unless": {"define": "compute_output_shape"},
                    "confidence": "medium",
                    "match": ["class A(keras.layers.Layer):\n    def call(self, x): pass\nA()(keras.Input((2,)))"],
                    "no_match": [
                        "class A(keras.layers.Layer):\n"
                        "    def call(self, x): pass\n"
                        "    def compute_output_shape(self, shape): pass\n"
                        "A()(keras.Input((2,)))"
                    ],
                }
            ],
        },
        {
            "release": "1.14",
            "title": "A layer with an `if` on a tensor works in a functional model",
            "cause": """
                `Layer.__call__` (keras/engine/base_layer.py) now runs the `call` of a custom layer through autograph
                when it builds the model. The `if` becomes a conditional, and the output's shape can be inferred.
            """,
        },
        {
            "release": "2.16",
            "package": "keras",
            "title": "A layer with an `if` on a tensor fails in a functional model",
            "cause": """
                Keras 2 runs `call` through autograph when it builds the model (`Layer._autographed_call`). Keras 3
                traces it as it is to infer the output's shape, and a symbolic tensor has no truth value.
            """,
            "impact": "fails",
            "fixes": ["fix_if_on_tensor_in_layer"],
            "edits": [{"decorator": "shims.with_autograph"}],
        },
    ],
}
