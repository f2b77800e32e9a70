"""Training steps, however they are driven: watching the first few at each line, and ending a long run early."""

import collections
import itertools
from typing import Any, Callable, Counter, List, Optional

from .configs import plain_fields
from .loops import Loop
from .plans import Fit, Plans
from .recorder import SAMPLED_STEPS, Recorder
from .sites import Site, stack
from .weights import Weights

# Where no loop can be left, so many further training steps are allowed before the whole program is ended.
GRACE = 20


class EnoughSteps(SystemExit):
    """Ends the program as `sys.exit()` would, so that its own clean-up runs."""


class Training:
    def __init__(self, recorder: Recorder, weights: Weights, plans: Plans) -> None:
        self._recorder, self._weights, self._plans = recorder, weights, plans
        self.driven = False  # Keras is running steps and telling us of them, so nothing else is to count them.
        self.after_step: List[Callable[[], None]] = []  # each is called once, after the next step that is watched
        self._steps: Counter[str] = collections.Counter()
        self._in_this_loop: Counter[str] = collections.Counter()
        self._last: Optional[Site] = None

    def is_watched(self, site: Site) -> bool:
        return self._recorder.recording and self._steps[site.key] < self._recorder.settings.watched_steps

    def begin(self, site: Site) -> None:
        if self._has_had_enough(site, GRACE):
            self._recorder.channel.send("stopped", file=site.file, line=site.line, ends_program=True)
            raise EnoughSteps(0)
        if self.is_watched(site):
            self._weights.remember()

    def end(self, site: Site, fit: Optional[Fit] = None, session: Any = None) -> bool:
        """Returns whether this step is to be the last of its `fit` or loop."""
        recorder = self._recorder
        if self.is_watched(site):
            while self.after_step:
                recorder.hooks.attempt(self.after_step.pop(0))
            recorder.hooks.attempt(self._weights.compare, site.key, self._steps[site.key])
        self._steps[site.key] += 1
        self._in_this_loop[site.key] += 1
        recorder.steps += 1
        self._last = site
        if recorder.steps in SAMPLED_STEPS:
            recorder.hooks.attempt(self._weights.catch_up)
        return self._has_had_enough(site) and self._leave(site, fit, session)

    def finish(self) -> None:
        if self._last:
            self._weights.catch_up()
            self._recorder.fact("steps", "steps", "training", self._last, {"steps": self._recorder.steps})

    def _has_had_enough(self, site: Site, more: int = 0) -> bool:
        """Never in a test, which would prove nothing if it were cut short."""
        limit = self._recorder.settings.steps
        return bool(limit) and not self._recorder.test and self._in_this_loop[site.key] >= limit + more

    def _leave(self, site: Site, fit: Optional[Fit], session: Any) -> bool:
        """Each loop around the step finishes the turn that it is in."""
        recorder, running = self._recorder, self._recorder.loops.running()
        by_estimator = self._stop_estimator(site)
        own = [] if fit or by_estimator else running[:1]
        loops: List[Loop] = own + list(itertools.takewhile(lambda loop: not loop.makes_models, running[len(own) :]))
        if not (loops or fit or by_estimator):
            return False
        self._in_this_loop[site.key] = 0
        if loops and all(loop.is_left for loop in loops):  # By another step of this turn.
            return True
        recorder.hooks.attempt(self._plans.report, site, loops, fit, session)
        for loop in loops:
            loop.is_left = True
        is_whole = all(loop.turns == loop.length for loop in loops) and not by_estimator
        if not is_whole or (fit and fit.steps_taken != fit.length):
            bodies = [(loop.site.file, loop.body.start, loop.body.stop - 1) for loop in loops]
            recorder.channel.send("stopped", file=site.file, line=site.line, bodies=bodies)
        return True

    def _stop_estimator(self, site: Site) -> bool:
        """As one of its hooks would, so that it still writes its checkpoint."""
        frames = [(frame.f_locals, frame.f_code) for frame in stack() if not self._recorder.sites.is_users(frame)]
        sessions = [names["self"] for names, _ in frames if type(names.get("self")).__name__ == "_HookedSession"]
        calls = [
            names for names, code in frames if code.co_name == "train" and code.co_filename.endswith("estimator.py")
        ]
        if sessions and calls:
            sessions[0]._should_stop = True
            self._plans.send(
                "train", "train", site, plain_fields({key: calls[0].get(key) for key in ("steps", "max_steps")})
            )
        return bool(sessions and calls)
