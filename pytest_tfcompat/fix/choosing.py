"""The edits that may answer a finding, the best first: those of its step, and those that follow from the survey."""

import ast
from collections.abc import Iterator

from pytest_tfcompat.analysis.findings import Finding
from pytest_tfcompat.analysis.interpret.paths import V1, is_name, last_word
from pytest_tfcompat.analysis.interpret.values import AFTER, BEFORE, BOTH, KerasIdentifier, possible
from pytest_tfcompat.analysis.patterns.matching import Matcher
from pytest_tfcompat.analysis.patterns.symbols import Symbols, paths_of
from pytest_tfcompat.envs.matrix import release_of
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.edit import Edit
from pytest_tfcompat.model.pattern import Argument, Shape
from pytest_tfcompat.model.surface import ApiChange

# New names of arguments that mean the same. A successor that is known only by its position may not.
_SYNONYMS = {"dim": "axis", "dimension": "axis", "reduction_indices": "axis", "keep_dims": "keepdims"}


def findings_at(change: Change, edit: Edit, matcher: Matcher) -> list[Finding]:
    """The sites that an edit names with `at`, and that still lack it."""
    hits = ((shape, site) for shape in edit.at for site, _, _ in matcher.hits(shape) if site.origin.file)
    found = (Finding(change, site, shape, "low", for_edit=edit) for shape, site in hits)
    return [each for each in found if not (each.is_ignored or each.is_answered(matcher.programs))]


def is_usable(edit: Edit, symbols: Symbols) -> bool:
    release = release_of(symbols.end.version)
    lacks_keras_2 = edit.needs_keras_2 and release and release.tf_keras and not symbols.end.variant
    return edit.releases.include(symbols.end.version) and not lacks_keras_2


def edits_for(finding: Finding, matcher: Matcher, symbols: Symbols) -> Iterator[Edit]:
    """None for a downgrade, a guess, a line behind a version check, or a name that may be one of several."""
    site, by = finding.site, finding.found_by
    if symbols.start > symbols.end or site.sides != BOTH or site.guessed_for or site.is_ambiguous:
        return
    for edit in [finding.for_edit] if finding.for_edit else [edit for step in finding.steps for edit in step.edits]:
        shapes = [shape for shape in edit.only if matcher.fits(shape, site)]
        tested = [*shapes[:1], *([by] if isinstance(by, Shape) else [])]
        values = (matcher.values(site, each) for shape in tested for each in (*shape.equals, *shape.written))
        is_certain = all(len(list(possible(value))) == 1 for given in values for value in given)
        is_skipped = any(matcher.fits(shape, site) for group in edit.skip.values() for shape in group)
        if (shapes or not edit.only) and is_certain and is_usable(edit, symbols) and not is_skipped:
            yield edit
    paths = paths_of(site.target)
    if len(paths) != 1 or finding.for_edit or isinstance(site.target, KerasIdentifier):
        return
    # compat.v1 undoes only what came with 2.0.
    is_kept = by.about != "name" if isinstance(by, ApiChange) else any(each.release == (2, 0) for each in finding.steps)
    if is_kept and (kept := _under_compat_v1(paths[0], symbols)):
        yield Edit(name=kept)
    if isinstance(by, ApiChange):
        yield from _from_survey(by, paths[0], symbols)


def _under_compat_v1(path: str, symbols: Symbols) -> str:
    """The name under which 2.x keeps what `path` was in 1.x, if that is no longer `path` itself."""
    if symbols.start.version.major == 2 or not is_name(path) or path.startswith(("keras.", "tf.keras.", "tf.compat.")):
        return ""
    kept = symbols.entry(name := V1 + path.removeprefix("tf."), AFTER)
    return name if kept and not kept.raises and path not in kept.aliases else ""


def _from_survey(found: ApiChange, path: str, symbols: Symbols) -> Iterator[Edit]:
    old = next((entry.signature for name in found.subject.symbols if (entry := symbols.entry(name, BEFORE))), None)
    if found.about == "name" and found.replacement:
        if new := _moved(found, path, symbols):
            yield Edit(name=new)
    elif found.about == "argument" and _SYNONYMS.get(found.argument) == found.replacement:
        yield Edit(rename={found.argument: found.replacement})
    elif found.about == "position" and old and found.position is not None:
        names = [each.name for each in old.parameters.values() if each.position is not None]
        yield Edit(keywords=("",) * found.position + tuple(names[found.position :]))
    elif found.about in ("default", "required") and old and found.argument in old.parameters and not found.replacement:
        default = old.parameters[found.argument].default or ""
        if _is_literal(default):
            yield Edit(arguments={Argument(found.argument): default})


def _moved(found: ApiChange, path: str, symbols: Symbols) -> str:
    """`path` with the new name in place of the old, which may be only its start."""
    if "(" in path:
        is_member = found.replacement.rpartition(".")[0] == found.subject.symbol.rpartition(".")[0]
        is_whole = last_word(path) == last_word(found.subject.symbol)
        return f"$owner.{last_word(found.replacement)}" if is_member and is_whole else ""
    for spelling in (path, symbols.surveyed_name(path)):
        for name in found.subject.symbols:
            if f"{spelling}.".startswith(f"{name}."):
                new = found.replacement + spelling.removeprefix(name)
                entry = symbols.entry(new, AFTER)
                return "" if symbols.presence(new, AFTER) == "absent" or (entry and entry.raises) else new
    return ""


def _is_literal(text: str) -> bool:
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return False
    return True
