"""Recurrent layers and the activation of their gates."""

import numpy as np

ONES = {"kernel_initializer": "ones", "recurrent_initializer": "ones"}


def _rounded(values):
    return np.round(np.asarray(values, "float64"), 4).tolist()


def _old_hard_sigmoid(tf):
    return lambda x: tf.clip_by_value(0.2 * x + 0.5, 0.0, 1.0)


def case_hard_sigmoid_slope(tf, evaluate):
    """The slope of hard_sigmoid"""
    return _rounded(evaluate(tf.keras.activations.hard_sigmoid(tf.constant([1.0, 2.5]))))


def fix_hard_sigmoid_slope(tf, evaluate):
    """Use a function of your own as the activation: tf.clip_by_value(0.2 * x + 0.5, 0.0, 1.0)."""
    return _rounded(evaluate(_old_hard_sigmoid(tf)(tf.constant([1.0, 2.5]))))


TFCOMPAT_hard_sigmoid_slope = {
    "symbols": ["tf.keras.activations.hard_sigmoid"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "hard_sigmoid's slope drops from 0.2 to 1/6",
            "cause": """
                Keras 2 computes clip(0.2 * x + 0.5, 0, 1). Keras 3's hard_sigmoid computes relu6(x + 3) / 6. A saved
                model that names this activation, as the recurrent layers of 1.x do by default, loads and gives other
                numbers.
            """,
            "impact": "results",
            "fixes": ["fix_hard_sigmoid_slope"],
            "edits": {
                "name": "shims.old_hard_sigmoid",
                "caution": "A model that holds it loads only where the shim is imported.",
            },
            "patterns": [
                {
                    "use": "tf.keras.activations.hard_sigmoid",
                    "confidence": "high",
                    "match": ["keras.activations.hard_sigmoid(x)", "keras.layers.Dense(1, activation='hard_sigmoid')"],
                    "no_match": ["keras.layers.Dense(1, activation='sigmoid')"],
                }
            ],
        }
    ],
}


def case_lstm_default_gate(tf, evaluate):
    """LSTM's output with its default gate activation"""
    layer = tf.keras.layers.LSTM(1, unroll=True, **ONES)
    return _rounded(evaluate(layer(tf.fill([1, 2, 1], 2.0))).item())


def fix_lstm_default_gate(tf, evaluate):
    """Pass recurrent_activation=lambda x: tf.clip_by_value(0.2 * x + 0.5, 0.0, 1.0).

    The name "hard_sigmoid" does not stand for this formula on every release.
    """
    layer = tf.keras.layers.LSTM(1, unroll=True, recurrent_activation=_old_hard_sigmoid(tf), **ONES)
    return _rounded(evaluate(layer(tf.fill([1, 2, 1], 2.0))).item())


TFCOMPAT_lstm_default_gate = {
    "symbols": ["tf.keras.layers.LSTM"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Old names with new meanings",
            "title": "LSTM's gates default to sigmoid instead of hard_sigmoid",
            "cause": """
                2.x exports the classes of keras/layers/recurrent_v2.py, whose default recurrent_activation is the one
                that cuDNN supports. Weights that were trained on 1.x still load, and give other outputs.
            """,
            "impact": "results",
            "fixes": ["fix_lstm_default_gate"],
            "edits": [
                {"needs_keras_2": True, "defaults": {"recurrent_activation": '"hard_sigmoid"'}},
                {
                    "defaults": {"recurrent_activation": "shims.old_hard_sigmoid"},
                    "caution": "A model that holds it loads only where the shim is imported.",
                },
            ],
            "patterns": [
                {
                    "call": "tf.keras.layers.LSTM",
                    "omitted": "recurrent_activation|2",
                    "confidence": "high",
                    "match": ["keras.layers.LSTM(8)"],
                    "no_match": ["keras.layers.LSTM(8, recurrent_activation=gate)"],
                }
            ],
        }
    ],
}


def case_gru_and_cells_default_gate(tf, evaluate):
    """The outputs of GRU, GRUCell and LSTMCell with their default gate activation"""
    layers = {
        "GRU": tf.keras.layers.GRU(1, unroll=True, **ONES),
        "GRUCell": tf.keras.layers.RNN(tf.keras.layers.GRUCell(1, **ONES), unroll=True),
        "LSTMCell": tf.keras.layers.RNN(tf.keras.layers.LSTMCell(1, **ONES), unroll=True),
    }
    return {name: _rounded(evaluate(layer(tf.ones([1, 2, 1]))).item()) for name, layer in layers.items()}


