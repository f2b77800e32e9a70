"""`--old-code`: tracing statements, laying out the old code, and remembering its runs. On stand-ins."""

import subprocess

import pytest

from pytest_tfcompat.envs.extras import Extras
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.sources.program.dependencies import gather
from pytest_tfcompat.sources.program.old_code import open_old_code
from pytest_tfcompat.sources.program.origins import trace_origins
from pytest_tfcompat.sources.program.statements import feeding, statements_of

OLD = "import tensorflow as tf\nscale = float(open('data/scale').read())\nprint('result', scale * tf.gone())\n"
NEW = "import tensorflow as tf\n\n\nscale = float(open('data/scale').read())\nprint('the result is', scale * {})\n"


def git(*words):
    return subprocess.check_output(["git", "-c", "user.name=a", "-c", "user.email=a@b.c", *words], text=True)


@pytest.fixture
def repository(folder, tmp_path, monkeypatch):
    """The old code is committed. The data is not."""
    monkeypatch.setenv("TFCOMPAT_CACHE", str(tmp_path / "cache"))
    folder.write("train.py", OLD)
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "old")
    folder.write("data/scale", "0.5")
    return folder


def test_statements_are_traced_when_moved_reformatted_or_rewritten():
    old = {"a.py": "x = load()\nw = tf.Variable(zeros(3))\ny = f(x, 1)\nprint(y)\nlegacy()\n"}
    new = {"a.py": "w = self.add_weight(shape=3)\n\ny = f(\n  x, 1)  # why\nprint(y)\nimport b\n", "b.py": "x = load()"}
    port = trace_origins(old, new)
    assert port.old_statements == {"a.py": {1: "a.py:2", 3: "a.py:3", 5: "a.py:4"}, "b.py": {1: "a.py:1"}}
    assert port.rewritten == {("a.py", 1), ("a.py", 6)}


@pytest.mark.parametrize(("data_only", "lines"), [(False, [6, 5, 4, 3, 2]), (True, [6, 4, 2])])
def test_the_statements_that_feed_a_line(data_only, lines):
    source = "import lib\nx = lib.load()\nmodel = lib.build()\nx /= 255\nmodel.compile()\nmodel.fit(x)\nx = 0"
    assert [each.lines.start for each in feeding(statements_of("a.py", source), 6, data_only=data_only)] == lines


def test_a_port_is_held_against_the_old_code_which_runs_only_once(repository):
    def attempt(factor, *options):
        return repository.script(NEW.format(factor), "--old-code=HEAD", *options)

    right = attempt(1)
    assert (right.returncode, right.report["verdict"], right.report["evidence"]["outputs"]) == (0, "same", 1)
    assert "The command ran once on each side" in right.notes
    wrong = attempt(3)
    (change,) = wrong.changes.values()
    assert (wrong.returncode, wrong.report["verdict"], change["line"]) == (1, "differs", 5)
    assert (change["before"]["value"], change["after"]["value"]) == ("result 0.5", "the result is 1.5")
    assert "2.15.1: remembered" in wrong.stderr
    repository.write("data/scale", "0.75")
    other_data = attempt(1)
    assert (other_data.report["verdict"], "remembered" in other_data.stderr) == ("same", False)


def test_a_port_without_old_code_is_unknown(repository):
    result = repository.script("import tensorflow as tf\nassert tf.NEW\nprint(1.5)")
    assert (result.report["verdict"], result.kinds) == ("unknown", {"python train.py": "fixed"})
    assert "--old-code" in result.report["doubts"][0]


def test_what_cannot_be_paired_is_listed_and_proves_nothing(repository):
    result = repository.script("import tensorflow\nimport sys\nsys.stdout.write('1 2 3\\n')", "--old-code=HEAD")
    assert (result.returncode, result.report["verdict"]) == (3, "unknown")
    assert [(each["side"], each["line"]) for each in result.report["unpaired"]] == [("from", 3), ("to", 3)]


def test_a_revision_is_laid_out_with_the_data_and_without_touching_the_checkout(repository):
    repository.write("requirements.txt", "only-new")
    repository.write("helper.py", "new = True")
    repository.write("train.py", "staged")
    git("add", "train.py")
    repository.write("../beside.csv", "1")
    before = repository.files()
    with open_old_code("HEAD", repository.path) as old:
        found = sorted(
            str(path.relative_to(old.root)) for path in old.root.rglob("*") if path.stat().st_size and path.is_file()
        )
        assert (found, (old.root / "train.py").read_text()) == (["data/scale", "train.py"], OLD)
        assert (old.folder / "../beside.csv").read_text() == "1"
        assert gather(old.extras(Extras(folder=repository.path)), old.root, runs_pytest=False).origin == ""
    assert (repository.files(), old.root.exists()) == (before, False)


def test_a_folder_inside_the_project_is_a_project_of_its_own(repository):
    repository.write("v1/train.py", "older")
    repository.write("v1/requirements.txt", "only-old")
    with open_old_code("v1", repository.path) as old:
        assert [(old.folder / name).read_text() for name in ("train.py", "data/scale")] == ["older", "0.5"]
        assert gather(Extras(folder=old.folder), old.root, runs_pytest=False).origin == "requirements.txt"


@pytest.mark.parametrize(("given", "words"), [("nope", "neither a folder"), ("--all", "neither"), (".", "itself")])
def test_what_is_no_old_code(repository, given, words):
    with pytest.raises(TfcompatError, match=words), open_old_code(given, repository.path):
        pass
