import json
import textwrap
from pathlib import Path

import pytest

from pytest_tfcompat.analysis.discovery import find_sources
from pytest_tfcompat.analysis.scanner import scan
from pytest_tfcompat.cli import main
from pytest_tfcompat.envs.matrix import matrix_ids
from pytest_tfcompat.model.observation import Observation
from pytest_tfcompat.model.subject import Subject
from pytest_tfcompat.records.catalogue import recorded_id
from pytest_tfcompat.records.index import indexed_corpus
from pytest_tfcompat.sources.survey import recorded_survey


@pytest.fixture(scope="session")
def cases():
    return indexed_corpus()


@pytest.fixture
def changing():
    """Makes a case with the given explanations, whose value is another in every setup."""
    history = {setup: Observation("value", value=str(setup)) for setup in matrix_ids()}
    return lambda *explanations: Subject(id="a.py::case_b", history=history, explanations=explanations)


class UserProject:
    """A repository in the working folder, scanned with the shipped records."""

    def __init__(self, cases, capsys):
        self.cases, self._capsys = cases, capsys

    def write(self, files):
        for name, content in files.items():
            path = Path(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())

    def notebook(self, name, *cells):
        """A cell that starts with `md:` is Markdown."""
        listed = [
            {"cell_type": "markdown" if cell.startswith("md:") else "code", "source": cell.splitlines(keepends=True)}
            for cell in cells
        ]
        self.write({name: json.dumps({"cells": listed, "metadata": {}, "nbformat": 4}).encode()})

    def scan(self, start="1.15", end="2.15", *, paths=(".",), least="medium", cases=None):
        envs = recorded_id(start, "cpu"), recorded_id(end, "cpu")
        return scan(
            find_sources(map(Path, paths)), *envs, self.cases if cases is None else cases, recorded_survey(), least
        )

    def survey_scan(self, start="1.15", end="2.15", **options):
        return self.scan(start, end, cases=[], **options)

    def command(self, *arguments):
        status = main(["scan", *arguments])
        return status, *self._capsys.readouterr()


@pytest.fixture
def project(tmp_path, monkeypatch, cases, capsys):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)
    return UserProject(cases, capsys)