def fix_gru_and_cells_default_gate(tf, evaluate):
    """Pass recurrent_activation=lambda x: tf.clip_by_value(0.2 * x + 0.5, 0.0, 1.0)."""
    options = dict(ONES, recurrent_activation=_old_hard_sigmoid(tf))
    layers = {
        "GRU": tf.keras.layers.GRU(1, unroll=True, **options),
        "GRUCell": tf.keras.layers.RNN(tf.keras.layers.GRUCell(1, **options), unroll=True),
        "LSTMCell": tf.keras.layers.RNN(tf.keras.layers.LSTMCell(1, **options), unroll=True),
    }
    return {name: _rounded(evaluate(layer(tf.ones([1, 2, 1]))).item()) for name, layer in layers.items()}


TFCOMPAT_gru_and_cells_default_gate = {
    "symbols": ["tf.keras.layers.GRU", "tf.keras.layers.GRUCell", "tf.keras.layers.LSTMCell"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Old names with new meanings",
            "title": "The gates of GRU, GRUCell and LSTMCell default to sigmoid instead of hard_sigmoid",
            "cause": """
                2.x exports the classes of keras/layers/recurrent_v2.py, whose default recurrent_activation is sigmoid.
                The same weights give other outputs.
            """,
            "impact": "results",
            "fixes": ["fix_gru_and_cells_default_gate"],
            "edits": [
                {"needs_keras_2": True, "defaults": {"recurrent_activation": '"hard_sigmoid"'}},
                {
                    "defaults": {"recurrent_activation": "shims.old_hard_sigmoid"},
                    "caution": "A model that holds it loads only where the shim is imported.",
                },
            ],
            "patterns": [
                {
                    "call": "tf.keras.layers.{GRU,GRUCell,LSTMCell}",
                    "omitted": "recurrent_activation|2",
                    "confidence": "high",
                    "match": ["keras.layers.GRU(8)"],
                    "no_match": ["keras.layers.GRU(8, recurrent_activation=gate)"],
                }
            ],
            "finds_fix": """
                The fix passes recurrent_activation in a dict(...) that it unpacks with **, whose keys the scan does not
                read.
            """,
        }
    ],
}


def case_conv_lstm_default_gate(tf, evaluate):
    """ConvLSTM2D's output with its default gate activation"""
    layer = tf.keras.layers.ConvLSTM2D(1, 1, **ONES)
    return _rounded(evaluate(layer(tf.fill([1, 1, 1, 1, 1], 2.0))).item())


def fix_conv_lstm_default_gate(tf, evaluate):
    """Pass recurrent_activation=lambda x: tf.clip_by_value(0.2 * x + 0.5, 0.0, 1.0).

    The name "hard_sigmoid" is not enough, because Keras 3 gives it another slope.
    """
    layer = tf.keras.layers.ConvLSTM2D(1, 1, recurrent_activation=_old_hard_sigmoid(tf), **ONES)
    return _rounded(evaluate(layer(tf.fill([1, 1, 1, 1, 1], 2.0))).item())


TFCOMPAT_conv_lstm_default_gate = {
    "symbols": ["tf.keras.layers.ConvLSTM2D", "tf.keras.layers.ConvLSTM1D", "tf.keras.layers.ConvLSTM3D"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "ConvLSTM2D's gates default to sigmoid instead of hard_sigmoid",
            "cause": """
                Its default recurrent_activation is hard_sigmoid in Keras 2, and sigmoid in Keras 3
                (keras/src/layers/rnn/conv_lstm2d.py). The same weights give other outputs.
            """,
            "impact": "results",
            "fixes": ["fix_conv_lstm_default_gate"],
            "edits": {
                "defaults": {"recurrent_activation": "shims.old_hard_sigmoid"},
                "caution": "A model that holds it loads only where the shim is imported.",
            },
            "patterns": [
                {
                    "call": "tf.keras.layers.ConvLSTM{1D,2D,3D}",
                    "omitted": "recurrent_activation|7",
                    "confidence": "high",
                    "match": ["keras.layers.ConvLSTM2D(8, 3)"],
                    "no_match": ["keras.layers.ConvLSTM2D(8, recurrent_activation=gate)"],
                }
            ],
        }
    ],
}


def case_compat_v1_keeps_the_old_gate(tf, v1, evaluate):
    """The output of tf.compat.v1.keras's LSTM with its default gate activation"""
    layer = v1.keras.layers.LSTM(1, unroll=True, **ONES)
    return _rounded(evaluate(layer(tf.fill([1, 2, 1], 2.0))).item())


def fix_compat_v1_keeps_the_old_gate(tf, evaluate):
    """Pass recurrent_activation=lambda x: tf.clip_by_value(0.2 * x + 0.5, 0.0, 1.0), and reset_after=False to GRU."""
    layer = tf.keras.layers.LSTM(1, unroll=True, recurrent_activation=_old_hard_sigmoid(tf), **ONES)
    return _rounded(evaluate(layer(tf.fill([1, 2, 1], 2.0))).item())


