"""A command's memory is limited, and no signal goes to a process that we did not start."""

import os
import signal
import subprocess
import sys

import psutil
import pytest

from pytest_tfcompat.run import processes
from pytest_tfcompat.run.workspace import KEEPER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

EATS = "import time\nheld = b'x' * 150_000_000\ntime.sleep(60)"


@pytest.mark.parametrize("eating", [f"exec({EATS!r})", f"subprocess.run([sys.executable, '-c', {EATS!r}])"])
def test_a_command_that_eats_memory_is_ended_and_the_upgrade_is_not_blamed(folder, monkeypatch, eating):
    monkeypatch.setenv("TFCOMPAT_MEMORY_LIMIT", "120MB")
    result = folder.script(f"import subprocess, sys, tensorflow as tf\nif tf.NEW: {eating}", "--no-watch")
    [gap] = result.report["gaps"]
    assert (result.returncode, result.report["verdict"], result.changes) == (3, "unknown", {})
    assert (gap["environment"], "Set TFCOMPAT_MEMORY_LIMIT higher" in gap["message"]) == ("2.22.0-cpu", True)


def test_what_forks_share_counts_once(folder, monkeypatch):
    monkeypatch.setenv("TFCOMPAT_MEMORY_LIMIT", "150MB")
    script = """
        import multiprocessing, time, tensorflow
        held = b"x" * 60_000_000
        with multiprocessing.get_context("fork").Pool(4) as pool:
            pool.map(time.sleep, [0.6] * 4)
        """
    assert folder.script(script, "--no-watch").gaps == set()


def test_a_group_is_killed_before_its_leader_is_reaped_and_never_after(monkeypatch, eventually, is_running):
    started = processes.Started(["sh", "-c", "sleep 60 >/dev/null & echo $!; exit 7"], stdout=subprocess.PIPE)
    with started.stdout:
        left_behind = started.stdout.read()
    assert started.ends_within(60)
    states, killpg = [], os.killpg
    monkeypatch.setattr(os, "killpg", lambda *call: (states.append(psutil.Process(call[0]).status()), killpg(*call)))
    assert (started.stop(grace=5), states) == (7, ["zombie"])
    eventually(lambda: not is_running(left_behind))
    for name in ("kill", "killpg"):
        monkeypatch.setattr(os, name, lambda *call: pytest.fail(f"signalled {call}"))
    processes.send(started.handle, signal.SIGINT)
    assert started.stop(grace=5) == 7


def test_a_keeper_whose_host_dies_spares_a_group_that_it_does_not_lead(eventually, is_running):
    host = "import subprocess, sys; print(subprocess.Popen(sys.argv[1:]).pid, flush=True); input()"
    words = [sys.executable, "-c", host, *KEEPER, "--", "sh", "-c", "echo $$; exec sleep 60"]
    pipe = subprocess.PIPE
    with subprocess.Popen(["cat"], stdin=pipe, stdout=pipe, preexec_fn=os.setpgrp) as bystander:
        with subprocess.Popen(words, stdin=pipe, stdout=pipe, preexec_fn=lambda: os.setpgid(0, bystander.pid)) as run:
            pids = [run.stdout.readline(), run.stdout.readline()]
            run.kill()
        eventually(lambda: not any(map(is_running, pids)))
        assert bystander.communicate(b"alive")[0] == b"alive"
