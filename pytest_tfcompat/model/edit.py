"""How `tfcompat fix` rewrites a line at which a step was found. docs/writing-edits.md describes each field."""

import re
from typing import Literal

import msgspec

from pytest_tfcompat.model.pattern import Argument, Shape

# `possible`: wherever the step is found, since the edit does no harm where it is not needed. `likely`: where it is
# found with at least medium confidence. `needed`: only where a run shows that the edit helps.
When = Literal["possible", "likely", "needed"]
SHIM = re.compile(r"(?<![\w.])shims\.(\w+)")


class Hunk(msgspec.Struct, frozen=True):
    """Whole lines of the user's code, from `line` on, and those that an edit puts in their place."""

    line: int
    old: tuple[str, ...]
    new: tuple[str, ...]


class Edit(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`Edit(rename={"lr": "learning_rate"})` turns `Adam(lr=0.1)` into `Adam(learning_rate=0.1)`.

    `name`, `replace` and the values of `arguments` are code, with placeholders such as `$owner` and `$value`.
    """

    only: tuple[Shape, ...] = ()  # The site must also have one of these shapes.
    at: tuple[Shape, ...] = ()  # The program's sites of these shapes are edited, and not the one that was found.
    when: When = "likely"
    needs_keras_2: bool = False
    name: str = ""  # in place of what is called, used, assigned to or defined
    replace: str = ""  # in place of the whole expression or assignment
    arguments: dict[Argument, str] = {}
    defaults: dict[Argument, str] = {}  # passed only where the call leaves them out
    literals: dict[Argument, dict[str, str]] = {}  # code in place of these strings, anywhere in an argument
    rename: dict[str, str] = {}
    keywords: tuple[str, ...] = ()  # for the arguments that are passed by position; "" leaves one so
    drop: tuple[Argument, ...] = ()
    first_layer: str = ""  # put before a layer, if that is the first of a Sequential
    suffix: dict[Argument, str] = {}  # for a file's name, wherever the scanned files spell it
    base: str = ""  # in place of the base of the class that the line is in
    parameter: str = ""  # which the function that the line is in must have, such as `training=None`
    decorator: str = ""  # for that function
    define: str = ""  # a function, class or statement that the file needs once, after its imports
    requires: str = ""  # a package that the project must add
    switch: Literal["", "1.x", "public-keras"] = ""  # The whole program needs this.

    @property
    def shims(self) -> list[str]:
        """The shims that its code names. Where it has `shims.Float$member`, only `Float` is given."""
        code = (self.name, self.replace, self.base, self.decorator, *self.arguments.values(), *self.defaults.values())
        return SHIM.findall(" ".join(code))
