"""The edit to a project's requirement on TensorFlow, in a requirements file or pyproject.toml."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from tomlkit.exceptions import TOMLKitError

from pytest_tfcompat.model.setup import Setup

_TENSORFLOW = {"tensorflow", "tensorflow-cpu", "tensorflow-gpu", "tensorflow-macos", "tensorflow-intel"}
_IN_STEP = {"tf-keras", "tensorflow-text"}  # Each of their series is for that series of TensorFlow.
_LINE = re.compile(r"(?P<indent>[ \t]*)(?P<requirement>[^#\r\n]*?)(?P<rest>[ \t]*(?:#.*?)?)(?P<ending>\r?\n|$)")


def requirement_files(root: Path) -> list[Path]:
    return [path for path in (*sorted(root.glob("requirements*.txt")), root / "pyproject.toml") if path.is_file()]


def declared(path: Path, text: str) -> set[str]:
    """The normalised names of the packages that a file lists."""
    if path.suffix != ".toml":
        return _names(line["requirement"] for line in _LINE.finditer(text))
    document = _toml(text)
    poetry = (canonicalize_name(name) for table in _poetry_tables(document) for name in table)
    return {*poetry, *_names(entry for array in _arrays(document) for entry in array)}


def upgraded(path: Path, text: str, end: Setup, packages: Iterable[str] = ()) -> str:
    """`tensorflow-gpu==1.15.2` becomes `tensorflow[and-cuda]==2.22.*`. A pin of Keras goes, as TensorFlow picks it.

    `packages` are added beside TensorFlow, unless they are there. A file with hashes is left to its locking tool.
    """
    wanted = [*[f"tf-keras{_series(end)}"] * bool(end.variant), *packages]
    wanted += [f"{pin.package}=={pin.version}" for pin in end.pins]
    missing = [each for each in wanted if not _names([each]) <= declared(path, text)]
    if path.suffix == ".toml":
        return _in_toml(text, end, missing)
    return text if "--hash" in text else _in_a_list(text, end, missing)


def _in_a_list(text: str, end: Setup, missing: list[str]) -> str:
    def rewrite(line: re.Match[str]) -> str:
        added = (line["indent"] + each + newline for each in _taken(missing, line["requirement"]))
        return "".join([*added, line["indent"], _moved(line["requirement"], end), line["rest"], line["ending"]])

    newline = "\r\n" if "\r\n" in text else "\n"
    return _LINE.sub(rewrite, text)


def _in_toml(text: str, end: Setup, missing: list[str]) -> str:
    document = _toml(text)
    for array in _arrays(document):
        still_missing = list(missing)  # An extra or a group may be installed alone.
        for index, entry in list(enumerate(array)):
            if isinstance(entry, str):
                if (moved := _moved(entry, end)) != entry:
                    array[index] = moved
                for each in _taken(still_missing, entry):
                    array.append(each)
    for table in _poetry_tables(document):
        for name in list(table):
            _move_in_poetry(table, name, end)
            for added in map(Requirement, _taken(missing, name)):
                table[added.name] = str(added.specifier).removeprefix("==") or "*"
    return tomlkit.dumps(document) if document else text


def _move_in_poetry(table: Any, name: str, end: Setup) -> None:
    """An entry is a version, a table that has one, or a list of such tables."""
    if (text := _moved(f"{name}==0", end)) == f"{name}==0":
        return
    moved = Requirement(text)
    version = str(moved.specifier).removeprefix("==") or "*"
    if isinstance(table[name], str):
        table[name] = version
    for entry in table[name] if isinstance(table[name], list) else [table[name]]:
        if isinstance(entry, dict) and "version" in entry:
            entry["version"] = version
    if moved.name != name and moved.name not in table:
        table[moved.name] = table.pop(name)


def _moved(text: str, end: Setup) -> str:
    """One requirement as it should be. Its marker stays as it is written."""
    if (old := _parsed(text)) is None or old.url:
        return text
    name, written, extras, specifier = canonicalize_name(old.name), old.name, old.extras, _series(end)
    if pinned := end.pinned(name):
        specifier = f"=={pinned}"
    elif name == "keras" and end.version.release >= (2, 6):
        specifier = ""
    elif name == "tensorflow-gpu" and end.version.release >= (2, 12):
        written, extras = "tensorflow", {"and-cuda"} if end.version.release >= (2, 14) else set()
    elif name in ("tensorflow-macos", "tensorflow-intel") and end.version.release >= (2, 16):
        written = "tensorflow"
    elif name not in _TENSORFLOW | _IN_STEP:
        return text
    marker = re.search(r"[ \t]*;.*", text)
    return written + (f"[{','.join(sorted(extras))}]" if extras else "") + specifier + (marker[0] if marker else "")


def _series(end: Setup) -> str:
    return f"=={end.version.major}.{end.version.minor}.*"


def _taken(missing: list[str], beside: str) -> list[str]:
    """All that is missing, once, if `beside` is TensorFlow."""
    if _names([beside]).isdisjoint(_TENSORFLOW):
        return []
    taken, missing[:] = list(missing), []
    return taken


def _parsed(text: object) -> Requirement | None:
    with suppress(InvalidRequirement):
        return Requirement(text) if isinstance(text, str) and text else None
    return None


def _names(requirements: Iterable[object]) -> set[str]:
    return {canonicalize_name(each.name) for each in map(_parsed, requirements) if each}


def _toml(text: str) -> Any:
    """Empty for a file that is not TOML, which the project's own tools will report."""
    with suppress(TOMLKitError):
        return tomlkit.parse(text)
    return {}


def _arrays(document: Any) -> Iterator[Any]:
    project = _table(document, "project")
    groups = _table(project, "optional-dependencies"), _table(document, "dependency-groups")
    arrays = (project.get("dependencies"), *(array for group in groups for array in group.values()))
    return (array for array in arrays if isinstance(array, list))


def _poetry_tables(document: Any) -> Collection[Any]:
    poetry = _table(_table(document, "tool"), "poetry")
    groups = (_table(group, "dependencies") for group in _table(poetry, "group").values())
    return [_table(poetry, "dependencies"), _table(poetry, "dev-dependencies"), *groups]


def _table(parent: Any, key: str) -> Any:
    return found if isinstance(parent, dict) and isinstance(found := parent.get(key), dict) else {}
