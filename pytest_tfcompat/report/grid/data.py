"""The grid as JSON: the `tests` of schema.json."""

from collections.abc import Callable
from typing import Any

from pytest_tfcompat.model.change import Change
from pytest_tfcompat.model.grid import Failure, Grid


def as_json(grid: Grid, change_as_json: Callable[[Change], dict[str, Any]]) -> dict[str, Any]:
    environments = [column.environment for column in grid.columns]

    def entry(failure: Failure) -> dict[str, Any]:
        return {
            "cause": failure.cause.text,
            "file": failure.file,
            "line": failure.line,
            "first_failed": failure.first_failed and str(failure.first_failed),
            "last_passed": failure.last_passed and str(failure.last_passed),
            "known": failure.known and change_as_json(failure.known),
            "tests": {test: dict(zip(environments, marks, strict=True)) for test, marks in failure.rows.items()},
        }

    return {
        "counts": {column.environment: column.counts for column in grid.columns},
        "requirements": [
            {"requirement": each.text, "variant": each.variant, "not_run": [env.series for env in each.assumed]}
            for each in grid.requirements or ()
        ],
        "failures": [*map(entry, grid.failures)],
        "changed": [*map(entry, grid.changed)],
    }
