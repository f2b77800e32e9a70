"""Watches one program or one test: holds the parts that do so, and sends what they see."""

import collections
import os
import sys
from typing import TYPE_CHECKING, Any, Counter, Dict, List, Optional, Tuple

from .checkpoints import Checkpoints
from .functions import Functions, Trace
from .hooks import Call, Steps
from .initial import InitialValues
from .keras_loops import KerasLoops
from .layers import Layers
from .lines import Lines
from .optimizers import Optimizers
from .outputs import Outputs
from .part import ByIdentity, Probe
from .randomness import Randomness
from .sessions import Sessions
from .sites import Site
from .taps import Taps
from .training import SAMPLED_STEPS, Training
from .variables import Variables
from .warned import Warned
from .weights import Weights

if TYPE_CHECKING:
    from .process import Process


class Watcher:
    """`test` is a test's id, or empty for the program; `child` names a child process or a task of either.

    Unless `recording`, steps are only counted.
    """

    def __init__(self, process: "Process", test: str, child: str, recording: bool) -> None:
        self.test, self.child, self.recording = test, child, recording
        self.settings, self.channel = process.settings, process.channel
        self.sites, self.hooks = process.sites, process.hooks
        self.reach = process.reach
        self.steps = 0  # training steps so far
        self.loop: Optional[Site] = None  # where the running fit, evaluate or predict was called
        self.calling: List[str] = []  # keys of the layers being called, innermost last
        self.traces: List[Trace] = []
        self.composite_calls = 0  # rises whenever a layer, a tf.function or the user's own code is entered
        self.made_at = ByIdentity()  # the line that made each optimizer, loss, callback and tensor
        self._title = test
        self._counts: Counter[Tuple[str, ...]] = collections.Counter()

        self.randomness = Randomness(self)
        self.weights = Weights(self)
        self.initial_values = InitialValues(self)
        self.taps = Taps(self)
        self.layers = Layers(self)
        self.variables = Variables(self)
        self.training = Training(self)
        self.optimizers = Optimizers(self)
        self.functions = Functions(self)
        self.sessions = Sessions(self)
        self.keras_loops = KerasLoops(self)
        self.lines = Lines(self)
        self.checkpoints = Checkpoints(self)
        self.warned = Warned(self)
        self.outputs = Outputs(self)

    def start(self) -> None:
        if self.test and self.child:
            self.channel.send("child", scope=self.title, test=self.test)
        if self.recording:
            self.randomness.start()
        if "tensorflow" in sys.modules:
            self.tensorflow_imported()

    def tensorflow_imported(self) -> None:
        if self.recording:
            self.warned.start()
            self.lines.start()

    def detach(self) -> None:
        """Stop listening, and report nothing more."""
        self.lines.finish()
        self.warned.finish()

    def finish(self) -> None:
        for part in (
            self.lines,
            self.warned,
            self.training,
            self.outputs,
            self.randomness,
            self.taps,
            self.checkpoints,
        ):
            self.hooks.attempt(part.finish)

    def made(self, call: Call) -> Steps:
        """Advice for constructors."""
        self.made_at.set(call.args[0], self.sites.here())
        yield

    def count(self, *key: str) -> int:
        """How often this was asked before."""
        self._counts[key] += 1
        return self._counts[key] - 1

    def numbered(self, text: str) -> str:
        """`text` the first time, then `text #2`, and so on."""
        turn = self.count("numbered", text)
        return "{} #{}".format(text, turn + 1) if turn else text

    def fact(self, what: str, key: str, label: str, site: Site, fields: Dict[str, Any], owner: str = "") -> None:
        """Report something that the program set up. A later fact replaces an earlier one with the same key."""
        self._send("fact", site, what=what, key=key, label=label, fields=fields, owner=owner)

    def has_room(self, probe: Probe) -> bool:
        # A line may make several calls in one step, and all of them share its key.
        room = self.settings.watched_steps * (4 if probe.what == "line" else 1)
        is_sample = probe.what == "loss" and self.steps in SAMPLED_STEPS and not probe.of_epoch
        taken = self._counts["at step", probe.key, str(self.steps)]
        return self.recording and (self._counts[self._stream(probe)] < room or (is_sample and not taken))

    def numbers(
        self, probe: Probe, outputs: List[Any], inputs: Optional[List[Any]] = None, index: Optional[int] = None
    ) -> None:
        """Send summaries, as the next reading of this probe or as the `index`th."""
        stream = self._stream(probe)
        index = self.count(*stream) if index is None else index
        if probe.what == "loss":
            self.count("at step", probe.key, str(self.steps))
        fields: Dict[str, Any] = dict(probe._asdict(), loop=stream[-1], index=index, step=self.steps)
        fields["driver"] = self.loop[:2] if self.loop else None
        self._send("reading", outputs=outputs, inputs=inputs or [], **fields)

    @property
    def title(self) -> str:
        """The name of what is watched, which is the same on every run."""
        if not self._title:  # Not yet known at start-up, and gone again at exit.
            self._title = os.path.basename(getattr(sys.modules.get("__main__"), "__file__", None) or "-c")
        return "{} ({})".format(self._title, self.child) if self.child else self._title

    def _stream(self, probe: Probe) -> Tuple[str, ...]:
        return (
            probe.what,
            probe.key,
            self.loop.key if self.loop and probe.what not in ("initial", "weights", "printed") else "",
        )

    def _send(self, event: str, site: Site, **fields: Any) -> None:
        if self.recording:
            fields.update(scope=self.title, in_test=bool(self.test), file=site.file, line=site.line)
            self.channel.send(event, **fields)
