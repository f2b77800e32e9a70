"""An import of what is gone is removed, once nothing uses it."""

import ast
from collections.abc import Iterator

from pytest_tfcompat.analysis.findings import Finding
from pytest_tfcompat.fix import imports
from pytest_tfcompat.fix.model import Fix, Skipped, TextEdit, Unfit
from pytest_tfcompat.fix.parsed import local_name
from pytest_tfcompat.fix.project import Project
from pytest_tfcompat.fix.rules.answers import answer


def removed(finding: Finding, project: Project) -> Iterator[Fix | Skipped]:
    def parts() -> list[TextEdit]:
        code, alias = project.node(finding.site)
        if not isinstance(alias, ast.alias) or alias.name == "*" or project.file(label).mentions(local_name(alias)):
            raise Unfit("What it imports is gone, and the file still uses it.")
        if (label, local_name(alias)) in project.scanned.exported:
            raise Unfit("What it imports is gone, and another file takes it from this one.")
        if project.copy.paths[label].name == "__init__.py":
            raise Unfit("What it imports is gone, and may be part of the package's interface.")
        return imports.removed(code, alias)

    label = finding.site.origin.file
    if finding.site.is_import and finding.change.kind == "removed" and finding.is_likely:
        yield answer(finding, project, "unused import", parts)
