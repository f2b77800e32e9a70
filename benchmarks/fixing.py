"""How many of the corpus's harmful changes does `tfcompat fix` undo? `python benchmarks/fixing.py 1.15 2.15 [--run]`

Each case that worked on the first release is written out as a script, edited, and run on the second. It counts if it
then gives its old result. One that was unchanged, and is edited, must still give it.

With `--run`, each script that still differs, and has an edit left to try, goes through `fix --write -- python SCRIPT`.
"""

import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from pytest_tfcompat.analysis.discovery import find_sources
from pytest_tfcompat.envs.naming import parse_spec
from pytest_tfcompat.envs.provision import open_environment
from pytest_tfcompat.fix.model import Fix
from pytest_tfcompat.fix.porting import Choice, Port, Porter
from pytest_tfcompat.fix.rules import fixes_for
from pytest_tfcompat.fix.scope import EditScope
from pytest_tfcompat.fix.working_copy import FixId
from pytest_tfcompat.model.comparison import same_result
from pytest_tfcompat.model.edit import Edit
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.records.catalogue import recorded_id
from pytest_tfcompat.records.index import indexed_corpus
from pytest_tfcompat.run.session import Job, Session
from pytest_tfcompat.sources.survey import recorded_survey


def as_program(case: Subject) -> str:
    """Its reproducer, which keeps what it would print in `result`."""
    head, _, call = case.code.rpartition("print(")
    return f"{head}result = ({call}"


def porter_of(paths: Iterable[Path], start: str, end: str) -> Porter:
    named, legs = list(paths), [(recorded_id(start, "cpu"), recorded_id(end, "cpu"))]
    return Porter(find_sources(named), EditScope(named), legs, indexed_corpus(), recorded_survey())


def held_back(porter: Porter, ported: Port, cases: Collection[str]) -> frozenset[FixId]:
    """For each finding of these cases, the first fix, if it was not made."""
    project = ported.projects[-1]
    answers = (fixes_for(each, project) for each in porter.candidates(project, lambda each: each.subject.id in cases))
    firsts = (next((each for each in fixes if isinstance(each, Fix) and each.parts), None) for fixes in answers)
    return frozenset(map(ported.copy.id_of, filter(None, firsts))) - ported.choice.tried


def port(paths: Iterable[Path], start: str, end: str, trusted: Collection[str] = ()) -> dict[Path, list[Edit | None]]:
    """Edit the files, also with the unsafe and cosmetic edits of the `trusted` cases. Returns those made in each."""
    porter = porter_of(paths, start, end)
    ported = porter.port(Choice())
    while more := held_back(porter, ported, trusted):
        ported = porter.port(Choice(tried=ported.choice.tried | more))
    made = defaultdict(list)
    for fix in (each.fix for each in ported.copy.made):
        for file in {each.file for each in fix.text_edits}:
            made[file].append(fix.edit)
    for document in ported.copy.documents.values():
        document.path.write_bytes(document.data)
    return {new.path: made[label] for label, new in ported.copy.documents.items()}


def port_by_running(case: Subject, path: Path, start: str, end: str) -> bool:
    """Returns whether the case had an edit to try."""
    porter = porter_of([path], start, end)
    if has_doubt := bool(held_back(porter, porter.port(Choice()), [case.id])):
        path.write_text(f"{as_program(case)}print(result)\n")
        words = ["fix", start, end, path.name, "--write", "--no-project", "--", "python", path.name]
        command = [sys.executable, "-m", "pytest_tfcompat", *words]
        subprocess.run(command, cwd=path.parent, stdin=subprocess.DEVNULL, capture_output=True)
    return has_doubt


def results(release: str, programs: Mapping[str, Path]) -> dict[str, Observation]:
    """What each program leaves in `result`."""
    with open_environment(parse_spec(release)) as environment, Session(environment) as session:
        running = {}
        for name, path in programs.items():
            (copy := path.with_suffix(".run")).write_text(path.read_text() + "\ndef main(): return result\n")
            running[name] = session.submit(Job(function="main", file=copy, contrib="contrib" in path.read_text()))
        return {name: future.result() for name, future in running.items()}


def main(start: str, end: str, folder: Path, *, runs: bool) -> None:
    old, new = recorded_id(start, "cpu"), recorded_id(end, "cpu")
    recorded = (case for case in indexed_corpus() if {old, new} <= case.history.keys())
    cases = {case.id: case for case in recorded if case.history[old].outcome == "value"}
    paths = {name: folder / str(number) / "case.py" for number, name in enumerate(cases)}
    for name, path in paths.items():
        path.parent.mkdir()
        path.write_text(as_program(cases[name]))

    def is_as_before(name: str, seen: Mapping[str, Observation]) -> bool:
        case = cases[name]
        return same_result(case.history[old], seen.get(name, case.history[new]), case.tolerance)

    def count(how: str, seen: Mapping[str, Observation]) -> None:
        counts = Counter((is_as_before(name, {}), is_as_before(name, seen)) for name in cases)
        for name in (name for name in seen if not is_as_before(name, seen)):
            print("worse" if is_as_before(name, {}) else "in vain", name, seen[name].message[:100] or seen[name].value)
        changed = counts[False, True] + counts[False, False]
        print(f"{start} to {end}, {how}: {counts[False, True]} of {changed} changed cases give their old result again.")
        print(f"{counts[True, False]} of {len(cases) - changed} unchanged cases were made worse.", flush=True)

    seen = results(end, {name: path for name, path in paths.items() if port([path], start, end)})
    count("from source alone", seen)
    if runs:
        left = (name for name in cases if not is_as_before(name, seen))
        tried = {name: paths[name] for name in left if port_by_running(cases[name], paths[name], start, end)}
        count("with a command", seen | results(end, tried))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], sys.argv[2], Path(scratch), runs="--run" in sys.argv)
