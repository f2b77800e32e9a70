import subprocess
import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from pytest_tfcompat.envs.extras import Extras, read_extras
from pytest_tfcompat.envs.installer import installer_in
from pytest_tfcompat.envs.naming import parse_spec
from pytest_tfcompat.envs.provision import open_environment
from pytest_tfcompat.errors import CouldNotRun, TfcompatError

# A build backend that needs nothing from an index. It reads the dependencies from a file, so they are dynamic.
BACKEND = """
import os, zipfile
def build_wheel(folder, *arguments, **options):
    needs = "".join("Requires-Dist: " + line for line in open("requirements.txt"))
    with zipfile.ZipFile(os.path.join(folder, "mine-1-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("mine.pth", "import sys; sys.path.append(%a)\\n" % os.path.abspath("src"))
        wheel.writestr("mine-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: mine\\nVersion: 1\\n" + needs)
        wheel.writestr("mine-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("mine-1.dist-info/RECORD", "")
    return "mine-1-py3-none-any.whl"
"""


def project(world, requires="helper\n", editable=True):
    world.index.publish("helper", "1.0")
    folder = world.root / "my project"
    (folder / "src").mkdir(parents=True)
    (folder / "src/mine.py").write_text("answer = 1\n")
    (folder / "requirements.txt").write_text(requires)
    (folder / "backend.py").write_text(BACKEND + "build_editable = build_wheel\n" * editable)
    (folder / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    )
    return folder


def layer(*requirements, name="2.2", **options):
    return open_environment(parse_spec(name), extras=Extras(requirements, **options))


def test_a_layer_holds_tensorflows_pins_and_copies_nothing(world):
    world.index.publish("addon", "1.0", ["numpy", "tensorflow>=2.2"])
    world.index.publish("addon", "2.0", ["tensorflow>=2.3"])
    world.index.publish("addon", "3.0", ["numpy>=2"])
    with layer("addon") as environment:
        assert environment.info.packages == {"addon": "1.0", "numpy": "1.0", "tensorflow": "2.2.0"}
        assert world.ask(environment, "import addon, tensorflow; print(addon.__version__)") == "1.0"
        assert environment.notes == ()
    assert len({path.resolve() for path in world.cache.root.rglob("tensorflow/ballast.txt")}) == 1
    world.index.requests.clear()
    with layer("addon"):
        assert world.index.requests == []


def test_a_conflict_names_what_is_held(world):
    with (
        pytest.raises(CouldNotRun, match=r"(?s)do not fit TensorFlow 2\.2\.0.*holds numpy 1\.0.*numpy>=2"),
        layer("numpy>=2"),
    ):
        pass
    assert world.cached() == ["tf-2.2.0-cpu"]


def test_the_pins_of_another_tensorflow_are_set_aside_with_a_note(world):
    world.index.publish("helper", "1.0")
    Path("frozen.txt").write_text("TensorFlow_GPU==1.9.0\nnumpy==0.9\nhelper==1.0\n")
    for _ in range(2):
        with layer(files=(Path("frozen.txt"),)) as environment:
            assert environment.info.packages == {"helper": "1.0", "numpy": "1.0", "tensorflow": "2.2.0"}
            assert environment.notes == (
                "Set aside tensorflow-gpu==1.9.0, numpy==0.9: TensorFlow 2.2.0 keeps its own versions.",
            )


def test_the_users_own_hashes_are_checked(world):
    world.index.publish("helper", "1.0")
    Path("hashed.txt").write_text(f"helper==1.0 \\\n  --hash=sha256:{'0' * 64}\n")
    with pytest.raises(CouldNotRun, match="recorded hash"), layer(files=(Path("hashed.txt"),)):
        pass


@pytest.mark.parametrize("editable", [True, False])
def test_a_projects_current_source_is_what_is_imported(world, editable):
    folder = project(world, "helper\ntensorflow==2.1.1\n", editable)
    for answer in ("1", "22"):
        (folder / "src/mine.py").write_text(f"import helper\nanswer = {answer}\n")
        with layer(".", folder=folder) as environment:
            assert (
                world.ask(environment, "import mine, tensorflow as tf; print(mine.answer, tf.__version__)")
                == f"{answer} 2.2.0"
            )
    assert "asks for another TensorFlow" in environment.notes[0]
    assert any("on the path instead" in note for note in environment.notes) != editable


def test_setuptools_leaves_nothing_in_the_project(tmp_path):
    (tmp_path / "setup.py").write_text(
        "import setuptools\nsetuptools.setup(name='mine', version=str(7), py_modules=[])"
    )
    with installer_in(None, "Cannot") as installer:
        listed = installer.resolve(Path(sys.executable), tmp_path.as_uri(), "--no-build-isolation", "--no-index")
    assert listed.startswith("mine @ ")
    assert [path.name for path in tmp_path.iterdir()] == ["setup.py"]


def test_packages_built_from_source_do_not_share_a_build_folder(tmp_path):
    """Each of these says where setuptools was told to build it."""
    backend = BACKEND.replace('"import sys; sys.path.append(%a)\\n" % os.path.abspath("src")', "settings")
    backend += "settings = open(os.environ['DIST_EXTRA_CONFIG']).read().replace('\\n', ' ').join('#\\n')\n"
    folder = tmp_path / "mine"
    folder.mkdir()
    (folder / "backend.py").write_text(backend)
    (folder / "requirements.txt").write_text("")
    (folder / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    )
    told = []
    with installer_in(None, "Cannot") as shared:
        for number, installer in enumerate([shared, shared.alone(), shared.alone()]):
            python = installer.create(tmp_path / str(number), Path(sys.executable))
            installer.install(python, f"mine @ {folder.as_uri()}", "--no-cache", "--no-index")
            told.append(next((tmp_path / str(number)).rglob("mine.pth")).read_text().partition("build_base")[2])
    assert not told[0]
    assert len(set(told)) == 3


