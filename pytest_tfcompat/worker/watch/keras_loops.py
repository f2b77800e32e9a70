"""Keras's own loops: fit, evaluate, predict and their single-batch forms."""

import contextlib
import dis
import inspect
import sys
from typing import Any, Dict, Iterator, List

from .hooks import Around, Call
from .plans import Fit
from .probes import ByIdentity, Probe
from .recorder import SAMPLED_STEPS, Recorder
from .shuffling import Shuffling
from .sites import PROJECT, Site, stack
from .taps import Taps
from .targets import keras_root
from .tensors import MAX_RESULTS, is_eager, is_float_array, leaves, length_of, summarise
from .training import Training

MAX_EPOCHS = 1000


class KerasLoops:
    def __init__(self, recorder: Recorder, shuffling: Shuffling, taps: Taps, training: Training) -> None:
        self._recorder = recorder
        self._shuffling = shuffling
        self._taps = taps
        self._training = training
        self._loss_sites = ByIdentity()
        self._callbacks: List[Any] = []
        self._arguments: Dict[str, Any] = {}  # of the running fit
        self._epoch = 0
        self._is_paused = False
        self._setters: List[Any] = []  # the callbacks that have set the model's weights

    def compiled(self, call: Call) -> Around:
        made = map(self._recorder.made_at.get, leaves(call.argument(2, "loss")))
        self._loss_sites.set(call.args[0], next(filter(None, made), None) or self._recorder.sites.here())
        yield

    def weights_set(self, call: Call) -> Around:
        if self._callbacks:
            callers = {id(frame.f_locals.get("self")) for frame in stack()}
            self._setters += [each for each in self._callbacks if id(each) in callers]
        yield

    def fitted(self, call: Call) -> Around:
        if self._recorder.loop:
            return
        self._site = site = self._recorder.sites.here()
        self._model, self._stopped = call.args[0], False
        self._loss_sum = self._examples = 0.0
        self._epoch_is_new = True
        self._steps_taken = 0
        with self._inside(call, site, driven=self._add_callback(call)):
            yield
        for callback in self._callbacks if call.error is None else ():
            made, name = self._recorder.made_at.get(callback) or site, type(callback).__name__
            fields = {"sets weights": any(each is callback for each in self._setters)}
            self._recorder.fact("callback", "{}::{}".format(made.key, name), name, made, fields)
        self._callbacks, self._setters, self._model, self._arguments = [], [], None, {}

    def applied(self, call: Call) -> Around:
        recorder, name = self._recorder, call.function.__name__
        if recorder.loop:
            return
        site, trains = recorder.sites.here(), name == "train_on_batch"
        if trains:
            self._training.begin(site)
        with self._inside(call, site, trains or self._training.driven):
            yield
            if call.error is None:
                what = "result" if "predict" in name else "metric"
                arrays = list(filter(is_float_array, leaves(call.result)))[:MAX_RESULTS]
                self._taps.read_arrays(Probe(what, site.key + "::result", "result of " + name, site), arrays)
                if trains:
                    self._training.end(site)

    @contextlib.contextmanager
    def _inside(self, call: Call, site: Site, driven: bool) -> Iterator[None]:
        self._recorder.loss_site = self._loss_sites.get(call.args[0]) or site
        self._recorder.loop, self._training.driven = site, driven
        self._recorder.infers = call.function.__name__.startswith(("predict", "evaluate", "test"))
        try:
            yield
        finally:
            self._follow_lines(True)
            self._recorder.infers = False
            self._recorder.loop, self._training.driven = None, False

    def _follow_lines(self, follows: bool) -> None:
        """Not from the last watched step to the end of each epoch, which is nearly all of a long fit."""
        if follows == self._is_paused:
            self._is_paused = not follows
            (self._recorder.reach.resume if follows else self._recorder.reach.pause)()

    def _add_callback(self, call: Call) -> bool:
        signature = inspect.signature(call.function)
        try:
            bound = signature.bind(*call.args, **call.kwargs)
        except TypeError:  # Keras will say what is wrong.
            return False
        theirs = bound.arguments.get("callbacks") or []
        root = keras_root(inspect.unwrap(call.function).__globals__["__name__"])
        if type(theirs).__name__ == "CallbackList" or root + "callbacks" not in sys.modules:
            return False
        self._arguments = {name: each.default for name, each in signature.parameters.items()}
        self._arguments.update(bound.arguments)
        self._listener = callback = self._callback(sys.modules[root + "callbacks"].Callback)
        self._callbacks = list(theirs) if isinstance(theirs, (list, tuple)) else [theirs]
        bound.arguments["callbacks"] = [callback, *self._callbacks]
        is_dataset = "Dataset" in type(bound.arguments.get("x")).__name__ and hasattr(bound.arguments["x"], "map")
        if self._recorder.recording and "shuffle" in signature.parameters and not is_dataset:
            if not inspect.isgenerator(bound.arguments.get("x")):
                size = length_of(next(leaves(bound.arguments.get("x")), None))
                self._shuffling.note("fit", size if bound.arguments.get("shuffle", True) else 1, size)
            bound.arguments["shuffle"] = False
        call.args, call.kwargs = bound.args, bound.kwargs
        return True

    def _callback(self, base: type) -> Any:
        attempt = self._recorder.hooks.attempt
        methods = {
            "on_batch_begin": lambda _, batch, logs=None: attempt(self._training.begin, self._site),
            "on_batch_end": lambda _, batch, logs=None: attempt(self._batch_ended, logs or {}),
            "on_epoch_begin": lambda _, epoch, logs=None: setattr(self, "_epoch", epoch),
            "on_epoch_end": lambda _, epoch, logs=None: attempt(self._epoch_ended, logs or {}),
        }
        listener = type("Listener", (base,), methods)()
        listener._supports_tf_logs = True  # Otherwise Keras 2 waits for each step's numbers.
        return listener

    def _batch_ended(self, logs: Dict[str, Any]) -> None:
        training, site = self._training, self._site
        if "size" in logs and "loss" in logs:  # Before 2.2 the logs have this batch's loss; later, the epoch's mean.
            kept = {} if self._examples else logs
            self._loss_sum += float(logs["loss"]) * int(logs["size"])
            self._examples += int(logs["size"])
            logs = dict(kept, loss=self._loss_sum / self._examples, batch=None, size=None)
        if "loss" in logs and (training.is_watched(site) or self._recorder.steps in SAMPLED_STEPS):
            self._read(logs, of_epoch=False)
        if self._epoch_is_new:
            self._epoch_is_new = False
            self._read_learning_rate()
        self._steps_taken += 1
        if training.end(site, self._fit() if self._recorder.settings.steps else None):
            self._stopped = self._model.stop_training = True  # The program goes on to evaluate and save.
        self._follow_lines(training.is_watched(site))

    def _fit(self) -> Fit:
        given = self._listener.params
        steps = given.get("steps")
        if not steps and given.get("samples") and given.get("batch_size"):  # Before 2.1.
            steps = -(-given["samples"] // given["batch_size"])
        return Fit(self._arguments, self._callbacks, steps and int(steps), self._epoch, self._steps_taken)

    def _epoch_ended(self, logs: Dict[str, Any]) -> None:
        self._follow_lines(True)
        self._loss_sum = self._examples = 0.0
        self._epoch_is_new = True
        if not self._stopped:  # Releases differ on whether an epoch that was cut short is validated.
            key = self._site.key + "::history"
            if not self._recorder.count(key):
                self._recorder.fact("history", key, "names in the history of fit", self._site, {"names": sorted(logs)})
            self._read(logs, of_epoch=True)

    def _read_learning_rate(self) -> None:
        """Callbacks may change it long after the steps that are watched. A schedule is compared as a setting."""
        recorder, optimizer = self._recorder, self._model.optimizer
        rate = vars(optimizer).get("_learning_rate", vars(optimizer).get("_hyper", {}).get("learning_rate"))
        setters = [
            each for word in ("Schedule", "LR", "Rate") for each in self._callbacks if word in type(each).__name__
        ]
        site = next(filter(None, map(recorder.made_at.get, [*setters, optimizer])), self._site)
        if hasattr(rate, "assign") and is_eager() and recorder.count("epochs", self._site.key) < MAX_EPOCHS:
            recorder.numbers(Probe("rate", self._site.key, "learning rate", site), [summarise(rate.numpy())])

    def _logger(self) -> Site:
        """The end of the program's own `train_step`, which returns the logs; or else the call of `fit`."""
        code, sites = getattr(getattr(type(self._model), "train_step", None), "__code__", None), self._recorder.sites
        if code is None or sites.kind_of(code) != PROJECT:
            return self._site
        return sites.at(code.co_filename, max(line or 0 for _, line in dis.findlinestarts(code)))

    def _read(self, logs: Dict[str, Any], of_epoch: bool) -> None:
        import numpy

        for name in sorted(logs, key=lambda name: (name != "loss", name)):
            label = (name if name == "loss" else repr(name)) + (" of an epoch" if of_epoch else "")
            what = "loss" if "loss" in name else "metric"
            probe = Probe(what, self._site.key + "::" + label, label, self._logger(), logged=True, of_epoch=of_epoch)
            if is_float_array(logs[name]) and self._recorder.has_room(probe):
                self._taps.read_arrays(probe, [numpy.asarray(logs[name], "float32")])
