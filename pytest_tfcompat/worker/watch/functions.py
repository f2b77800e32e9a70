"""tf.function: how often each of the user's is traced, what it returns, and whether calling it is a training step."""

import contextlib
import inspect
from typing import Any, Optional

from .hooks import Around, Call
from .probes import ByIdentity, Probe
from .recorder import SAMPLED_STEPS, Recorder, Trace
from .sites import FRAMEWORK, Site
from .taps import Taps
from .targets import keras_root
from .tensors import MAX_RESULTS, float_tensors, is_eager
from .training import Training


class _Known:
    def __init__(self, site: Optional[Site], tappable: bool) -> None:
        self.site = site  # of its definition, if it is the user's
        self.tappable = tappable
        self.trains: Optional[bool] = None
        self.calls = 0
        self.loop: Optional[Site] = None


class Functions:
    def __init__(self, recorder: Recorder, taps: Taps, training: Training) -> None:
        self._recorder = recorder
        self._taps = taps
        self._training = training
        self._known = ByIdentity()

    def called(self, call: Call) -> Around:
        recorder, training, function = self._recorder, self._training, call.args[0]
        known, outermost = self._know(function), not recorder.traces and is_eager()
        recorder.composite_calls += 1
        may_step = outermost and not training.driven and known.trains is not False
        if outermost and recorder.recording:
            known.calls = known.calls + 1 if known.loop == recorder.loop else 1
            known.loop = recorder.loop
            is_sample = bool(known.trains) and recorder.steps in SAMPLED_STEPS
            self._taps.set_gate(known.tappable and (is_sample or known.calls <= recorder.settings.watched_steps))
        # The function's own line: a step is the same step from wherever it is called.
        site = (known.site or recorder.sites.here()) if may_step else None
        if site:
            training.begin(site)
        trace = Trace(
            function, known.tappable and (outermost or bool(recorder.traces and recorder.traces[-1].tappable))
        )
        steps_before = recorder.steps
        recorder.traces.append(trace)
        yield
        recorder.traces.pop()
        if call.error is not None:
            return
        known.trains = bool(known.trains or trace.trains)
        if known.trains and recorder.traces:
            recorder.traces[-1].trains = True
        if outermost and known.site and known.calls <= recorder.settings.watched_steps:
            probe = Probe("result", known.site.key + "::result", "result of {}()".format(function._name), known.site)
            self._taps.read(probe, float_tensors(call.result, MAX_RESULTS))
        if site and known.trains and recorder.steps == steps_before:
            training.end(site)

    def traced(self, call: Call) -> Around:
        recorder = self._recorder
        function = recorder.traces[-1].function if recorder.traces else None
        if function is not None and call.argument(0, "name") == function._name:
            site = self._know(function).site
            if site:
                key = site.key + "::traces"
                recorder.fact("traces", key, function._name + "()", site, {"traces": recorder.count(key) + 1})
        yield

    def _know(self, function: Any) -> _Known:
        known: _Known = self._known.get(function)
        if known is None:
            body = function._python_function
            with contextlib.suppress(ValueError):
                body = inspect.unwrap(getattr(body, "func", body))
            code, sites = getattr(body, "__code__", None), self._recorder.sites
            theirs = code is not None and sites.kind_of(code) != FRAMEWORK
            # XLA cannot compile a tap, and TensorFlow's own functions (vectorized_map) rewrite the graphs they trace.
            compiled = getattr(function, "_jit_compile", None) or getattr(function, "_experimental_compile", None)
            tappable = not compiled and (
                theirs or code is None or sites.is_shim(code) or bool(keras_root(body.__module__ or ""))
            )
            known = _Known(sites.at(code.co_filename, code.co_firstlineno) if code and theirs else None, tappable)
            self._known.set(function, known)
        return known
