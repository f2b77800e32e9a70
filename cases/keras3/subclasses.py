"""What subclasses of Keras's layers, models, callbacks and optimizers rely on."""


def case_required_training_argument(tf):
    """A layer whose call has a training parameter without a default, in a functional model"""

    class Noisy(tf.keras.layers.Layer):
        def call(self, x, training):
            return x

    x = tf.keras.layers.Activation(tf.keras.activations.swish)(tf.keras.Input((3,)))
    return int(Noisy()(x).shape[-1])


def fix_required_training_argument(tf):
    """Give it a default: def call(self, x, training=None)."""

    class Noisy(tf.keras.layers.Layer):
        def call(self, x, training=None):
            return x

    x = tf.keras.layers.Activation(tf.keras.activations.swish)(tf.keras.Input((3,)))
    return int(Noisy()(x).shape[-1])


TFCOMPAT_required_training_argument = {
    "symbols": ["tf.keras.layers.Layer.call"],
    "sources": ["https://github.com/keras-team/keras-core/pull/502"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "A layer whose call requires training fails unless the caller passes it",
            "cause": """
                Keras 2 fills in training by itself. Keras 3's CallSpec (keras/src/layers/layer.py) first binds the
                caller's arguments to the signature of call, which fails on a parameter without a default.
            """,
            "impact": "fails",
            "fixes": ["fix_required_training_argument"],
            "edits": [{"arguments": {"training": "None"}}],
            "patterns": [
                {
                    "define": "call",
                    "inside": "class tf.keras.layers.Layer",
                    "given": "training",
                    "written": {"training": r"^\?$"},
                    "confidence": "medium",
                    "match": ["class A(keras.layers.Layer):\n def call(self, x, training): pass"],
                    "no_match": ["class A(keras.layers.Layer):\n def call(self, x, training=None): pass"],
                }
            ],
        }
    ],
}


def case_training_among_keyword_arguments(tf, eager):
    """What a layer that looks for training in **kwargs finds there, inside a model that is training"""

    class Noisy(tf.keras.layers.Layer):
        def call(self, x, **kwargs):
            return x + 1.0 if kwargs.get("training") else x

    x = tf.math.reciprocal_no_nan([[1.0]])
    return float(tf.keras.Sequential([Noisy()])(x, training=True)[0, 0])


def fix_training_among_keyword_arguments(tf, eager):
    """Name the parameter: def call(self, x, training=None, **kwargs). Do the same for mask."""

    class Noisy(tf.keras.layers.Layer):
        def call(self, x, training=None, **kwargs):
            return x + 1.0 if training else x

    model = tf.keras.Sequential([Noisy()])
    return float(model(tf.math.reciprocal_no_nan([[1.0]]), training=True)[0, 0])


TFCOMPAT_training_among_keyword_arguments = {
    "symbols": ["tf.keras.layers.Layer.call"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "A call that takes **kwargs no longer finds training or mask in them",
            "cause": """
                Keras 2 passes both to a call with **kwargs. Keras 3's Layer (keras/src/layers/layer.py) passes them
                only to parameters of those names, so the layer acts as in inference while the model trains.
            """,
            "impact": "results",
            "fixes": ["fix_training_among_keyword_arguments"],
            "edits": [
                {"only": {"key": "training"}, "replace": "training", "drop": ["0", "1"], "parameter": "training=None"},
                {"only": {"key": "mask"}, "replace": "mask", "drop": ["0", "1"], "parameter": "mask=None"},
            ],
            "patterns": [
                {
                    "key": ["training", "mask"],
                    "of": "*.kwargs",
                    "inside": ["class tf.keras.layers.Layer", "def call"],
                    "confidence": "high",
                    "match": [
                        """
                            class A(keras.layers.Layer):
                             def call(self, x, **kwargs):
                              kwargs.get('training')
                        """,
                        "class A(keras.layers.Layer):\n def call(self, x, **options):\n  options['mask']",
                    ],
                    "no_match": [
                        """
                            class A(keras.layers.Layer):
                             def call(self, x, training=None, **kwargs):
                              kwargs.get('scale')
                        """
                    ],
                }
            ],
        }
    ],
}


