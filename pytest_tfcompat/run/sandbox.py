"""Choosing the workspace that protects the user's files best on this system."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pytest_tfcompat.envs.cache import Progress
from pytest_tfcompat.errors import CouldNotRun, TfcompatError
from pytest_tfcompat.run.copying import Landlocked, Unguarded
from pytest_tfcompat.run.overlay import Overlay
from pytest_tfcompat.run.workspace import Workspace

VARIABLE = "TFCOMPAT_SANDBOX"
CHOICES = ("auto", "overlay", "landlock", "none")


@contextmanager
def open_workspace(folder: Path, progress: Progress) -> Iterator[Workspace]:
    """For code that is run from `folder`. It is left unguarded only on request."""
    wanted = os.environ.get(VARIABLE, "").strip().lower() or "auto"
    if wanted not in CHOICES:
        raise TfcompatError(f"{VARIABLE} is {wanted!r}. Choose from {', '.join(CHOICES)}.")
    with tempfile.TemporaryDirectory(prefix="tfcompat-", ignore_cleanup_errors=True) as top:
        scratch = Path(top).resolve()
        workspace: Workspace
        if wanted in ("auto", "overlay") and (overlay := Overlay(folder, scratch)).is_possible():
            workspace = overlay
        elif wanted in ("auto", "landlock") and Landlocked.is_possible(folder):
            workspace = Landlocked(folder, scratch)
        elif wanted == "none":
            workspace = Unguarded(folder, scratch)
            progress(Unguarded.WARNING)
        elif wanted == "auto":
            raise CouldNotRun(
                "This system cannot isolate your command, which would run several times and could change your files "
                "each time. Use Linux with user namespaces or Landlock (6.2 or later). Or, if the command changes "
                f"nothing outside the project that you would miss, set {VARIABLE}=none."
            )
        else:
            raise CouldNotRun(f"{VARIABLE} asks for {wanted}, which this system does not offer here. Unset it.")
        with closing(workspace):
            yield workspace
