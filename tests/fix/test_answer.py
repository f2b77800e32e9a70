"""The first lines say what happened and what to do next. A stand-in gives the run's report."""

from pathlib import Path

import pytest
from msgspec.structs import replace

from pytest_tfcompat.cli.proving import Prover
from pytest_tfcompat.model.change import change_between
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.model.verdict import Evidence, Failure, Place, Verdict
from pytest_tfcompat.records.catalogue import recorded_id
from pytest_tfcompat.sources.program.category import PROGRAM
from pytest_tfcompat.sources.trace.facts import Facts

TF = "import tensorflow as tf\n"
MANY = TF + "tf.keras.Input(3)\ntf.keras.layers.LocallyConnected1D(1, 1)\nimport yaml\n" * 60


@pytest.fixture
def breaking(monkeypatch):
    old, new = recorded_id("2.15", "cpu"), recorded_id("2.22", "cpu")
    seen = {old: Observation("value"), new: Observation("error", type="ImportError", message="No module named yaml")}
    change = replace(change_between(Subject(id="a.py", history=seen, category=PROGRAM), old, new), file="a.py", line=4)
    verdict = Verdict(word="breaks", evidence=Evidence(), failures=[Failure("a.py", (Place("a.py", 4),), 3)])
    report = Report(environments=[], changes=[change], steps=[(old, new)], verdict=verdict)
    monkeypatch.setattr(Prover, "_facts", lambda *_: Facts())
    monkeypatch.setattr(Prover, "_compare", lambda *_: report)


@pytest.mark.parametrize(
    ("flags", "then"),
    [([], ". --write --steps 5 -- python a.py"), (["--write"], ". --write --old-code HEAD --steps 5 -- python a.py")],
)
def test_the_first_twenty_lines_have_the_verdict_the_error_and_the_next_command(fix, command, breaking, flags, then):
    Path("a.py").write_text(MANY)
    result = command("fix", "2.15", "2.22", ".", *flags, "--steps", "5", "--", "python", "a.py")
    lines = result.stdout.splitlines()
    first = "\n".join(lines[:20])
    assert lines[0].startswith("breaks: ")
    assert "It stops at a.py:4: ImportError: No module named yaml." in first
    assert f"tfcompat fix 2.15 2.22 {then} " in first
    assert (len(lines) <= 80, "60 x Input refuses" in result.stdout) == (bool(flags), bool(flags))


def test_a_project_that_cannot_reach_the_target_is_told_how_far_it_can_go(fix, command):
    Path("a.py").write_text(TF + "tf.estimator.Estimator(model_fn)\n")
    assert "tfcompat fix 1.15 2.15 . " in command("fix", "1.15", "2.22", ".").stdout
    assert "ends at" not in command("fix", "1.15", "2.15", ".").stdout
