"""`tfcompat compare` for hundreds of small scripts: each run is a fork of a Python that has imported TensorFlow.

All else is the product's own. The forks have one hash seed and no sandbox, so this is only for scripts that you trust.
"""

import contextlib
import hashlib
import io
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from pytest_tfcompat.cli import main
from pytest_tfcompat.envs.naming import parse_spec
from pytest_tfcompat.envs.provision import open_environment
from pytest_tfcompat.run.command import Exit
from pytest_tfcompat.run.copying import Landlocked
from pytest_tfcompat.sources.program import program

SCRIPT = "train.py"


class Forks:
    def __init__(self, scratch: Path, stack: contextlib.ExitStack) -> None:
        self._scratch, self._stack = scratch, stack
        self._servers: dict[tuple[str, bool], Any] = {}
        self.last_output = ""
        self._bare: dict[str, tuple[str, dict[str, str]]] = {}

    def compare(self, start: str, end: str, old: str | None, new: str, *options: str) -> dict[str, Any]:
        """The JSON report on the script `new`, as a port of `old` if that is given."""
        top = self._scratch / hashlib.sha256((old or new).encode()).hexdigest()[:12]
        for name, source in (("old", old), ("new", new)):
            path = top / name / SCRIPT
            if source and (name == "new" or not path.exists()):  # Untouched, the old side's runs are remembered.
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(source)
        words = ["compare", start, end, "--no-project", "--format=json", *options, *["--old-code=../old"] * bool(old)]
        out, err, folder = io.StringIO(), io.StringIO(), Path.cwd()
        with (
            mock.patch.object(program, "run_command", self._run_command),
            mock.patch.dict(os.environ, TFCOMPAT_SANDBOX="landlock" if Landlocked.is_possible(top) else "none"),
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            os.chdir(top / "new")
            try:
                status = main([*words, "--", "python", SCRIPT])
            finally:
                os.chdir(folder)
        assert out.getvalue(), err.getvalue()
        return {**json.loads(out.getvalue()), "status": status, "progress": err.getvalue()}

    def bare(self, release: str, source: str) -> str | None:
        """All that the script prints and writes with no watcher; None if it fails."""
        if release not in self._bare:
            env = self._stack.enter_context(open_environment(parse_spec(release)))
            self._bare[release] = str(env.python), dict(env.variables(self._scratch, 1))
        python, variables = self._bare[release]
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            Path(folder, SCRIPT).write_text(source)
            ended = self._run(python, SCRIPT, Path(folder), variables)
            written = (path for path in sorted(Path(folder).glob("*.*")) if path.suffix in (".csv", ".json", ".txt"))
            return None if ended.status else "\n".join([ended.output, *(path.read_text() for path in written)])

    def _run_command(self, words: Sequence[str], folder: Path, variables: Mapping[str, str], *_: object) -> Exit:
        return self._run(words[-2], words[-1], folder, variables)

    def _run(self, python: str, script: str, folder: Path, variables: Mapping[str, str]) -> Exit:
        key = python, "TFCOMPAT_WATCH" in variables
        if key not in self._servers:
            self._servers[key] = self._start(python, dict(variables))
        server, answers = self._servers[key]
        log = self._scratch / "log"
        request = {"script": script, "folder": str(folder), "variables": dict(variables), "log": str(log)}
        print(json.dumps(request), file=server.stdin, flush=True)
        status = int(answers.readline())
        self.last_output = log.read_text(errors="replace")
        return Exit(status, self.last_output)

    def _start(self, python: str, variables: dict[str, str]) -> tuple["subprocess.Popen[str]", Any]:
        own = Path(tempfile.mkdtemp(dir=self._scratch))
        variables |= {"TMPDIR": str(own), "HOME": str(own), "KERAS_HOME": str(own)}
        if path := variables.get("TFCOMPAT_WATCH"):  # What the server itself does is reported to nobody.
            quiet = {"events": str(own), "watch_program": True, "steps": 0, "line_budget": 0, "follow_lines": False}
            (own / "settings").write_text(json.dumps(json.loads(Path(path).read_text()) | quiet))
            variables["TFCOMPAT_WATCH"] = str(own / "settings")
        theirs, ours = reversed(os.pipe())
        words = [python, str(Path(__file__).with_name("fork_server.py")), str(theirs)]
        null = subprocess.DEVNULL
        server = subprocess.Popen(
            words, cwd=own, env=variables, stdin=subprocess.PIPE, stdout=null, stderr=null, pass_fds=[theirs], text=True
        )
        os.close(theirs)
        return self._stack.enter_context(server), self._stack.enter_context(os.fdopen(ours))


@contextlib.contextmanager
def open_forks() -> Iterator[Forks]:
    with tempfile.TemporaryDirectory(prefix="tfcompat-forks-") as scratch, contextlib.ExitStack() as stack:
        yield Forks(Path(scratch), stack)