def case_positional_argument_to_layer_init(tf):
    """A layer that passes an argument to Layer.__init__ by position"""

    class Block(tf.keras.layers.Layer):
        def __init__(self, trainable):
            super().__init__(trainable)

    return tf.keras.Sequential([tf.keras.layers.ReLU(), Block(False)]).layers[1].trainable


def fix_positional_argument_to_layer_init(tf):
    """Pass each by keyword: super().__init__(trainable=trainable, name=name). Do not pass self."""

    class Block(tf.keras.layers.Layer):
        def __init__(self, trainable):
            super().__init__(trainable=trainable)

    return tf.keras.Sequential([Block(False), tf.keras.layers.ReLU()]).layers[0].trainable


TFCOMPAT_positional_argument_to_layer_init = {
    "symbols": ["tf.keras.layers.Layer"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "Layer.__init__ takes no positional arguments",
            "cause": """
                Keras 2's starts with trainable, name and dtype, and even takes a stray self for trainable. Keras 3's
                parameters are keyword-only.
            """,
            "impact": "fails",
            "fixes": ["fix_positional_argument_to_layer_init"],
            "edits": [
                {"only": {"call": "*", "passes": {"0": "tf.keras.layers.Layer()"}}, "drop": "0"},
                {"only": {"call": "tf.keras.layers.Layer"}, "keywords": ["trainable", "name", "dtype"]},
            ],
            "patterns": [
                {
                    "call": "tf.keras.layers.Layer",
                    "given": "0",
                    "confidence": "high",
                    "match": ["class A(keras.layers.Layer):\n def __init__(self):\n  super().__init__(self)"],
                    "no_match": [
                        """
                            class A(keras.layers.Layer):
                             def __init__(self, name):
                              super().__init__(name=name)
                        """,
                        "class A(keras.layers.Dense):\n def __init__(self):\n  super().__init__(3)",
                    ],
                },
                {
                    "call": "tf.keras.Model",
                    "passes": {"0": "tf.keras.Model()"},
                    "omitted": "outputs|1",
                    "confidence": "high",
                    "match": ["class A(keras.Model):\n def __init__(self):\n  super(A, self).__init__(self)"],
                    "no_match": [
                        "keras.Model(x, y)",
                        "class A(keras.Model):\n def __init__(self):\n  super().__init__(x, y)",
                    ],
                },
            ],
        }
    ],
}


