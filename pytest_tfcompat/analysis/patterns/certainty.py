"""Whether a site's object is surely what it was taken for. This is decided after every file has been read."""

import re
from functools import cache

from pytest_tfcompat.analysis.interpret.paths import ROOTS, SURVEYED
from pytest_tfcompat.analysis.interpret.sites import Site
from pytest_tfcompat.analysis.interpret.values import (
    PLAIN,
    UNKNOWN,
    Derived,
    Dtype,
    Either,
    KerasIdentifier,
    Module,
    Parameter,
    Value,
    is_none,
    possible,
)
from pytest_tfcompat.analysis.patterns.families import FAMILIES
from pytest_tfcompat.analysis.patterns.symbols import LAST_STEP, Symbols

_TENSORS = ("tf.Tensor()", "tf.keras.Input()")
# What a call of one of these libraries returns is never the module `tensorflow`.
_RETURN_DATA = (*ROOTS, "builtins.", "collections.", "math.", "numpy.", "pandas.", "scipy.", "sklearn.")
_FUNCTION_RESULT = re.compile(r"[\w.]+\.[a-z]\w*\(\)")


class Certainty:
    def __init__(self, symbols: Symbols) -> None:
        self._spellings, self._kind = symbols.spellings, cache(self._find_kind)
        self._by_parameter: dict[tuple[Parameter, str], bool] = {}

    def is_ambiguous(self, site: Site) -> bool:
        """Whether the site may meet objects of different kinds, such as a Keras metric and one of the user's own."""
        target = site.target
        if site.among is None and isinstance(target, Derived):
            if (key := (target.parameter, target.path)) not in self._by_parameter:
                self._by_parameter[key] = self._differ(site)
            return self._by_parameter[key]
        return (site.among is not None or site.kind == "key") and self._differ(site)

    def _differ(self, site: Site) -> bool:
        return len(set(map(self._kind, alternatives(site)))) > 1

    def _find_kind(self, path: str) -> str:
        """One spelling for all paths that reach the same member of the same family. Every tensor is of one kind."""
        if not path.startswith(SURVEYED):
            return UNKNOWN if path.startswith(UNKNOWN) else PLAIN
        if "(" not in path or not (step := LAST_STEP.fullmatch(path)):
            return path
        family = next((family for family in FAMILIES if family in self._spellings(path)), "")
        if family in _TENSORS or (not family and path.startswith(ROOTS) and _FUNCTION_RESULT.fullmatch(path)):
            return _TENSORS[0]
        return family or self._kind(step[1]) + step[2]


def alternatives(site: Site) -> list[str]:
    """The paths of all that the site's target may be. `PLAIN` stands for what is the project's own."""
    value: Value = site.target
    if site.among is not None:
        among = site.among
        value = Either(tuple(each for each in among.options if each[1] & site.sides), among.has_name, among.doubt)
    elif site.kind == "key" and isinstance(value, tuple):
        value = value[0]
    found = (each for each in possible(value, doubts=True) if not is_none(each))
    return [each if isinstance(each, str) else PLAIN for each in found if not isinstance(each, Dtype | KerasIdentifier)]


def is_mistaken(site: Site) -> bool:
    """Whether the site rests on a parameter named `tf` to which every caller passes something else."""
    parameter = site.among.doubt if site.among is not None and len(site.among.options) == 1 else None
    return isinstance(parameter, Parameter) and all(map(_is_no_module, possible(parameter, doubts=True)))


def _is_no_module(value: Value) -> bool:
    return value.startswith(_RETURN_DATA) and "(" in value if isinstance(value, str) else not isinstance(value, Module)
