"""Warnings, at the user's line that led to them. They are still shown as they would have been."""

import logging
import re

from ..warned import Collector
from .hooks import Around, Call
from .recorder import Recorder
from .sites import FRAMEWORK

MAX_WARNINGS = 100

_CALLER = re.compile(r"From (.+?\.py):\d+: ")


class Warned:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    def start(self) -> None:
        # A filter, since a handler would change where messages go.
        logging.getLogger("tensorflow").addFilter(self._logged)

    def finish(self) -> None:
        logging.getLogger("tensorflow").removeFilter(self._logged)

    def shown(self, call: Call) -> Around:
        collector = Collector()
        collector.show_warning(call.args[0].message, call.args[0].category)
        self._send(collector)
        yield

    def _logged(self, record: logging.LogRecord) -> bool:
        if record.levelno >= logging.WARNING and not self._recorder.hooks.busy:
            self._recorder.hooks.attempt(self._send_record, record)
        return True

    def _send_record(self, record: logging.LogRecord) -> None:
        """Not where TensorFlow uses what it has itself deprecated, or remarks on a variable that the host sets."""
        collector = Collector()
        collector.emit(record)
        text = record.getMessage() if collector.seen else ""
        caller = _CALLER.match(text)
        if not (text.startswith("OMP_NUM_THREADS") or (caller and self._is_plain_framework(caller.group(1)))):
            self._send(collector)

    def _is_plain_framework(self, path: str) -> bool:
        """Autograph and the dispatcher make calls on the user's behalf."""
        return self._recorder.sites.file(path).kind == FRAMEWORK and not re.search(r"autograph|python/util/", path)

    def _send(self, collector: Collector) -> None:
        if any(frame.f_code.co_name in ("<module>", "__del__") for frame in self._recorder.sites.inner_frames()):
            return  # A library's import, or garbage collection.
        site = self._recorder.sites.here()
        for text in collector.seen:
            if (
                site.file
                and not self._recorder.count("warning", text)
                and self._recorder.count("warnings") < MAX_WARNINGS
            ):
                self._recorder.fact("warning", text, text, site, {})
