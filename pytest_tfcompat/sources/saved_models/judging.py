"""Turns what each loader did with a user's file on two releases into one subject."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pytest_tfcompat.model.comparison import HARMFUL, classify
from pytest_tfcompat.model.explanation import Explanation, Rewrite
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.report import Result
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.subject import Category, Subject
from pytest_tfcompat.model.values import same_value
from pytest_tfcompat.sources.saved_models.formats import SavedFile
from pytest_tfcompat.sources.saved_models.loaders import (
    LOAD_MODEL,
    LOAD_WEIGHTS,
    TENSORS_ONLY,
    Contents,
    Loader,
    Weight,
    contents_of,
)
from pytest_tfcompat.wording.values import describe

MODEL = Category(source="model", own=True)

_MAX_NAMED = 12


class Attempt(NamedTuple):
    loader: Loader
    before: Observation
    after: Observation


class JudgedLoad:
    """The user's code may use any loader that works on `start`. The first that breaks is judged, else the first."""

    def __init__(self, file: SavedFile, attempts: list[Attempt], start: Setup, end: Setup, tolerance: float) -> None:
        self._file, self._attempts, self._tolerance = file, attempts, tolerance
        self._start, self._end = start, end
        usual = min(attempts, key=_preference)
        self._judged = usual if self._differs(usual) else next(filter(self._breaks, attempts), usual)
        self._old, self._new = contents_of(self._judged.before), contents_of(self._judged.after)

    def _differs(self, attempt: Attempt) -> bool:
        return classify(*comparable(attempt.before, attempt.after), self._tolerance) in HARMFUL

    def _breaks(self, attempt: Attempt) -> bool:
        old = contents_of(attempt.before)
        return bool(old and not old.unrestored and not attempt.loader.is_fallback and self._differs(attempt))

    def subject(self) -> Subject:
        before, after = comparable(self._judged.before, self._judged.after)
        return Subject(
            id=str(self._file.path),
            category=MODEL,
            title=f"{self._file.path} ({self._file.format}), loaded with {self._judged.loader.call}",
            explanations=(Explanation(impact="saved-files", cause=self._cause(), fixes=tuple(self._fixes())),),
            history={self._start: before, self._end: after},
            tolerance=self._tolerance,
        )

    def gaps(self) -> Iterator[Result]:
        """The first thing that could not be checked, such as outputs for which there were no inputs."""
        for message in self._unchecked():
            yield Result(str(self._file.path), str(self._end), Observation("not-run", message=message))
            return

    def loaders(self) -> str:
        """What was proved on the target release, and a line for what each loader does there."""
        proof = ""
        if self._new and self._judged.loader != TENSORS_ONLY:
            count = len(self._new.weights)
            called = sum(call.outputs is not None for call in self._new.endpoints.values())
            proof = f" (weights restored: {count - len(self._new.unrestored)} of {count}; signatures called: {called})"
        lines = [f"  {self._result_of(attempt):<13} {attempt.loader.call}" for attempt in self._attempts]
        tried = [attempt.loader for attempt in self._attempts]
        if (
            self._new is None
            and self._file.format != "SavedModel"
            and LOAD_MODEL in tried
            and LOAD_WEIGHTS not in tried
        ):
            lines.append(f"  {'not tried':<13} {LOAD_WEIGHTS.call}, which needs --build")
        return "\n".join([f"{self._file.path}{proof}", *lines])

    def _result_of(self, attempt: Attempt) -> str:
        contents = contents_of(attempt.after)
        if contents is None:
            return "not run" if attempt.after.outcome == "not-run" else "fails"
        if contents.unrestored:
            return "loses weights"
        if any(call.error for call in contents.endpoints.values()):
            return "call fails"
        old, new = _numbers(self._old), _numbers(contents)
        return "other outputs" if old and new and not same_value(old, new, self._tolerance) else "works"

    def _fixes(self) -> Iterator[Rewrite]:
        for attempt in self._attempts:
            if attempt is not self._judged and self._result_of(attempt) == "works":
                # Loaders name signatures and weights in their own ways, so one that changes nothing is a fix too.
                before, after = comparable(self._judged.before, attempt.after)
                is_same = before.outcome != "value" or same_value(before.value, after.value, self._tolerance)
                if is_same or (
                    attempt.before.outcome == "value" and not self._differs(attempt) and _numbers(self._old)
                ):
                    yield Rewrite(f"Load it with {attempt.loader.call}.", "", {self._end: after if is_same else before})

    def _unchecked(self) -> Iterator[str]:
        old, new = self._old, self._new
        for seen in (self._judged.before, self._judged.after):
            if seen.outcome == "not-run" or seen.type == "BuildFailed":
                yield seen.message
        if old is None and new is None:
            yield f"It loads on neither release. On {self._start.release}: {describe(self._judged.before):.400}"
        if old is None or new is None:
            return
        if self._judged.loader == TENSORS_ONLY:
            yield "Its tensors can be read, but only a model shows whether they are restored. Give --build."
        if old.unrestored and new.unrestored:
            names = ", ".join(weight.name for weight in old.unrestored[:_MAX_NAMED])
            yield f"Even {self._start.release} does not restore {names}. Is --build the model that was saved?"
        for name, call in old.endpoints.items():
            why = f"{describe(call.error):.300}" if call.error else call.not_called
            if why := why or new.endpoints.get(name, call).not_called:
                yield f"The outputs of {name!r} were not compared ({why}). Give inputs that suit it with --inputs."
        if not old.endpoints and self._file.format == "SavedModel":
            yield "It has no signatures, so only its weights were compared. Save it with signatures=."

    def _cause(self) -> str:
        if self._old is None or self._new is None:
            return ""
        lost = [
            (old, new) for old, new in pair(self._old, self._new) if old and old.restored and not (new and new.restored)
        ]
        sentences = [self._loss(old, new) for old, new in lost[:_MAX_NAMED]]
        if len(lost) > _MAX_NAMED:
            sentences.append(f"Nor are {len(lost) - _MAX_NAMED} more.")
        if not lost and not self._old.unrestored and _numbers(self._old) != _numbers(self._new):
            sentences.append("Every weight is restored, so the model's own computation differs.")
        return " ".join(sentences)

    def _loss(self, old: Weight, new: Weight | None) -> str:
        keys = ""
        if old.key:
            now = f"looks for {new.key}" if new and new.key else "does not track it"
            keys = f": its key is {old.key}, and {self._end.release} {now}"
        return f"{old.name} is not restored{keys}."


