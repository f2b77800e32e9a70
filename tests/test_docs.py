"""The manual is true: its commands run and print what it shows, its links lead somewhere, and it names every flag."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

from pytest_tfcompat.cli import tfcompat

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)
# tests/envs runs these, in a cache and a tox folder of its own. Here they would disturb the other tests.
ELSEWHERE = re.compile(r"tox |tfcompat env prune")
STARTS_TENSORFLOW = re.compile(r"pytest |tfcompat (compare|bisect|load|env (build|path))")


def transcript(page):
    """Each command of the console blocks, with the lines shown under it."""
    blocks = re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S)
    steps = [step.splitlines() for block in blocks for step in re.split(r"^\$ ", block, flags=re.M)[1:]]
    return [(command, shown) for command, *shown in steps if not ELSEWHERE.match(command)]


def squeezed(text):
    return " ".join(text.split())


def with_commands():
    for page in PAGES:
        if steps := transcript(page):
            real = any(STARTS_TENSORFLOW.search(command) for command, _ in steps)
            yield pytest.param(steps, id=page.name, marks=[pytest.mark.real] * real)


@pytest.mark.parametrize("steps", list(with_commands()))
def test_the_commands_of_a_page(steps, tmp_path):
    folder = shutil.copytree(ROOT / "docs/examples", tmp_path / "project")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = {**os.environ, "PATH": path, "COLUMNS": "80", "NO_COLOR": "1"}
    for command, shown in steps:
        if not shutil.which("jq"):
            command = command.partition("| jq")[0]
        done = subprocess.run(["bash", "-c", command], cwd=folder, env=variables, capture_output=True, text=True)
        has_findings = done.returncode == 1 and re.search(r"tfcompat (scan|fix|compare|load|explain|bisect)", command)
        assert done.returncode == 0 or has_findings, f"{command}\n{done.stdout}{done.stderr}"
        rest = squeezed(done.stdout)
        for line in (squeezed(line) for line in shown if line.strip() not in ("", "...")):
            assert line in rest, f"{command}\n{done.stdout}"
            rest = rest.partition(line)[2]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists()
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_every_flag_is_named(pytester):
    def flags(command):
        context = click.Context(command)
        yield from (one.opts + one.secondary_opts for one in command.params if isinstance(one, click.Option))
        for name in command.list_commands(context) if isinstance(command, click.Group) else ():
            yield from flags(command.get_command(context, name))

    plugin = [[flag] for flag in re.findall(r"--tfcompat[\w-]*\w", pytester.runpytest("--help").stdout.str())]
    unnamed = [names for names in (*flags(tfcompat), *plugin) if not any(name in MANUAL for name in names)]
    assert unnamed == []


def test_ci_runs_the_readmes_test_command():
    [command] = (line for line in (ROOT / "README.md").read_text().splitlines() if '".[test]"' in line)
    assert command in map(str.strip, (ROOT / ".ci/run").read_text().splitlines())


def test_ci_runs_the_oldest_python_that_we_allow():
    [oldest] = re.findall(r'requires-python = ">=(.*)"', (ROOT / "pyproject.toml").read_text())
    assert f"\nOLDEST={oldest}." in (ROOT / ".ci/run").read_text()
