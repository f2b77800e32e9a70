import sysconfig
from pathlib import Path

import pytest

CONFTEST = """\
import pytest
import tensorflow as tf

def pytest_addoption(parser):
    parser.addoption("--flavour", default="plain")
    parser.addini("colour", "")

@pytest.fixture(scope="session")
def log():
    with open("log", "a") as file:
        print("up", tf.__version__, file=file, flush=True)
        yield
        print("down", tf.__version__, file=file)
"""
TESTS = """\
import pytest
import tensorflow as tf

def test_same(log):
    pass

@pytest.mark.slow
@pytest.mark.parametrize("size", ["1-cpu", "é|2"])
def test_gone(size, log):
    print("about to", size)
    tf.gone()

@pytest.mark.xfail(reason="never did")
def test_xfail():
    assert False
"""


@pytest.fixture(scope="session")
def releases(stand_in):
    made = {"old": stand_in("2.15.1", "def gone(): return 1"), "new": stand_in("2.22.0", "KERAS = 3")}
    for folder in made.values():
        site = Path(sysconfig.get_path("purelib", vars={"base": folder}, scheme="posix_prefix"))
        (site / "host.pth").write_text(str(Path(pytest.__file__).parents[1]))
    return made


@pytest.fixture
def suite(project, releases, monkeypatch):
    for name, folder in releases.items():
        (project.path / name).unlink()
        (project.path / name).symlink_to(folder)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("COLUMNS", "120")
    project.switches = ["-p", "pytest_tfcompat.plugin", "--tfcompat-tests"]
    project.write("pytest.ini", "[pytest]\nmarkers = slow\n")
    project.write("tests/conftest.py", CONFTEST)
    project.write("tests/test_a.py", TESTS)
    return project
