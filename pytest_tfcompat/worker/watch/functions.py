"""tf.function: how often each of the user's is traced, what it returns, and whether calling it is a training step."""

import contextlib
import inspect
from typing import Any, Optional

from .hooks import Call, Steps
from .part import ByIdentity, Part, Probe
from .sites import FRAMEWORK, Site
from .targets import keras_root
from .tensors import float_tensors, is_eager
from .training import SAMPLED_STEPS


class Trace:
    """A call of a tf.function that is under way."""

    def __init__(self, function: Any, tappable: bool) -> None:
        self.function = function
        self.tappable = tappable
        self.trains = False


class _Known:
    def __init__(self, site: Optional[Site], tappable: bool) -> None:
        self.site = site  # of its definition, if it is the user's
        self.tappable = tappable
        self.trains: Optional[bool] = None
        self.calls = 0
        self.loop: Optional[Site] = None


class Functions(Part):
    def _prepare(self) -> None:
        self._known = ByIdentity()

    def called(self, call: Call) -> Steps:
        watcher, training, function = self._watcher, self._watcher.training, call.args[0]
        known, outermost = self._know(function), not watcher.traces and is_eager()
        watcher.composite_calls += 1
        may_step = outermost and not training.driven and known.trains is not False
        if outermost and watcher.recording:
            known.calls = known.calls + 1 if known.loop == watcher.loop else 1
            known.loop = watcher.loop
            is_sample = bool(known.trains) and watcher.steps in SAMPLED_STEPS
            watcher.taps.set_gate(known.tappable and (is_sample or known.calls <= watcher.settings.watched_steps))
        # The function's own line: a step is the same step from wherever it is called.
        site = (known.site or watcher.sites.here()) if may_step else None
        if site:
            training.begin(site)
        trace = Trace(function, known.tappable and (outermost or bool(watcher.traces and watcher.traces[-1].tappable)))
        steps_before = watcher.steps
        watcher.traces.append(trace)
        yield
        watcher.traces.pop()
        if call.error is not None:
            return
        known.trains = bool(known.trains or trace.trains)
        if known.trains and watcher.traces:
            watcher.traces[-1].trains = True
        if outermost and known.site and known.calls <= watcher.settings.watched_steps:
            probe = Probe("result", known.site.key + "::result", "result of {}()".format(function._name), known.site)
            self._watcher.taps.read(probe, float_tensors(call.result))
        if site and known.trains and watcher.steps == steps_before:
            training.end(site)

    def traced(self, call: Call) -> Steps:
        watcher = self._watcher
        function = watcher.traces[-1].function if watcher.traces else None
        if function is not None and call.argument(0, "name") == function._name:
            site = self._know(function).site
            if site:
                key = site.key + "::traces"
                watcher.fact("traces", key, function._name + "()", site, {"traces": watcher.count(key) + 1})
        yield

    def _know(self, function: Any) -> _Known:
        known: _Known = self._known.get(function)
        if known is None:
            body = function._python_function
            with contextlib.suppress(ValueError):
                body = inspect.unwrap(getattr(body, "func", body))
            code, sites = getattr(body, "__code__", None), self._watcher.sites
            theirs = code is not None and sites.kind_of(code) != FRAMEWORK
            # XLA cannot compile a tap, and TensorFlow's own functions (vectorized_map) rewrite the graphs they trace.
            compiled = getattr(function, "_jit_compile", None) or getattr(function, "_experimental_compile", None)
            tappable = not compiled and (
                theirs or code is None or sites.is_shim(code) or bool(keras_root(body.__module__ or ""))
            )
            known = _Known(sites.at(code.co_filename, code.co_firstlineno) if code and theirs else None, tappable)
            self._known.set(function, known)
        return known
