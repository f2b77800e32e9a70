"""Following a program into the processes, threads and pools that it starts. Each public method is advice."""

import errno
import os
import subprocess
import threading
from typing import Any, Callable, Optional

from .channel import TEST_VARIABLE, VARIABLE
from .hooks import Call, Steps
from .recorder import Services

# Of each map or executor, only so many tasks are watched: a pool that loads data may have millions.
MAX_TASKS = 100

_BOOT = os.path.join(os.path.dirname(os.path.abspath(__file__)), "boot")


class Children:
    """The three functions are the methods of `Process` that have these names."""

    def __init__(
        self,
        services: Services,
        become_child: Callable[..., None],
        watch_part: Callable[[Optional[str]], None],
        failed: Callable[[BaseException, bool], None],
    ) -> None:
        self._services = services
        self._become_child, self._watch_part, self._failed = become_child, watch_part, failed
        self._settings = os.environ[VARIABLE]
        self._forks = 0

    def started(self, call: Call) -> Steps:
        """`Popen(env=...)` may leave out the variables that bring the watcher in."""
        given = call.kwargs.get("env") or os.environ
        paths = [path for path in given.get("PYTHONPATH", "").split(os.pathsep) if path]
        if _BOOT not in paths or VARIABLE not in given:
            ours = {VARIABLE: self._settings, TEST_VARIABLE: os.environ.get(TEST_VARIABLE, '""')}
            call.kwargs["env"] = dict(given, PYTHONPATH=os.pathsep.join([_BOOT, *paths]), **ours)
        yield

    def forked(self, call: Call) -> Steps:
        self._forks += 1
        yield
        if call.result == 0:
            self._become_child("fork {}".format(self._forks), forked=True)

    def bootstrapped(self, call: Call) -> Steps:
        """A `multiprocessing` child, however it was started. It goes by its number, which is the same on every run."""
        child = call.args[0]
        self._become_child("process " + ".".join(map(str, child._identity)), disposable=child.daemon)
        self._report_errors_of(child, contained=False)
        yield

    def working(self, call: Call) -> Steps:
        """A pool's worker. Which worker gets a task is chance, so each task is watched by itself."""
        if threading.get_ident() == threading.main_thread().ident:
            queue, get = call.args[0], call.args[0].get

            def get_task(*args: Any, **kwargs: Any) -> Any:
                self._watch_part(None)
                task = get(*args, **kwargs)
                numbers = task[:2] if isinstance(task, tuple) else [getattr(task, "work_id", MAX_TASKS)]
                if numbers[-1] < MAX_TASKS:
                    self._watch_part("task " + ".".join(map(str, numbers)))
                return task

            queue.get = get_task
        yield

    def thread_started(self, call: Call) -> Steps:
        self._report_errors_of(call.args[0], contained=call.args[0].daemon)
        yield

    def task_failed(self, call: Call) -> Steps:
        """The program may never ask for the task's result."""
        self._failed(call.args[1], True)
        yield

    def renamed(self, call: Call) -> Steps:
        """An overlay may refuse to rename a folder, or a file across its edge, where the real file system would not."""
        rename = call.function

        def rename_or_move(source: Any, target: Any) -> None:
            try:
                rename(source, target)
            except OSError as error:
                if error.errno != errno.EXDEV or subprocess.call(["mv", "-fT", "--", source, target]):
                    raise

        if self._services.settings.overlay and len(call.args) == 2 and not call.kwargs:
            call.function = rename_or_move
        yield

    def _report_errors_of(self, runner: Any, contained: bool) -> None:
        """A thread or process prints the error that ends it, and its starter goes on."""

        def run() -> None:
            del runner.run
            try:
                runner.run()
            except Exception as error:
                self._services.hooks.attempt(self._failed, error, contained)
                raise

        if "run" not in vars(runner):
            runner.run = run
