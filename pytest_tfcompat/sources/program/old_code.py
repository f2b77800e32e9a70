"""`--old-code`: a git revision or a folder, laid out in a temporary folder as the project would be."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_tfcompat import files
from pytest_tfcompat.envs.extras import Extras
from pytest_tfcompat.errors import CouldNotRun, TfcompatError
from pytest_tfcompat.model.source_map import SourceMap
from pytest_tfcompat.run.copying import LEFT_OUT, is_tooling
from pytest_tfcompat.run.workspace import MAX_LINKS_BESIDE, entries, project_root
from pytest_tfcompat.sources.program.memory import Memory, stamp_of
from pytest_tfcompat.sources.program.origins import Origins, trace_origins

# Small files are copied, so that the old code may write to them under any sandbox. The rest is linked.
_MAX_COPIED_BYTES = 2**27
_MAX_COPIED_ENTRIES = 2_000  # in one folder
_CODE = re.compile(r".*\.(py|ipynb)|.*requirements.*\.txt|pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|.*\.lock")
_PATH_ELSEWHERE = re.compile(r"""(?:^|["'=])((?:~|\.\.)?/[\w.-][^"'\s{}%*]*)""")


@dataclass(frozen=True)
class OldCode:
    """`root` stands for the user's `project`, and `folder` for the working folder. `borrowed` is the data added."""

    name: str
    project: Path
    root: Path
    folder: Path
    identity: str
    borrowed: tuple[Path, ...]

    def redirect(self, text: str) -> str:
        """`text`, with each absolute path into the project leading into the old code instead."""
        return re.sub(rf"(?<![^\s=:]){re.escape(str(self.project))}(?![^/:\s])", lambda _: str(self.root), text)

    def extras(self, asked: Extras) -> Extras:
        """The old code's own version of each requirements file, where it has one."""
        pairs = ((Path(self.redirect(str(file.absolute()))), file) for file in asked.files)
        found = tuple(old if old.is_file() else new for old, new in pairs)
        return replace(
            asked, requirements=tuple(map(self.redirect, asked.requirements)), files=found, folder=self.folder
        )

    def origins(self, source_map: SourceMap | None) -> Origins:
        return trace_origins(_sources(self.root), _sources(self.project), source_map)

    def memory(self, words: Collection[str], fresh: bool) -> Memory | None:
        """None if the data is too much to check for changes."""
        texts = [*words, *_sources(self.root).values()]
        named = {os.path.abspath(os.path.expanduser(path)) for text in texts for path in _PATH_ELSEWHERE.findall(text)}
        wide = (self.project, *self.project.parents, Path.home(), Path(tempfile.gettempdir()), Path("/dev/null"))
        outside = tuple(path for path in sorted(map(Path, named)) if path not in wide)
        return Memory(self.identity + data, outside, fresh) if (data := stamp_of(self.borrowed)) else None


@contextmanager
def open_old_code(given: str, folder: Path, ignored: Collection[Path] = ()) -> Iterator[OldCode]:
    """`given` is a folder if one exists, and else a revision. `ignored` files, such as the report, are no data."""
    project = project_root(folder)
    with tempfile.TemporaryDirectory(prefix="tfcompat-old-", ignore_cleanup_errors=True) as scratch:
        root = Path(scratch).resolve() / "beside" / project.name
        root.mkdir(parents=True)
        source = Path(os.path.expanduser(given)).resolve()
        skipped = {*(path.resolve() for path in ignored), Path(scratch).resolve()}
        inner = folder.relative_to(project)
        try:
            if given and source.is_dir():
                if source in (project, folder):
                    raise TfcompatError(f"--old-code {given} is the working tree itself. Name a revision or a copy.")
                start = root if (source / inner).is_dir() else root / inner
                own = Filler(skipped | {project}, takes_code=True).fill(source, start)
                name, identity, skipped = given, f"{source} {stamp_of(own)}", skipped | {source}
            else:
                commit, tracked = _check_out(given, project, root, Path(scratch, "index"))
                name, identity, skipped = f"{given} ({commit[:7]})", f"{project} {commit}", skipped | tracked
            borrowed = Filler(skipped, takes_code=False).fill(project, root)
            (root / inner).mkdir(parents=True, exist_ok=True)
            if project_root(root / inner) != root:
                (root / "tfcompat.toml").touch()
            for entry in entries(
                source.parent if source.is_dir() and project not in source.parents else project.parent
            )[:MAX_LINKS_BESIDE]:
                if entry.name != root.name:
                    (root.parent / entry.name).symlink_to(entry)
        except OSError as error:
            raise CouldNotRun(
                f"Cannot lay out the old code in {scratch}: {error.strerror} ({error.filename})."
            ) from None
        yield OldCode(
            name, project, root, root / inner, hashlib.sha256(os.fsencode(identity)).hexdigest(), tuple(borrowed)
        )


def _check_out(revision: str, project: Path, root: Path, index: Path) -> tuple[str, set[Path]]:
    """Write the revision's files through an index of our own. Returns its commit, and the files that git tracks now."""

    def git(*words: str, **variables: str) -> str:
        environment = os.environ | variables | {"GIT_OPTIONAL_LOCKS": "0"}
        done = subprocess.run(["git", *words], cwd=project, env=environment, capture_output=True, check=True)
        return os.fsdecode(done.stdout)

    try:
        commit = git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()
        tracked = {project / name for name in git("ls-files", "-z").split("\0") if (project / name).is_file()}
        tree = f"{commit}:{git('rev-parse', '--show-prefix').rstrip()}"
        ours = {"GIT_DIR": git("rev-parse", "--absolute-git-dir").rstrip("\n"), "GIT_WORK_TREE": str(root)}
        plain = (
            "-C",
            str(root),
            "-c",
            "core.hooksPath=" + os.devnull,
            "-c",
            "core.splitIndex=false",
            "-c",
            "core.sparseCheckout=false",
        )
        git(*plain, "read-tree", tree, GIT_INDEX_FILE=str(index), **ours)
        git(*plain, "checkout-index", "--all", GIT_INDEX_FILE=str(index), **ours)
    except FileNotFoundError:
        raise TfcompatError(
            f"--old-code {revision!r} is no folder, and git is not installed to read a revision."
        ) from None
    except subprocess.CalledProcessError as error:
        said = error.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2]
        raise TfcompatError(
            f"--old-code {revision!r} is neither a folder nor a git revision of {project} ({said}). Name a commit, "
            "branch or tag, such as HEAD, or a folder with the old code."
        ) from None
    return commit, tracked


class Filler:
    """Gives a folder what another has and it lacks."""

    def __init__(self, skipped: set[Path], takes_code: bool) -> None:
        self._skipped, self._takes_code, self._room = skipped, takes_code, _MAX_COPIED_BYTES
        self._ours = set()  # where our own output is sent
        for stream in (1, 2):
            with suppress(OSError):
                self._ours.add(os.fstat(stream)[1:3])

    def fill(self, source: Path, target: Path, takes_code: bool = False) -> list[Path]:
        """Returns what it took."""
        taken = []
        takes_code = takes_code or self._takes_code
        target.mkdir(parents=True, exist_ok=True)
        for entry in entries(source):
            new, is_folder = target / entry.name, entry.is_dir() and not entry.is_symlink()
            if entry in self._skipped or entry.name in LEFT_OUT or is_tooling(entry) or new.is_symlink():
                continue
            if is_folder and not new.is_file() and (new.is_dir() or len(entries(entry)) <= _MAX_COPIED_ENTRIES):
                is_submodule = (entry / ".git").exists()
                taken += self.fill(entry, new, takes_code or is_submodule)
            elif (
                not new.exists()
                and entry.lstat()[1:3] not in self._ours
                and (takes_code or not _CODE.fullmatch(entry.name))
            ):
                taken.append(entry)
                self._take(entry, new)
        return taken

    def _take(self, entry: Path, new: Path) -> None:
        size = entry.lstat().st_size
        if entry.is_file() and os.access(entry, os.R_OK) and (size <= self._room or entry.suffix == ".py"):
            self._room -= size
            shutil.copy2(entry, new)
        else:
            new.symlink_to(entry)


def _sources(root: Path) -> dict[str, str]:
    found = {}
    for top, folders, names in os.walk(root):
        folders[:] = [name for name in folders if not is_tooling(Path(top, name))]
        for path in (Path(top, name) for name in names if name.endswith(".py")):
            with suppress(TfcompatError):  # Its lines are then paired as if it were unchanged.
                found[path.relative_to(root).as_posix()] = files.read_source(path)
    return found
