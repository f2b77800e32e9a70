"""Made-up subjects, for testing how reports say things. What they say of TensorFlow is tested on the real records."""

import json
import shutil

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from pytest_tfcompat import report as report_package
from pytest_tfcompat.cli import main
from pytest_tfcompat.envs.matrix import describe
from pytest_tfcompat.envs.naming import parse_spec
from pytest_tfcompat.model.change import change_between
from pytest_tfcompat.model.explanation import Explanation, Rewrite
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.sources.cases.subjects import BUILT_IN
from pytest_tfcompat.sources.survey.categories import ARGUMENTS, BEHAVIOUR, DEFAULTS, NAMES


class Make:
    MARKUP = (
        '</script><img src=x onerror="window.hit=1"> **b** [l](http://x.test) `t` | @me #1 \x1b[2J\u202e ```\n# h '
        "</details><!--"
    )

    @staticmethod
    def env(name):
        return parse_spec(name.removesuffix("-gpu")).known_id("gpu" if name.endswith("-gpu") else "cpu")

    @staticmethod
    def error(message, type="ValueError", where=()):
        return Observation("error", type=type, message=message, where=where)

    @staticmethod
    def absent(message="module 'tensorflow' has no attribute 'thing'"):
        return Observation("absent", message=message)

    def history(self, seen):
        return {
            self.env(name): one if isinstance(one, Observation) else Observation("value", one)
            for name, one in seen.items()
        }

    def subject(self, name, seen, fixed=None, advice="Do it the other way.", cause="", **fields):
        fixes = (Rewrite(advice, "print('fixed')", self.history(fixed)),) if fixed else ()
        fields = {
            "id": f"tfcompat/topic/file.py::case_{name}",
            "title": f"Title of {name}",
            "category": BUILT_IN,
            **fields,
        }
        return Subject(history=self.history(seen), explanations=(Explanation(cause=cause, fixes=fixes),), **fields)

    def change(self, subject, start="1.12", end="1.15"):
        return change_between(subject, self.env(start), self.env(end))

    def report(self, subjects, start="1.12", end="1.15", **fields):
        changes = [change for subject in subjects if (change := self.change(subject, start, end))]
        ends = self.env(start), self.env(end)
        fields = {"changes": changes, "steps": [ends], "subjects": subjects, **fields}
        return Report(environments=[*map(describe, ends)], **fields)

    def stepped(self):
        """A subject that changes in 1.13, with a fix, and again in 1.15, with none."""
        fix = Rewrite("Halve it.", "print('halved')", self.history({"1.13": 1}))
        steps = (
            Explanation(release=(1, 13), title="It doubles", cause="A factor of two.", fixes=(fix,)),
            Explanation(
                release=(1, 15),
                package="numpy",
                title="It triples",
                cause="A factor of three.",
                no_fix="The kernel is gone.",
            ),
        )
        return replace(self.subject("stepped", {"1.12": 1, "1.13": 2, "1.14": 2, "1.15": 6}), explanations=steps)

    def marked_up(self):
        """Subjects with markup in every field that comes from a user."""
        text = self.MARKUP
        fields = {"title": f"T {text}", "cause": text, "topic": text, "symbols": (text,), "code": text, "advice": text}
        fields["references"] = ("javascript:window.hit=1", 'https://x.test/"onclick="window.hit=1')
        return [
            self.subject(f"a{text}", {"1.12": {text: 1}, "1.15": {text: text}}, {"1.15": {text: 1}}, **fields),
            self.subject(f"b{text}", {"1.12": text, "1.15": self.error(text, text)}, **fields),
        ]

    def large(self):
        """150 changed cases and 3,000 surveyed names."""
        cause = "Something inside moved. " * 10
        after = [self.error("It failed. " * 20), 2.0]
        cases = [
            self.subject(f"n{n}", {"1.12": 1.0, "1.15": after[n % 2]}, {"1.15": 1.0}, cause=cause, code="x = 1\n" * 30)
            for n in range(150)
        ]
        surveyed = [
            self.subject(
                "",
                {"1.12": 1, "1.15": self.absent() if topic == "names" else 2},
                id=f"{name}:{topic}",
                title=name,
                category=category,
                topic=topic,
                symbols=(name,),
            )
            for topic, category in {
                "names": NAMES,
                "arguments": ARGUMENTS,
                "defaults": DEFAULTS,
                "behaviour": BEHAVIOUR,
            }.items()
            for name in (f"tf.module{n % 60}.name{n}" for n in range(2400 if topic == "names" else 200))
        ]
        return [*surveyed, *cases]


@pytest.fixture(scope="session")
def make():
    return Make()


@pytest.fixture(scope="session")
def validate():
    """Checks the text of a JSON report against the published schema, and returns its data."""
    from importlib.resources import files

    import jsonschema

    schema = json.loads((files(report_package) / "schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)

    def check(text):
        data = json.loads(text)
        jsonschema.Draft202012Validator(schema).validate(data)
        return data

    return check


@pytest.fixture
def tfcompat(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder, expects its exit status, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*arguments, status=0):
        found = main([*map(str, arguments)])
        printed = capsys.readouterr()
        assert found == status, printed.err
        assert "Traceback" not in printed.err
        return printed

    return run


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("there is no Chromium or Chrome on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A test also fails on a console error or a network request."""
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        yield page
        assert page.evaluate("window.hit") is None
        assert faults == []
