"""Which scanned files can run in one process. A folder of examples holds many programs, each with its own settings."""

from collections import defaultdict
from functools import cache


class Programs:
    """Files go by their labels. `in_packages` are those that any program may import, also by a computed name."""

    def __init__(self) -> None:
        self.importers: dict[str, set[str]] = defaultdict(set)
        self.in_packages: set[str] = set()
        self.shims: dict[str, set[str]] = {}  # the names of those that `fix` added, by file
        self.loaders = cache(self._find_loaders)

    def may_run_with(self, file: str, other: str) -> bool:
        """Whether a program that runs `file` may run `other` too. Ask once every file has been read."""
        return file in self.in_packages or not self.loaders(file).isdisjoint(self.loaders(other))

    def shims_beside(self, file: str) -> set[str]:
        return {name for other, names in self.shims.items() if self.may_run_with(file, other) for name in names}

    def _find_loaders(self, file: str) -> set[str]:
        """`file`, and the files that import it, directly or not."""
        found, waiting = {file}, [file]
        for each in waiting:
            waiting += self.importers[each] - found
            found |= self.importers[each]
        return found
