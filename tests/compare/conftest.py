import importlib
import json
import sysconfig
import textwrap
from pathlib import Path

import pytest

from pytest_tfcompat.run.copying import Landlocked


class Folder:
    """A user's project, with `tfcompat` run in it. `old` and `new` are stand-ins that can import the host's pytest."""

    def __init__(self, path, command, old, new):
        self.path, self.command, self.old, self.new = path, command, old, new

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def tfcompat(self, name, *arguments):
        result = self.command(name, "--format=json", *arguments)
        result.report = json.loads(result.stdout or "{}")
        result.changes = {change["id"]: change for change in result.report.get("changes", [])}
        result.kinds = {name: change["kind"] for name, change in result.changes.items()}
        result.gaps = {(gap["id"], gap["outcome"]) for gap in result.report.get("gaps", [])}
        result.notes = " ".join(result.report.get("notes", []))
        return result

    def compare(self, *arguments):
        return self.tfcompat("compare", self.old, self.new, *arguments)

    def script(self, text, *options):
        self.write("train.py", text)
        return self.compare(*options, "--", "python", "train.py")

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.path.parent.rglob("*")}


@pytest.fixture(scope="session")
def pair(stand_in):
    made = [stand_in("2.15.1", "NEW = False\ndef gone(): return 1"), stand_in("2.22.0", "NEW = True")]
    for folder in made:
        site = Path(sysconfig.get_path("purelib", vars={"base": folder}, scheme="posix_prefix"))
        (site / "host.pth").write_text(str(Path(pytest.__file__).parents[1]))
    return made


@pytest.fixture
def folder(tmp_path, monkeypatch, command, pair):
    path = tmp_path / "home" / "mon modèle"
    path.mkdir(parents=True)
    monkeypatch.chdir(path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("COLUMNS", "80")
    if Landlocked.is_possible(path):  # An overlay costs half a second a run. test_sandbox.py tries each kind.
        monkeypatch.setenv("TFCOMPAT_SANDBOX", "landlock")
    return Folder(path, command, *pair)


@pytest.fixture(scope="session")
def benchmarks():
    """Imports a module of benchmarks/."""

    def load(name):
        with pytest.MonkeyPatch.context() as patch:
            patch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
            return importlib.import_module(name)

    return load


@pytest.fixture(scope="module")
def forks(benchmarks):
    """Compares scripts on real releases, each of which is imported only once."""
    with benchmarks("forking").open_forks() as opened:
        yield opened
