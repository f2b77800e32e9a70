"""The values of the program's variables: the same at the start on every run, and how each training step moves them."""

import contextlib
import weakref
from typing import Any, Callable, Dict, List, Optional, Set

from .hooks import Call, Steps
from .initial import InitialValues
from .probes import Probe
from .recorder import Recorder
from .targets import keras_root
from .tensors import internal, is_eager, is_eager_tensor, not_differentiated, summarise


class Weight:
    def __init__(self, variable: Any, name: str, probe: Probe) -> None:
        self.name = name
        self.variable: Callable[[], Any] = weakref.ref(variable)
        self.probe = probe
        self.session: Optional[Callable[[], Any]] = None  # where a graph's variable has its value
        self.before: Any = None  # its value before the step that is being watched


class Weights:
    def __init__(self, recorder: Recorder, initial_values: InitialValues) -> None:
        self._recorder = recorder
        self._initial_values = initial_values
        self._waiting: List[Weight] = []  # for a value
        self._ready: List[Weight] = []
        self._seen_at_step = 0
        self._in_step = False  # A variable that gets its value now has missed `remember`.

    def add(self, weight: Weight) -> None:
        if not self._settle_eagerly(weight):
            self._waiting.append(weight)

    def settle(self, drawn: bool) -> None:
        """After variables that were made without a value have got one, which was `drawn` at random or not."""
        for weight in self._waiting if drawn else ():
            weight.probe = weight.probe._replace(random=True)
        self._waiting = [weight for weight in self._waiting if not self._settle_eagerly(weight, lifted=True)]

    def settle_in(self, session: Any, ran: Set[str]) -> None:
        """After a session has run the ops named `ran`, which may initialise or restore variables."""
        fresh, feeds = [], {}
        for weight in [*self._waiting, *self._ready]:
            variable = unwrapped(weight.variable())
            if variable is None or getattr(vars(variable).get("_initializer_op"), "graph", None) is not session.graph:
                continue
            if variable.initializer.name in ran:
                fresh.append(weight)
            if variable.initializer.name in ran or variable.op.name + "/assigned" in ran:
                weight.session = weakref.ref(session)
        for weight, value in self._read(fresh).items():
            shared = self._start(weight, value)
            if shared is not None:
                feeds[unwrapped(weight.variable()).initializer] = shared
        if feeds:  # Through each initialiser's own input, since the graph may be finalised.
            session.run(list(feeds), {op.inputs[1]: value for op, value in feeds.items()})
        self._ready += [weight for weight in self._waiting if weight.session]
        self._waiting = [weight for weight in self._waiting if not weight.session]

    def remember(self) -> None:
        """Before a step that is watched."""
        self.catch_up()
        self._in_step = True
        for weight, value in self._read(self._ready).items():
            weight.before = value

    def compare(self, step_key: str, turn: int) -> None:
        """After that step, which was the `turn`th of its line."""
        recorder, self._in_step = self._recorder, False
        for weight, value in self._read(self._ready).items():
            before, weight.before = weight.before, None
            if before is not None and before.shape == value.shape:
                probe = weight.probe._replace(what="update", key="{} at {}".format(weight.probe.key, step_key))
                recorder.numbers(probe, [summarise(value.astype("float64") - before)], [summarise(value)], turn)
        self._seen_at_step = recorder.steps + 1

    def session_closing(self, call: Call) -> Steps:
        """Its variables lose their values, and the program may still print what they computed."""
        self.catch_up()
        yield

    def catch_up(self) -> None:
        """After steps that were not watched, tell how far the values have come: rounding adds up over them."""
        if self._seen_at_step < self._recorder.steps and self._recorder.recording:
            for weight, value in self._read(self._ready).items():
                self._seen_at_step = self._recorder.steps
                self._recorder.numbers(weight.probe._replace(what="weights"), [summarise(value)])

    def _settle_eagerly(self, weight: Weight, lifted: bool = False) -> bool:
        variable = weight.variable()
        if variable is None:
            return True
        inner = unwrapped(variable)
        if not is_eager_tensor(vars(inner).get("_handle") if inner is not None else None):
            return False
        if type(inner).__name__ == "UnliftedInitializerVariable" and not lifted:
            return False
        with getattr(internal("framework.ops"), "init_scope", contextlib.ExitStack)(), not_differentiated():
            if lifted and not inner.is_initialized():
                return False
            shared = self._start(weight, inner.numpy())
            if shared is not None:
                inner.assign(shared)
        self._ready.append(weight)
        return True

    def _start(self, weight: Weight, value: Any) -> Any:
        """Record an initial value. Returns the old side's, if that is to replace it."""
        recorder = self._recorder
        partner, shared = self._initial_values.share(weight.probe, weight.name, value)
        if recorder.has_room(weight.probe):
            recorder.numbers(weight.probe._replace(partner=partner), [summarise(value)])
        weight.before = shared if self._in_step else None
        return None if shared.tobytes() == value.tobytes() else shared

    def _read(self, weights: List[Weight]) -> Dict[Weight, Any]:
        import numpy

        values: Dict[Weight, Any] = {}
        by_session: Dict[Any, List[Weight]] = {}
        alive = [(weight, weight.variable()) for weight in weights]
        for weight, variable in alive:
            if variable is not None and weight.session:
                by_session.setdefault(weight.session(), []).append(weight)
            elif variable is not None and is_eager():
                with not_differentiated():
                    values[weight] = unwrapped(variable).numpy()
        for session, members in by_session.items():
            if session is not None and not session._closed:
                values.update(zip(members, session.run([unwrapped(weight.variable()) for weight in members])))
        return {weight: numpy.array(value) for weight, value in values.items()}


def unwrapped(variable: Any) -> Any:
    """The tf.Variable inside one of Keras 3's."""
    return vars(variable).get("_value") if keras_root(type(variable).__module__) else variable
