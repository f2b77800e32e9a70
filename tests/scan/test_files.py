"""Which files are read, in which forms, and what is said about those that cannot be."""

import codecs
import json
import os
from pathlib import Path

import pytest

from pytest_tfcompat.analysis.discovery import NothingToScan, find_sources
from pytest_tfcompat.analysis.documents import MAX_CODE_CHARACTERS, MAX_TOKENS
from pytest_tfcompat.analysis.notebooks import MAX_JSON_BYTES, MAX_JSON_VALUES

CODE = "import tensorflow as tf\nname = 'é'\ntf.Session()\n"


def places(report):
    return [(change.file, change.cell, change.line) for change in report.changes]


def notebook_of(cells):
    return {"nbformat": 4, "metadata": {}, "cells": cells}


def gaps(report):
    return {gap.id: gap.observation.message for gap in report.gaps}


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + CODE.encode(),
        CODE.replace("import tensorflow as tf\n", "# coding: cp1252\nimport tensorflow as tf; ").encode("cp1252"),
        CODE.replace("\n", "\r\n").encode(),
        CODE.replace("\n", "\r").encode(),
        CODE.replace("tf\n", "tf\f\n").encode(),
        "# coding: shift_jis\nname = '表'; import tensorflow as tf\ntf.Session()".encode("shift_jis"),
        b"import tensorflow as tf\nif x: print 'a', x\nprint tf.Session(), 10L",
        b"import tensorflow as tf\ntry: x.cuda(async=True)\nexcept KeyError, error: tf.Session()",
        b"import tensorflow as tf\nif `x` <> ur'a': y = 0xFFL\nprint `tf.Session()`",
        b"import tensorflow as tf\ndef f(a, (b, (c, d,)), e=(1, 2)):\n  return lambda (x, y), z: tf.Session()",
        b"import tensorflow as tf\n!pip install x\ntf.Session()",
        b"import tensorflow as tf\nname = '\\d'\ntf.Session()",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(project, content, recwarn):
    project.write({"my modèle.PY": content})
    report = project.survey_scan()
    assert (places(report), report.gaps, list(recwarn)) == ([("my modèle.PY", 0, 3)], [], [])


def test_notebook_cells_share_names_and_keep_their_numbers(project):
    project.notebook(
        "a.ipynb",
        "md: tf.Session()",
        "%matplotlib inline\n!pip install \\\n  tensorflow\nimport tensorflow as tf",
        "%%bash\ntf.Session()",
        "%%time\ntf.Session()",
        "files = !ls\ntf.Session?\nif files:\n    %cd data\n%timeit -n 3 tf.Session()",
        "pip install x\nrest = (5\n        %size)\nawait tf.Session()",
        "  tf.Session()",
        "%%writefile notes.txt\ntf.Session(",
    )
    report = project.survey_scan()
    assert places(report) == [("a.ipynb", 4, 2), ("a.ipynb", 5, 5), ("a.ipynb", 6, 4), ("a.ipynb", 7, 1)]
    assert not report.gaps


@pytest.mark.parametrize(
    "cell",
    [
        ">>> if x:\n...     pass\n>>> tf.Session()",
        "In [1]: if x:\n   ...:     pass\nIn [2]: tf.Session()",
        "x['a'] = %env A\n(a, b) = !ls\ntf.Session()",
        "tf.*conv*?\n?tf.nn\ntf.Session()",
        "text = '''(\n'''; tf = tf\ntf.Session()\n!ls",
        "!ls\ntext = '''\n%d''' % tf.Session()",
        "!echo \"it's (\nx = '#('\ntf.Session()\n%ls",
        "!ls\n\nprint('a=%d' % tf.Session())",
        "%%script python\n\ntf.Session()",
        "%%script --bg /usr/bin/python3.7 -u\n\ntf.Session()",
    ],
)
def test_a_cell_that_ipython_runs_is_read(project, cell):
    project.notebook("a.ipynb", "import tensorflow as tf", cell, "%%script bash\ntf.Session()")
    report = project.survey_scan()
    assert (places(report), report.gaps) == ([("a.ipynb", 2, 3)], [])


