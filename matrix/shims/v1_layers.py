"""tf.compat.v1.layers, which Keras 3 lacks. Variables keep their names and scopes, so old checkpoints still load."""

import tensorflow as tf


def v1_layer_scope(name, default_name, reuse):
    """The variable scope that a layer of tf.layers opened."""
    return tf.compat.v1.variable_scope(name or (default_name if reuse else None), default_name, reuse=reuse)


def v1_weight(name, shape, like, initializer=None, regularizer=None, trainable=True):
    """A variable of the current scope, with the dtype of the tensor `like`."""
    if isinstance(initializer, str):
        initializer = tf.keras.initializers.get(initializer)
    dtype = like.dtype.base_dtype
    return tf.compat.v1.get_variable(name, shape, dtype, initializer, regularizer, trainable=trainable and None)


def v1_output(x, activation, use_bias, initializer, regularizer, trainable, data_format="channels_last"):
    """Add a layer's bias, and apply its activation."""
    axis = 1 if data_format == "channels_first" else -1
    if use_bias:
        bias = v1_weight("bias", [x.shape[axis]], x, initializer or tf.zeros_initializer(), regularizer, trainable)
        x = tf.nn.bias_add(x, bias, "NCHW" if axis == 1 else "NHWC")
    return tf.keras.activations.get(activation)(x)


def v1_sizes(size, rank):
    """One size for each axis."""
    return list(size) if hasattr(size, "__len__") else [size] * rank


def v1_format(data_format, rank):
    """Such as "NHWC" for two axes and "channels_last"."""
    axes = "DHW"[-rank:]
    return "NC" + axes if data_format == "channels_first" else "N" + axes + "C"


def v1_dense(
    inputs,
    units,
    activation=None,
    use_bias=True,
    kernel_initializer=None,
    bias_initializer=None,
    kernel_regularizer=None,
    bias_regularizer=None,
    *,
    trainable=True,
    name=None,
    reuse=None,
):
    """tf.layers.dense, without Keras 2."""
    with v1_layer_scope(name, "dense", reuse):
        x = tf.convert_to_tensor(inputs)
        kernel = v1_weight("kernel", [x.shape[-1], int(units)], x, kernel_initializer, kernel_regularizer, trainable)
        x = tf.matmul(x, kernel) if x.shape.rank == 2 else tf.tensordot(x, kernel, [[x.shape.rank - 1], [0]])
        return v1_output(x, activation, use_bias, bias_initializer, bias_regularizer, trainable)


def v1_conv(
    inputs,
    filters,
    kernel_size,
    strides=1,
    padding="valid",
    data_format="channels_last",
    dilation_rate=1,
    activation=None,
    use_bias=True,
    kernel_initializer=None,
    bias_initializer=None,
    kernel_regularizer=None,
    bias_regularizer=None,
    *,
    trainable=True,
    name=None,
    reuse=None,
):
    """tf.layers.conv1d, conv2d and conv3d, without Keras 2."""
    x = tf.convert_to_tensor(inputs)
    rank = x.shape.rank - 2
    with v1_layer_scope(name, f"conv{rank}d", reuse):
        shape = [*v1_sizes(kernel_size, rank), x.shape[1 if data_format == "channels_first" else -1], int(filters)]
        kernel = v1_weight("kernel", shape, x, kernel_initializer, kernel_regularizer, trainable)
        x = tf.nn.convolution(
            x,
            kernel,
            strides=v1_sizes(strides, rank),
            padding=padding.upper(),
            data_format=v1_format(data_format, rank),
            dilations=v1_sizes(dilation_rate, rank),
        )
        return v1_output(x, activation, use_bias, bias_initializer, bias_regularizer, trainable, data_format)


def v1_conv_transpose(
    inputs,
    filters,
    kernel_size,
    strides=1,
    padding="valid",
    data_format="channels_last",
    activation=None,
    use_bias=True,
    kernel_initializer=None,
    bias_initializer=None,
    kernel_regularizer=None,
    bias_regularizer=None,
    *,
    trainable=True,
    name=None,
    reuse=None,
):
    """tf.layers.conv2d_transpose and conv3d_transpose, without Keras 2. It transposes channels last for a CPU."""
    x = tf.convert_to_tensor(inputs)
    rank = x.shape.rank - 2
    sizes, strides = v1_sizes(kernel_size, rank), v1_sizes(strides, rank)
    with v1_layer_scope(name, f"conv{rank}d_transpose", reuse):
        if data_format == "channels_first":
            x = tf.transpose(x, [0, *range(2, rank + 2), 1])
        shape = [*sizes, int(filters), x.shape[-1]]
        kernel = v1_weight("kernel", shape, x, kernel_initializer, kernel_regularizer, trainable)
        given = [tf.shape(x)[axis] if size is None else size for axis, size in enumerate(x.shape.as_list())]
        margins = [max(size - stride, 0) * (padding.lower() == "valid") for size, stride in zip(sizes, strides)]
        wanted = [given[0], *(n * stride + more for n, stride, more in zip(given[1:], strides, margins)), int(filters)]
        x = tf.nn.conv_transpose(x, kernel, wanted, strides, padding.upper())
        x.set_shape([size if isinstance(size, int) else None for size in wanted])
        if data_format == "channels_first":
            x = tf.transpose(x, [0, rank + 1, *range(1, rank + 1)])
        return v1_output(x, activation, use_bias, bias_initializer, bias_regularizer, trainable, data_format)