def case_saving_a_model_that_was_never_called(tf, eager, tmp_path):
    """save_weights of a model that only holds other models, like a GAN or a VAE with its own train_step"""

    class Trainer(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.net = tf.keras.Sequential([tf.keras.layers.LayerNormalization(input_shape=(2,))])

    Trainer().save_weights(str(tmp_path / "run.weights.h5"))
    return (tmp_path / "run.weights.h5").exists()


def fix_saving_a_model_that_was_never_called(tf, eager, tmp_path):
    """Set self.built = True at the end of __init__, once the inner models have their weights."""

    class Trainer(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.net = tf.keras.Sequential([tf.keras.layers.LayerNormalization(input_shape=(2,))])
            self.built = True

    Trainer().save_weights(str(tmp_path / "run.weights.h5"))
    return (tmp_path / "run.weights.h5").exists()


TFCOMPAT_saving_a_model_that_was_never_called = {
    "symbols": ["tf.keras.Model.save_weights", "tf.keras.Model.load_weights"],
    "steps": [
        {
            "release": "2.18",
            "package": "keras",
            "title": "save_weights refuses a model that was never called, although its inner models are built",
            "cause": """
                save_weights_only and load_weights_only (keras/src/saving/saving_lib.py) now check the outer model's
                built flag. A train_step that calls only the inner models never sets it, so saving fails after the
                training is done.
            """,
            "impact": "fails",
            "fixes": ["fix_saving_a_model_that_was_never_called"],
            "edits": [
                {"name": "shims.marked_built($owner).$member"},
                {
                    "at": {"call": "tf.keras.Model().{save,load}_weights"},
                    "when": "needed",
                    "name": "shims.marked_built($owner).$member",
                    "caution": "Source does not show whether the model was called.",
                },
            ],
            "patterns": [
                {
                    "call": "tf.keras.Model().{save_weights,load_weights}",
                    "also": {"define": "train_step", "inside": "class tf.keras.Model"},
                    "unless": [{"define": ["call", "build"], "inside": "class tf.keras.Model"}, {"set": "*.built"}],
                    "confidence": "medium",
                    "match": ["class A(keras.Model):\n def train_step(self, data):\n  pass\nA().save_weights(path)"],
                    "no_match": [
                        """
                            class A(keras.Model):
                             def train_step(self, data):
                              pass
                             def call(self, x): pass
                            A().save_weights(path)
                        """,
                        "model = keras.Model(x, y)\nmodel.save_weights(path)",
                    ],
                }
            ],
            "misses_case": "The patterns take a train_step as the sign that call is never used, and the case has none.",
        }
    ],
}


def case_module_in_a_sequential_model(tf, eager):
    """A tf.Module among the layers of a Sequential model"""

    class Double(tf.Module):
        def __call__(self, x):
            return 2.0 * x

    model = tf.keras.Sequential([tf.keras.layers.Activation(tf.keras.activations.gelu), Double()])
    return round(float(model(tf.ones([1, 1]))[0, 0]), 3)


def fix_module_in_a_sequential_model(tf, eager):
    """Call it in a Lambda layer, which does not train or save its variables. To train a tf_keras layer, build the
    whole model with tf_keras.
    """

    class Double(tf.Module):
        def __call__(self, x):
            return 2.0 * x

    double = Double()
    model = tf.keras.Sequential(
        [tf.keras.layers.Activation(tf.keras.activations.gelu), tf.keras.layers.Lambda(lambda x: double(x))]
    )
    return round(float(model(tf.ones([1, 1]))[0, 0]), 3)


TFCOMPAT_module_in_a_sequential_model = {
    "symbols": ["tf.keras.Sequential"],
    "steps": [
        {
            "release": "2.4",
            "title": "gelu appears, while Sequential takes only layers",
            "cause": """
                The case uses tf.keras.activations.gelu, and so starts to run. Sequential.add raises TypeError for
                anything that is not a Layer.
            """,
        },
        {
            "release": "2.5",
            "title": "Sequential accepts a tf.Module",
            "cause": "Sequential.add (keras/engine/sequential.py) wraps it in a layer, ModuleWrapper.",
        },
        {
            "release": "2.16",
            "package": "keras",
            "title": "Sequential refuses a tf.Module, and so the layers of libraries that are built on Keras 2",
            "cause": """
                Keras 2's Sequential.add wraps a tf.Module in a layer. Keras 3's (keras/src/models/sequential.py) takes
                only its own layers. A tf_keras layer is a tf.Module, and not one of those.
            """,
            "impact": "fails",
            "fixes": ["fix_module_in_a_sequential_model"],
            "edits": {
                "at": {"call": "tf.Module"},
                "when": "needed",
                "replace": "shims.ModuleAsLayer($this)",
                "caution": (
                    "It fits only a module without variables that goes into a Sequential, and the model "
                    "cannot be saved."
                ),
            },
            "patterns": [
                {
                    "call": ["tf.keras.Sequential", "tf.keras.Sequential().add"],
                    "passes": {"0": "tf.Module()"},
                    "confidence": "high",
                    "match": ["class A(tf.Module): pass\nkeras.Sequential([A()])"],
                    "no_match": ["keras.Sequential([keras.layers.Dense(1)])"],
                },
                {
                    "call": ["tf.keras.Sequential", "tf.keras.Sequential().add"],
                    "passes": {"0": ["tensorflow_hub.KerasLayer()", "tensorflow_probability.layers.*()"]},
                    "confidence": "high",
                    "match": [
                        """
                            import tensorflow_hub as hub
                            keras.Sequential([hub.KerasLayer(address), keras.layers.Dense(1)])
                        """
                    ],
                    "no_match": ["keras.Sequential([keras.layers.Dense(1)])"],
                },
            ],
        },
    ],
}


def case_callback_stores_a_model(tf):
    """A callback that assigns to self.model"""

    class Sampler(tf.keras.callbacks.Callback):
        def __init__(self, model):
            super().__init__()
            self.model = model

    return Sampler(tf.keras.Sequential(name="writer")).model.name


def fix_callback_stores_a_model(tf):
    """Call self.set_model(model), or use another name. fit sets self.model by itself."""

    class Sampler(tf.keras.callbacks.Callback):
        def __init__(self, model):
            super().__init__()
            self.set_model(model)

    return Sampler(tf.keras.Sequential(name="writer")).model.name


TFCOMPAT_callback_stores_a_model = {
    "symbols": ["tf.keras.callbacks.Callback.model"],
    "sources": ["https://github.com/rncm-prism/prism-samplernn/issues/34"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "A callback can no longer assign to self.model",
            "cause": "In Keras 3's Callback (keras/src/callbacks/callback.py), model is a property without a setter.",
            "impact": "fails",
            "fixes": ["fix_callback_stores_a_model"],
            "edits": [{"replace": "tf.keras.callbacks.Callback.set_model($owner, $value)"}],
            "patterns": [
                {
                    "set": "tf.keras.callbacks.Callback().model",
                    "confidence": "high",
                    "match": [
                        """
                            class A(keras.callbacks.Callback):
                             def __init__(self, model):
                              self.model = model
                        """
                    ],
                    "no_match": [
                        """
                            class A(keras.callbacks.Callback):
                             def __init__(self, model):
                              self.writer = model
                        """,
                        "class A:\n def __init__(self, model):\n  self.model = model",
                    ],
                }
            ],
        }
    ],
}


def case_replacing_a_kernel(tf, eager):
    """Assigning a tensor to a layer's kernel, as wrappers for spectral or weight normalisation do"""
    layer = tf.keras.layers.Dense(1, kernel_initializer="ones")
    layer(tf.ones([1, 1]))
    layer.kernel = layer.kernel * 0.5
    return float(layer(tf.ones([1, 1]))[0, 0])


def fix_replacing_a_kernel(tf, eager):
    """Use layer.kernel.assign(value). If gradients must pass through the value, compute the product in your layer."""
    layer = tf.keras.layers.Dense(1, kernel_initializer="ones")
    layer(tf.ones([1, 1]))
    layer.kernel.assign(layer.kernel * 0.5)
    return float(layer(tf.ones([1, 1]))[0, 0])


TFCOMPAT_replacing_a_kernel = {
    "symbols": ["tf.keras.layers.Dense.kernel"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "A layer's kernel can no longer be replaced by assignment",
            "cause": "In Keras 3, kernel is a property without a setter, which adds the LoRA update to _kernel.",
            "impact": "fails",
            "fixes": ["fix_replacing_a_kernel"],
            "edits": {
                "when": "needed",
                "replace": "$owner.$member.assign($value)",
                "caution": (
                    "It writes into the variable, which goes on training, where Keras 2 replaced it with a tensor."
                ),
            },
            "patterns": [
                {
                    "set": [
                        "tf.keras.layers.{Dense,EinsumDense,Conv1D,Conv2D,Conv3D}().kernel",
                        "tf.keras.layers.Embedding().embeddings",
                    ],
                    "confidence": "high",
                    "match": ["layer = keras.layers.Dense(1)\nlayer.kernel = scaled"],
                    "no_match": [
                        "layer = keras.layers.Dense(1)\nlayer.kernel.assign(scaled)",
                        """
                            class A(keras.layers.Layer):
                             def build(self, shape):
                              self.kernel = self.add_weight(shape=shape)
                        """,
                    ],
                },
                {
                    "set": "*.layer.kernel",
                    "inside": "class tf.keras.layers.Layer",
                    "confidence": "medium",
                    "match": ["class A(keras.layers.Wrapper):\n def call(self, x):\n  self.layer.kernel = scaled"],
                    "no_match": [
                        """
                            class A(keras.layers.Wrapper):
                             def call(self, x):
                              self.layer.kernel.assign(scaled)
                        """
                    ],
                },
            ],
        }
    ],
}


