"""A project's settings: `[tool.tfcompat]` in pyproject.toml, or the top level of tfcompat.toml."""

import difflib
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import msgspec

from pytest_tfcompat.envs.naming import EnvSpec, parse_list
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.files import read_toml
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.comparison import Kind, parse_kinds
from pytest_tfcompat.model.explanation import Impact, parse_impacts
from pytest_tfcompat.model.subject import Subject

KEYS = ("envs", "paths", "with", "timeout", "fail-on", "impact", "accept")


class InvalidConfig(TfcompatError):
    pass


class Config(msgspec.Struct, frozen=True, kw_only=True):
    """`root` is the folder of the file that was read, or the working folder. Paths are relative to it."""

    root: Path
    envs: tuple[EnvSpec, ...] = ()
    paths: tuple[Path, ...] = ()
    requirements: tuple[str, ...] = ()
    timeout: float | None = None
    fail_on: frozenset[Kind] | None = None
    impacts: frozenset[Impact] | None = None
    accept: dict[str, str] = {}  # a change's id, or a pattern with *, and the reason

    def mark_accepted(self, changes: Iterable[Change]) -> list[Change]:
        """`changes`, with the reason filled in on those that the project has accepted."""
        return [
            msgspec.structs.replace(change, accepted=reason)
            if (reason := self.reason_to_accept(change.subject))
            else change
            for change in changes
        ]

    def reason_to_accept(self, subject: Subject) -> str:
        """What a program's run shows is the same change in a script and in any test, whichever id was accepted."""
        for key, why in self.accept.items():
            if any(fnmatchcase(name, key.replace("[", "[[]")) for name in (subject.id, subject.short_id) if name):
                return why
            if subject.short_id == subject.id and key.endswith(f"::{subject.id}"):
                return why
        return ""


def load_config(folder: Path | None = None) -> Config:
    """The nearest settings at or above `folder`, which defaults to the working folder."""
    start = folder or Path.cwd()
    for root in (start, *start.parents):
        for path in (root / "tfcompat.toml", root / "pyproject.toml"):
            if not path.is_file():
                continue
            document = read_toml(path)
            tool = document.get("tool")
            table = tool.get("tfcompat") if isinstance(tool, dict) else None
            if table is None and path.name == "tfcompat.toml":
                table = document
            if table is not None:
                try:
                    return _parse(table, root)
                except TfcompatError as error:
                    raise InvalidConfig(f"{path}: {error}") from None
        if (root / ".git").exists():
            break
    return Config(root=start)


def _parse(written: Any, root: Path) -> Config:
    if not isinstance(written, dict):
        raise InvalidConfig("tfcompat must be a table. Write [tool.tfcompat] on a line of its own.")
    if "\N{REPLACEMENT CHARACTER}" in repr(written):
        raise InvalidConfig("a setting is not UTF-8 text. Save the file as UTF-8.")
    table = {key.lower().replace("_", "-"): value for key, value in written.items()}
    for key in table.keys() - KEYS:
        hint = "".join(f" Did you mean {near!r}?" for near in difflib.get_close_matches(key, KEYS, 1))
        raise InvalidConfig(f"{key!r} is not a setting.{hint} The settings are {', '.join(KEYS)}.")
    timeout = table.get("timeout")
    if timeout is not None and (type(timeout) not in (int, float) or not 0 < timeout < float("inf")):
        raise InvalidConfig(f"timeout is {timeout!r}. Give a number of seconds above 0, without quotes.")
    accept = table.get("accept", {})
    if not isinstance(accept, dict) or not all(isinstance(why, str) and why.strip() for why in accept.values()):
        raise InvalidConfig('accept must give a reason for each change. Write it as a table: "CHANGE ID" = "why".')
    envs = ",".join(_texts(table, "envs"))
    return Config(
        root=root,
        envs=tuple(parse_list(envs)) if envs else (),
        paths=tuple(root / path.strip().replace("\\", "/") for path in _texts(table, "paths")),
        requirements=tuple(str(root / text) if text.startswith(".") else text for text in _texts(table, "with")),
        timeout=timeout,
        fail_on=parse_kinds(",".join(_texts(table, "fail-on"))) if "fail-on" in table else None,
        impacts=parse_impacts(",".join(_texts(table, "impact"))) if "impact" in table else None,
        accept=accept,
    )


def _texts(table: dict[str, Any], key: str) -> list[str]:
    value = table.get(key, [])
    items = value if isinstance(value, list) else [value]
    for item in items:
        if key == "envs" and isinstance(item, float):
            raise InvalidConfig(
                f"envs has the number {item}. Put releases in quotes: unquoted, TOML reads 2.10 as the number 2.1."
            )
        if not isinstance(item, str):
            raise InvalidConfig(f"{key} has {item!r}. Give text in quotes, or a list of such.")
    return items
