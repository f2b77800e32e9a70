"""Keeping, of all that is read, only the sites that a pattern or the survey may concern."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from pytest_tfcompat.analysis.findings import Finding
from pytest_tfcompat.analysis.interpret.guards import version_values
from pytest_tfcompat.analysis.interpret.guesses import CLASSES
from pytest_tfcompat.analysis.interpret.paths import ROOTS, last_word
from pytest_tfcompat.analysis.interpret.programs import Programs
from pytest_tfcompat.analysis.interpret.sites import Origin, Site
from pytest_tfcompat.analysis.interpret.values import AFTER, BEFORE, Derived, KerasIdentifier, Literal
from pytest_tfcompat.analysis.patterns.matching import Matcher
from pytest_tfcompat.analysis.patterns.surveyed import SurveyMatcher
from pytest_tfcompat.analysis.patterns.symbols import paths_of, paths_so_far
from pytest_tfcompat.envs.matrix import describe
from pytest_tfcompat.model.pattern import Shape


class Collector:
    """The `Listener` of a scan. `unchecked` has the lines that could not be checked, by reason and file."""

    def __init__(self, shapes: Iterable[Shape], surveyed: SurveyMatcher, programs: Programs) -> None:
        symbols = surveyed.symbols
        self.matcher, self.surveyed = Matcher(symbols, programs), surveyed
        self.for_survey: list[Site] = []
        self.unchecked: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        self.versions = version_values(describe(symbols.start), describe(symbols.end))
        self.present, self.shorten, self.spellings = symbols.present, symbols.shorten, symbols.spellings
        self.cares_for_member = cache(lambda name: any(self.cares(f"{owner}().{name}") for owner in CLASSES))
        self._symbols = symbols
        self._by_word: dict[str, list[Shape]] = defaultdict(list)
        self.cares, self._shapes_for, self._shapes_in = cache(self._cares), cache(self._by_path), cache(self._by_module)
        open_ended: list[Shape] = []  # whose last word has a *
        takers: set[str] = set()  # the last words of what a function may be passed to
        for shape in dict.fromkeys(nested for top in shapes for nested in top.with_nested()):
            for word in shape.key or {last_word(name) for name in shape.names}:
                (open_ended if "*" in word else self._by_word[word]).append(shape)
            for place in (place for each in (shape, *shape.but_not) for place in (*each.inside, *each.outside)):
                takers.update(map(last_word, place.names) if place.kind == "fn" else ())
        self._open_ended = list(dict.fromkeys(open_ended))
        self._by_owner: dict[str, list[Shape]] = defaultdict(list)  # those, by what precedes that word, or else by ""
        for shape in self._open_ended:
            owners = {
                "" if "*" in (owner := name.rpartition(".")[0]) or "**" in name else owner for name in shape.names
            }
            for owner in owners:
                self._by_owner[owner].append(shape)
        self._by_keyword: dict[str, list[Shape]] = defaultdict(list)
        for shape in self._open_ended:
            for argument in shape.required if shape.names.any_of(["?.word"]) else ():
                for keyword in argument.keywords:
                    self._by_keyword[keyword].append(shape)
        self.words = frozenset(self._by_word.keys() | takers)
        self.keywords = frozenset(self._by_keyword)

    def _cares(self, path: str) -> bool:
        if self._shapes_for(path):
            return True
        lookup = self.surveyed.look_up(path)
        return bool(lookup.changes or lookup.unresolved)

    def note(self, site: Site) -> None:
        target = site.target
        if site.kind in ("define", "statement", "key") and isinstance(
            target, tuple
        ):  # A name; a container and its key.
            word = target[-1]
            shapes = self._by_word.get(word.value if isinstance(word, Literal) else str(word), [])
        elif isinstance(target, str):
            shapes = self._shapes_for(target)
            site.penalty += target.startswith("keras.") and not self._symbols.brings_keras
            lookup = self.surveyed.look_up(target)
            if lookup.unresolved and site.sides & AFTER:
                self.not_checked(lookup.unresolved, site.origin, site.line)
            if lookup.changes and site.kind != "set":
                self.for_survey.append(site)
        elif isinstance(target, Derived):
            shapes = self._by_word.get(last_word(target.path), [])
            if (
                target.path.endswith("__") and not target.parameter.is_tensorflow
            ):  # Operators are too many to keep them all.
                shapes = [shape for shape in shapes if shape.names.any_of((f"arg{target.path}", f"?{target.path}"))]
            if site.kind != "set" and not target.path.endswith("__"):
                known = (path for path in paths_so_far(target) if path.startswith(ROOTS))
                shapes = list(dict.fromkeys([*shapes, *(shape for path in known for shape in self._shapes_for(path))]))
                self.for_survey.append(site)
        elif isinstance(target, KerasIdentifier):
            shapes = self._shapes_in(target.module)  # A caller that is read later may give the text.
            if isinstance(target.text, Literal):
                shapes = [shape for path in paths_of(target) for shape in self._shapes_for(path)]
            self.for_survey.append(site)
        else:
            return
        for keyword in self.keywords.intersection(site.arguments.keywords) if site.arguments else ():
            shapes = [*shapes, *(shape for shape in self._by_keyword[keyword] if shape not in shapes)]
        for shape in shapes:
            self.matcher.offer(site, shape)

    def survey_findings(self) -> Iterator[Finding]:
        """Ask once every file has been read."""
        for site in self.for_survey:
            if (found := list(self.surveyed.findings(site))) and self.matcher.certainty.confirm(site):
                yield from found

    def _by_path(self, path: str) -> list[Shape]:
        spellings = self._symbols.spellings(path)
        near = [shape for word in {*map(last_word, spellings)} for shape in self._by_word.get(word, ())]
        for owner in {"", *(each.rpartition(".")[0] for each in spellings)} if path.startswith(ROOTS) else ():
            near += self._by_owner.get(owner, ())
        return [shape for shape in dict.fromkeys(near) if shape.names.any_of(spellings)]

    def _by_module(self, module: str) -> list[Shape]:
        shapes = dict.fromkeys(shape for group in (self._open_ended, *self._by_word.values()) for shape in group)
        return [shape for shape in shapes if any(f".{module}." in name for name in shape.names)]

    def is_module(self, name: str) -> bool:
        entry = self._symbols.entry(self._symbols.surveyed_name(name), BEFORE)
        return entry is not None and entry.kind == "module"

    def not_checked(self, reason: str, origin: Origin, line: int) -> None:
        if origin.file and not origin.ignores.cover("", line):
            self.unchecked[reason][origin.label()].add(line)
