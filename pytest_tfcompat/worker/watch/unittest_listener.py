"""Listening to unittest, and to runners built on it (absltest, tf.test.main), through the base class of results."""

import inspect
import re
import sys
from typing import Any, FrozenSet, Iterator

from .hooks import Around, Call
from .results import PASSED, Results, failed, skipped
from .sites import NOWHERE, Sites

# What unittest runs in place of a module that could not be imported, and reports for a failed class or module set-up.
_STAND_IN = re.compile(r"unittest\.loader\.(?:_FailedTest|ModuleSkipped)\.(.+)|\w+ \((.+)\)$")


class UnittestListener:
    def __init__(self, results: Results, sites: Sites, finished: FrozenSet[str]) -> None:
        self._results = results
        self._sites = sites
        self._finished = finished
        self._test: Any = None

    def suite_run(self, call: Call) -> Around:
        if self._results.current is None and not getattr(call.argument(1, "result"), "_testRunEntered", False):
            self._results.expect(*(test.id() for test in _tests(call.args[0]) if not _STAND_IN.match(test.id())))
        yield

    def test_called(self, call: Call) -> Around:
        if self._results.current is None and call.args[0].id() in self._finished:
            call.function = lambda *args, **kwargs: None
        yield

    def import_failed(self, call: Call) -> Around:
        error = sys.exc_info()[1]
        if error is not None and self._results.current is None:
            self._results.group_ended(call.args[0], self._results.describe(error))
        yield

    def reported(self, call: Call) -> Around:
        """Advice for the methods of `TestResult`."""
        what, test = call.function.__name__.replace("add", ""), call.args[1]
        if what in ("startTest", "Skip"):  # Python 3.12.1 does not start a test that a decorator skips.
            self._begin(test)
        self._record(test, what, call.args[-1])
        yield
        if what == "stopTest" and test is self._test:
            self._test = None
            self._results.end()

    def _begin(self, test: Any) -> None:
        if self._results.current is None and not _STAND_IN.match(test.id()):
            self._test = test
            code = getattr(inspect.unwrap(getattr(test, getattr(test, "_testMethodName", "id"))), "__code__", None)
            self._results.begin(test.id(), self._sites.at(code.co_filename, code.co_firstlineno) if code else NOWHERE)

    def _record(self, test: Any, what: str, detail: Any) -> None:
        error = detail[1] if isinstance(detail, tuple) and what != "ExpectedFailure" else None
        stand_in = _STAND_IN.match(test.id()) if self._results.current is None else None
        if stand_in and what == "Skip":
            self._results.group_ended(stand_in.group(1) or stand_in.group(2), skipped(detail))
        elif stand_in and stand_in.group(2) and error is not None:
            self._results.group_ended(stand_in.group(2), self._results.describe(error))
        elif test is self._test:
            if error is not None:
                self._results.record(self._results.describe(error))
            elif what in ("Skip", "ExpectedFailure"):
                self._results.record(skipped(detail if what == "Skip" else "expected to fail"))
            elif what == "UnexpectedSuccess":
                self._results.record(failed("UnexpectedSuccess", "it passed, but is marked as expected to fail"))
            elif what == "Success":
                self._results.record(PASSED)


def _tests(suite: Any) -> Iterator[Any]:
    for member in suite:
        if hasattr(member, "id"):
            yield member
        elif member is not None:
            yield from _tests(member)
