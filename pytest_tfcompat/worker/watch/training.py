"""Training steps, however they are driven: watching the first few at each line, and ending a long run early."""

import collections
from typing import Callable, Counter, List, Optional

from .recorder import SAMPLED_STEPS, Recorder
from .sites import Site
from .weights import Weights


class EnoughSteps(SystemExit):
    """Ends the program as `sys.exit()` would, so that its own clean-up runs."""


class Training:
    def __init__(self, recorder: Recorder, weights: Weights) -> None:
        self._recorder = recorder
        self._weights = weights
        self.driven = False  # Keras is running steps and telling us of them, so nothing else is to count them.
        self.after_step: List[Callable[[], None]] = []  # each is called once, after the next step that is watched
        self._steps: Counter[str] = collections.Counter()
        self._last: Optional[Site] = None

    def is_watched(self, site: Site) -> bool:
        return self._recorder.recording and self._steps[site.key] < self._recorder.settings.watched_steps

    def has_had_enough(self, site: Site) -> bool:
        """Never in a test, which would prove nothing if it were cut short."""
        return not self._recorder.test and 0 < self._recorder.settings.steps <= self._steps[site.key]

    def begin(self, site: Site) -> None:
        if self.has_had_enough(site):
            self.report_stop(site)
            raise EnoughSteps(0)
        if self.is_watched(site):
            self._weights.remember()

    def end(self, site: Site) -> None:
        if self.is_watched(site):
            while self.after_step:
                self._recorder.hooks.attempt(self.after_step.pop(0))
            self._recorder.hooks.attempt(self._weights.compare, site.key, self._steps[site.key])
        self._steps[site.key] += 1
        self._recorder.steps += 1
        self._last = site
        if self._recorder.steps in SAMPLED_STEPS:
            self._recorder.hooks.attempt(self._weights.catch_up)

    def finish(self) -> None:
        if self._last:
            self._weights.catch_up()
            self._recorder.fact("steps", "steps", "training", self._last, {"steps": self._recorder.steps})

    def report_stop(self, site: Site) -> None:
        self._recorder.channel.send("stopped", file=site.file, line=site.line)
