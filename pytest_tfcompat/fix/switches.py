"""Edits to a whole program: staying on 1.x's behaviour or on Keras 2, and moving to tf-slim."""

import ast
import re
from collections.abc import Collection
from contextlib import suppress

from pytest_tfcompat.analysis.findings import Finding
from pytest_tfcompat.analysis.interpret.sites import Site
from pytest_tfcompat.analysis.interpret.values import BOTH
from pytest_tfcompat.analysis.patterns.symbols import paths_of
from pytest_tfcompat.analysis.scanner import Scanned
from pytest_tfcompat.fix import imports, slim
from pytest_tfcompat.fix.choosing import edits_for
from pytest_tfcompat.fix.code import Unfit
from pytest_tfcompat.fix.drafts import Drafts, Made

_SESSIONS = re.compile(
    r"tf\.(compat\.v1\.)?(\w*Session|placeholder|estimator\..*|train\.(Monitored\w*Session|Supervisor))"
)
_NOT_IN_V1 = ("tf.compat.", "tf.contrib", "tf.python.")
_TO_V1 = "A graph program gets 1.x's names from compat.v1."
AS_1X = "A graph program needs 1.x's behaviour, which is switched on once, before any tensor is made."
_ON_KERAS_2 = "Keras 2 is the package tf_keras, and tf.keras gives it only where TF_USE_LEGACY_KERAS is set."


def runs_a_graph(finding: Finding) -> bool:
    return any(map(_SESSIONS.fullmatch, paths_of(finding.site.target)))


def keep_1x(drafts: Drafts, graphs: Collection[str], findings: list[Finding], scanned: Scanned) -> bool:
    """Move each program that has one of the files `graphs` to compat.v1. Returns whether a file changed."""
    eager = {label for label in graphs if drafts[label].has_chosen_a_mode}
    programs = scanned.programs
    labels = [label for label in drafts.paths if any(programs.may_run_with(label, other) for other in graphs)]
    plain = (each for each in findings if _is_under(each, "tf.") and not _is_under(each, *_NOT_IN_V1))
    for label in {each.site.origin.file for each in plain}.intersection(labels):
        for cell, code in drafts[label].cells.items():
            drafts.attempt(Made(label, cell, _TO_V1), imports.through_compat_v1, code)
    has_moved = drafts.end_pass()
    cells = {label: drafts[label].first_cell for label in labels}
    for label, first in cells.items():
        draft, importers = drafts[label], programs.importers[label] - {label}
        is_imported = any(cells.get(other) is not None for other in importers)
        is_script = any("__main__" in code.text for code in draft.cells.values())
        is_set = label in eager or draft.has_chosen_a_mode
        if first is not None and not is_set and (is_script or not is_imported):
            drafts.attempt(Made(label, first, AS_1X), imports.switch_to_1x, draft.cells[first], draft.spelling)
    return drafts.end_pass() or has_moved


def keep_keras_2(drafts: Drafts) -> None:
    for label in drafts.paths:
        for cell, code in drafts[label].cells.items():
            drafts.attempt(Made(label, cell, _ON_KERAS_2), imports.to_tf_keras, code)
    drafts.end_pass()
    for label in drafts.paths:
        draft = drafts[label]
        if draft.first_cell is None or any(map(imports.asks_for_keras_2, draft.cells.values())):
            continue
        cell = next(cell for cell, code in draft.cells.items() if "import " in code.text)
        drafts.attempt(Made(label, cell, _ON_KERAS_2), imports.switch_to_keras_2, draft.cells[cell])
    drafts.end_pass()


def move_to_slim(drafts: Drafts, findings: list[Finding], scanned: Scanned) -> bool:
    """The whole program moves, since an arg_scope reaches only the functions of its own package."""
    findings = [each for each in findings if any(map(slim.new_name, paths_of(each.site.target)))]
    editable = {id(each.site) for each in findings if any(edits_for(each, scanned.matcher, scanned.symbols))}
    sites = (each.site for each in findings if id(each.site) not in editable and each.site.sides == BOTH)
    stuck = {site.origin.file for site in sites if not _is_import(drafts, site)}  # An unused import is removed.
    labels = [label for label in drafts.paths if any(scanned.programs.may_run_with(label, other) for other in stuck)]
    for make in (slim.moved, slim.repairs, slim.repairs):
        for label in labels:
            for cell, code in (draft := drafts[label]).cells.items():
                drafts.attempt(Made(label, cell, slim.REASON, edit=slim.EDIT), make, code, draft.spelling)
        drafts.end_pass()
    return bool(labels)


def _is_import(drafts: Drafts, site: Site) -> bool:
    with suppress(KeyError, Unfit):
        return isinstance(drafts[site.origin.file].cells[site.origin.cell].node_at(site.span), ast.alias)
    return False


def _is_under(finding: Finding, *prefixes: str) -> bool:
    return any(path.startswith(prefixes) for path in paths_of(finding.site.target))
