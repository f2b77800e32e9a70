"""The edit to a project's requirement on TensorFlow, in a requirements file or pyproject.toml."""

import re
from collections.abc import Iterable
from pathlib import Path

from pytest_tfcompat.model.setup import Setup

_SPECIFIER = r"(?:[ \t]*[<>=!~]=?=?[ \t]*[\w.*+]+(?:[ \t]*,(?=[ \t]*[<>=!~]))?)*"
_PACKAGE = rf"(?P<name>tensorflow(?:[-_][cg]pu)?|keras|tf[-_]keras)(?P<extras>\[[\w, -]*\])?(?P<pin>{_SPECIFIER})"
_IN_A_LIST = re.compile(rf"^(?P<open>[ \t]*){_PACKAGE}(?=[ \t]*(?:[;#]|\r?$))", re.I | re.M)
_IN_TOML = re.compile(rf"(?P<open>[\"']){_PACKAGE}(?=[ \t]*;|(?P=open))", re.I)
_ARRAY_OF_REQUIREMENTS = re.compile(r"""^[ \t]*dependencies[ \t]*=[ \t]*\[(?:"[^"]*"|'[^']*'|#.*|[^\]])*\]""", re.M)


def requirement_files(root: Path) -> list[Path]:
    return [path for path in (*sorted(root.glob("requirements*.txt")), root / "pyproject.toml") if path.is_file()]


def lists(text: str, package: str) -> bool:
    name = package.replace("-", "[-_.]")
    return bool(re.search(rf"""(^[ \t]*|["']){name}(?![\w.-])""", text, re.I | re.M))


def upgraded(path: Path, text: str, end: Setup, packages: Iterable[str] = ()) -> str:
    """`tensorflow-gpu==1.15.2` becomes `tensorflow[and-cuda]==2.22.*`. A pin of Keras goes, as TensorFlow picks it.

    `packages` are added before TensorFlow's line.
    """
    is_toml = path.suffix == ".toml"
    missing = [name for name in (*["tf-keras"] * bool(end.variant), *packages) if not lists(text, name)]
    missing += [f"{pin.package}=={pin.version}" for pin in end.pins if not lists(text, pin.package)]

    def rewrite(found: re.Match[str]) -> str:
        name, extras, pin = found["name"], found["extras"] or "", f"=={end.version.major}.{end.version.minor}.*"
        if pinned := end.pinned(name.lower()):
            return f"{found['open']}{name}{extras}=={pinned}"
        if name.lower() == "keras":
            return found["open"] + name + extras if end.version.release >= (2, 6) else found[0]
        if name.lower().endswith("gpu") and end.version.release >= (2, 12):
            name, extras = "tensorflow", "[and-cuda]" if end.version.release >= (2, 14) else ""
        head = found["open"]
        separator = f"{head}, {head}" if is_toml else ("\r\n" if "\r\n" in text else "\n") + head
        added = [each + pin * (each == "tf-keras") for each in missing if name.lower().startswith("tensorflow")]
        return head + separator.join([*added, name + extras + pin])

    if is_toml:
        return _ARRAY_OF_REQUIREMENTS.sub(lambda array: _IN_TOML.sub(rewrite, array[0]), text)
    return text if "--hash" in text else _IN_A_LIST.sub(rewrite, text)
