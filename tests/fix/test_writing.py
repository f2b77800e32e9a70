"""`fix --write` changes the user's own files, and nothing else about them."""

import os
import subprocess
from pathlib import Path

import pytest

from pytest_tfcompat.analysis.documents import Document
from pytest_tfcompat.errors import CouldNotRun
from pytest_tfcompat.fix import writing
from pytest_tfcompat.fix.diffs import EditedFile

OLD = "import tensorflow as tf\nm = tf.keras.metrics.Mean()\nm.reset_states()\n"
NEW = OLD.replace("reset_states", "reset_state")
WITH_A_SHIM = "import tensorflow as tf\ntf.layers.dense(tf.placeholder('float32', [1, 1]), 1)\n"
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="Only root can give a file away.")


def test_the_undo_command_works_also_for_an_added_file(fix):
    files = {"a.py": WITH_A_SHIM, "b.py": WITH_A_SHIM}
    result = fix(files, "1.15", "2.22")
    assert "tfcompat_shims.py" in result.files
    subprocess.run(result.stderr.partition("To undo: ")[2].strip(), shell=True, check=True)
    assert fix.files_in(".") == {name: text.encode() for name, text in files.items()}


def test_a_patch_with_an_added_file_applies(fix, command):
    for name in "ab":
        Path(f"{name}.py").write_text(WITH_A_SHIM)
    subprocess.run(["git", "apply", "-"], input=command("fix", "1.15", "2.22", ".").stdout.encode(), check=True)
    patched = fix.files_in(".")
    Path("tfcompat_shims.py").unlink()
    assert fix({"a.py": WITH_A_SHIM, "b.py": WITH_A_SHIM}, "1.15", "2.22").files == patched


def test_a_file_that_changed_meanwhile_stops_all_writing(fix):
    for name in "ab":
        Path(name).write_text(name)
    files = [EditedFile(name, Document(Path(name), b"a"), Document(Path(name), b"new")) for name in "ab"]
    with pytest.raises(CouldNotRun, match="b has changed since it was read"):
        writing.write(files, print)
    assert [Path(name).read_text() for name in "ab"] == ["a", "b"]


@as_root
def test_files_keep_their_owner_and_a_new_one_gets_that_of_its_folder(fix):
    for name in ("a.py", "."):
        Path(name).touch()
        os.chown(name, 1234, 4321)
    result = fix({"a.py": WITH_A_SHIM, "b.py": WITH_A_SHIM}, "1.15", "2.22")
    assert result.text["a.py"] != WITH_A_SHIM
    assert [os.stat(name)[4:6] for name in ("a.py", "tfcompat_shims.py")] == [(1234, 4321)] * 2


def test_hard_links_stay_one_file(fix):
    Path("a.py").touch()
    os.link("a.py", "b.py")
    result = fix({"a.py": OLD})
    assert (result.text, result.returncode) == ({"a.py": NEW, "b.py": NEW}, 0)
    assert os.path.samefile("a.py", "b.py")


def test_a_link_out_of_the_project_is_not_followed(fix, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("elsewhere") / "shared.py").write_text(OLD)
    Path("shared.py").symlink_to(outside)
    result = fix({"a.py": OLD})
    assert (result.text["a.py"], outside.read_text(), result.returncode) == (NEW, OLD, 1)
    assert "It is a link to" in result.stdout


def test_a_link_within_the_project_stays_a_link(fix):
    Path("a.py").symlink_to("src/b.py")
    assert fix({"src/b.py": OLD}).text == {"a.py": NEW, "src/b.py": NEW}
    assert Path("a.py").is_symlink()


@pytest.mark.parametrize("folder", ["vendor", "src/Third_Party", "build/lib", "nested"])
def test_other_peoples_code_is_listed_and_edited_only_when_it_is_named(fix, command, folder):
    Path("nested").mkdir()
    Path("nested/.git").write_text("gitdir: ../.git/modules/nested\n")
    result = fix({"a.py": OLD, f"{folder}/lib/b.py": OLD})
    assert (result.text["a.py"], result.text[f"{folder}/lib/b.py"], result.returncode) == (NEW, OLD, 1)
    assert f"{folder}/lib/b.py:3" in result.stdout
    assert command("fix", "2.15", "2.22", folder, "--write").returncode == 0
    assert Path(folder, "lib/b.py").read_text() == NEW


def test_an_interruption_says_what_was_written(fix, command, monkeypatch):
    def stopping(path, data, write=writing.write_atomically):
        if path == Path("b.py").absolute():
            raise KeyboardInterrupt
        write(path, data)

    monkeypatch.setattr(writing, "write_atomically", stopping)
    for name in "abc":
        Path(f"{name}.py").write_text(OLD)
    result = command("fix", "2.15", "2.22", ".", "--write")
    assert result.returncode == 130
    assert "Stopped after writing 1 file: a.py.\nNot written: b.py, c.py." in result.stderr
    assert [Path(f"{name}.py").read_text() for name in "abc"] == [NEW, OLD, OLD]