def test_a_projects_new_dependency_is_installed(world):
    folder = project(world, "")
    with layer(str(folder)) as environment:
        assert "helper" not in environment.info.packages
    (folder / "requirements.txt").write_text("helper\n")
    with layer(str(folder)) as environment:
        assert "helper" in environment.info.packages


def test_a_project_file_stands_for_its_dependencies_alone(world):
    with layer(files=(project(world) / "pyproject.toml",)) as environment:
        assert set(environment.info.packages) == {"helper", "numpy", "tensorflow"}


def test_a_folder_with_no_packaging_goes_on_the_path(world):
    Path("loose.py").write_text("answer = 3\n")
    with layer(".") as environment:
        assert world.ask(environment, "import loose; print(loose.answer)") == "3"


def test_a_layer_leaves_a_users_own_environment_alone_and_its_commands_see_the_layer(world):
    world.release("2.2.0", script="tool", code="def main():\n    import helper\n    print(helper.__version__)")
    world.index.publish("helper", "1.0")
    own = Path(world.run("env", "path", "2.2").out).parents[1]
    before = set(own.rglob("*.py"))
    with layer("helper", name=str(own)) as environment:
        assert subprocess.check_output(["tool"], env=environment.variables(world.root, 0), text=True) == "1.0\n"
    assert set(own.rglob("*.py")) == before


def named(tmp_path, name="r.txt"):
    return [str(wish.requirement) for wish in read_extras(Extras(files=(Path(name),), folder=tmp_path)).named]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_requirements_file_as_people_save_it(tmp_path, encoding, newline):
    text = "  one == 1  # café\n\n-r sub/more.txt\n\ttwo[x]>=2, \\\n <3 ; python_version > '3'"
    (tmp_path / "r.txt").write_text(text, encoding, newline=newline)
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/more.txt").write_text(
        "three @ git+https://example.invalid/x.git#egg=three\n--requirement=../r.txt\n"
    )
    expected = ["one==1", "three @ git+https://example.invalid/x.git#egg=three", 'two[x]<3,>=2; python_version > "3"']
    assert named(tmp_path) == [str(Requirement(line)) for line in expected]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[project]\nname = "x"\ndependencies = ["one==1", "two"]\n'),
        ("setup.cfg", "[options]\ninstall_requires =\n    one==1  # why\n    two\nzip_safe = no\n"),
    ],
)
def test_declared_dependencies_are_read_without_a_build(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert named(tmp_path, name) == ["one==1", "two"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("numpy=1.0", r"r\.txt, line 2: 'numpy=1\.0' is not a requirement"),
        ("--upgrade", "line 2: --upgrade is not an option"),
        ("./gone", r"line 2: \./gone does not exist"),
        ("./r.txt", r"write '-r \./r\.txt'"),
        ("-r gone.txt", r"Cannot read .*gone\.txt"),
    ],
)
def test_a_bad_requirement_names_its_line(tmp_path, line, message):
    (tmp_path / "r.txt").write_text(f"fine\n{line}\n")
    with pytest.raises(TfcompatError, match=message):
        named(tmp_path)


def test_a_bad_requirement_is_found_before_any_download(world):
    assert (world.run("env", "build", "2.2", "--with", "a b").status, world.index.requests) == (2, [])


def test_a_variable_in_a_requirement_is_expanded(tmp_path, monkeypatch):
    monkeypatch.setenv("V", "1.2")
    (tmp_path / "r.txt").write_text("six==${V}")
    assert named(tmp_path) == ["six==1.2"]


@pytest.mark.parametrize(("operator", "installed"), [(">", True), ("<", False)])
def test_a_marker_on_a_path_is_obeyed(world, operator, installed):
    with layer(f". ; python_version {operator} '3'", folder=project(world)) as environment:
        assert environment.info.packages.keys() & {"mine", "helper"} == ({"mine", "helper"} if installed else set())


def test_config_settings_reach_the_build_backend(world):
    folder = project(world)
    hook = "def build_editable(folder, given, *_):\n assert given == {'a': 'b'}\n return build_wheel(folder)\n"
    (folder / "backend.py").write_text(BACKEND + hook)
    with layer("-e . --config-settings a=b", folder=folder) as environment:
        assert (environment.info.packages["mine"], environment.notes) == ("1", ())


def test_a_requirements_file_at_a_url(world):
    world.index.publish("helper", "1.0")
    world.index.wheels["r.txt"] = b"helper\ntensorflow==2.1.1\n"
    with layer(f"-r {world.index.url}/r.txt") as environment:
        assert environment.info.packages == {"helper": "1.0", "numpy": "1.0", "tensorflow": "2.2.0"}


def test_a_poetry_project_that_is_no_package_is_not_built(world):
    world.index.publish("helper", "1.0")
    Path("pyproject.toml").write_text(
        "[build-system]\nrequires = ['poetry-core']\n[tool.poetry]\npackage-mode = false\ndependencies.helper = '^1'"
    )
    for asked in (layer("."), layer(files=(Path("pyproject.toml"),))):
        with asked as environment:
            assert environment.info.packages["helper"] == "1.0"