def v1_max_pooling(inputs, pool_size, strides, padding="valid", data_format="channels_last", name=None):
    """tf.layers.max_pooling1d, 2d and 3d, without Keras 2."""
    layout = v1_format(data_format, len(inputs.shape) - 2)
    return tf.compat.v2.nn.max_pool(inputs, pool_size, strides, padding.upper(), layout, name)


def v1_average_pooling(inputs, pool_size, strides, padding="valid", data_format="channels_last", name=None):
    """tf.layers.average_pooling1d, 2d and 3d, without Keras 2."""
    layout = v1_format(data_format, len(inputs.shape) - 2)
    return tf.compat.v2.nn.avg_pool(inputs, pool_size, strides, padding.upper(), layout, name)


def v1_flatten(inputs, name=None):
    """tf.layers.flatten, without Keras 2."""
    x = tf.convert_to_tensor(inputs)
    size = x.shape[1:].num_elements()
    return tf.reshape(x, [tf.shape(x)[0], -1] if size is None else [-1, size], name)


def v1_dropout(inputs, rate=0.5, noise_shape=None, seed=None, training=False, name=None):
    """tf.layers.dropout, without Keras 2."""

    def dropped():
        return tf.nn.dropout(inputs, rate=rate, noise_shape=noise_shape, seed=seed, name=name)

    if tf.is_tensor(training):
        return tf.cond(tf.cast(training, tf.bool), dropped, lambda: tf.identity(inputs))
    return dropped() if training else tf.identity(inputs)


def v1_batch_normalization(
    inputs,
    axis=-1,
    momentum=0.99,
    epsilon=1e-3,
    center=True,
    scale=True,
    beta_initializer=None,
    gamma_initializer=None,
    moving_mean_initializer=None,
    moving_variance_initializer=None,
    beta_regularizer=None,
    gamma_regularizer=None,
    *,
    training=False,
    trainable=True,
    name=None,
    reuse=None,
    fused=None,
):
    """tf.layers.batch_normalization, without Keras 2. Its updates are in the collection UPDATE_OPS."""
    with v1_layer_scope(name, "batch_normalization", reuse):
        x, zeros, ones = tf.convert_to_tensor(inputs), tf.zeros_initializer(), tf.ones_initializer()
        axis, shape = axis % x.shape.rank, [x.shape[axis]]
        gamma = v1_weight("gamma", shape, x, gamma_initializer or ones, gamma_regularizer, trainable) if scale else None
        beta = v1_weight("beta", shape, x, beta_initializer or zeros, beta_regularizer, trainable) if center else None
        moving = [
            v1_weight("moving_mean", shape, x, moving_mean_initializer or zeros, trainable=False),
            v1_weight("moving_variance", shape, x, moving_variance_initializer or ones, trainable=False),
        ]
        is_fused = fused is not False and x.shape.rank == 4 and axis in (1, 3)
        others = [each for each in range(x.shape.rank) if each != axis]
        is_training = tf.cast(training, tf.bool)
        mean, variance = tf.cond(
            is_training, lambda: list(tf.nn.moments(x, others)), lambda: [tf.identity(each) for each in moving]
        )
        if trainable and (tf.is_tensor(training) or training):
            count = tf.cast(tf.size(x) // tf.shape(x)[axis], x.dtype)
            stored = variance * count / tf.maximum(count - 1, 1) if is_fused else variance
            for variable, value in zip(moving, (mean, stored)):
                step = (variable - value) * (1.0 - momentum) * tf.cast(is_training, x.dtype)
                tf.compat.v1.add_to_collection(tf.compat.v1.GraphKeys.UPDATE_OPS, variable.assign_sub(step))
        spread = [-1 if each == axis else 1 for each in range(x.shape.rank)]
        parts = [None if each is None else tf.reshape(each, spread) for each in (mean, variance, beta, gamma)]
        return tf.nn.batch_normalization(x, *parts, max(epsilon, 1.001e-5) if is_fused else epsilon)
