"""Which landmark release reads what another wrote, for each format: matrix/models.json, in the form of a baseline."""

from pathlib import Path
from typing import NamedTuple

from pytest_tfcompat.files import read_text, shipped
from pytest_tfcompat.model.baseline import Baseline, parse_baseline
from pytest_tfcompat.model.explanation import Explanation
from pytest_tfcompat.model.setup import Setup, parse_setup
from pytest_tfcompat.model.subject import Category, Listing, Saved, Subject

SAMPLE = Category(
    source="case",
    label="Saved models",
    topic="cases",
    listings=(Listing(40, "Saved models: a sample saved by the one release, loaded by the other"),),
)
_ADVICE = Explanation(
    impact="saved-files", cause="Check your own files with `tfcompat load`, which also tries other loaders."
)


class Sample(NamedTuple):
    """How the worker's `models.sample` saves one format, the usual loader, and cases about other calls and models."""

    function: str
    filename: str
    loader: str
    cases: tuple[str, ...] = ()


_SAVING, _KEYS = "tfcompat/checkpoints/saving.py::case_", "tfcompat/checkpoints/keys.py::case_"
_OLD_CONFIG = "tfcompat/keras3/layer_arguments.py::case_groups_in_an_old_config"
_LOAD_MODEL = "tf.keras.models.load_model(path)"
SAMPLES = {
    "checkpoint": Sample(
        "checkpoint",
        "ckpt-1",
        "tf.train.Checkpoint(model=model).restore(path)",
        ("tfcompat/keras3/dropped_calls.py::case_load_weights_of_a_checkpoint", f"{_KEYS}checkpoint_keys"),
    ),
    "SavedModel": Sample(
        "saved_model",
        "saved",
        "tf.saved_model.load(path)",
        (
            f"{_SAVING}save_without_a_suffix",
            "tfcompat/keras3/legacy_loaders.py::case_load_model_of_a_saved_model",
            f"{_SAVING}saved_module_holding_keras_model",
        ),
    ),
    "frozen graph": Sample("frozen_graph", "frozen.pb", "tf.import_graph_def(graph_def)"),
    ".h5": Sample(
        "keras_model",
        "model.h5",
        _LOAD_MODEL,
        (f"{_SAVING}loading_an_abbreviated_loss", f"{_SAVING}loading_a_lambda_layer", _OLD_CONFIG),
    ),
    ".weights.h5": Sample(
        "keras_weights", "model.weights.h5", "model.load_weights(path)", (f"{_SAVING}save_weights_file_name",)
    ),
    ".keras": Sample("keras_model", "model.keras", _LOAD_MODEL, (_OLD_CONFIG,)),
}


def loader_call(format: str, reader: Setup) -> str:
    """The call with which `reader` was made to load a sample: the usual one, where it has that."""
    if format != "SavedModel" or reader.version.major > 1:
        return SAMPLES[format].loader
    if reader.version.minor >= 14:
        return "tf.saved_model.load_v2(path)"
    return "tf.saved_model.loader.load(session, tags, path)"


def table_path() -> Path:
    return shipped("matrix") / "models.json"


def row_name(format: str, writer: Setup) -> str:
    return f"{format} by {writer}"


def read_table() -> Baseline:
    return parse_baseline(read_text(table_path())) if table_path().exists() else {}


def sample_subjects() -> list[Subject]:
    """Each sample file, as the releases that read it saw it. By format, then by writer."""
    table = read_table()
    writers = sorted({parse_setup(name.rpartition(" by ")[2]) for name in table})
    return [
        Subject(
            id=f"models/{writer.release}/{sample.filename}",
            category=SAMPLE,
            topic="saved models",
            title=f"A small Dense model, saved by {writer.release} as {format}, is loaded and called",
            explanations=(_ADVICE,),
            history={reader: record.observation for reader, record in records.items()},
            saved=Saved(format, writer),
        )
        for format, sample in SAMPLES.items()
        for writer in writers
        if (records := table.get(row_name(format, writer)))
    ]
