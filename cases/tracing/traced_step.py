"""Objects that create their variables on first use, met inside a traced training step."""


class LazyConv:
    """A convolution that makes its kernel when it first sees an input, as Sonnet's modules and Keras's layers do."""

    def __init__(self, tf):
        self.tf, self.kernel = tf, None

    def __call__(self, images):
        if self.kernel is None:
            self.kernel = self.tf.Variable(self.tf.ones([1, 1, int(images.shape[-1]), 1]))
        return self.tf.nn.conv2d(images, self.kernel, [1, 1, 1, 1], "SAME")


def case_second_unbuilt_module(tf, eager):
    """A traced step given a second module that is not built yet"""
    step = tf.function(lambda module, x: tf.reduce_sum(module(x)), autograph=False)
    images = tf.ones([1, 1, 1, 2])
    return [float(step(module, images)) for module in (LazyConv(tf), LazyConv(tf))]


def fix_second_unbuilt_module(tf, eager):
    """Call each module once, eagerly, before it is passed to the traced step."""
    step = tf.function(lambda module, x: tf.reduce_sum(module(x)), autograph=False)
    images = tf.ones([1, 1, 1, 2])
    modules = [LazyConv(tf), LazyConv(tf)]
    for module in modules:
        module(images)
    return [float(step(module, images)) for module in modules]


TFCOMPAT_second_unbuilt_module = {
    "symbols": ["tf.function", "tf.Variable"],
    "sources": ["https://github.com/google-deepmind/sonnet/issues/239"],
    "steps": [
        {
            "release": "1.14",
            "title": "tf.function arrives, and refuses a second module that is not built yet",
            "cause": """
                A Python object is matched by identity, so a new module means a new trace. Only the first trace of a
                `tf.function` may create variables (`invalid_creator_scope` in `Function._initialize`), and the new
                module needs its own.
            """,
            "fixes": ["fix_second_unbuilt_module"],
        }
    ],
}


def case_function_given_second_optimizer(tf, eager):
    """A traced step given a second SGD optimizer"""

    @tf.function(autograph=False)
    def update(optimizer):
        optimizer.apply_gradients([(tf.constant(1.0), weight)])

    weight = tf.Variable(1.0)
    for optimizer in [tf.keras.optimizers.SGD(0.25), tf.keras.optimizers.SGD(0.25)]:
        update(optimizer)
    return float(weight.numpy())


def fix_function_given_second_optimizer(tf, eager):
    """Make one `tf.function` for each optimizer."""

    def update(optimizer):
        optimizer.apply_gradients([(tf.constant(1.0), weight)])

    steps = [tf.function(update, autograph=False) for _ in range(2)]
    weight = tf.Variable(1.0)
    for step, optimizer in zip(steps, [tf.keras.optimizers.SGD(0.25), tf.keras.optimizers.SGD(0.25)]):
        step(optimizer)
    return float(weight.numpy())


TFCOMPAT_function_given_second_optimizer = {
    "symbols": ["tf.function", "tf.keras.optimizers.SGD"],
    "patterns": [
        {
            "call": "arg.apply_gradients",
            "inside": "fn tf.function",
            "confidence": "low",
            "match": ["@tf.function\ndef step(optimizer):\n    optimizer.apply_gradients(pairs)"],
            "no_match": ["@tf.function\ndef step():\n    optimizer.apply_gradients(pairs)"],
        }
    ],
    "steps": [
        {
            "release": "1.14",
            "title": "tf.function arrives, and refuses a second SGD optimizer",
            "cause": """
                An optimizer creates variables in its first `apply_gradients`. For the second optimizer that falls in a
                later trace, which may not create variables.
            """,
            "fixes": ["fix_function_given_second_optimizer"],
        },
        {
            "release": "2.16",
            "package": "keras",
            "title": "A traced step accepts a second plain SGD optimizer",
            "cause": """
                Keras 2's optimizers create variables in their first `apply_gradients`, which for the second optimizer
                falls in a later trace. Keras 3 creates the step count and rate in `BaseOptimizer.__init__`, and plain
                SGD needs no others.
            """,
        },
    ],
}


