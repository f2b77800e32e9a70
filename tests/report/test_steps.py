"""Every format tells of the steps in its range, and of no other."""

import html
import json
import random
import re

import pytest
from msgspec.structs import replace

from pytest_tfcompat.model.change import change_between
from pytest_tfcompat.model.explanation import Explanation
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.records.index import indexed_corpus
from pytest_tfcompat.report import FORMATS, render

each_format = pytest.mark.parametrize("format", FORMATS)


def said(report, format):
    return " ".join(render(report, format).split())


@each_format
def test_one_step_gives_its_title_cause_and_fix(make, format):
    text = said(make.report([make.stepped()], "1.12", "1.14"), format)
    assert all(part in text for part in ("It doubles", "A factor of two."))
    assert not any(part in text for part in ("triples", "three", "kernel", "Title of", "Halve", "Undone"))
    assert "Halve it." in said(make.report([make.stepped()], "1.12", "1.13"), format)


@each_format
def test_several_steps_are_each_named(make, format):
    text = said(make.report([make.stepped()]), format)
    steps = ["1.13 (tensorflow): It doubles. A factor of two.", "1.15 (numpy): It triples. A factor of three."]
    assert all(part in text for part in ("It triples (1 of 2 steps)", *steps, "The kernel is gone."))


@each_format
def test_a_downgrade_undoes_its_step(make, format):
    text = said(make.report([make.stepped()], "1.15", "1.14"), format)
    assert "Undone: It triples" in text
    assert "doubles" not in text


@each_format
def test_going_back_to_keras_2_undoes_a_step_of_keras_3(make, format):
    subject = make.subject("x", {"2.15": 1, "2.22": 2, "2.22+tf-keras": 1})
    subject = replace(subject, explanations=(Explanation(release=(2, 16), package="keras", title="It doubles"),))
    assert "Undone: It doubles" in said(make.report([subject], "2.22", "2.22+tf-keras"), format)


def test_json_lists_the_steps(make, validate):
    [change] = validate(render(make.report([make.stepped()], "1.13", "1.15"), "json"))["changes"]
    step = {"release": "1.15", "package": "numpy", "title": "It triples", "cause": "A factor of three."}
    assert change["explanations"] == [{**step, "impact": "results", "undone": False, "no_fix": "The kernel is gone."}]


@each_format
def test_the_worst_impact_comes_first(make, format):
    afters = {"cosmetic": 2, "saved-files": 2, "fails": make.error("no"), "results": 2}
    subjects = [
        replace(make.subject(impact, {"1.12": 1, "1.15": after}), explanations=(Explanation(impact=impact),))
        for impact, after in afters.items()
    ]
    text = render(make.report(subjects), format)
    assert sorted(afters, key=lambda impact: text.index(f"case_{impact}")) == [*reversed(afters)]


def letters(text):
    """Without what the formats wrap, quote and escape."""
    return re.sub(r"[^a-z0-9]", "", html.unescape(re.sub(r"</?code>|%[0-9A-F]{2}", "", text)).lower())


def within(step, start, end):
    """Worked out from the names alone: the step is passed, or the way leads from one Keras to the other."""
    low, high = sorted(env.version.release[:2] for env in (start, end))
    other_keras = start.variant != end.variant and step.package in ("keras", "tf-keras")
    return low < step.release <= high or (other_keras and step.release <= high)


def test_no_report_on_the_corpus_mentions_a_step_outside_its_range():
    subjects = [each for each in indexed_corpus() if sum(bool(step.release) for step in each.explanations) > 1]
    choose, checked = random.Random(0), 0
    for subject in subjects:
        envs = sorted(env for env in subject.history if env.device == "cpu")
        for start, end in (choose.sample(envs, 2) for _ in range(6)):
            if change := change_between(subject, start, end):
                # A script's own words may be those of any step.
                change = replace(change, subject=replace(subject, code=""))
                report = Report(environments=[], changes=[change], complete=True)
                inside = [step for step in subject.explanations if within(step, start, end)]
                allowed = letters(" ".join([subject.title, *(step.title + step.cause for step in inside)]))
                foreign = {letters(text) for step in subject.explanations for text in (step.title, step.cause)}
                formats = ["text", "markdown", "json", "github", *(["html", "sarif"] if checked % 40 == 0 else [])]
                text = letters(" ".join(render(report, format) for format in formats))
                assert [each for each in foreign if each in text and each not in allowed] == [], (
                    subject.id,
                    start,
                    end,
                )
                listed = json.loads(render(report, "json"))["changes"][0].get("explanations", [])
                assert {step["title"] for step in listed} <= {step.title for step in inside}
                checked += bool(listed) and len(inside) < len(subject.explanations)
    assert checked > 100
