"""tf.compat.v1.nn.rnn_cell, which Keras 3 lacks. Variables keep their names and layout, so old checkpoints load."""

import collections

import tensorflow as tf
from v1_layers import v1_layer_scope, v1_weight


class V1LSTMStateTuple(collections.namedtuple("LSTMStateTuple", "c h")):
    """tf.nn.rnn_cell.LSTMStateTuple, without Keras 2."""

    @property
    def dtype(self):
        return self.c.dtype


class V1Cell:
    """What dynamic_rnn and static_rnn need of a cell. It keeps the variable scope of its first call."""

    name = reuse = scope = initializer = None

    def __call__(self, inputs, state, scope=None):
        if self.scope is None:
            with v1_layer_scope(scope, self.name or self.default_name, self.reuse) as self.scope:
                self.variables = {}
        with tf.compat.v1.variable_scope(self.scope, auxiliary_name_scope=False):
            return self.step(inputs, state)

    def zero_state(self, batch_size, dtype):
        return tf.nest.map_structure(lambda size: tf.zeros([batch_size, size], dtype), self.state_size)

    def linear(self, parts, size, prefix="", bias_initializer=None):
        x = tf.concat(parts, 1)
        if prefix not in self.variables:
            self.variables[prefix] = (
                v1_weight(prefix + "kernel", [x.shape[1], size], x, self.initializer),
                v1_weight(prefix + "bias", [size], x, bias_initializer or tf.zeros_initializer()),
            )
        kernel, bias = self.variables[prefix]
        return tf.nn.bias_add(tf.matmul(x, kernel), bias)


class V1BasicRNNCell(V1Cell):
    """tf.nn.rnn_cell.BasicRNNCell, without Keras 2."""

    default_name = "basic_rnn_cell"

    def __init__(self, num_units, activation=None, reuse=None, name=None, dtype=None):
        self.state_size = self.output_size = num_units
        self.activation, self.reuse, self.name = tf.keras.activations.get(activation or tf.tanh), reuse, name

    def step(self, inputs, state):
        output = self.activation(self.linear([inputs, state], self.output_size))
        return output, output


class V1GRUCell(V1BasicRNNCell):
    """tf.nn.rnn_cell.GRUCell, without Keras 2."""

    default_name = "gru_cell"

    def __init__(
        self,
        num_units,
        activation=None,
        reuse=None,
        kernel_initializer=None,
        bias_initializer=None,
        name=None,
        dtype=None,
    ):
        super().__init__(num_units, activation, reuse, name)
        self.initializer, self.bias_initializer = kernel_initializer, bias_initializer

    def step(self, inputs, state):
        units, bias = self.output_size, self.bias_initializer
        gates = self.linear([inputs, state], 2 * units, "gates/", bias or tf.ones_initializer())
        reset, update = tf.split(tf.sigmoid(gates), 2, 1)
        candidate = self.activation(self.linear([inputs, reset * state], units, "candidate/", bias))
        output = update * state + (1 - update) * candidate
        return output, output


class V1BasicLSTMCell(V1BasicRNNCell):
    """tf.nn.rnn_cell.BasicLSTMCell, without Keras 2."""

    default_name = "basic_lstm_cell"

    def __init__(
        self, num_units, forget_bias=1.0, state_is_tuple=True, activation=None, reuse=None, name=None, dtype=None
    ):
        super().__init__(num_units, activation, reuse, name)
        self.forget_bias, self.state_is_tuple = forget_bias, state_is_tuple
        self.state_size = V1LSTMStateTuple(num_units, num_units) if state_is_tuple else 2 * num_units

    def step(self, inputs, state):
        c, h = state if self.state_is_tuple else tf.split(state, 2, 1)
        keep, new, forget, show = tf.split(self.linear([inputs, h], 4 * self.output_size), 4, 1)
        c = c * tf.sigmoid(forget + self.forget_bias) + tf.sigmoid(keep) * self.activation(new)
        h = self.activation(c) * tf.sigmoid(show)
        return h, V1LSTMStateTuple(c, h) if self.state_is_tuple else tf.concat([c, h], 1)


class V1LSTMCell(V1BasicLSTMCell):
    """tf.nn.rnn_cell.LSTMCell, without Keras 2. It has no peepholes, clipping or projection."""

    default_name = "lstm_cell"

    def __init__(self, num_units, *, initializer=None, **options):
        super().__init__(num_units, **options)
        self.initializer = initializer


class V1MultiRNNCell(V1Cell):
    """tf.nn.rnn_cell.MultiRNNCell, without Keras 2."""

    default_name = "multi_rnn_cell"

    def __init__(self, cells, state_is_tuple=True):
        if not state_is_tuple:
            raise ValueError("V1MultiRNNCell keeps its state in a tuple.")
        self.cells, self.output_size = cells, cells[-1].output_size
        self.state_size = tuple(cell.state_size for cell in cells)

    def step(self, inputs, state):
        states = []
        for number, cell in enumerate(self.cells):
            with tf.compat.v1.variable_scope(f"cell_{number}"):
                inputs, new = cell(inputs, state[number])
            states.append(new)
        return inputs, tuple(states)


class V1DropoutWrapper(V1Cell):
    """tf.nn.rnn_cell.DropoutWrapper, without Keras 2. It drops inputs and outputs, and no state."""

    def __init__(self, cell, input_keep_prob=1.0, output_keep_prob=1.0):
        self.cell, self.state_size, self.output_size = cell, cell.state_size, cell.output_size
        self.input_keep_prob, self.output_keep_prob = input_keep_prob, output_keep_prob

    def __call__(self, inputs, state, scope=None):
        def dropped(x, keep):
            return tf.nn.dropout(x, rate=1.0 - keep) if tf.is_tensor(keep) or keep < 1 else x

        output, state = self.cell(dropped(inputs, self.input_keep_prob), state, scope)
        return dropped(output, self.output_keep_prob), state


class KerasCellAsV1(V1Cell):
    """A Keras cell that dynamic_rnn and static_rnn can start."""

    def __init__(self, cell):
        self.cell, self.state_size, self.output_size = cell, cell.state_size, cell.output_size

    def __call__(self, inputs, state, scope=None):
        output, new = self.cell(inputs, state if tf.nest.is_nested(state) else [state])
        return output, tf.nest.pack_sequence_as(state, tf.nest.flatten(new))
