"""A user's pytest and unittest suites, on stand-ins."""

import pytest

SUITE = """\
    import os, pytest, tensorflow as tf

    def helper():
        return tf.gone()

    def test_same(): pass
    def test_one(): helper()
    def test_two(): helper()
    def test_value(): assert not tf.NEW
    def test_fixed(): assert tf.NEW
    def test_always_fails(): assert False
    def test_flaky(): assert not tf.NEW or os.environ["PYTHONHASHSEED"] != "1"

    @pytest.mark.skipif(not tf.NEW, reason="too old")
    def test_woken(): helper()

    @pytest.mark.skipif(tf.NEW, reason="too new")
    def test_dropped(): pass
    """
UNITTESTS = """\
    import os, unittest, tensorflow as tf

    class A(unittest.TestCase):
        def test_crash(self):
            if tf.NEW: os.abort()
        def test_same(self): pass
        def test_sub(self):
            for number in (0, 1):
                with self.subTest(number):
                    self.assertFalse(number and tf.NEW)

    class B(unittest.TestCase):
        @classmethod
        def setUpClass(cls): tf.gone()
        def test_set_up(self): pass
    """


def test_pytest_flips_are_confirmed_placed_and_grouped(folder):
    folder.write("test_a.py", SUITE)
    folder.write("test_b.py", "from tensorflow import gone\ndef test_imported(): pass")
    result = folder.compare("--", "pytest", "-x")
    assert result.returncode == 1
    assert result.kinds == {
        "test_a.py::test_one": "broken",
        "test_a.py::test_two": "broken",
        "test_a.py::test_value": "broken",
        "test_a.py::test_fixed": "fixed",
        "test_a.py::test_woken": "broken",
        "test_a.py::test_dropped": "removed",
        "test_b.py::test_imported": "broken",
    }
    assert result.gaps == {("test_a.py::test_flaky", "unstable")}
    assert (result.report["verdict"], result.report["failing_on_both"]) == ("breaks", ["test_a.py::test_always_fails"])
    alike = [result.changes[f"test_a.py::test_{name}"] for name in ("one", "two", "woken")]
    assert len({(change["cause"], change["file"], change["line"]) for change in alike}) == 1
    assert (alike[0]["line"], result.changes["test_b.py::test_imported"]["line"]) == (4, 1)
    assert result.changes["test_a.py::test_value"]["cause"] != alike[0]["cause"]


def test_the_text_says_each_cause_once(folder):
    folder.write("test_a.py", SUITE)
    text = folder.command("compare", folder.old, folder.new, "--no-watch", "pytest", "--", "-k", "one or two or woken")
    lines = text.stdout.split("\n")
    assert lines[3].startswith("It stops at test_a.py:4: AttributeError")
    assert lines[lines.index("3 broken; 1 cause.") :][:12] == [
        "3 broken; 1 cause.",
        "",
        "Broken: worked before, fails now (3)",
        "------------------------------------",
        "",
        "test_a.py::test_one",
        "  where   test_a.py:4",
        "  before  'passed'",
        "  after   AttributeError: module 'tensorflow' has no attribute 'gone'",
        "  also    test_a.py::test_two",
        "          test_a.py::test_woken",
        "            (was skipped)",
    ]


def test_a_crash_and_a_hang_cost_one_test_each(folder):
    tests = """\
        import os, time, tensorflow as tf
        def test_before(): assert not tf.NEW
        def test_crash(): tf.NEW and os.abort()
        def test_hang(): tf.NEW and time.sleep(60)
        def test_after(): assert not tf.NEW
        """
    folder.write("test_a.py", tests)
    result = folder.compare("--timeout=1", "--no-watch", "--", "python", "-m", "pytest")
    outcomes = [change["after"]["outcome"] for change in result.changes.values()]
    assert (outcomes, result.gaps) == (["error", "crash", "timeout", "error"], set())


def test_unittest_with_a_crash_subtests_and_failed_set_ups(folder):
    folder.write("test_a.py", UNITTESTS)
    folder.write(
        "test_b.py", "import unittest\nfrom tensorflow import gone\nclass C(unittest.TestCase):\n def test(s): 0"
    )
    result = folder.compare("--", "python", "-m", "unittest")
    assert {name: change["line"] for name, change in result.changes.items()} == {
        "test_a.A.test_crash": 4,
        "test_a.A.test_sub": 10,
        "test_a.B.test_set_up": 14,
        "test_b.C.test": 2,
    }
    assert (set(result.kinds.values()), result.gaps) == ({"broken"}, set())


def test_tests_under_xdist_are_heard_of_once(folder):
    folder.write("test_a.py", SUITE)
    result = folder.compare("--no-watch", "--", "pytest", "-p", "xdist.plugin", "-n1", "-k", "one or same")
    assert (result.kinds, result.report["coverage"]) == ({"test_a.py::test_one": "broken"}, {"tests": 2})


@pytest.mark.parametrize(
    "files", [{}, {"test_a.py": "import pandaz"}, {"conftest.py": "import pandaz", "test_a.py": "def test(): pass"}]
)
def test_a_suite_that_runs_on_neither_side_is_exit_3(folder, files):
    for name, text in files.items():
        folder.write(name, text)
    result = folder.compare("--", "pytest")
    assert (result.returncode, result.changes) == (3, {})
    assert ("pandaz" if files else "no tests") in result.report["gaps"][0]["message"]
