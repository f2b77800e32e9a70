"""HDF5 files, as code outside tf.keras reads and writes them."""


def case_decoding_an_attribute(tmp_path):
    """decode() on a text attribute of an HDF5 file, as Keras writes it"""
    import h5py

    with h5py.File(str(tmp_path / "weights.h5"), "w") as file:
        file.attrs["backend"] = b"tensorflow"
        return file.attrs["backend"].decode("utf8")


def fix_decoding_an_attribute(tf, tmp_path):
    """Write tf.compat.as_text(value), which takes both bytes and str."""
    import h5py

    with h5py.File(str(tmp_path / "weights.h5"), "w") as file:
        file.attrs["backend"] = b"tensorflow"
        return tf.compat.as_text(file.attrs["backend"])


TFCOMPAT_decoding_an_attribute = {
    "symbols": ["h5py.AttributeManager"],
    "steps": [
        {
            "release": "2.5",
            "package": "h5py",
            "title": "A text attribute of an HDF5 file is a str, which has no decode()",
            "cause": "h5py 3 decodes variable-length strings in attributes itself, where h5py 2 returned bytes.",
            "impact": "fails",
            "fixes": ["fix_decoding_an_attribute"],
            "edits": [
                {"replace": "tf.compat.as_text($owner, ${encoding|0})"},
                {"replace": "tf.compat.as_text($owner)"},
            ],
            "patterns": [
                {
                    "call": "*.attrs{[],[][],.get()}.decode",
                    "confidence": "high",
                    "match": ["def layers(group):\n    return [name.decode() for name in group.attrs['layer_names']]"],
                    "no_match": ["def text(row):\n    return row['name'].decode()"],
                },
                {
                    "call": "h5py.**.attrs{[],[][],.get()}.decode",
                    "confidence": "high",
                    "match": ["import h5py\nh5py.File('a.h5')['model_weights'].attrs['backend'].decode('utf8')"],
                    "no_match": ["import h5py\nh5py.File('a.h5')['names'][0].decode()"],
                },
            ],
        }
    ],
}


def case_private_keras_saves_hdf5(tf, tmp_path):
    """Saving to HDF5 a model that is made of tensorflow.python.keras"""
    from tensorflow.python.keras import layers, models

    model = models.Sequential([layers.Dense(1, input_shape=(2,))])
    model.save_weights(str(tmp_path / "model.weights.h5"))
    return (tmp_path / "model.weights.h5").exists()


def fix_private_keras_saves_hdf5(tf, tmp_path):
    """Import from tensorflow.keras in place of tensorflow.python.keras, throughout the project."""
    model = tf.keras.models.Sequential([tf.keras.layers.Dense(1, input_shape=(2,))])
    model.save_weights(str(tmp_path / "model.weights.h5"))
    return (tmp_path / "model.weights.h5").exists()


TFCOMPAT_private_keras_saves_hdf5 = {
    "symbols": ["tf.python.keras"],
    "steps": [
        {
            "release": "2.14",
            "title": "A model from tensorflow.python.keras cannot be saved to HDF5",
            "cause": """
                tensorflow.python.keras is an old private copy of Keras. Its HDF5 writer still imports the package's
                __version__, which has been removed.
            """,
            "impact": "fails",
            "fixes": ["fix_private_keras_saves_hdf5"],
            "edits": {"switch": "public-keras"},
            "patterns": [
                {
                    "call": "tf.python.keras.**.{save,save_weights,save_model,ModelCheckpoint}",
                    "written": {"*": r"\.(h5|hdf5)'$"},
                    "confidence": "high",
                    "match": ["from tensorflow.python.keras import Model\nModel(x, y).save('model.h5')"],
                    "no_match": ["keras.Model(x, y).save('model.h5')"],
                }
            ],
        }
    ],
}
