"""One case in one environment, and its verdict."""

from pathlib import Path
from typing import Any

import msgspec
import pytest
from msgspec.structs import replace

from pytest_tfcompat.envs.naming import EnvSpec
from pytest_tfcompat.model.baseline import Baseline
from pytest_tfcompat.model.change import Change, change_between
from pytest_tfcompat.model.comparison import classify, departs
from pytest_tfcompat.model.explanation import Impact
from pytest_tfcompat.model.observation import INCONCLUSIVE, Observation
from pytest_tfcompat.model.route import nearest_recorded, previous_of
from pytest_tfcompat.model.setup import Setup, parse_setup
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.plugin.lanes import Lanes, Seen
from pytest_tfcompat.sources.cases.casefile import Case
from pytest_tfcompat.sources.cases.store import fresh
from pytest_tfcompat.sources.cases.subjects import file_subjects
from pytest_tfcompat.wording.values import describe, mismatch

_RECORD = "If that is right, record it with --tfcompat-update."


class CaseResult(msgspec.Struct):
    """An item's result and why it failed, if it did. xdist carries it from a worker to the controlling process."""

    id: str
    fingerprint: str
    seen: Seen
    previous: Seen | None = None  # If it was observed for comparison.
    problem: str = ""
    stale: bool = False
    stand_in: str = ""  # The nearest recorded release, if it was compared with that because it has no baseline.


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, spec: EnvSpec, baseline: Baseline, lanes: Lanes, **options: Any) -> None:
        super().__init__(**options)
        self.case, self.spec = case, spec
        self.recorded = fresh(case, baseline)
        self.verdict: CaseResult | None = None
        self._records = baseline.get(case.name, {})
        self._lanes, self._settings = lanes, lanes.settings

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / self.case.file.id, self.case.line - 1, self.name

    def setup(self) -> None:
        seen = self._lanes.observe(self.spec, self.case, self.recorded)
        self.verdict = CaseResult(self.case.id, self.case.fingerprint, msgspec.structs.replace(seen, output=""))
        self._output = seen.output
        self._require_run(seen)

    def runtest(self) -> None:
        verdict = self.verdict
        assert verdict and verdict.seen.info
        verdict.problem = self._problem(verdict, parse_setup(verdict.seen.info.id), verdict.seen.observation)
        if verdict.problem:
            self.add_report_section("call", "output", self._output)
            pytest.fail(verdict.problem, pytrace=False)
        if (observation := verdict.seen.observation).outcome in INCONCLUSIVE:
            pytest.skip(observation.message if observation.outcome == "skipped" else describe(observation))

    def _require_run(self, seen: Seen) -> None:
        if seen.observation.outcome == "not-run":
            message = f"not run on {seen.label}: {seen.observation.message}"
            if self._settings.allow_not_run:
                pytest.skip(message)
            pytest.fail(message, pytrace=False)

    def _problem(self, verdict: CaseResult, env: Setup, seen: Observation) -> str:
        if not seen.recordable:
            return f"It returned something that cannot be stored: {seen.message}"
        known = self.recorded.get(env)
        if seen.outcome == "unstable":
            if known and known.outcome == "unstable":
                return ""
            return f"It is unstable: {seen.message}. Seed it, or return something that does not vary."
        if self._settings.update:
            return ""
        if seen.outcome == "skipped":
            return self._against_own(verdict, env, seen) if env in self._records else ""
        against = self._against_own if env in self._records else self._against_others
        return against(verdict, env, seen) or self._gated(verdict, env, seen)

    def _against_own(self, verdict: CaseResult, env: Setup, seen: Observation) -> str:
        expected, verdict.stale = self._records[env].observation, env not in self.recorded
        if expected.outcome == "unstable" or not departs(expected, seen, self.case.tolerance, same_release=True):
            return ""
        edited = ", which was recorded before its code last changed" if verdict.stale else ""
        return self._departure(f"its baseline for {env} in {self.case.file.baseline_path.name}{edited}", expected, seen)

    def _against_others(self, verdict: CaseResult, env: Setup, seen: Observation) -> str:
        if nearest := nearest_recorded(self.recorded, env, seen, self.case.tolerance):
            verdict.stand_in = str(nearest)
            name, expected = f"{nearest}, the nearest recorded release", self.recorded[nearest]
        elif (previous := self._previous(verdict)) and previous[1].outcome not in INCONCLUSIVE:
            name, expected = f"{previous[0]}, the environment before it", previous[1]
        elif len(self._settings.specs) == 1:
            return f"There is nothing to compare {env} with.\n  observed: {describe(seen):.400}\n{_RECORD}"
        else:
            name, expected = "", seen
        if departs(expected, seen, self.case.tolerance, same_release=False):
            return self._departure(name, expected, seen)
        if seen.outcome in ("crash", "timeout") and not nearest:
            return f"It did not finish on {env}.\n  observed: {describe(seen)}\n{_RECORD}"
        return ""

    def _departure(self, reference: str, expected: Observation, seen: Observation) -> str:
        kind = classify(expected, seen, self.case.tolerance) or seen.outcome
        return f"It departs ({kind}) from {reference}.\n{mismatch(expected, seen, self.case.tolerance)}\n{_RECORD}"

    def _gated(self, verdict: CaseResult, env: Setup, seen: Observation) -> str:
        """The problem with a known change from the environment before, if --tfcompat-fail-on names its kind."""
        if not self._settings.fail_on or self.case.is_fix or (previous := self._previous(verdict)) is None:
            return ""
        start, before = previous
        subject = Subject(id=self.case.id, history={start: before, env: seen}, tolerance=self.case.tolerance)
        change = change_between(subject, start, env)
        if not change or change.kind not in self._settings.fail_on:
            return ""
        if self._settings.impacts and self._impact(change) not in self._settings.impacts:
            return ""
        if self._settings.config.mark_accepted([change])[0].accepted:
            return ""
        return (
            f"It has a recorded change ({change.kind}) from {start}.\n{mismatch(before, seen, self.case.tolerance)}\n"
            "Deal with it, or give its id and a reason under `accept` in the config."
        )

    def _impact(self, change: Change) -> Impact:
        explained = next(each for each in file_subjects(self.case.file) if each.id == self.case.id)
        return replace(change, subject=replace(change.subject, explanations=explained.explanations)).impact

    def _previous(self, verdict: CaseResult) -> tuple[Setup, Observation] | None:
        """The environment before this one in the list, with its record or else with what it gives now."""
        device, specs = self._settings.device, self._settings.specs
        earlier = specs[: specs.index(self.spec)]
        if not earlier:
            return None
        spec, own = earlier[-1], self.spec.known_id(device)
        by_id = {env: one for one in earlier if (env := one.known_id(device))}
        if own and len(by_id) == len(earlier) and (chosen := previous_of(list(by_id), own)):
            spec = by_id[chosen]
        if (env := spec.known_id(device)) and env in self.recorded:
            return env, self.recorded[env]
        seen = self._lanes.observe(spec, self.case, self.recorded)
        verdict.previous = msgspec.structs.replace(seen, output="")
        self._require_run(seen)
        assert seen.info
        return parse_setup(seen.info.id), seen.observation
