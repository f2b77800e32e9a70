"""The requirement on TensorFlow that a run of the tests supports."""

from collections.abc import Iterator

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from pytest_tfcompat.envs.matrix import releases
from pytest_tfcompat.model.grid import Column, Requirement
from pytest_tfcompat.model.setup import TF_KERAS, Setup

_FIRST_WITH_KERAS_3 = Version("2.16")


def requirements(columns: list[Column]) -> list[Requirement]:
    """One for TensorFlow as it comes, and one for tf-keras if that passes somewhere. Pre-releases have no say."""
    run = [(column.setup, column) for column in columns if column.setup and not column.setup.version.is_prerelease]
    found = []
    for variant in ("", TF_KERAS):
        passes: dict[Version, bool] = {}
        has_changed = False  # A later release that agrees with a changed one has that change too.
        for env, column in run:
            on_line = env.variant == variant or (not env.variant and env.version < _FIRST_WITH_KERAS_3)
            if on_line and (column.passes or column.fails):
                has_changed = has_changed or column.has_changed
                passes[env.version] = passes.get(env.version, True) and column.passes and not has_changed
        if any(passes.get(env.version) for env, _ in run if env.variant == variant):
            found.append(_requirement(passes, variant))
    return found


def _requirement(passes: dict[Version, bool], variant: str) -> Requirement:
    specifier = ",".join(_clauses(passes))
    run, allowed = {_series(version) for version in passes}, SpecifierSet(specifier)
    assumed = [
        Setup(each.version, variant if each.tf_keras else "")
        for each in releases()
        if each.series not in run and each.version in allowed
    ]
    return Requirement(f"tensorflow{specifier}", variant, assumed)


def _clauses(passes: dict[Version, bool]) -> Iterator[str]:
    """A series is named whole, unless its patches disagree."""
    good = sorted(version for version in passes if passes[version])
    bad = sorted(version for version in passes if not passes[version])
    first, last = good[0], good[-1]
    yield f">={first if any(one < first and _series(one) == _series(first) for one in bad) else _series(first)}"
    yield from dict.fromkeys(
        f"!={one}" if _series(one) in map(_series, good) else f"!={_series(one)}.*" for one in bad if first < one < last
    )
    later = [each.series for each in releases() if each.version.release[:2] > last.release[:2]]
    if patches := [one for one in bad if one > last and _series(one) == _series(last)]:
        yield f"<{patches[0]}"
    elif later or (bad and bad[-1] > last):
        yield f"<{later[0] if later else f'{last.major}.{last.minor + 1}'}"


def _series(version: Version) -> str:
    return Setup(version).series