def case_optimizer_subclass_without_a_rate(tf, eager):
    """An optimizer that gives its base class only a name"""

    class Sign(tf.compat.v2.optimizers.Optimizer):
        def __init__(self):
            super().__init__(name="sign")

        def get_config(self):
            return {}

    return int(Sign().iterations.numpy())


def fix_optimizer_subclass_without_a_rate(tf, eager):
    """Pass learning_rate= to super().__init__, and write the step as update_step(gradient, variable, learning_rate)."""

    class Sign(tf.keras.optimizers.Optimizer):
        def __init__(self):
            super().__init__(learning_rate=0.1, name="sign")

        def update_step(self, gradient, variable, learning_rate):
            variable.assign_sub(learning_rate * tf.sign(gradient))

    return int(Sign().iterations.numpy())


TFCOMPAT_optimizer_subclass_without_a_rate = {
    "symbols": ["tf.keras.optimizers.Optimizer"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "An optimizer's base class requires the learning rate",
            "cause": """
                A Keras 2 optimizer stores its own learning rate. Keras 3's BaseOptimizer.__init__
                (keras/src/optimizers/base_optimizer.py) takes it as its first, required parameter.
            """,
            "impact": "fails",
            "fixes": ["fix_optimizer_subclass_without_a_rate"],
            "patterns": [
                {
                    "call": ["tf.keras.optimizers.Optimizer", "tf.optimizers.Optimizer"],
                    "omitted": "learning_rate",
                    "confidence": "high",
                    "match": [
                        """
                            class A(keras.optimizers.Optimizer):
                             def __init__(self, rate):
                              super().__init__(name='sign')
                        """
                    ],
                    "no_match": [
                        """
                            class A(keras.optimizers.Optimizer):
                             def __init__(self, rate):
                              super().__init__(learning_rate=rate, name='sign')
                        """
                    ],
                }
            ],
        }
    ],
}


