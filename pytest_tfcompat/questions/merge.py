"""One report, and on request baselines, from the results of separate runs."""

from collections.abc import Callable, Iterable
from pathlib import Path

from pytest_tfcompat.config import Config
from pytest_tfcompat.errors import CouldNotRun, TfcompatError
from pytest_tfcompat.model.report import Report
from pytest_tfcompat.model.setup import Setup
from pytest_tfcompat.questions.tests import report_on_tests
from pytest_tfcompat.sources.cases.orphans import find_orphans, require_no_owner
from pytest_tfcompat.sources.cases.results import Results, files_of
from pytest_tfcompat.sources.cases.shards import Shard, join, read_shard
from pytest_tfcompat.sources.tests.known import KnownFailures
from pytest_tfcompat.sources.tests.known_changes import KnownChanges
from pytest_tfcompat.sources.tests.suite import root_of


def merge(
    paths: Iterable[Path], expected: list[Setup], config: Config, *, record: bool, progress: Callable[[str], None]
) -> Report:
    """Whatever is `expected` and in no shard is reported as not run."""
    shards = [read_shard(path) for path in paths]
    if empty := [shard.name for shard in shards if not shard.results]:
        raise CouldNotRun(f"{empty[0]} holds no results. See why that run ran nothing, and run it again.")
    if tests := [shard for shard in shards if shard.of_tests]:
        if cases := [shard for shard in shards if not shard.of_tests]:
            raise TfcompatError(f"{tests[0].name} holds tests, and {cases[0].name} cases. Merge each kind apart.")
        return _merge_tests(tests, expected, record, progress)
    files = files_of((result for shard in shards for result in shard.results), config.root)
    merged = join(shards, expected, {case.id: case.tolerance for file in files for case in file.functions.values()})
    results = Results(merged.results, merged.environments, files)
    places = [*(file.path for file in files), *filter(Path.exists, config.paths)]
    if record:
        require_no_owner(find_orphans(places, files, config.root), files)
        progress(f"Recorded baselines. Files changed: {len(results.record())}.")
    return results.report(config, orphans=find_orphans(places, files, config.root))


def _merge_tests(shards: list[Shard], expected: list[Setup], record: bool, progress: Callable[[str], None]) -> Report:
    merged, root = join(shards, expected, {}), root_of(Path.cwd())
    # Releases may collect different tests, so only a lane that is missing altogether has gaps.
    given = {(result.id, result.environment) for shard in shards for result in shard.results}
    lanes = {environment for _, environment in given}
    results = [one for one in merged.results if (one.id, one.environment) in given or one.environment not in lanes]
    if record:
        progress(KnownFailures(root).record(results, merged.environments))
        if any(result.watched for result in results):
            progress(KnownChanges(root).record(results))
    return report_on_tests(results, merged.environments, root)
