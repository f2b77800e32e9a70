"""What the API survey knows about a name, and what can be asked of it."""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Literal, Protocol

import msgspec

from pytest_tfcompat.model.explanation import Package
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.subject import Subject

# Unknown: the name lies inside something whose members were not listed. That never counts as a change.
Presence = Literal["present", "absent", "unknown"]
# What changes. `raises`: it is still there, but only to raise an error. `behaviour` and `edge`: a call's result, on
# ordinary inputs and on edge inputs.
About = Literal["name", "raises", "argument", "position", "required", "default", "behaviour", "edge"]

_PACKAGES: dict[str, Package] = {"numpy.": "numpy", "h5py.": "h5py", "google.protobuf.": "protobuf"}
# How the names of the packages that are installed with TensorFlow begin.
COMPANIONS = tuple(_PACKAGES)


def companion_of(name: str) -> Package | None:
    return next((package for start, package in _PACKAGES.items() if name.startswith(start)), None)


class Parameter(msgspec.Struct, frozen=True):
    """`default` is Python text, or a name in angle brackets such as `<float32>`; None if the parameter is required."""

    name: str
    default: str | None
    position: int | None  # None if it can only be passed by keyword


class Signature(msgspec.Struct, frozen=True):
    """Without `self`."""

    parameters: dict[str, Parameter]
    more_positional: bool  # *args
    more_keywords: bool  # **kwargs

    def at(self, position: int | None) -> Parameter | None:
        if position is None:
            return None
        return next((found for found in self.parameters.values() if found.position == position), None)


class ApiEntry(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """One name on one release. An `incidental` one is there, but is no API: a leaked import, an instance attribute."""

    kind: Literal["module", "class", "function", "value", "incidental"]
    parameters: tuple[str, ...] | None = None  # as worker/survey/signatures.py writes them
    keywords: tuple[str, ...] = ()  # all that a class's **kwargs may take; empty if that is not known
    aliases: tuple[str, ...] = ()  # every name of the same object, if it has several
    bases: tuple[str, ...] = ()
    open: bool = False  # its members were not all listed
    raises: str = ""  # the error, as `Type: message`, if importing or calling it always gives one
    type: str = ""  # for what a call returns, such as `tf.keras.Input()`, the name of its class

    @property
    def is_listed(self) -> bool:
        """Whether a public member that the survey has not recorded is surely not there."""
        return self.kind in ("module", "class") and not self.open

    @property
    def signature(self) -> Signature | None:
        """None where it cannot be read, or only passes its arguments on."""
        return None if self.parameters is None else _parse(self.parameters)

    def accepts(self, keyword: str) -> bool | None:
        """Whether a call may pass `keyword`; None if `**kwargs` hides the answer."""
        if (signature := self.signature) is None:
            return None
        if keyword in signature.parameters or keyword in self.keywords:
            return True
        listed = self.keywords and not signature.more_positional
        return None if signature.more_keywords and not listed else False


class ApiChange(msgspec.Struct, frozen=True, kw_only=True):
    """A subject that changes between two releases, with what is needed to tell whether a given call is affected.

    By `about`: `argument` is no longer accepted; `position` means something else from that position on; `required`
    has to be passed now; `default` matters where the call leaves `argument` out.
    """

    subject: Subject
    about: About
    argument: str = ""
    position: int | None = None  # of `argument` before the change
    replacement: str = ""  # a moved name's new name, or the argument that has taken this one's place


class Survey(Hashable, Protocol):
    """Names are dotted, public or private, and start with `tf`, `keras`, `tf_keras` or one of the `COMPANIONS`.

    A member of an instance is named as its class's: `tf.keras.Model.history`. Where the class varies by release, it is
    named by the call: `tf.keras.Input().op`, `tf.keras.layers.Layer.add_weight().handle`.
    """

    @property
    def environments(self) -> Sequence[Setup]:
        """Those that were surveyed. The methods below know nothing about any other."""

    def presence(self, name: str, env: Setup) -> Presence: ...

    def entry(self, name: str, env: Setup) -> ApiEntry | None:
        """A class's inherited members are found too."""

    def findings_for(self, name: str, start: Setup, end: Setup) -> list[ApiChange]:
        """Everything that changes for this very name, including what a report folds away or leaves out as minor."""


@cache
def _parse(listed: tuple[str, ...]) -> Signature | None:
    parameters = {}
    # TensorFlow 1.x forbids positional arguments by putting a sentinel first.
    by_position = not (listed and listed[0].startswith("_sentinel"))
    for position, text in enumerate(listed):
        name, has_default, default = text.partition("=")
        if name.startswith("*"):
            by_position = False
        elif not name.startswith("_") and name != "keyword_required":
            parameters[name] = Parameter(name, default if has_default else None, position if by_position else None)
    if "*args" in listed and not parameters:
        return None
    return Signature(parameters, "*args" in listed, "**" in listed)
