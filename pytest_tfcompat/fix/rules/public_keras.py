"""Moving a program from `tensorflow.python.keras` to `tensorflow.keras`. Objects of the two do not mix."""

from collections.abc import Callable, Iterator

from pytest_tfcompat.analysis.findings import Finding
from pytest_tfcompat.fix.imports import import_of
from pytest_tfcompat.fix.model import TextEdit, Unfit
from pytest_tfcompat.fix.parsed import written_paths
from pytest_tfcompat.fix.project import Project

_PRIVATE = "tf.python.keras"


def moved(finding: Finding, project: Project) -> Iterator[TextEdit]:
    """`from tensorflow.python.keras.layers.core import Dense` takes `tensorflow.keras.layers`."""
    for label in project.files_that_say("tensorflow.python"):
        if project.programs.may_run_with(label, finding.site.origin.file):
            for code, statement, _ in project.file(label).imports_from("tensorflow"):
                bound = list(written_paths(statement))
                if all(f"{path}.".startswith(f"{_PRIVATE}.") for _, path in bound):
                    lines = [import_of(_public_name(path, project.exists), local) for local, path in bound]
                    yield code.swap_for_lines(statement, lines)


def _public_name(private: str, exists: Callable[[str], bool]) -> str:
    *modules, name = f"tf.keras{private.removeprefix(_PRIVATE)}".split(".")
    if name == "*":
        return ".".join(modules[:3])
    shorter = [".".join([*modules[:kept], name]) for kept in range(len(modules), 1, -1)]
    for candidate in (*shorter, f"tf.keras.layers.{name}") if shorter else ("tf.keras",):
        if exists(candidate):
            return candidate
    raise Unfit(f"The whole program must move to tf.keras, which has no `{private}`.")
