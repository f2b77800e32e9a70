"""`--old-code`: tracing statements, laying out the old code, and remembering its runs. On stand-ins."""

import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from pytest_tfcompat.envs.extras import Extras
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.sources.program.dependencies import gather
from pytest_tfcompat.sources.program.edited_copy import in_edited_copy
from pytest_tfcompat.sources.program.old_code import open_old_code
from pytest_tfcompat.sources.program.origins import trace_origins
from pytest_tfcompat.sources.program.statements import feeding, statements_of

OLD = "import tensorflow as tf\nscale = float(open('data/scale').read())\nprint('result', scale * tf.gone())\n"
NEW = "import tensorflow as tf\n\n\nscale = float(open('data/scale').read())\nprint('the result is', scale * {})\n"


def git(*words):
    settings = ["-c", "user.name=a", "-c", "user.email=a@b.c", "-c", "maintenance.auto=false"]
    return subprocess.check_output(["git", *settings, *words], text=True)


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
        written = (path for path in old.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        found = sorted(str(path.relative_to(old.root)) for path in written)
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


def commit(folder, message):
    git("-C", folder, "add", "-A")
    git("-C", folder, "commit", "-qm", message)


@pytest.fixture
def with_submodule(repository, tmp_path):
    """`lib/layers.py` is in a submodule, and says `old` in the commit tagged `before`."""
    library = tmp_path / "library"
    repository.write(library / "layers.py", "old")
    git("init", "-q", library)
    commit(library, "old")
    git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    git("commit", "-qm", "with the library")
    git("tag", "before")
    return repository


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_port_inside_a_submodule_is_held_against_the_submodules_old_commit(with_submodule, is_committed):
    for name, text in {"layers.py": "new", "helper.py": "new"}.items():
        with_submodule.write(f"lib/{name}", text)
    if is_committed:
        commit("lib", "port")
        git("commit", "-qam", "port")
    with_submodule.write("lib/weights.bin", "data")
    before = with_submodule.files()
    with open_old_code("before", with_submodule.path) as old:
        found = {path.name: path.read_text() for path in (old.root / "lib").iterdir() if path.is_file()}
        assert found == {"layers.py": "old", "weights.bin": "data"}
        assert git("-C", old.root / "lib", "log", "--format=%s") == "old\n"
    assert with_submodule.files() == before


def test_a_submodule_that_lacks_its_old_commit_is_an_error(with_submodule):
    git("update-index", "--cacheinfo", f"160000,{'1' * 40},lib")
    git("commit", "-qm", "unfetched")
    with pytest.raises(TfcompatError, match="run `git fetch` there"), open_old_code("HEAD", with_submodule.path):
        pass


def test_a_project_in_a_subfolder_gets_its_filters_and_the_old_code_beside_it(repository):
    git("config", "filter.large.clean", "tr a-z A-Z")
    git("config", "filter.large.smudge", "tr A-Z a-z")
    repository.write(".gitattributes", "*.bin filter=large")
    names = ["apps/one/pyproject.toml", "apps/one/w.bin", "apps/common/util.py", "apps/same/a.py", "top.py"]
    for name in names:
        repository.write(name, "old")
    commit(".", "apps")
    for name in ("apps/common/util.py", "apps/common/untracked.csv", "top.py"):
        repository.write(name, "new")
    with open_old_code("HEAD", repository.path / "apps/one") as old:
        read = ["w.bin", "../common/util.py", "../same/a.py", "../../top.py", "../common/untracked.csv"]
        assert [(old.root / name).read_text() for name in read] == ["old", "old", "old", "old", "new"]
        assert git("-C", old.root, "rev-parse", "--show-prefix") == "apps/one/\n"


def test_git_works_in_the_old_code_even_from_a_hook_and_leaves_the_repository_alone(repository, monkeypatch):
    git("tag", "v1")
    repository.write("train.py", "new")
    git("commit", "-qam", "port")
    before = repository.files()
    with monkeypatch.context() as hook, ExitStack() as stack:
        hook.setenv("GIT_INDEX_FILE", str(repository.path / ".git/index"))
        hook.setenv("GIT_DIR", str(repository.path / ".git"))
        old = stack.enter_context(open_old_code("v1", repository.path))
        hook.undo()
        assert git("-C", old.root, "describe", "--tags", "--dirty") == "v1\n"
        assert git("-C", old.root, "rev-parse", "--show-toplevel") == f"{old.root}\n"
    assert repository.files() == before


@pytest.mark.parametrize("state", ["branch", "detached", "worktree", "subfolder"])
def test_git_answers_in_an_edited_copy_as_in_the_project(with_submodule, monkeypatch, state):
    with_submodule.write("app/setup.py", "")
    commit(".", "app")
    if state == "detached":
        git("checkout", "-q", "--detach")
    elif state == "worktree":
        git("worktree", "add", "-q", "../other")
        monkeypatch.chdir("../other")
    elif state == "subfolder":
        monkeypatch.chdir("app")
    questions = ["describe --tags", "rev-parse --abbrev-ref HEAD --show-prefix", "ls-files", "submodule status"]
    answers = [git(*words.split()) for words in questions[: 3 if state == "subfolder" else 4]]
    edited = Path("setup.py" if state == "subfolder" else "app/setup.py")
    before = with_submodule.files()
    with in_edited_copy({edited.absolute(): b"edited"}) as copy:
        assert [git(*words.split()) for words in questions[: len(answers)]] == answers
        assert git("diff", "--name-only", "--", edited) == "app/setup.py\n"
        with open_old_code(str(copy.project), copy.folder) as old:  # As `fix` does.
            assert git("-C", old.folder, "describe", "--tags") == answers[0]
    assert with_submodule.files() == before


@pytest.mark.parametrize("is_default", [True, False])
def test_a_program_that_asks_git_runs_on_both_sides(repository, monkeypatch, is_default):
    if is_default:  # The fixture has chosen Landlock, if there is one.
        monkeypatch.delenv("TFCOMPAT_SANDBOX", raising=False)
    script = """
        import subprocess, tensorflow
        top = subprocess.check_output(["git", "rev-parse", "--show-toplevel"], text=True).strip()
        subprocess.run(["git", "describe", "--always", "--dirty"], check=True, stdout=subprocess.DEVNULL)
        print("scale", open(top + "/data/scale").read())
        """
    repository.write("train.py", script)
    git("commit", "-qam", "logs its commit")
    assert repository.script(script, "--old-code=HEAD").report["verdict"] == "same"
