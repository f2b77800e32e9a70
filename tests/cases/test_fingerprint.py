import pytest

from pytest_tfcompat.sources.cases.casefile import CaseFile

SOURCE = """\
import os, sys
SCALE = 2
def helper(x):
    return f"{x!r:>{SCALE}} é" + os.sep
def unused():
    return sys.path
def case_a(tf):
    return helper(tf.ones([1], **{})[::2])
"""


@pytest.fixture
def fingerprint(tmp_path):
    def of(source, encoding="utf-8"):
        (tmp_path / "a.py").write_bytes(source.encode(encoding))
        return CaseFile(tmp_path / "a.py", "a.py").functions["case_a"].fingerprint

    return of


def test_it_is_the_same_on_every_python_and_in_every_release(fingerprint):
    """Users' stored baselines depend on this value."""
    assert fingerprint(SOURCE) == "098bc08543c8"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(tf):\n", '(tf: object) -> str:\n    """Title."""\n    # Why.\n'),
        ("sys.path", "1"),
        ("import os, sys", "import sys\nimport json\nimport os"),
        ("SCALE = 2", "SCALE = (\n  2)\nTFCOMPAT_a = {'tolerance': 1}"),
        ("\n", "\r\n"),
        ("def unused", "if __name__ == '__main__':\n    print(1)\ndef unused"),
    ],
)
def test_what_cannot_change_the_result_does_not_change_it(fingerprint, old, new):
    assert fingerprint(SOURCE.replace(old, new), "utf-8-sig") == fingerprint(SOURCE)


@pytest.mark.parametrize(
    ("old", "new"),
    [("= 2", "= 2.0"), ("!r", "!s"), ("::2", ":2"), ("import os", "import ntpath as os"), ("def un", "f()\ndef un")],
)
def test_helpers_constants_imports_and_side_effects_do(fingerprint, old, new):
    assert fingerprint(SOURCE.replace(old, new)) != fingerprint(SOURCE)


def test_so_does_a_module_beside_it(fingerprint, tmp_path):
    source = "import shared\ndef case_a():\n    return shared.N"
    (tmp_path / "shared.py").write_text("N = 1")
    before = fingerprint(source)
    (tmp_path / "shared.py").write_text("N = 2")
    assert fingerprint(source) != before
