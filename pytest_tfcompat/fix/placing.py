"""One edit at one site: whether the code there names the thing itself, and what else the file then needs."""

import ast
import re
from collections.abc import Iterator

from pytest_tfcompat.analysis.findings import Finding
from pytest_tfcompat.analysis.interpret.paths import last_word
from pytest_tfcompat.analysis.interpret.sites import Site
from pytest_tfcompat.analysis.interpret.values import KerasIdentifier, Literal
from pytest_tfcompat.analysis.patterns.symbols import paths_of
from pytest_tfcompat.analysis.shims import shim_names
from pytest_tfcompat.fix import definitions, imports
from pytest_tfcompat.fix.applying import Rewriter
from pytest_tfcompat.fix.code import Code, Replacement, Unfit
from pytest_tfcompat.fix.drafts import Draft
from pytest_tfcompat.fix.spelling import Spelling
from pytest_tfcompat.model.edit import Edit


def placed(draft: Draft, finding: Finding, edit: Edit) -> list[Replacement]:
    site = finding.site
    code, member = draft.cells[site.origin.cell], last_word(next(iter(paths_of(site.target)), ""))
    found = _replacements(code, draft.spelling, finding, edit, member)
    only_defines = edit == Edit(
        only=edit.only, at=edit.at, when=edit.when, needs_keras_2=edit.needs_keras_2, define=edit.define
    )
    if found or only_defines:
        cells = [code for number, code in draft.cells.items() if number <= site.origin.cell]
        shims = (source for name in edit.shims for source in definitions.shim(name, member))
        earlier = (each.text for cell, some in draft.pending.items() if cell < site.origin.cell for each in some)
        coming = set(shim_names("\n".join(earlier)))
        for definition in filter(None, (*(each for each in shims if coming.isdisjoint(shim_names(each))), edit.define)):
            found += definitions.added(cells, draft.spelling, definition, site.span[0])
        if not site.is_import:
            draft.spelling.import_in_time("\n".join(each.text for each in found), code.tree, site.span[0])
    return found


def _replacements(code: Code, spelling: Spelling, finding: Finding, edit: Edit, member: str) -> list[Replacement]:
    site, node = finding.site, code.node_at(finding.site.span)
    if isinstance(node, ast.alias):
        return imports.moved(code, node, _named(edit, node)) if edit.name and not edit.shims else []
    if edit.switch:
        return []
    if isinstance(site.target, KerasIdentifier) and site.target.module == "optimizers":
        return _spelled_out(code, spelling, site.target, node)
    named, renames = getattr(node, "func", node), bool(edit.name) and "$name" not in edit.name
    is_base_call = isinstance(named, ast.Attribute) and named.attr == "__init__" and not (edit.name or edit.replace)
    has_no_name = is_base_call or member.startswith("__") or site.kind == "key"
    if isinstance(named, ast.Attribute) and not (has_no_name or named.attr in map(last_word, paths_of(site.target))):
        return []  # It is stored there under another name.
    if isinstance(named, ast.Name) and renames and finding.change.kind == "removed" and not edit.shims:
        return []  # Its import is edited instead.
    if isinstance(named, ast.Name) and renames and not spelling.is_a_library_name(named.id):
        return []  # A subclass, or a parameter.
    if edit == Edit(name=f"tf.{site.target}") and (moved := imports.from_tf_keras(code, node)):
        return moved
    return Rewriter(code, spelling, node, member).replacements(edit)


def _spelled_out(code: Code, spelling: Spelling, optimizer: KerasIdentifier, node: ast.AST) -> list[Replacement]:
    """`"adam"` becomes `tf.keras.optimizers.Adam()`, which the next pass edits."""
    given = [*node.args[:1], *(each.value for each in node.keywords)] if isinstance(node, ast.Call) else [node]
    texts = (each for each in given if isinstance(each, ast.Constant) and Literal(each.value) == optimizer.text)
    return [code.swap(text, spelling.of_code(f"{paths_of(optimizer)[0]}()")) for text in texts]


def _named(edit: Edit, alias: ast.alias) -> str:
    name = edit.name.replace("$member", last_word(alias.name))
    if not all(map(str.isidentifier, name.split("."))):
        raise Unfit
    return name


def unused_import(code: Code, spelling: Spelling, site: Site, spare: set[str] | None) -> list[Replacement]:
    node = code.node_at(site.span)
    local = (node.asname or node.name).partition(".")[0] if isinstance(node, ast.alias) else "*"
    is_unused = local not in (*spelling.used, "*") and (spare is None or local in spare)
    return imports.removed(code, node) if is_unused and isinstance(node, ast.alias) else []


def renamed_file(code: Code, old: str, new: str) -> Iterator[Replacement]:
    for node in ast.walk(code.tree):
        if isinstance(node, ast.Constant | ast.JoinedStr) and not isinstance(code.parents[node], ast.JoinedStr):
            start, end = code.bounds(node)
            if found := re.search(rf"(?<![\w.-]){re.escape(old)}(?=['\"]$)", code.text[start:end]):
                yield Replacement(start + found.start(), start + found.end(), new)
