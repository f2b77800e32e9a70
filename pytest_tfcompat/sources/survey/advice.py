"""What to write instead, where no rewrite was run: from matrix/advice.toml, or else derived from the records."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import combinations, islice

import msgspec

from pytest_tfcompat import files
from pytest_tfcompat.envs.matrix import describe
from pytest_tfcompat.model.explanation import Explanation, Rewrite
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.model.surface import companion_of
from pytest_tfcompat.sources.cases.options import read_edits
from pytest_tfcompat.sources.survey.api import V1, Api, plain_name
from pytest_tfcompat.wording.releases import short_label

NONE_KNOWN = "No replacement is known."
_ASK_FOR_A_MEMBER = "`tfcompat scan` says what became of each member that your code uses."
_MOST_SEARCHED = 100  # names in a removed module, for examples of where they went
_TITLES = {"numpy": "NumPy", "protobuf": "protobuf", "h5py": "h5py"}


class Written(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An entry of advice.toml, whose head explains it."""

    use: tuple[str, ...] = ()
    how: str = ""
    edits: object = None

    def __str__(self) -> str:
        return f"Use {' or '.join(self.use)}. {self.how}".strip() if self.use else self.how


class _Entry(Written, frozen=True, kw_only=True):
    names: tuple[str, ...] = msgspec.field(name="for")


@cache
def _texts_by_quoted_name() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for text in files.read_text(files.shipped("matrix") / "advice.toml").split("[[advice]]")[1:]:
        for name in set(re.findall(r'"([\w.*()]+)(?=")', text)):
            found.setdefault(name, []).append(text)
    return found


@cache
def _entry_for(key: str) -> Written | None:
    """Only the entries that mention `key` are parsed: the whole file would add a tenth to the time of a small scan."""
    entries = (msgspec.toml.decode(text, type=_Entry) for text in _texts_by_quoted_name().get(key, ()))
    return next((entry for entry in entries if key in entry.names), None)


def explanation(
    name: str, start: Setup, end: Setup, advice: str, cause: str = "", fixes: tuple[Rewrite, ...] = ()
) -> Explanation:
    """A change to NumPy, protobuf or h5py has that package as its cause."""
    if (package := companion_of(name)) is None:
        return Explanation(cause=cause, advice=advice, fixes=fixes)
    old, new = (f"{describe(env).packages.get(package, 'none')} with {short_label(env)}" for env in (start, end))
    return Explanation(
        package=package, cause=f"{_TITLES[package]} moves from {old} to {new}.", advice=advice, fixes=fixes
    )


def written(api: Api, name: str, start: Setup, end: Setup, argument: str = "") -> Written | None:
    """The first entry for `name`, or for its `argument`, that recommends nothing which `end` lacks."""
    suffix = f"({argument})" if argument else ""
    spellings = list(dict.fromkeys(map(plain_name, _spellings(api, name, start))))
    for key, leaf in _keys(spellings):
        if entry := _entry_for(key + suffix):
            use = tuple(found for each in entry.use if is_usable(api, found := each.replace("*", leaf), end))
            use = use[:1] if "*" in "".join(entry.use) else use
            if name.startswith("keras."):  # Such code need not have imported TensorFlow.
                use = tuple(each[3:] if each[:3] == "tf." and is_usable(api, each[3:], end) else each for each in use)
            if use or not entry.use:
                return msgspec.structs.replace(entry, use=use)
    return None


def with_written_edits(
    step: Explanation, api: Api, name: str, start: Setup, end: Setup, argument: str = ""
) -> Explanation:
    entry = written(api, name, start, end, argument)
    return msgspec.structs.replace(step, edits=read_edits(entry.edits)) if entry and entry.edits else step


def is_usable(api: Api, recommended: str, env: Setup) -> bool:
    """Whether `env` has a name, or for `name(argument)` has it with that argument."""
    name, _, argument = recommended.removesuffix(")").partition("(")
    entry = api.entry(name, env)
    return entry is not None and not entry.raises and (not argument or bool(entry.accepts(argument)))


def _spellings(api: Api, name: str, env: Setup) -> Iterator[str]:
    """The name and its aliases; then the same of the base classes that it, or the class that it is in, has."""
    parent, _, member = name.rpartition(".")
    for owner, rest in ((name, ""), (parent, f".{member}")):
        entry = api.entry(owner, env)
        for each in (owner, *entry.bases) if entry else (owner,):
            found = api.entry(each, env)
            yield from (alias + rest for alias in (each, *(found.aliases if found else ())))


def _keys(spellings: list[str]) -> Iterator[tuple[str, str]]:
    """The keys that may have advice, most specific first, each with what a `*` in it stands for."""
    yield from ((each, "") for each in spellings)
    parts = spellings[0].split(".")
    yield f"{spellings[0]}.*", ""
    for kept in range(len(parts) - 1, 0, -1):
        yield ".".join([*parts[:kept], "*"]), ".".join(parts[kept:])


def for_removed_name(api: Api, name: str, start: Setup, end: Setup) -> tuple[str | None, str]:
    """The name that the same object has on `end`, if it has one, and any further advice."""
    new, entry = api.new_name(name, start, end), written(api, name, start, end) or Written()
    twin = api.entry(new, end) if new else None
    if twin and entry.use and entry.use[0] in (new, *twin.aliases):
        return entry.use[0], entry.how  # The better of an object's names, as float64 is to double.
    if new and not (companion_of(name) and str(entry)):  # np.int and np.long were one object, and are not now.
        return new, str(entry) if entry.use else ""
    if entry.use:
        return None, str(entry)
    return None, _derived(api, name, start, end) or entry.how or _none_known(api, name, start)


def _none_known(api: Api, name: str, start: Setup) -> str:
    is_module = (entry := api.entry(name, start)) and entry.kind == "module"
    return f"No replacement is known for the module as a whole. {_ASK_FOR_A_MEMBER}" if is_module else NONE_KNOWN


def _derived(api: Api, name: str, start: Setup, end: Setup) -> str:
    entry = api.entry(name, start)
    if entry is None or entry.kind != "module":
        twin = namesake(api, name, start, end)
        return f"Try {twin}. It has the same name, but is not the same object: check its arguments." if twin else ""
    # An example says something about its own member alone, so it names that member.
    inside = (each.removeprefix(f"{name}.") for each in islice(api.contents(name, start), _MOST_SEARCHED))
    members = (member for member in inside if "." not in member and not member.startswith("_"))
    moves = ((member, api.new_name(f"{name}.{member}", start, end)) for member in members)
    examples = [*islice((f"{member} is {new}" for member, new in moves if new), 3)]
    return f"Each member has its own replacement, or none: {', '.join(examples)}." if examples else ""


def namesake(api: Api, name: str, start: Setup, end: Setup) -> str | None:
    """A public name that only lacks some modules of this one, as tf.keras.layers.Rescaling lacks `experimental`."""
    root, *modules, leaf = name.replace(V1, "tf").split(".")
    old, owner = api.entry(name, start), api.entry(name.rpartition(".")[0], start)
    if old is None or old.kind not in ("class", "function") or (owner and owner.kind == "class"):
        return None
    # A function straight under tf, such as tf.repeat for tf.contrib.slim.repeat, is most likely something else.
    for count in range(len(modules) - 1, 0 if root == "tf" else -1, -1):
        for kept in combinations(modules, count):
            found = api.table.get(candidate := ".".join([root, *kept, leaf]), end)
            if found and found.kind == old.kind and is_usable(api, candidate, end):
                return candidate
    return None