TFCOMPAT_compat_v1_keeps_the_old_gate = {
    "symbols": ["tf.compat.v1.keras.layers.LSTM", "tf.compat.v1.keras.layers.GRU"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "The recurrent layers of tf.compat.v1.keras lose their 1.x defaults",
            "cause": """
                Keras 2 keeps the old LSTM and GRU for compat.v1. With Keras 3, tf.compat.v1.keras loads the same module
                as tf.keras (KerasLazyLoader in util/lazy_loader.py), so the gates become sigmoid and GRU gets
                reset_after=True.
            """,
            "impact": "results",
            "fixes": ["fix_compat_v1_keeps_the_old_gate"],
            "edits": [
                {
                    "only": {"call": "*.{GRU,GRUCell}"},
                    "defaults": {"recurrent_activation": "shims.old_hard_sigmoid", "reset_after": "False"},
                    "caution": "A model that holds it loads only where the shim is imported.",
                },
                {
                    "defaults": {"recurrent_activation": "shims.old_hard_sigmoid"},
                    "caution": "A model that holds it loads only where the shim is imported.",
                },
            ],
            "patterns": [
                {
                    "call": "tf.compat.v1.keras.layers.{LSTM,GRU,LSTMCell,GRUCell}",
                    "omitted": "recurrent_activation|2",
                    "confidence": "high",
                    "match": ["v1.keras.layers.LSTM(8)"],
                    "no_match": ["v1.keras.layers.LSTM(8, recurrent_activation=gate)"],
                }
            ],
        }
    ],
}


def case_gru_bias_shape(tf):
    """The shape of GRU's bias with default settings"""
    layer = tf.keras.layers.GRU(2)
    layer.build((None, 2, 1))
    return [int(size) for size in layer.weights[-1].shape]


def fix_gru_bias_shape(tf):
    """Pass reset_after=False."""
    layer = tf.keras.layers.GRU(2, reset_after=False)
    layer.build((None, 2, 1))
    return [int(size) for size in layer.weights[-1].shape]


TFCOMPAT_gru_bias_shape = {
    "symbols": ["tf.keras.layers.GRU", "tf.keras.layers.GRUCell"],
    "steps": [
        {
            "release": "2.0",
            "part_of": "Old names with new meanings",
            "title": "GRU has two rows of biases instead of one, so old weights do not fit",
            "cause": """
                The GRU of 2.x (keras/layers/recurrent_v2.py) defaults to reset_after=True, the variant that cuDNN
                supports. It applies the reset gate after the recurrent product, and has a second bias for that product.
            """,
            "impact": "saved-files",
            "fixes": ["fix_gru_bias_shape"],
            "edits": {"defaults": {"reset_after": "False"}},
            "patterns": [
                {
                    "call": "tf.keras.layers.{GRU,GRUCell}",
                    "omitted": "reset_after",
                    "confidence": "high",
                    "match": ["keras.layers.GRU(8)"],
                    "no_match": ["keras.layers.GRU(8, reset_after=False)"],
                }
            ],
        }
    ],
}


def case_model_reset_states(tf):
    """Calling reset_states on a model with a stateful layer"""
    x = tf.keras.Input(batch_shape=(1, 2, 1))
    model = tf.keras.Model(x, tf.keras.layers.SimpleRNN(1, stateful=True, unroll=True)(x))
    model.reset_states()
    return "reset"


def fix_model_reset_states(tf):
    """Call reset_states() on each stateful layer."""
    x = tf.keras.Input(batch_shape=(1, 2, 1))
    model = tf.keras.Model(x, tf.keras.layers.SimpleRNN(1, stateful=True, unroll=True)(x))
    for layer in model.layers:
        if getattr(layer, "stateful", False):
            layer.reset_states()
    return "reset"


TFCOMPAT_model_reset_states = {
    "symbols": ["tf.keras.Model.reset_states"],
    "sources": ["https://github.com/keras-team/keras/issues/18467"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "A model has no reset_states method any more",
            "cause": """
                Keras 2's Model.reset_states visits every stateful layer. Keras 3 has the method only on recurrent
                layers.
            """,
            "impact": "fails",
            "fixes": ["fix_model_reset_states"],
            "edits": [{"replace": "shims.reset_stateful_layers($owner)"}],
            "patterns": [
                {
                    "call": "tf.keras.Model().reset_states",
                    "confidence": "high",
                    "match": ["model = keras.Model(x, y)\nmodel.reset_states()"],
                    "no_match": ["keras.layers.LSTM(8).reset_states()"],
                }
            ],
        }
    ],
}