def test_a_cell_of_an_unknown_type_is_not_passed_over(project):
    cells = [{"cell_type": kind, "source": "tf.Session()"} for kind in ("Code ", "Markdown", "python")]
    project.write({"a.ipynb": json.dumps(notebook_of(cells))})
    assert places(project.survey_scan()) == [("a.ipynb", 1, 1), ("a.ipynb", 3, 1)]


@pytest.mark.parametrize("version", [2, 3, 4])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_every_notebook_format_is_read(project, version, encoding):
    cell = {"cell_type": "code", "outputs": [], "source" if version == 4 else "input": CODE.splitlines(version > 2)}
    old = {"nbformat": version, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    text = json.dumps(notebook_of([cell]) if version == 4 else old, indent=1, ensure_ascii=False)
    project.write({"a.ipynb": text.replace("\n", "\r\n").encode(encoding)})
    assert places(project.survey_scan()) == [("a.ipynb", 1, 3)]


def test_words_in_comments_and_strings_are_not_tokens(project):
    words = "word, " * MAX_TOKENS
    project.write({"a.py": f"{CODE}# {words}\n'{words}'"})
    assert places(project.survey_scan()) == [("a.py", 0, 3)]


def test_images_do_not_count_towards_a_notebooks_limit(project):
    output = {"output_type": "display_data", "data": {"image/png": "A" * MAX_JSON_BYTES}}
    project.write({"a.ipynb": json.dumps(notebook_of([{"cell_type": "code", "source": CODE, "outputs": [output]}]))})
    assert places(project.survey_scan()) == [("a.ipynb", 1, 3)]


def test_a_broken_cell_costs_only_that_cell(project):
    project.notebook("a.ipynb", "import tensorflow as tf", "x = 1\ndef (", "tf.Session()")
    report = project.survey_scan()
    assert places(report) == [("a.ipynb", 3, 1)]
    assert list(gaps(report)) == ["a.ipynb:cell 2:2"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.py", b"def (", "not valid Python"),
        ("b.py", b"\x00\x01\x02", "null bytes"),
        ("b.py", b"x = " + b"(" * 500 + b")" * 500, "nested"),
        ("b.py", b"x = " + b"1 + " * 50_000 + b"1", "nested too deeply"),
        ("b.py", b"x = " + b"1 + " * 4_000 + b"1", "nested too deeply"),
        ("b.py", CODE.encode("utf-16"), "Save it as UTF-8"),
        ("b.py", CODE.encode("cp1252"), "Save it as UTF-8"),
        ("b.py", b"# coding: rot13", "Save it as UTF-8"),
        ("b.py", b"#" * (MAX_CODE_CHARACTERS + 1), "limit of 2 MB"),
        ("b.py", b"x," * MAX_TOKENS, "140,000 tokens"),
        ("b.py", b"f'" + b"{x}" * MAX_TOKENS + b"'", "140,000 tokens"),
        ("b.ipynb", b"[]," * MAX_JSON_VALUES, "Clear its outputs"),
        ("b.ipynb", b'{"nbformat": 99}', "not laid out as a notebook"),
        ("b.ipynb", b"", "not valid JSON"),
        ("b.ipynb", b'{"cells": [{"cell_type": "code"', "not valid JSON"),
        ("b.ipynb", b"[" * 100_000, "not valid JSON"),
        ("b.ipynb", b"[1]", "not laid out as a notebook"),
        (
            "b.ipynb",
            b'{"cells": [{"cell_type": "code", "source": 1}]}',
            "not laid out as a notebook",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_a_gap_and_the_rest_is_scanned(project, name, content, message):
    project.write({"a.py": "import b\n" + CODE, name: content})
    report = project.survey_scan()
    [(place, reason)] = gaps(report).items()
    assert (place.partition(":")[0], places(report)) == (name, [("a.py", 0, 4)])
    assert message in reason


def test_nesting_up_to_the_stated_limit_is_read(project):
    branches = "".join(f"elif x == {number}: pass\n" for number in range(500))
    project.write({"a.py": f"import tensorflow as tf\nif x: pass\n{branches}else: {'x + ' * 500}tf.Session()"})
    assert places(project.survey_scan()) == [("a.py", 0, 503)]


def test_gitignore_hidden_folders_and_environments_are_left_out(project):
    kept = ["a.py", "lib/gen_keep.py", "lib/top.py", "lib/x.ipynb"]
    left_out = ["top.py", "build/a.py", "lib/gen_a.py", "lib/local.py", ".tox/a.py", "env/lib/a.py", "notes.txt"]
    project.write(dict.fromkeys([*kept, *left_out, "env/pyvenv.cfg"], ""))
    project.write(
        {".gitignore": b"\xef\xbb\xbfbuild/\r\ngen_*.py\r\n/top.py\r\n\\\r\n", "lib/.gitignore": "!gen_keep.py"}
    )
    project.write({".git/info/exclude": "local.py"})
    assert sorted(find_sources([Path(".")]).labels.values()) == kept
    assert sorted(find_sources([Path("lib")]).labels.values()) == kept[1:]
    assert list(find_sources([Path("build"), Path("top.py")]).labels.values()) == ["build/a.py", "top.py"]
    assert list(find_sources([Path("."), Path("a.py")], ["lib/"]).labels.values()) == ["a.py"]


def test_links_and_pipes_neither_loop_nor_block(project):
    project.write({"a.py": CODE})
    os.symlink(".", "again")
    os.symlink("a.py", "twice.py")
    os.symlink("gone.py", "broken.py")
    os.mkfifo("pipe.py")
    report = project.survey_scan()
    assert (places(report), list(gaps(report))) == ([("a.py", 0, 3)], ["broken.py", "pipe.py"])


@pytest.mark.parametrize(("path", "message"), [("missing.py", "does not exist"), (".", "no Python file or notebook")])
def test_nothing_to_scan_is_an_error_and_not_an_all_clear(project, path, message):
    with pytest.raises(NothingToScan, match=message):
        find_sources([Path(path)])


def test_inline_ignores(project):
    source = """
        import tensorflow as tf
        tf.Session()  # tfcompat: ignore
        # TFCOMPAT: ignore  The old server needs it.

        tf.Session()
        tf.Session(
            config=None,
        )  # noqa  # tfcompat: ignore[survey/names/*]
        tf.Session(tf.log)  # tfcompat: ignore[survey/names/tf.log]
        tf.Session("# tfcompat: ignore")
        """
    project.write({"a.py": source, "b.py": "# tfcompat: ignore-file\n" + CODE, "c.py": "# tfcompat: ignore-file\n{{ ("})
    report = project.survey_scan()
    assert places(report) == [("a.py", 0, 9), ("a.py", 0, 10)]
    assert (report.notes, report.gaps) == (["Ignored by comments: 5."], [])


def test_a_script_without_a_suffix_is_read(project):
    project.write({"bin/train": f"#!/usr/bin/env python3\n{CODE}", "bin/run": "#!/bin/sh\ntf.Session()"})
    for name in ("bin/train", "bin/run"):
        os.chmod(name, 0o755)
    assert places(project.survey_scan()) == [("bin/train", 0, 4)]


def test_what_was_left_out_is_said(project):
    project.write({"app/a.py": "", "app/made.py": CODE, "elsewhere/b.py": CODE, ".gitignore": "made.py"})
    os.symlink("../elsewhere", "app/shared")
    assert project.survey_scan(paths=["app"]).notes == [
        "Not checked: links to folders, at app/shared. Name one to scan it.",
        "Files and folders that .gitignore leaves out: 1.",
    ]
