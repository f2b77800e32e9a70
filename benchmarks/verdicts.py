"""How often is `compare`'s verdict right? `python benchmarks/verdicts.py benchmarks/programs RESULTS.jsonl`

The folder holds scripts whose docstring ends in "FROM to TO.", each with a faithful port beside it as NAME.port.py.
Each script is held against itself and its port, and then against mutants of the port. Whole, seeded runs without the
watcher tell which mutants compute something else. What is in RESULTS is not done again, so a run can be resumed.
"""

import argparse
import json
import math
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from forking import Forks, open_forks
from mutants import mutants_of

# A mutant computes something else if a word that it prints or writes changes, or a number by more than this.
REALLY = 2e-3
SEEDING = """\
import random, numpy, tensorflow
random.seed(1); numpy.random.seed(1); tensorflow.compat.v1.set_random_seed(1)
getattr(tensorflow.keras.utils, "set_random_seed", int)(1)
"""
_NUMBER = re.compile(r"-?\d+\.?\d*(?:e[-+]?\d+)?")

Row = dict[str, Any]


def seeded(source: str) -> str:
    """A graph has a seed of its own, so a script that switches to graphs is seeded after that."""
    head, switch, rest = source.rpartition("disable_v2_behavior()\n")
    return head + switch + SEEDING + rest


def computes_otherwise(one: str, other: str, tolerance: float = REALLY) -> bool:
    if _NUMBER.sub("#", one).replace(" ", "") != _NUMBER.sub("#", other).replace(" ", ""):
        return True
    pairs = zip(_NUMBER.findall(one), _NUMBER.findall(other), strict=True)
    return not all(math.isclose(float(was), float(now), rel_tol=tolerance, abs_tol=1e-5) for was, now in pairs)


def rows_of(forks: Forks, path: Path, done: dict[tuple[str, str], Row], count: int, steps: int) -> Iterator[Row]:
    """Those that are not yet `done`."""
    old, port = path.read_text(), path.with_suffix(".port.py").read_text()
    start, end = re.findall(r'(\d\.\d+) to (\d\.\d+)\."""', old)[0]
    mode = f"--steps={steps}" if steps else "whole"

    def judged(row: Row, *sides: Any) -> Row:
        report = forks.compare(*sides, *[mode] * bool(steps))
        titles = [change["title"] for change in report["changes"] if change["impact"] in ("results", "fails")]
        return row | {mode: report["verdict"], f"why {mode}": [*titles, *report.get("doubts", [])][:2]}

    for case, sides in (("itself", (start, start, None, old)), ("its port", (start, end, old, port))):
        row = done.get((path.stem, case), {"program": path.stem, "case": case, "truth": "faithful"})
        if mode not in row:
            yield judged(row, *sides)
    expected, found = None, 0
    for mutant in mutants_of(port, path.stem):
        case = f"{mutant} ({len(mutant.source)}, {mutant.source.index(mutant.now)})"
        row = done.get((path.stem, case))
        if row is None:
            if expected is None:
                expected = forks.bare(end, seeded(port))
                assert expected, f"{path.stem}'s port fails."
                assert not computes_otherwise(expected, forks.bare(end, seeded(port))), f"{path.stem} does not repeat."
            seen = forks.bare(end, seeded(mutant.source))
            truth = "fails" if seen is None else "differs" if computes_otherwise(expected, seen) else "equivalent"
            yield (row := {"program": path.stem, "case": case, "truth": truth})
        if row["truth"] == "differs":  # One that crashes would be too easy.
            if mode not in row:
                yield judged(row, start, end, old, mutant.source)
            if (found := found + 1) == count:
                return


def summary(rows: list[Row]) -> Iterator[str]:
    yield f"{len({row['program'] for row in rows})} programs: {dict(Counter(row['truth'] for row in rows))}"
    for mode in sorted({key for row in rows for key in row if key == "whole" or key.startswith("--")}):
        for truth, right in (("faithful", ("same", "same-results")), ("differs", ("differs", "breaks"))):
            own = [row for row in rows if row["truth"] == truth and mode in row]
            yield f"{mode}, {truth}: {dict(Counter(row[mode] for row in own))}"
            for row in (row for row in own if row[mode] not in right):
                yield f"    {row[mode]}: {row['program']}, {row['case']} {row[f'why {mode}']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--mutants", type=int, default=10, help="of each program, that compute something else")
    parser.add_argument("--steps", type=int, default=0, help="pass this on to compare")
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after about so long")
    options = parser.parse_args()
    options.results.touch()
    done = {(row["program"], row["case"]): row for row in map(json.loads, options.results.read_text().splitlines())}
    paths = [path for path in sorted(options.folder.resolve().glob("*.py")) if not path.stem.endswith(".port")]
    deadline = time.monotonic() + options.seconds
    with open_forks() as forks, options.results.open("a") as file:
        for row in (row for path in paths for row in rows_of(forks, path, done, options.mutants, options.steps)):
            done[row["program"], row["case"]] = row
            print(json.dumps(row), file=file, flush=True)
            if time.monotonic() > deadline:
                print("Not finished. Run it again to go on.")
                break
    print("\n".join(summary(list(done.values()))))


if __name__ == "__main__":
    main()
