import pytest

GOOD = "def case_one():\n    return 1\n"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def case_one(:\n", "a.py:1:"),
        ("def case_one(tff):\n    pass", "asks for 'tff'"),
        ("def case_one(*args):\n    pass", "asks for 'args'"),
        (GOOD * 2, "defined twice"),
        ("async " + GOOD, "is async"),
        ("def helper():\n    pass", "has no cases"),
        ("TFCOMPAT_one = {'topic': x}\n" + GOOD, "must be one literal"),
        ("TFCOMPAT_two = {}\n" + GOOD, "'case_two'"),
        ("TFCOMPAT_one = {'tolerence': 1}\n" + GOOD, "tolerence"),
        (GOOD.encode("utf-16"), "Save it as UTF-8"),
        (GOOD + "x = " + "(" * 5000, "a.py"),
        (GOOD + "#" * 5_000_000, "limit of 4 MB"),
    ],
    ids=range(12),
)
def test_a_bad_case_file(project, source, words):
    project.write("a.py", source)
    result = project.run("a.py")
    assert (result.ret, words in result.text) == (pytest.ExitCode.INTERRUPTED, True)
    assert "Traceback" not in result.text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "truncated"),
        ("<<<<<<< HEAD", "malformed"),
        ('{"learning_rate": 1}', "`format`"),
        ('{"format": 2, "other": 1}', "upgrade it"),
        ('{"format": 1, "cases": {"case_one": [{}]}}', "`environments`"),
    ],
)
def test_a_corrupt_baseline_is_named_and_never_overwritten(project, text, words):
    project.write("a.py", GOOD)
    baseline = project.write("a.json", text)
    result = project.run("a.py", "--tfcompat-update")
    assert result.ret == pytest.ExitCode.INTERRUPTED
    assert all(part in result.text for part in ("a.json", words, "version control"))
    assert baseline.read_text() == text


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("--tf=1.99", "'1.99'"),
        ("--tfcompat-report=out.pdf", "out.pdf"),
        ("--tfcompat-timeout=0", "above 0"),
        ("--tfcompat-fail-on=bad", "'bad'"),
        ("nowhere.py", "nowhere.py does not exist"),
    ],
)
def test_a_bad_argument(project, argument, words):
    project.write("a.py", GOOD)
    result = project.run("a.py", argument)
    assert (result.ret, words in result.text) == (pytest.ExitCode.USAGE_ERROR, True)


def test_what_could_not_run_is_not_green_and_not_recorded(project, stand_in):
    project.write("a.py", GOOD)
    broken = stand_in("2.4.4", "raise ImportError('libfoo is missing')")
    result = project.run("a.py", "--tfcompat-update", envs=f"{broken},./nowhere")
    result.assert_outcomes(errors=2)
    assert all(words in result.text for words in ("libfoo is missing", "nowhere does not exist", "2 not run"))
    assert not (project.path / "a.json").exists()
    allowed = project.run("a.py", "--tfcompat-allow-not-run", envs=str(broken))
    allowed.assert_outcomes(skipped=1)
    assert "1 not run" in allowed.text


def test_a_package_that_is_not_installed_is_no_observation(project):
    project.write("a.py", "import not_there\n" + GOOD)
    result = project.run("a.py")
    result.assert_outcomes(errors=2)
    assert "--tfcompat-with" in result.text
