"""`fix`'s HTML and Markdown, as the description of a pull request."""

import json
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace
from playwright.sync_api import expect

from pytest_tfcompat.model.edit import Hunk
from pytest_tfcompat.model.fixing import Alternative, FixedLine, Proposal, SkippedLine
from pytest_tfcompat.model.verdict import Evidence, Place, Reached, Verdict
from pytest_tfcompat.report import render
from pytest_tfcompat.report.markdown import MAX_BYTES

NET = """\
import tensorflow as tf

def build():
\treturn tf.keras.Input(3)  # </script><img src=x onerror="window.hit=1"> ##[error]




metric = tf.keras.metrics.Mean()
metric.reset_states()
tf.keras.layers.LocallyConnected1D(1, 1)
"""


def port(make, files=1, lines=1, name="a", **fields):
    """A made-up port, with an edit at every tenth line."""
    numbers = range(1, 10 * lines, 10)
    hunks = "".join(f"@@ -{number} +{number} @@\n-old()\n+new({name!r})\n" for number in numbers)
    diffs = {f"{name}{each}.py": f"--- a/x\n+++ b/x\n{hunks}" for each in range(files)}
    fixes = [FixedLine(file=file, line=line, reason=f"Because of {name}") for file in diffs for line in numbers]
    proposal = Proposal(upgrade=(make.env("1.12"), make.env("1.15")), diffs=diffs, written=True)
    return make.report([], **{"fixes": fixes, "skipped": [], "proposal": proposal, **fields})


def test_each_edit_has_its_line_and_reason_and_the_diff_can_be_applied(page, tfcompat, tmp_path):
    Path("net.py").write_text(NET)
    tfcompat("fix", "2.15", "2.22", ".", "-o", "port.html", status=1)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto((tmp_path / "port.html").as_uri())
    expect(page.locator(".verdict p")).to_have_text(
        ["Nothing was written. --write makes 2 edits in 1 file.", "The code was not run.", "Left to do: 1."]
    )
    expect(page.locator("#left")).to_contain_text("net.py:11 tf.keras.layers.LocallyConnected1D(1, 1)")
    expect(page.locator(".edit p b")).to_have_text(["Line 4:", "Line 10:"])
    edit = page.locator(".edit").last
    expect(edit.locator("p")).to_contain_text("reset_states")
    expect(edit.locator("del[data-old='10']")).to_have_text("- metric.reset_states()")
    expect(edit.locator("ins")).to_have_css("background-color", "rgb(201, 235, 215)")
    page.get_by_role("button", name="Copy: the diff").click()
    subprocess.run(["git", "apply"], input=page.evaluate("navigator.clipboard.readText()"), text=True, check=True)
    assert Path("net.py").read_text() == NET.replace("Input(3)", "Input((3,))").replace("reset_states", "reset_state")
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_json_keeps_the_diffs_and_why(tfcompat):
    Path("net.py").write_text(NET)
    data = json.loads(tfcompat("fix", "2.15", "2.22", ".", "--format=json", status=1).out)
    assert [each["title"] for each in data["exhibits"]] == ["net.py", "Why", "Left"]


@pytest.mark.parametrize("format", ["html", "markdown"])
def test_what_the_run_proved_and_missed_and_that_nothing_is_left(make, format):
    missed = [Place("a0.py", line) for line in range(11, 70, 10)]
    verdict = Verdict(word="same", evidence=Evidence(steps=5, edits=Reached(7, missed)))
    text = render(port(make, lines=7, verdict=verdict), format)
    for words in ("Wrote 7 edits in 1 file.", "verdict is same", "5 training steps", "1 of 7 edited", "a0.py:61"):
        assert words in text
    assert text.count("Nothing is left") == 2
    hidden = SkippedLine(file="a0.py", line=3, reason="No edit is known for it.", id="whose change is not listed")
    assert "Nothing is left" not in render(port(make, verdict=verdict, skipped=[hidden]), format)
    assert "Nothing is left in what could be checked" in render(port(make, unchecked=1), format)


def test_a_cell_a_caution_and_another_edit_stay_text_in_markdown(make):
    report = port(make, name=make.MARKUP.replace("\n", ""), skipped=[SkippedLine(file="b", line=2, reason=make.MARKUP)])
    other = Alternative(f"Keeps it {make.MARKUP}", (Hunk(3, ("old()",), ("kept()",)),))
    fix = replace(report.fixes[0], cell=2, line=3, safe=False, caution=make.MARKUP, alternative=other)
    page = MarkdownIt("commonmark", {"html": True}).render(render(replace(report, fixes=[fix]), "markdown"))
    for words in ("Cell 2, line 3:", "This edit is unsafe.", "Or: Keeps it", "+ kept()", "Left to do: 1.", "b:2"):
        assert words in page
    assert [tag for tag in ("<img", "<a ", "</details>", "<h1") if tag in page] == []


def test_a_long_port_drops_hunks_before_reasons(make):
    text = render(port(make, files=40, lines=50), "markdown")
    assert len(text.encode()) <= MAX_BYTES
    assert "`a39.py`\n\n- **Lines 1, 11, " in text
    assert "- **Line 1:** Because of a\n\n```diff\n- old()" in text
