"""What Keras 2 did for the layers, models and modules that users write."""

import functools
import inspect

import tensorflow as tf


def by_keyword(layer):
    """Call a layer with all arguments but the first by keyword, as Keras 3 requires of any that is no tensor."""

    def call(inputs, *arguments, **options):
        bound = inspect.signature(layer.call).bind_partial(inputs, *arguments)
        return layer(inputs, **dict(list(bound.arguments.items())[1:]), **options)

    return call


def with_autograph(call):
    """As in Keras 2, `if` and `for` work on tensors while the layer is traced."""

    @functools.wraps(call)
    def converted(*arguments, **options):
        return (call if tf.executing_eagerly() else tf.autograph.to_graph(call))(*arguments, **options)

    return converted


def outside_any_trace(build):
    """As in Keras 2, the tensors that `build` makes outlive the trace that calls it."""

    @functools.wraps(build)
    def lifted(*arguments, **options):
        with tf.init_scope():
            return build(*arguments, **options)

    return lifted


def unlocked(layer):
    """Let a layer that is built take more weights, as in Keras 2. Keras 3 has no public way."""
    layer._tracker.unlock()
    return layer


def add_mean_metric(layer, value, name, aggregation="mean"):
    """Keras 2's Layer.add_metric."""
    if not hasattr(layer, f"mean_of_{name}"):
        with tf.init_scope():
            setattr(unlocked(layer), f"mean_of_{name}", tf.keras.metrics.Mean(name=name))
    getattr(layer, f"mean_of_{name}").update_state(value)


def add_symbolic_loss(model, loss):
    """Keras 2's add_loss on a functional model. The model is wired again, with a last layer that adds the loss."""

    class AddLoss(tf.keras.layers.Layer):
        def call(self, output, loss):
            self.add_loss(tf.reduce_sum(loss))
            return output

    first, *others = model.outputs
    outputs = tf.nest.pack_sequence_as(model.output, [AddLoss()(first, loss), *others])
    names = model.output_names
    type(model).__init__(model, model.input, outputs, name=model.name)
    model.output_names = names


def build_by_calling(model, input_shape):
    """As in Keras 2, build a subclassed model by calling it on inputs of this shape."""
    if not isinstance(input_shape[-1], (tuple, list, tf.TensorShape)):
        model(tf.zeros([size or 1 for size in input_shape]))
    else:
        model([tf.zeros([size or 1 for size in shape]) for shape in input_shape])


def marked_built(model):
    """Keras 3 saves and loads only a model that is marked as built. This one is if its layers are."""
    model.built = model.built or all(layer.built for layer in model.layers)
    return model


def tf_variables(structure):
    """With the tf.Variable inside each Keras 3 weight."""
    return tf.nest.map_structure(lambda each: each.value if isinstance(each, tf.keras.Variable) else each, structure)


class ModuleWithLayers(tf.Module):
    """As with Keras 2, its variables include those of the Keras layers that it holds."""

    def _with_those_of_layers(self, variables, kind):
        layers = self._flatten(predicate=lambda each: isinstance(each, tf.keras.Layer))
        weights = (weight.value for layer in layers for weight in getattr(layer, kind))
        return tuple({id(each): each for each in (*variables, *weights)}.values())

    @property
    def variables(self):
        return self._with_those_of_layers(super().variables, "weights")

    @property
    def trainable_variables(self):
        return self._with_those_of_layers(super().trainable_variables, "trainable_weights")

    @property
    def non_trainable_variables(self):
        return self._with_those_of_layers(super().non_trainable_variables, "non_trainable_weights")


class ModuleAsLayer(tf.keras.layers.Layer):
    """A tf.Module without variables, in a Sequential. Keras 3 would not train or save any."""

    def __init__(self, module):
        super().__init__()
        self.module = module

    def call(self, inputs):
        outputs = self.module(inputs)
        if self.module.variables:
            raise TypeError("Keras 3 does not train a tf.Module's variables. Derive it from tf.keras.layers.Layer.")
        return outputs


def as_layer(function):
    """As Keras 2 did by itself, run a TensorFlow function inside a layer."""

    def apply(*args, **kwargs):
        given = tf.nest.flatten((args, kwargs))
        places = [i for i, each in enumerate(given) if isinstance(each, tf.keras.KerasTensor)]

        class Op(tf.keras.layers.Layer):
            def call(self, tensors):
                found = dict(zip(places, tensors))
                filled = [found.get(i, each) for i, each in enumerate(given)]
                positional, named = tf.nest.pack_sequence_as((args, kwargs), filled)
                return function(*positional, **named)

        if not places:
            return function(*args, **kwargs)
        return Op(autocast=False)([given[i] for i in places])

    return apply


def weights_in_keras_2_order(layer):
    """A model lists its layers' weights in turn. Any other layer lists the trainable ones first."""
    if isinstance(layer, tf.keras.Model):
        return layer.weights
    return layer.trainable_weights + layer.non_trainable_weights


def taking_any_size(model):
    """As up to TensorFlow 2.3, a functional model does not hold its inputs to the sizes of its Input."""
    model.input_spec = [tf.keras.layers.InputSpec(name=each.name) for each in model.inputs]
    return model
