"""What to write instead: matrix/advice.toml against the records, and the advice that is derived from them."""

import json
import re

import pytest

from pytest_tfcompat import files
from pytest_tfcompat.cli import main
from pytest_tfcompat.model.change import change_between
from pytest_tfcompat.model.comparison import HARMFUL
from pytest_tfcompat.records.catalogue import recorded_id
from pytest_tfcompat.sources.survey import advice, recorded_survey
from pytest_tfcompat.sources.survey.api import V1

WRITTEN = files.read_toml(files.shipped("matrix") / "advice.toml")["advice"]
API = recorded_survey().whole
RELEASES = [env for env in API.table.columns if not env.variant]


def env(release):
    return recorded_id(release, "cpu")


def said(name, start, end, argument=""):
    found = recorded_survey().findings_for(name, env(start), env(end))
    (step,) = (
        each.subject.explanations[0] for each in found if each.argument == argument and each.about != "behaviour"
    )
    return " ".join([*(fix.advice for fix in step.fixes), step.advice]).strip()


def test_every_name_that_is_recommended_is_in_the_newest_release():
    entries = [advice.Written(tuple(each.get("use", ())), each.get("how", "")) for each in WRITTEN]
    named = {name for entry in entries for name in re.findall(r"\btf\.[\w.]*\w", entry.how)}
    assert len(entries) > 100
    assert [name for name in named if not advice.is_usable(API, name, RELEASES[-1])] == []
    choices = [[each.removesuffix(".*") for each in entry.use] for entry in entries if entry.use]
    assert [use for use in choices if not any(advice.is_usable(API, each, RELEASES[-1]) for each in use)] == []
    assert [each for use in choices for each in use if not any(advice.is_usable(API, each, e) for e in RELEASES)] == []


def test_every_name_that_has_advice_is_one_that_some_release_had():
    keys = [key for entry in WRITTEN for key in entry["for"]]
    assert len(keys) == len(set(keys))

    def existed(key):
        name = re.sub(r"\(\w+\)$|\.\*$", "", key)
        spellings = (name, name.removeprefix("tf."), V1 + name.removeprefix("tf"))
        return any(API.entry(each, release) for release in RELEASES for each in spellings)

    assert [key for key in keys if not existed(key)] == []


@pytest.mark.parametrize(
    ("name", "argument", "start", "end", "words"),
    [
        ("tf.keras.Sequential.fit_generator", "", "2.15", "2.22", "Use tf.keras.Model.fit."),
        ("keras.models.Model.fit", "workers", "2.15", "2.22", "Use keras.utils.PyDataset(workers)."),
        ("tf.keras.callbacks.ModelCheckpoint", "period", "1.15", "2.22", "period * steps_per_epoch"),
        ("tf.keras.optimizers.Adam", "lr", "1.15", "2.22", "Pass learning_rate"),
        ("tf.keras.layers.experimental.preprocessing.Rescaling", "", "2.15", "2.22", "Use tf.keras.layers.Rescaling."),
        ("keras.backend.sum", "", "2.15", "2.22", "Use keras.ops.sum."),
        ("tf.compat.v1.layers.dense", "", "2.15", "2.22", "Use tf.keras.layers.Dense."),
        ("tf.layers.dense", "", "1.15", "2.15", "Use tf.compat.v1.layers.dense."),
        ("tf.contrib.layers.xavier_initializer", "", "1.15", "2.15", "Use tf.keras.initializers.GlorotUniform."),
        ("tf.contrib.slim.repeat", "", "1.15", "2.15", "tf-slim"),
        ("tf.keras.optimizers.legacy.Adam", "", "2.15", "2.22", "Use tf.keras.optimizers.Adam."),
        ("tf.keras.layers.LSTM", "recurrent_activation", "1.15", "2.15", "Choose recurrent_activation yourself"),
        (
            "tf.keras.layers.LSTM",
            "recurrent_activation",
            "1.15",
            "2.22",
            "'hard_sigmoid' does not bring the old result",
        ),
        ("tf.keras.regularizers.l2", "l", "2.15", "2.22", "Use tf.keras.regularizers.L2(l2)."),
        ("keras.regularizers.L1", "l", "2.15", "2.22", "Use keras.regularizers.L1(l1)."),
        ("tf.keras.layers.BatchNormalization", "renorm", "2.15", "2.16", "may compute something else"),
        ("tf.contrib", "", "1.15", "2.22", "its parts went different ways"),
        ("tf.reduce_sum", "keep_dims", "1.15", "2.15", "tf.compat.v1.reduce_sum still takes keep_dims."),
        ("tf.keras.constraints.RadialConstraint", "", "2.15", "2.22", "No replacement is known."),
        ("tf.python.ops.control_flow_ops.cond", "", "1.15", "2.15", "Use tf.compat.v1.cond."),
        ("keras.src.engine", "", "2.15", "2.22", "what became of each member"),
        ("keras.utils.np_utils", "", "2.9", "2.22", "to_categorical is keras.utils.to_categorical"),
        ("numpy.Inf", "", "2.15", "2.22", "Use numpy.inf."),
        ("numpy.float_", "", "2.15", "2.22", "Use numpy.float64."),
        ("numpy.int", "", "1.15", "2.22", "Write int."),
        ("keras.src.engine.base_layer.Layer", "", "2.15", "2.22", "Use keras.Layer."),
        ("keras.src.engine.keras_tensor.KerasTensor", "", "2.15", "2.22", "Use keras.KerasTensor."),
        ("tf.contrib.keras.layers.Dense", "", "1.15", "2.15", "tf.keras.layers.Dense"),
    ],
)
def test_what_to_write_instead(name, argument, start, end, words):
    assert words in said(name, start, end, argument)


