from pathlib import Path

import pytest

from pytest_tfcompat.fix.requirements import upgraded
from pytest_tfcompat.records.catalogue import recorded_id

LISTS = {
    "TensorFlow_CPU >= 2.1 , < 3  # why\r\n": "tf-slim\r\nTensorFlow_CPU==2.22.*  # why\r\n",
    "tensorflow==1.15 ; os_name=='nt'\ntensorflow-macos==2.9": (
        "tf-slim\ntensorflow==2.22.* ; os_name=='nt'\ntensorflow==2.22.*"
    ),
    "tf_slim\ntensorflow\ntensorflow-text==2.15.0\n": "tf_slim\ntensorflow==2.22.*\ntensorflow-text==2.22.*\n",
    "-r base.txt\n# tensorflow==1.15\ntensorflow-hub==0.1\n": "-r base.txt\n# tensorflow==1.15\ntensorflow-hub==0.1\n",
}
PROJECTS = {
    "[project]\ndependencies = [\n  'a',  # b\n  'tensorflow (>=2.15,<2.16)',\n]\n": (
        '[project]\ndependencies = [\n  \'a\',  # b\n  "tensorflow==2.22.*",\n  "tf-slim",\n]\n'
    ),
    '[project.optional-dependencies]\ntf = ["tensorflow<2"]\n': (
        '[project.optional-dependencies]\ntf = ["tensorflow==2.22.*", "tf-slim"]\n'
    ),
    '[tool.poetry.dependencies]\ntensorflow = {version = "^2.15", optional = true}\nkeras = "2.15"\n': (
        '[tool.poetry.dependencies]\ntensorflow = {version = "2.22.*", optional = true}\nkeras = "*"\ntf-slim = "*"\n'
    ),
    "not toml [": "not toml [",
}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        *(("requirements.txt", *each) for each in LISTS.items()),
        *(("pyproject.toml", *each) for each in PROJECTS.items()),
    ],
)
def test_becomes_and_then_stays(name, old, new):
    end = recorded_id("2.22", "cpu")
    assert upgraded(Path(name), old, end, ["tf-slim"]) == new
    assert upgraded(Path(name), new, end, ["tf-slim"]) == new
