"""Git in the copies that code runs in: a `.git` that works there, and the files of a revision.

A copy's `.git` is what `git worktree` makes, except that the repository is not told of it. It has a HEAD and an index
of its own, and reads the objects, tags and settings of the original.
"""

import os
import shutil
import subprocess
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pytest_tfcompat.errors import TfcompatError

# A hook sets these for the repository that it runs in.
_OF_THE_CALLER = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_PLAIN = (f"core.hooksPath={os.devnull}", "core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=false")
_SUBMODULE = "160000 "


class GitFailed(TfcompatError):
    """Its message is git's last line."""


@dataclass(frozen=True)
class Revision:
    """A commit of the repository whose working tree is `top`."""

    top: Path
    commit: str

    @classmethod
    def named(cls, name: str, folder: Path) -> "Revision":
        commit = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        return cls(Path(_git(folder, "rev-parse", "--show-toplevel")).resolve(), commit)

    def changed_beside(self, project: Path) -> set[Path]:
        """The files and folders around `project`, such as a monorepo's `../common`, that may have changed since."""
        changed = (self.top / name for name in _names(self.top, "diff-index", "--name-only", "-z", self.commit, "--"))
        return {
            next(part for part in (path, *path.parents) if part.parent in project.parents)
            for path in changed
            if not path.is_relative_to(project)
        }

    def check_out(self, copy: Path, parts: Collection[Path]) -> set[Path]:
        """Write what the commit has in `parts` to `copy`, which stands for `top`. Returns the files tracked now."""
        _attach(self.top, copy)
        _git(copy, "update-ref", "--no-deref", "HEAD", self.commit)
        _git(copy, "read-tree", self.commit)  # All of it, since a .gitattributes above a part applies to it.
        paths = [str(part.relative_to(self.top)) for part in parts]
        listed = _names(copy, "ls-files", "--stage", "-z", "--", *paths)
        stored = {name: about for about, _, name in (entry.partition("\t") for entry in listed)}
        _git(copy, "checkout-index", "--index", "-z", "--stdin", given="".join(f"{name}\0" for name in stored))
        tracked = {self.top / name for name in _names(self.top, "ls-files", "--recurse-submodules", "-z", "--", *paths)}
        for name, about in stored.items():
            if about.startswith(_SUBMODULE):
                tracked |= _check_out_submodule(self.top / name, about.split()[1], copy / name)
        return {path for path in tracked if path.is_file()}


def top_of(folder: Path) -> Path:
    """The nearest folder at or above `folder` that holds a repository, or else `folder`."""
    return next((top for top in (folder, *folder.parents) if os.path.exists(top / ".git")), folder)


def lend_git(original: Path, copy: Path) -> None:
    """If `original` is the top of a working tree and `copy` is not yet, give `copy` its branch and its index."""
    if not os.path.exists(original / ".git") or os.path.lexists(copy / ".git"):
        return
    try:
        _attach(original, copy)
        theirs = Path(_git(original, "rev-parse", "--absolute-git-dir"))
        for index in (*theirs.glob("index"), *theirs.glob("sharedindex.*")):
            shutil.copy(index, copy / ".git")
        with suppress(GitFailed):
            _git(copy, "symbolic-ref", "HEAD", _git(original, "symbolic-ref", "HEAD"))
            return
        _git(copy, "update-ref", "--no-deref", "HEAD", _git(original, "rev-parse", "HEAD"))
    except GitFailed:  # Then git does not work in the original either.
        shutil.rmtree(copy / ".git", ignore_errors=True)


def _check_out_submodule(folder: Path, commit: str, copy: Path) -> set[Path]:
    """One that is not checked out in the working tree stays empty."""
    if not os.path.exists(folder / ".git"):
        if any(folder.rglob("*.py")):
            raise GitFailed(f"{folder} was a submodule then, and is none now")
        return set()
    try:
        revision = Revision.named(commit, folder)
    except GitFailed:
        raise GitFailed(f"the submodule {folder} lacks its commit {commit[:7]}, so run `git fetch` there") from None
    return revision.check_out(copy, [revision.top])


def _attach(original: Path, copy: Path) -> None:
    common = (original / _git(original, "rev-parse", "--git-common-dir")).resolve()
    (copy / ".git/reftable").mkdir(parents=True)  # where HEAD is kept, in a repository of that format
    (copy / ".git/commondir").write_bytes(os.fsencode(common) + b"\n")
    (copy / ".git/HEAD").write_bytes(b"ref: refs/heads/unborn\n")


def _names(folder: Path, *words: str) -> list[str]:
    return _git(folder, *words).split("\0")[:-1]


def _git(folder: Path, *words: str, given: str = "") -> str:
    unset = _OF_THE_CALLER if os.path.exists(top_of(folder) / ".git") else ()
    variables = {name: value for name, value in os.environ.items() if name not in unset}
    variables |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}
    command = ["git", *(word for setting in _PLAIN for word in ("-c", setting)), *words]
    try:
        done = subprocess.run(command, cwd=folder, env=variables, input=os.fsencode(given), capture_output=True)
    except FileNotFoundError:
        raise GitFailed("git is not installed") from None
    if done.returncode:
        raise GitFailed(done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2])
    return os.fsdecode(done.stdout).removesuffix("\n")
