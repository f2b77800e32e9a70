"""A project with edits that are not yet written, laid out in a temporary folder so that it can be run."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from pytest_tfcompat.errors import CouldNotRun, TfcompatError
from pytest_tfcompat.run.workspace import project_root
from pytest_tfcompat.sources.program.layout import Filler, counterpart, surround
from pytest_tfcompat.sources.program.old_code import OldCode


@contextmanager
def in_edited_copy(contents: Mapping[Path, bytes]) -> Iterator[OldCode]:
    """Makes the copy's counterpart the working folder. `contents` are the edited files, by their paths."""
    folder = Path.cwd()
    project = project_root(folder)
    if outside := [path for path in contents if not path.is_relative_to(project)]:
        raise TfcompatError(
            f"{outside[0]} lies outside {project}, so its edits cannot be tried. Run fix from above it."
        )
    with tempfile.TemporaryDirectory(prefix="tfcompat-edited-", ignore_cleanup_errors=True) as top:
        scratch = Path(top).resolve()
        root, inner = counterpart(project, scratch), counterpart(folder, scratch)
        try:
            for path, data in contents.items():  # First, so that nothing is written through a link to an original.
                (copy := root / path.relative_to(project)).parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(data)
                copy.chmod(path.stat().st_mode if path.exists() else 0o644)
            inner.mkdir(parents=True, exist_ok=True)
            Filler({scratch}, takes_code=True).fill(project, root)
            surround(root, inner, project, scratch)
        except OSError as error:
            raise CouldNotRun(f"Cannot copy {project} to {scratch}: {error.strerror} ({error.filename}).") from None
        os.chdir(inner)
        try:
            yield OldCode("", project, root, inner, "", ())
        finally:
            os.chdir(folder)
