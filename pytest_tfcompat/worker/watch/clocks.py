"""The clock as the user's code reads it, which tells the durations that it prints from its results."""

import collections
from typing import Deque, Dict, Tuple

from .hooks import Around, Call, caller
from .recorder import Recorder
from .sites import PROJECT

# In a run that confirms a difference. Whatever is derived from a duration then changes, however it is rounded.
SPEED = 3


class Clocks:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._first: Dict[str, float] = {}
        self._recent: Deque[float] = collections.deque(maxlen=6)

    def read(self, call: Call) -> Around:
        if self._recorder.test or self._recorder.sites.kind_of(caller().f_code) != PROJECT:
            return
        yield
        first = self._first.setdefault(call.function.__name__, call.result)
        if self._recorder.settings.fast_clock:
            call.result = first + SPEED * (call.result - first)
        self._recent.append(call.result)

    def durations(self) -> Tuple[float, ...]:
        """The seconds that the program may just have measured."""
        starts = {0.0, *self._first.values(), *self._recent}
        return tuple({end - start for end in list(self._recent)[-2:] for start in starts if start < end})
