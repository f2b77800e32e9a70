"""Inputs that Keras 2 converts or reshapes for you."""


def case_layer_called_on_a_list(tf, eager):
    """An activation layer, called on a list of numbers"""
    return tf.keras.layers.ReLU(negative_slope=0.5)([-2.0, 1.0]).numpy().tolist()


def fix_layer_called_on_a_list(tf, eager):
    """Pass tf.constant(values) or a NumPy array."""
    return tf.keras.layers.ReLU(negative_slope=0.5)(tf.constant([-2.0, 1.0])).numpy().tolist()


TFCOMPAT_layer_called_on_a_list = {
    "symbols": ["tf.keras.layers.Layer.__call__"],
    "steps": [
        {
            "release": "1.10",
            "title": "ReLU arrives, without negative_slope",
            "cause": "The layer takes only max_value at first, so the call fails in its constructor.",
        },
        {
            "release": "1.12",
            "title": "ReLU takes a list of numbers",
            "cause": "It used to negate its input before anything had converted that to a tensor.",
        },
        {
            "release": "2.16",
            "package": "keras",
            "title": "A layer refuses a list of numbers",
            "cause": """
                Keras 3 looks at each member of a layer's positional arguments, and refuses one that is no tensor or
                array. Only preprocessing layers still convert a list.
            """,
            "impact": "fails",
            "fixes": ["fix_layer_called_on_a_list"],
            "edits": [{"arguments": {"0": "tf.constant($value)"}}],
            "patterns": [
                {
                    "call": "tf.keras.layers.{Activation,ReLU,LeakyReLU,ELU,Softmax,Dropout,Flatten}().__call__",
                    "written": {"0": r"^\[-?\d"},
                    "confidence": "high",
                    "match": ["layer = keras.layers.Activation('relu')\nlayer([-1.0, 2.0])"],
                    "no_match": ["keras.layers.ReLU()(tf.constant([1.0]))", "keras.layers.Normalization()([1.0])"],
                }
            ],
        },
    ],
}


def case_convolution_over_two_batch_axes(tf, eager):
    """Conv2D on a batch of sequences of images"""
    return list(tf.keras.layers.Conv2D(2, 3)(tf.ones([1, 4, 5, 5, 1])).shape.as_list())


def fix_convolution_over_two_batch_axes(tf, eager):
    """Wrap the layer in TimeDistributed."""
    return list(tf.keras.layers.TimeDistributed(tf.keras.layers.Conv2D(2, 3))(tf.ones([1, 4, 5, 5, 1])).shape.as_list())


TFCOMPAT_convolution_over_two_batch_axes = {
    "symbols": ["tf.keras.layers.Conv1D", "tf.keras.layers.Conv2D", "tf.keras.layers.Conv3D"],
    "steps": [
        {
            "release": "1.7",
            "title": "Conv2D can be run eagerly, and requires four axes",
            "cause": "Eager mode arrives. The layer's input specification has ndim=4.",
        },
        {
            "release": "2.3",
            "title": "A convolution takes inputs with more than one batch axis",
            "cause": "Its input specification now gives only a least number of axes.",
        },
        {
            "release": "2.16",
            "package": "keras",
            "title": "A convolution refuses inputs with more than one batch axis",
            "cause": "Keras 3 works out a convolution's output shape only for an input of the same rank as its kernel.",
            "impact": "fails",
            "fixes": ["fix_convolution_over_two_batch_axes"],
            "edits": {
                "at": {"call": "tf.keras.layers.Conv{1,2,3}D", "omitted": "data_format"},
                "when": "needed",
                "name": "shims.AnyBatch$member",
                "caution": (
                    "Source does not show the rank of its input. A model that holds it loads only where the "
                    "shim is imported."
                ),
            },
            "patterns": [{"unseen": "It depends on the rank of the layer's input."}],
        },
    ],
}


def case_sparse_crossentropy_of_lists(tf, eager):
    """sparse_categorical_crossentropy of Python lists"""
    return round(float(tf.keras.losses.sparse_categorical_crossentropy([1], [[0.5, 0.5]]).numpy()[0]), 3)


def fix_sparse_crossentropy_of_lists(tf, eager):
    """Pass tensors or NumPy arrays."""
    loss = tf.keras.losses.sparse_categorical_crossentropy(tf.constant([1]), tf.constant([[0.5, 0.5]]))
    return round(float(loss.numpy()[0]), 3)