def _preference(attempt: Attempt) -> tuple[bool, bool, int, bool]:
    old = contents_of(attempt.before)
    unrestored = len(old.unrestored) if old else 0
    return old is None, attempt.after.outcome == "absent", unrestored, old is None and attempt.after.outcome != "value"


def pair(old: Contents, new: Contents) -> list[tuple[Weight | None, Weight | None]]:
    """Each weight with its counterpart: by content, else by shape in order. Never by name, which releases change."""
    partners: dict[int, int] = {}
    keys: tuple[Callable[[Weight], object], ...] = (lambda one: (one.kind, one.digest), lambda one: one.kind)
    for key in keys:
        free: dict[object, deque[int]] = defaultdict(deque)
        for index in sorted(set(range(len(new.weights))) - set(partners.values())):
            free[key(new.weights[index])].append(index)
        for index, weight in enumerate(old.weights):
            if index not in partners and free[key(weight)]:
                partners[index] = free[key(weight)].popleft()
    taken = set(partners.values())
    return [
        *((one, new.weights[partners[index]] if index in partners else None) for index, one in enumerate(old.weights)),
        *((None, one) for index, one in enumerate(new.weights) if index not in taken),
    ]


def comparable(before: Observation, after: Observation) -> tuple[Observation, Observation]:
    """Both attempts with weights under shared names, and with only the outputs that both can give."""
    old, new = contents_of(before), contents_of(after)
    if old is None or new is None:
        return comparable(before, before)[0] if old else before, comparable(after, after)[0] if new else after
    for name, call in new.endpoints.items():
        if call.error and name in old.endpoints and old.endpoints[name].outputs is not None:
            return comparable(before, call.error)
    values: list[dict[str, Any]] = [{"weights": {}, "signatures": {}, "outputs": {}} for _ in range(2)]
    for partners in pair(old, new):
        name = next(weight.name for weight in partners if weight)
        while any(name in value["weights"] for value in values):
            name += "'"
        for value, weight in zip(values, partners, strict=True):
            if weight:
                value["weights"][name] = f"{weight.kind} {weight.digest}" if weight.restored else "not restored"
    for value, own, other in zip(values, (old, new), (new, old), strict=True):
        for name, call in own.endpoints.items():
            twin = other.endpoints.get(name, call)
            value["signatures"][name] = call.signature if twin.signature else []
            if call.outputs is not None and twin.outputs is not None:
                value["outputs"][name] = call.outputs
    return Observation("value", values[0]), Observation("value", values[1])


def _numbers(contents: Contents | None) -> list[Any]:
    """The arrays that the first signature gave, however a loader names and nests them."""

    def arrays(value: Any) -> Iterator[Any]:
        if isinstance(value, dict) and "dtype" in value and "shape" in value:
            yield value
        elif isinstance(value, dict | list):
            for item in value.values() if isinstance(value, dict) else value:
                yield from arrays(item)

    if contents is None or not contents.endpoints:
        return []
    return list(arrays((contents.endpoints.get("serving_default") or next(iter(contents.endpoints.values()))).outputs))