def test_a_name_is_recommended_only_for_a_release_that_has_it():
    assert "GroupNormalization" in said("tf.contrib.layers.group_norm", "1.15", "2.15")
    assert "GroupNormalization" not in said("tf.contrib.layers.group_norm", "1.15", "2.0")


@pytest.mark.parametrize(
    ("name", "argument", "other"),
    [
        ("tf.nn.convolution", "dilation_rate", "data_format"),
        ("tf.nn.embedding_lookup", "partition_strategy", "max_norm"),
    ],
)
def test_a_parameter_that_only_moved_up_is_no_replacement(name, argument, other):
    words = said(name, "1.15", "2.15", argument)
    assert (other in words, f"still takes {argument}" in words) == (False, True)


def test_an_error_about_contrib_is_not_sent_to_one_of_its_parts(command):
    answer = command("explain", "AttributeError: module 'tensorflow' has no attribute 'contrib'").stdout
    assert ("tf.contrib" in answer, "autograph" in answer) == (True, False)


def test_a_name_that_was_only_looked_up_is_not_said_to_give_the_old_result(command):
    text = " ".join(command("report", "1.15", "2.22", "--symbol", "tf.random_uniform").stdout.split())
    assert "Use tf.random.uniform. Verified: that name exists on" in text


def test_every_harmful_finding_has_a_fix_or_advice_and_no_advice_promises_the_old_result():
    step = env("1.15"), env("2.22")
    changes = [change_between(subject, *step) for subject in recorded_survey().subjects(*step)]
    harmful = [change for change in changes if change.kind in HARMFUL]
    assert len(harmful) > 1000
    assert [each.subject.id for each in harmful if not each.remedy and not each.explanations[0].advice] == []
    derived = {each.explanations[0].advice for each in harmful if each.subject.topic in ("defaults", "behaviour")}
    assert derived and [words for words in derived if words.startswith("Pass ") or "keep" in words] == []


@pytest.mark.parametrize("form", ["text", "markdown", "html", "json", "sarif", "github"])
def test_advice_shows_in_every_format(form, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.py").write_text("import numpy as np\nnp.msort([1])\n")
    main(["scan", "2.15", "2.22", "a.py", "--format", form])
    output = capsys.readouterr().out
    assert "Pass axis=0." in output
    if form == "json":
        assert json.loads(output)["changes"][0]["cause"].startswith("NumPy moves from 1.26")