TFCOMPAT_sparse_crossentropy_of_lists = {
    "symbols": ["tf.keras.losses.sparse_categorical_crossentropy", "tf.keras.losses.SparseCategoricalCrossentropy"],
    "steps": [
        {
            "release": "1.7",
            "title": "The sparse cross-entropy can be run eagerly, and requires tensors",
            "cause": "Eager mode arrives. The function reads attributes of its arguments that a list lacks.",
        },
        {
            "release": "2.2",
            "title": "The sparse cross-entropy takes Python lists",
            "cause": "It now converts its arguments to tensors first.",
        },
        {
            "release": "2.16",
            "package": "keras",
            "title": "The sparse cross-entropy refuses Python lists",
            "cause": "Keras 3 reads the shapes of the labels and the predictions before it converts them to tensors.",
            "impact": "fails",
            "fixes": ["fix_sparse_crossentropy_of_lists"],
            "edits": [
                {"arguments": {"y_true|0": "tf.convert_to_tensor($value)", "y_pred|1": "tf.convert_to_tensor($value)"}}
            ],
            "patterns": [
                {
                    "call": [
                        "tf.keras.{losses,metrics}.sparse_categorical_crossentropy",
                        "tf.keras.losses.SparseCategoricalCrossentropy().__call__",
                        "tf.keras.metrics.SparseCategoricalCrossentropy().update_state",
                    ],
                    "written": {"y_true|0": r"^\[\d"},
                    "confidence": "high",
                    "match": ["labels = [1, 2]\nkeras.losses.SparseCategoricalCrossentropy()(labels, scores)"],
                    "no_match": ["keras.losses.sparse_categorical_crossentropy(np.array([1, 2]), scores)"],
                }
            ],
        },
    ],
}


def case_percentage_error_of_integers(tf, eager):
    """MeanAbsolutePercentageError of integer predictions, with a label of zero"""
    metric = tf.keras.metrics.MeanAbsolutePercentageError()
    metric.update_state(tf.constant([[0, 2]]), tf.constant([[0, 1]]))
    return float(metric.result())


def fix_percentage_error_of_integers(tf, eager):
    """Cast the predictions to float32."""
    metric = tf.keras.metrics.MeanAbsolutePercentageError()
    metric.update_state(tf.constant([[0, 2]]), tf.cast(tf.constant([[0, 1]]), tf.float32))
    return float(metric.result())


TFCOMPAT_percentage_error_of_integers = {
    "symbols": ["tf.keras.metrics.MeanAbsolutePercentageError"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": "MeanAbsolutePercentageError refuses integer predictions",
            "cause": """
                Keras 2 casts both sides to the metric's dtype. Keras 3 computes in the dtype of the predictions, to
                which the epsilon that guards the division cannot be converted.
            """,
            "impact": "fails",
            "edits": {"arguments": {"y_pred|1": "tf.cast($value, tf.float32)"}},
            "fixes": ["fix_percentage_error_of_integers"],
        },
        {
            "release": "2.18",
            "package": "keras",
            "title": "MeanAbsolutePercentageError of integer predictions is NaN where a label is zero",
            "cause": "The epsilon that guards the division is now cast to the integer dtype, in which it is zero.",
            "impact": "results",
            "fixes": ["fix_percentage_error_of_integers"],
        },
    ],
    "patterns": [
        {
            "call": "tf.keras.metrics.MeanAbsolutePercentageError().{update_state,__call__}",
            "passes": {"y_pred|1": "tf.{int32,int64}()"},
            "confidence": "medium",
            "match": ["keras.metrics.MeanAbsolutePercentageError()(y, tf.cast(p, tf.int32))"],
            "no_match": ["keras.metrics.MeanAbsolutePercentageError()(y, p)"],
        }
    ],
}


def case_regularizer_named_l1_l2(tf):
    """The regularizer that is named "l1_l2" """
    return type(tf.keras.layers.Dense(1, kernel_regularizer="l1_l2").kernel_regularizer).__name__


def fix_regularizer_named_l1_l2(tf):
    """Pass keras.regularizers.L1L2(l1=0.01, l2=0.01), which is what the name stood for."""
    regularizer = tf.keras.regularizers.L1L2(l1=0.01, l2=0.01)
    return type(tf.keras.layers.Dense(1, kernel_regularizer=regularizer).kernel_regularizer).__name__


TFCOMPAT_regularizer_named_l1_l2 = {
    "symbols": ["tf.keras.regularizers.l1_l2"],
    "steps": [
        {
            "release": "2.16",
            "package": "keras",
            "title": 'A layer refuses the regularizer "l1_l2"',
            "cause": 'Keras 3 knows the class as "L1L2" and "l1l2", and both of its factors then default to zero.',
            "impact": "fails",
            "fixes": ["fix_regularizer_named_l1_l2"],
            "edits": [
                {
                    "only": {"call": "*", "equals": {"kernel_regularizer": "l1_l2"}},
                    "arguments": {"kernel_regularizer": "tf.keras.regularizers.L1L2(l1=0.01, l2=0.01)"},
                }
            ],
            "patterns": [
                {
                    "call": "tf.keras.layers.*",
                    "equals": {"*": "l1_l2"},
                    "confidence": "high",
                    "match": ["keras.layers.Conv2D(1, 3, bias_regularizer='l1_l2')"],
                    "no_match": ["keras.layers.Dense(1, kernel_regularizer='l2')"],
                }
            ],
        }
    ],
}