def case_replacing_the_step_counter(tf, eager):
    """Giving an optimizer a variable of your own to count its steps in"""
    optimizer = tf.compat.v2.optimizers.SGD()
    optimizer.iterations = tf.Variable(7, dtype=tf.int64)
    return int(optimizer.iterations.numpy())


def fix_replacing_the_step_counter(tf, eager):
    """Set the count with optimizer.iterations.assign(step), and read it there in place of your own variable."""
    optimizer = tf.keras.optimizers.SGD()
    optimizer.iterations.assign(7)
    return int(optimizer.iterations.numpy())


TFCOMPAT_replacing_the_step_counter = {
    "symbols": ["tf.keras.optimizers.Optimizer.iterations"],
    "steps": [
        {
            "release": "2.17",
            "package": "keras",
            "title": "optimizer.iterations can no longer be replaced by assignment",
            "cause": """
                BaseOptimizer (keras/src/optimizers/base_optimizer.py) now keeps the count in _iterations, behind a
                property without a setter.
            """,
            "impact": "fails",
            "fixes": ["fix_replacing_the_step_counter"],
            "edits": {
                "when": "needed",
                "replace": "$owner.iterations.assign($value)",
                "caution": "It copies the value, so the optimizer no longer counts in your variable.",
            },
            "patterns": [
                {
                    "set": ["tf.keras.optimizers.Optimizer().iterations", "tf.optimizers.*().iterations"],
                    "confidence": "high",
                    "match": ["optimizer = keras.optimizers.SGD()\noptimizer.iterations = step"],
                    "no_match": ["optimizer = keras.optimizers.SGD()\noptimizer.iterations.assign(step)"],
                }
            ],
        }
    ],
}
