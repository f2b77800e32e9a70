"""Which doubtful edits are kept. A function of the edited text stands in for the runs."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from pytest_tfcompat.analysis.discovery import find_sources
from pytest_tfcompat.fix.porting import Port
from pytest_tfcompat.model.change import change_between
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.model.verdict import Evidence, Verdict
from pytest_tfcompat.questions import trials
from pytest_tfcompat.records.catalogue import recorded_id
from pytest_tfcompat.records.index import indexed_corpus
from pytest_tfcompat.sources.program.category import PROGRAM
from pytest_tfcompat.sources.survey import recorded_survey

UPGRADE = OLD, NEW = recorded_id("2.15", "cpu"), recorded_id("2.22", "cpu")
CODE = """\
import tensorflow as tf
x = tf.keras.Input((1,))
y = tf.keras.layers.BatchNormalization()(x)
print(float(tf.ones([1])))
"""
EDITS = {"Unbiased", "numbered", "set_printoptions", ".item()"}


def change(text, after, at):
    history = {OLD: Observation("value", value=1), NEW: after}
    found = change_between(Subject(id=at, history=history, category=PROGRAM), OLD, NEW)
    line = max(number for number, each in enumerate(text.split("\n"), 1) if at in each)
    return replace(found, file="a.py", line=line)


def differs(text):
    return change(text, Observation("value", value=2), "import tensorflow")


def fails(text, message, at):
    return change(text, Observation("error", type="TypeError", message=message), at)


@pytest.fixture
def kept(tmp_path, monkeypatch):
    """The edits that are kept, where `changes` gives what a run of some text shows."""
    monkeypatch.chdir(tmp_path)
    Path("a.py").write_text(CODE)

    def text_of(port):
        return next((each.text for each in port.drafts.documents.values()), CODE)

    def run(changes, outputs=lambda text: 1):
        def compare(port):
            count = outputs(text_of(port))
            verdict = Verdict(
                word="unknown", evidence=Evidence(outputs=count), doubts=["Nothing was compared."] * (not count)
            )
            return Report(environments=[], changes=changes(text_of(port)), steps=[], verdict=verdict)

        port = Port(find_sources([Path("a.py")]), indexed_corpus(), recorded_survey(), lambda change: False)
        best = trials.Trials(compare, tmp_path, UPGRADE, print).best(port)
        return {edit for edit in EDITS if edit in text_of(best.port)}

    return run


def test_nothing_is_kept_that_does_not_help(kept):
    assert kept(lambda text: [differs(text)]) == set()


@pytest.mark.parametrize("needed", [{"Unbiased"}, {"numbered"}, {"set_printoptions"}])
def test_only_the_edit_that_helps_is_kept(kept, needed):
    assert kept(lambda text: [differs(text)] * any(edit not in text for edit in needed)) == needed


def test_an_edit_that_does_harm_does_not_hide_one_that_helps(kept):
    def changes(text):
        return [fails(text, "no", "numbered")] if "numbered" in text else [differs(text)] * ("Unbiased" not in text)

    assert kept(changes) == {"Unbiased"}


def test_comparing_less_is_no_help(kept):
    found = kept(lambda text: [differs(text)] * ("Unbiased" not in text), lambda text: int("Unbiased" not in text))
    assert found == set()


def test_a_failure_is_edited_and_then_the_difference_behind_it(kept):
    def changes(text):
        return [differs(text)] * ("Unbiased" not in text) if ".item()" in text else [fails(text, "no", "float(")]

    assert kept(changes) == {".item()", "Unbiased"}


def test_an_edit_that_only_changes_the_error_at_its_line_is_not_kept(kept):
    assert kept(lambda text: [fails(text, str(".item()" in text), "float(")]) == set()


def test_trying_stops_at_its_limit(kept, monkeypatch):
    monkeypatch.setattr(trials, "MAX_RUNS", 2)
    runs = []

    def changes(text):
        runs.append(text)
        return [differs(text)] * ("Unbiased" not in text)

    kept(changes)
    assert len(runs) == 2
