import json
import signal
import subprocess
import sys
import sysconfig
import time
import venv
from functools import partial
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import settings

# pytester unloads whatever a run in this process imports first.
import pytest_tfcompat.plugin.activation
import pytest_tfcompat.plugin.summary
import pytest_tfcompat.plugin.tests.collection
import pytest_tfcompat.plugin.tests.summary
import pytest_tfcompat.questions.explain.answer  # noqa: F401
from pytest_tfcompat.cli import main
from pytest_tfcompat.envs.cache import Cache
from pytest_tfcompat.model.change import change_between

CACHE = str(Cache.from_environment().root)

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def signals_as_in_a_terminal():
    """A background job ignores SIGINT, and one under nohup SIGHUP. What the tests start would inherit that."""
    for number, handler in ((signal.SIGINT, signal.default_int_handler), (signal.SIGHUP, signal.SIG_DFL)):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, handler)


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    """Makes an environment whose `tensorflow` is a few lines of ours. It tests our handling, never TensorFlow."""
    made = {}

    def make(version, source=""):
        if (version, source) not in made:
            folder = made[version, source] = tmp_path_factory.mktemp("env") / f"tf {version} é"
            venv.create(folder, symlinks=True)
            site = Path(sysconfig.get_path("purelib", vars={"base": folder}, scheme="posix_prefix"))
            (site / "tensorflow.py").write_text(f"__version__ = {version!r}\n{source}\n")
            (site / f"tensorflow-{version}.dist-info").mkdir()
            (site / f"tensorflow-{version}.dist-info/METADATA").write_text(f"Name: tensorflow\nVersion: {version}\n")
        return made[version, source]

    return make


class Project:
    """A user's folder, and pytest run in it. `old` and `new` are stand-ins that call themselves 1.9.0 and 1.15.5."""

    def __init__(self, pytester, stand_in):
        self.pytester, self.path = pytester, pytester.path
        self.switches = ["--tfcompat"]
        (self.path / "old").symlink_to(stand_in("1.9.0"))
        (self.path / "new").symlink_to(stand_in("1.15.5", "def added(): return 1"))

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def run(self, *arguments, envs="old,new", separately=False):
        report = self.path / "report.json"
        report.unlink(missing_ok=True)
        run = (
            partial(self.pytester.runpytest_subprocess, timeout=600)
            if separately
            else self.pytester.runpytest_inprocess
        )
        result = run(*self.switches, *([f"--tf={envs}"] if envs else []), f"--tfcompat-report={report}", *arguments)
        result.text = " ".join((result.stdout.str() + " " + result.stderr.str()).split())
        assert "INTERNALERROR" not in result.text
        result.report = json.loads(report.read_text()) if report.exists() else None
        observations = (result.report or {}).get("observations", [])
        result.seen = {(one["id"].rpartition("::")[2], one["environment"]): one for one in observations}
        result.failed = {key for key, one in result.seen.items() if one.get("problem")}
        return result

    def start(self, *arguments):
        command = [sys.executable, "-m", "pytest", "--tfcompat", *arguments]
        return subprocess.Popen(command, cwd=self.path, stdout=subprocess.DEVNULL, start_new_session=True)


@pytest.fixture
def project(pytester, stand_in, monkeypatch):
    """The real cache stays in use, although pytester moves the home folder."""
    monkeypatch.setenv("TFCOMPAT_CACHE", CACHE)
    return Project(pytester, stand_in)


@pytest.fixture
def command(capsys):
    """Runs `tfcompat` in this process."""

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert "Traceback" not in err
        return subprocess.CompletedProcess(arguments, status, out, err)

    return run


@pytest.fixture(scope="session")
def harmful_steps():
    """A subject's breaks and silent changes, from each plain release to the next."""

    def find(subject):
        envs = sorted(env for env in subject.history if env.device == "cpu" and not env.variant)
        changes = (change_between(subject, start, end) for start, end in pairwise(envs))
        return [change for change in changes if change and change.kind in ("broken", "value-changed")]

    return find


@pytest.fixture
def eventually():
    """Waits for something that another process is about to do."""

    def wait(condition):
        for _ in range(1200):
            if condition():
                return
            time.sleep(0.05)
        pytest.fail("it never happened")

    return wait


@pytest.fixture
def is_running():
    def check(pid):
        try:
            return Path(f"/proc/{int(pid)}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
        except OSError:
            return False

    return check
