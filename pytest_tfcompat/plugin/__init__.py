"""The pytest entry point. It declares the options, and imports the real plugin only when it is switched on."""

import pytest

_FOR_CASES = ("--tfcompat", "--tfcompat-all", "--tfcompat-fail-on", "--tfcompat-isolation")
_FOR_TESTS = ("--tfcompat-no-project", "--tfcompat-pytest-args", "--tfcompat-watch")


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("tfcompat", "TensorFlow compatibility").addoption
    add("--tfcompat", action="store_true", help="Run cases on real TensorFlow releases, instead of tests.")
    add("--tfcompat-tests", action="store_true", help="Run your ordinary tests on real TensorFlow releases.")
    add(
        "--tfcompat-env",
        "--tf",
        action="append",
        metavar="LIST",
        help="Environments, as in 1.15,2.15 or 1.9..1.15. Default: envs in the config, else current.",
    )
    add("--tfcompat-device", type=str.lower, choices=("cpu", "gpu"), help="The lane. Default: cpu.")
    add("--tfcompat-allow-not-run", action="store_true", help="Skip what cannot be run here, instead of an error.")
    add("--tfcompat-with", action="append", metavar="REQ", help="Add a package, or . for the project. Repeatable.")
    add("--tfcompat-update", action="store_true", help="Record baselines, or the known failures of tests.")
    add("--tfcompat-fail-on", metavar="KINDS", help="Also fail on recorded changes of these kinds, unless accepted.")
    add("--tfcompat-impact", metavar="LIST", help="List, and fail on, only recorded changes of these impacts.")
    add("--tfcompat-all", action="store_true", help="Show every change in full. Default: a line each, if many.")
    add("--tfcompat-timeout", type=float, metavar="S", help="Seconds for each case (60) or test (600).")
    add(
        "--tfcompat-report",
        action="append",
        metavar="FILE",
        help="Write a report: .json, .md, .html or .txt. Repeatable.",
    )
    add(
        "--tfcompat-isolation",
        type=str.lower,
        choices=("auto", "fork", "spawn"),
        help="A fork or a new process for each case. Default: auto, which forks on Linux.",
    )
    add("--tfcompat-watch", action="store_true", help="For tests: also compare what the passing ones compute.")
    add("--tfcompat-no-project", action="store_true", help="For tests: leave out the project's declared dependencies.")
    add(
        "--tfcompat-pytest-args", action="append", metavar="WORDS", help="For tests: options for each release's pytest."
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, parser: pytest.Parser, args: list[str]) -> None:
    known = vars(early_config.known_args_namespace)
    if known.get("tfcompat") or known.get("tfcompat_tests"):
        from pytest_tfcompat.plugin.foreign import set_aside

        set_aside(early_config, parser, args)


def pytest_configure(config: pytest.Config) -> None:
    given = [
        f"--{name.replace('_', '-')}"
        for name, value in vars(config.option).items()
        if name.startswith("tfcompat") and value is not None and value is not False
    ]
    if not given:
        return
    if not {"--tfcompat", "--tfcompat-tests"} & set(given):
        raise pytest.UsageError(f"{given[0]} does nothing alone. Add --tfcompat for cases, or --tfcompat-tests.")
    for flag in given:
        if config.option.tfcompat_tests and flag in _FOR_CASES:
            raise pytest.UsageError(f"{flag} is for cases, and --tfcompat-tests runs tests. Leave one of them out.")
        if not config.option.tfcompat_tests and flag in _FOR_TESTS:
            raise pytest.UsageError(f"{flag} is for --tfcompat-tests, and --tfcompat runs cases. Leave it out.")
    if config.option.tfcompat_tests and "--tfcompat-impact" in given and "--tfcompat-watch" not in given:
        raise pytest.UsageError("--tfcompat-impact chooses among changes, which tests show only with --tfcompat-watch.")
    from pytest_tfcompat.plugin.activation import activate

    activate(config)