def case_second_optimizer_with_slots(tf, eager):
    """A traced step given a second Adam optimizer"""

    @tf.function(autograph=False)
    def update(optimizer):
        optimizer.apply_gradients([(tf.constant(1.0), weight)])

    weight = tf.Variable(1.0)
    for optimizer in [tf.keras.optimizers.Adam(0.25), tf.keras.optimizers.Adam(0.25)]:
        update(optimizer)
    return round(float(weight.numpy()), 2)


def fix_second_optimizer_with_slots(tf, eager):
    """Make one `tf.function` for each optimizer."""

    def update(optimizer):
        optimizer.apply_gradients([(tf.constant(1.0), weight)])

    steps = [tf.function(update, autograph=False) for _ in range(2)]
    weight = tf.Variable(1.0)
    for step, optimizer in zip(steps, [tf.keras.optimizers.Adam(0.25), tf.keras.optimizers.Adam(0.25)]):
        step(optimizer)
    return round(float(weight.numpy()), 2)


TFCOMPAT_second_optimizer_with_slots = {
    "symbols": ["tf.function", "tf.keras.optimizers.Adam"],
    "steps": [
        {
            "release": "1.14",
            "title": "tf.function arrives, and refuses a second Adam optimizer",
            "cause": """
                An optimizer that keeps state for each weight creates it in its first `apply_gradients`. For the second
                optimizer that falls in a later trace, which may not create variables.
            """,
            "fixes": ["fix_second_optimizer_with_slots"],
        }
    ],
}


def case_dropout_made_in_trace(tf, eager):
    """A Dropout layer constructed inside a tf.function"""
    step = tf.function(lambda x: tf.keras.layers.Dropout(0.5)(x, training=False), autograph=False)
    return float(step(tf.constant(3.0)))


def fix_dropout_made_in_trace(tf, eager):
    """Construct the layer once, outside the traced function; in a layer or model, in `__init__`."""
    step = tf.function(lambda x: dropout(x, training=False), autograph=False)
    dropout = tf.keras.layers.Dropout(0.5)
    return float(step(tf.constant(3.0)))


TFCOMPAT_dropout_made_in_trace = {
    "symbols": ["tf.keras.layers.Dropout", "tf.function"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "A Dropout layer can no longer be constructed inside a tf.function",
            "cause": """
                Keras 2's `Dropout` has no variables, so making one in each trace was harmless. Keras 3's makes a
                `SeedGenerator` in `__init__` (layers/regularization/dropout.py), whose state is a variable.
            """,
            "impact": "fails",
            "fixes": ["fix_dropout_made_in_trace"],
            "edits": {
                "name": "shims.StatefulDropout",
                "caution": "A model that holds it loads only where the shim is imported.",
            },
            "patterns": [
                {
                    "call": "tf.keras.layers.Dropout",
                    "inside": "fn tf.function",
                    "outside": ["if", "def {__init__,build}"],
                    "confidence": "high",
                    "match": ["@tf.function\ndef f(x):\n    return keras.layers.Dropout(0.5)(x)"],
                    "no_match": ["drop = keras.layers.Dropout(0.5)\n@tf.function\ndef f(x):\n    return drop(x)"],
                },
                {
                    "call": "tf.keras.layers.Dropout",
                    "inside": ["class tf.keras.layers.Layer", "def call"],
                    "confidence": "medium",
                    "match": [
                        "class A(keras.layers.Layer):\n"
                        "    def call(self, x):\n"
                        "        return keras.layers.Dropout(0.5)(x)"
                    ],
                    "no_match": [
                        "class A(keras.layers.Layer):\n"
                        "    def __init__(self):\n"
                        "        self.drop = keras.layers.Dropout(0.5)"
                    ],
                },
            ],
        }
    ],
}
