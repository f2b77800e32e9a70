"""The packages that a project declares, in each of the ways that projects do."""

from pathlib import Path

import pytest
from packaging.requirements import Requirement

from pytest_tfcompat import files
from pytest_tfcompat.envs.extras import Extras, read_extras
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.sources.program.dependencies import gather

MINE = '[project]\nname = "my_p"\ndependencies = ["six>=1"]\n'
POETRY = "[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = '^3.8'\n"


def needs(folder, contents):
    for name, text in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    found = read_extras(gather(Extras(folder=folder), folder, runs_pytest=True).extras)
    local = [f"./{each.path.relative_to(folder).as_posix()}" for each in found.local]
    return {*(each.requirement for each in found.named), *local, *found.index_options}


def listed(*texts):
    return {text if text[0] in ".-" else Requirement(text) for text in texts}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("install_requires =\n  six\n\n  pandas\n# why\n  scipy  # too\n", ["six", "pandas", "scipy"]),
        ("install_requires = six; pandas", ["six", "pandas"]),
        ("install_requires =\n  six; os_name == 'nt'", ["six; os_name == 'nt'"]),
        ("install_requires = file: more.txt", ["more"]),
        ("tests_require = mock\n[options.extras_require]\ntest = nose\ndocs = sphinx", ["mock", "nose"]),
    ],
)
def test_setup_cfg(tmp_path, text, expected):
    assert needs(tmp_path, {"setup.cfg": f"[options]\n{text}", "more.txt": "more"}) == listed(*expected)


def test_setup_cfg_does_not_hide_setup_py(tmp_path):
    assert needs(tmp_path, {"setup.cfg": "[options]\nzip_safe = no", "setup.py": "setup(install_requires=A)"}) == {
        "./."
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('[dependency-groups]\ntest = ["a", {include-group = "more"}]\nmore = ["b"]\ndev = ["c"]', ["a", "b"]),
        ('[dependency-groups]\ndev = ["c"]', ["c"]),
        ('[tool.uv]\ndev-dependencies = ["c"]', ["c"]),
        ('[project.optional-dependencies]\ntest = ["My-P[viz]"]\nviz = ["b", "my_p[test]"]', ["b"]),
        (
            '[project.optional-dependencies]\ntest = ["my_p[viz]; os_name == \'nt\'"]\nviz = ["b"]',
            ["b; os_name == 'nt'"],
        ),
        ('[tool.poetry.group.test.dependencies]\nmock = "*"', ["mock"]),
    ],
)
def test_what_the_tests_need(tmp_path, text, expected):
    assert needs(tmp_path, {"pyproject.toml": MINE + text}) == listed("six>=1", *expected)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('{path = "libs/my six"}', ["./libs/my six"]),
        ('{workspace = true}\n[tool.uv.workspace]\nmembers = ["libs/*"]', ["./libs/my six"]),
        ('{git = "https://example.invalid/six", tag = "v1"}', ["six @ git+https://example.invalid/six@v1"]),
        (
            '{index = "ours"}\n[[tool.uv.index]]\nname = "ours"\nurl = "https://example.invalid"',
            ["six>=1", "--extra-index-url https://example.invalid"],
        ),
    ],
)
def test_a_package_comes_from_its_uv_source(tmp_path, source, expected):
    contents = {
        "pyproject.toml": f"{MINE}[tool.uv.sources]\nSix = {source}",
        "libs/my six/pyproject.toml": '[project]\nname = "six"',
    }
    assert needs(tmp_path, contents) == listed(*expected)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ('"^1.2.3"', "six>=1.2.3,<2"),
        ('"^0.2.3"', "six>=0.2.3,<0.3"),
        ('"~1.2.3"', "six>=1.2.3,<1.3"),
        ('"~1"', "six>=1,<2"),
        ('"1.2.*"', "six==1.2.*"),
        ('">= 1.2, != 1.4"', "six>=1.2,!=1.4"),
        ('{version = "1.2", extras = ["x"], python = "<3.8"}', "six[x]==1.2; python_version < '3.8'"),
    ],
)
def test_poetry_without_a_package(tmp_path, written, expected):
    text = f"{POETRY}other = {{version = '*', optional = true}}\nsix = {written}"
    assert needs(tmp_path, {"pyproject.toml": text}) == listed(expected)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("setup.cfg", "install_requires = six", r"setup\.cfg is not valid"),
        ("pyproject.toml", '[dependency-groups]\ntest = [{include-group = "gone"}]', "'gone' not found"),
        ("pyproject.toml", MINE + "[tool.uv.sources]\nsix = {workspace = true}", "no member 'six'"),
    ],
)
def test_a_bad_declaration_is_named(tmp_path, name, text, words):
    with pytest.raises(TfcompatError, match=words):
        needs(tmp_path, {name: text})


def test_our_oldest_uv_can_use_python_3_6():
    ours = files.read_toml(Path(__file__).parents[2] / "pyproject.toml")["project"]["dependencies"]
    (uv,) = (each for each in map(Requirement, ours) if each.name == "uv")
    assert "0.10.11" not in uv.specifier
