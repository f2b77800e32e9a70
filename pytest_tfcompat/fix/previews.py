"""For each finding of a scan, the edit that would answer it alone."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from pytest_tfcompat.analysis.discovery import SourceFiles
from pytest_tfcompat.analysis.scanner import Scanned
from pytest_tfcompat.fix.hunks import hunks_of
from pytest_tfcompat.fix.model import Fix, Location
from pytest_tfcompat.fix.project import Project
from pytest_tfcompat.fix.rules import fixes_for, in_order_of_answering
from pytest_tfcompat.fix.scope import EditScope
from pytest_tfcompat.fix.working_copy import WorkingCopy
from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.edit import Hunk


def with_edits(changes: list[Change], scanned: Scanned, files: SourceFiles, labels: Collection[str]) -> list[Change]:
    """`changes`, of which those in the files `labels` have their edit, if one is safe where the finding is true."""
    project = Project(WorkingCopy.of(files), scanned, scanned.findings, EditScope(list(map(Path, files.labels))))
    shown = set(labels)
    edits: dict[tuple[str, Location], tuple[Hunk, ...]] = {
        (each.subject.id, Location(each.file, each.cell, each.line)): ()
        for each in changes
        if each.file in shown and not each.accepted
    }
    for finding in in_order_of_answering(scanned.findings):
        if edits.get(key := (finding.change.subject.id, Location.of(finding.site))) == ():
            answers = fixes_for(finding._replace(confidence="high", penalty=0), project)
            safe = (hunks_of(each, project) for each in answers if isinstance(each, Fix) and each.is_safe)
            edits[key] = next(filter(None, safe), ())
    found = (edits.get((each.subject.id, Location(each.file, each.cell, each.line))) for each in changes)
    return [replace(each, edit=edit) if edit else each for each, edit in zip(changes, found, strict=True)]
