"""Saving and loading under the names and formats of Keras 2."""

import os

import h5py
import tensorflow as tf


def named_signature(model):
    """The default signature of Keras 2, whose keys are the names of the model's inputs and outputs."""
    if not getattr(model, "inputs", None):
        return None
    specs = [tf.TensorSpec(each.shape, each.dtype, each.name) for each in model.inputs]
    whole = getattr(model, "_functional", model)

    def serve(*inputs):
        outputs = model(tf.nest.pack_sequence_as(whole.input, inputs), training=False)
        if isinstance(outputs, dict):
            return outputs
        return dict(zip(whole.output_names, tf.nest.flatten(outputs)))

    return tf.function(serve, input_signature=specs)


def save_with_names(model, export_dir, options=None):
    """tf.saved_model.save, with the signature that Keras 2 gave a model."""
    tf.saved_model.save(model, export_dir, named_signature(model), options)


def save_under_any_name(model, filepath, *, include_optimizer=True, save_format="tf"):
    """Keras 2's save: an HDF5 file, or a SavedModel folder. That also gets model.keras, which Keras 3 can load."""
    import shutil
    import tempfile

    if save_format == "tf" and not str(filepath).endswith((".h5", ".hdf5")):
        save_with_names(model, os.fspath(filepath))
        model.save(os.path.join(filepath, "model.keras"))
        return
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "model.keras" if save_format == "keras" else "model.h5")
        model.save(path, include_optimizer=include_optimizer)
        shutil.copyfile(path, filepath)


def load_under_any_name(filepath, *arguments, **options):
    """Load what save_under_any_name wrote. For a folder of Keras 2's, see `tfcompat load --convert`."""
    import shutil
    import tempfile
    import zipfile

    inner = os.path.join(filepath, "model.keras")
    if not os.path.isfile(filepath):
        return tf.keras.models.load_model(inner if os.path.exists(inner) else filepath, *arguments, **options)
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "model.keras" if zipfile.is_zipfile(filepath) else "model.h5")
        return tf.keras.models.load_model(shutil.copyfile(filepath, path), *arguments, **options)


def save_weights_under_any_name(model, filepath, *, save_format=None):
    """Keras 2's save_weights: an HDF5 file, or a checkpoint. That also gets a .weights.h5, which Keras 3 can load."""
    import shutil
    import tempfile

    path = os.fspath(filepath)
    if save_format in ("h5", "hdf5", "keras") or path.endswith((".h5", ".hdf5", ".keras")):
        with tempfile.TemporaryDirectory() as folder:
            model.save_weights(os.path.join(folder, "model.weights.h5"))
            shutil.copyfile(os.path.join(folder, "model.weights.h5"), path)
        return
    tf.train.Checkpoint(weights=[each.value for each in model.weights]).write(path)
    tf.compat.v1.train.update_checkpoint_state(os.path.dirname(os.path.abspath(path)), os.path.abspath(path))
    model.save_weights(path + ".weights.h5")


def load_weights_under_any_name(model, filepath, **options):
    """Load what save_weights_under_any_name wrote. For a checkpoint of Keras 2's, see `tfcompat load --convert`."""
    import shutil
    import tempfile

    path = os.fspath(filepath)
    if os.path.exists(path + ".index") and os.path.exists(path + ".weights.h5"):
        if getattr(model, "optimizer", None) and not model.optimizer.built:  # A checkpoint restores its state too.
            model.optimizer.build(model.trainable_variables)
        return model.load_weights(path + ".weights.h5", **options)
    if not h5py.is_hdf5(path):
        return model.load_weights(path, **options)
    with h5py.File(path, "r") as file, tempfile.TemporaryDirectory() as folder:
        name = "model.weights.h5" if "vars" in file else "model.h5"
        return model.load_weights(shutil.copyfile(path, os.path.join(folder, name)), **options)


def with_variables_of_its_layers(module):
    """Keras 3's weights are saved and served only if the module holds their tf.Variables itself."""
    layers = module._flatten(predicate=lambda each: isinstance(each, tf.keras.Layer))
    module.keras_variables = [variable.value for layer in layers for variable in layer.variables]
    return module


def get_and_extract(*arguments, **options):
    """get_file(extract=True) as up to TensorFlow 2.16: it unpacks beside the archive, and returns the archive."""
    import shutil
    import zipfile

    path = tf.keras.utils.get_file(*arguments, **options)
    how = {"format": "zip"} if zipfile.is_zipfile(path) else {"format": "tar", "filter": "data"}
    shutil.unpack_archive(path, os.path.dirname(path), **how)
    return path


def dtype_name(dtype):
    """The name of the dtype in a layer's config, which Keras 3 holds in a dict."""
    return dtype["config"]["name"] if isinstance(dtype, dict) else dtype
