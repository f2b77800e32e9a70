"""What `fix` hands to a comparison and gets back: source maps, shims, and how far a failing run came."""

import pytest

from pytest_tfcompat.model.source_map import FileMap, SourceMap
from pytest_tfcompat.sources.program.origins import trace_origins

SHIM = "# Added by tfcompat fix.\n@functools.wraps(len)\ndef shim():\n    return tf.gone()\n"


def test_a_map_settles_what_texts_leave_open():
    old = {"a.py": "x = f(1)\nx = g(\n  2)\n"}
    new = {"a.py": "import h\nx = g(1)\nx = other(\n  h.y,\n  2)\n"}
    lines = FileMap((None, 1, 2, None, 3), frozenset({1, 2, 3, 4}))
    origins = trace_origins(old, new, SourceMap({"a.py": lines}))
    assert (origins.old_statements, origins.kept) == ({"a.py": {2: "a.py:1", 3: "a.py:2"}}, ["a.py:1", "a.py:2"])
    assert [each.lines.start for each in origins.edited] == [1, 2, 3]
    assert trace_origins(old, new).kept == []


@pytest.mark.parametrize(("definition", "line"), [(SHIM, 7), ("from tfcompat_shims import shim\n", 4)])
def test_a_failure_in_a_shim_is_at_the_line_that_calls_it(folder, definition, line):
    folder.write("tfcompat_shims.py", "import tensorflow as tf\ndef shim():\n    return tf.gone()")
    result = folder.script(f"import functools, tensorflow as tf\n{definition}def main():\n    print(shim())\nmain()")
    (failure,) = result.report["failures"]
    assert failure["frames"] == [{"file": "train.py", "line": line + 1}, {"file": "train.py", "line": line}]


def test_the_same_error_at_a_later_line_is_progress_and_added_lines_are_not(folder):
    old = "import tensorflow as tf\na = tf.gone()\nb = tf.gone()\nprint(a + b)"
    folder.write("old/train.py", old)
    tries = old + "\n", "import os\nimport sys\n" + old, old.replace("a = tf.gone()", "a = tf.NEW")
    failures = [folder.script(each, "--old-code=old").report["failures"][0] for each in tries]
    assert [(each["progress"], each["frames"][-1]["line"]) for each in failures] == [(2, 2), (2, 4), (3, 3)]


@pytest.mark.parametrize(
    ("new", "is_retuned"),
    [("a, n = legacy.SGD(0.2), 0", True), ("a, n = SGD(0.1), 1", True), ("a, n = SGD(0.1), 0", False)],
)
def test_a_changed_number_is_seen_beside_a_ported_call(new, is_retuned):
    assert bool(trace_origins({"a.py": "a, n = legacy.SGD(0.1), 0"}, {"a.py": new}).retuned) == is_retuned
