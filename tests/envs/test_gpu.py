"""Our decisions about a GPU lane, against a stand-in `nvidia-smi`. Nothing here runs on a GPU."""

import os
from dataclasses import replace
from pathlib import Path

import pytest
from packaging.version import Version

from pytest_tfcompat.envs import gpu, matrix
from pytest_tfcompat.envs.cuda_check import Loaded, problems_of
from pytest_tfcompat.envs.environment import Environment
from pytest_tfcompat.envs.naming import parse_spec
from pytest_tfcompat.envs.provision import open_environment
from pytest_tfcompat.errors import CouldNotRun

T4 = "0, GPU-aa11, Tesla T4, 550.54.15, 7.5"
B200 = "1, GPU-bb22, NVIDIA B200, 550.54.15, 10.0"


@pytest.fixture
def driver(tmp_path, monkeypatch):
    """Leaves nothing on PATH but, once called, an nvidia-smi with this body."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)

    def install(body):
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)

    return install


def release(series):
    return matrix.release_of(Version(series))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (None, "no NVIDIA driver here"),
        ("echo 'NVIDIA-SMI has failed'; exit 9", "NVIDIA-SMI has failed"),
        ("echo 'No devices were found'", "lists no card"),
        ("echo '0, GPU-a, Tesla T4, 470.57.02, 7.5'", "needs NVIDIA driver 525.60.13 or later; this is 470.57.2"),
        (f"echo '{B200}'", "NVIDIA B200 (compute capability 10.0) is too new"),
    ],
)
def test_a_lane_that_cannot_run_downloads_nothing(world, driver, body, message):
    if body:
        driver(body)
    result = world.run("env", "path", "2.2", "--device", "gpu")
    assert (result.status, world.index.requests, world.cached()) == (3, [], [])
    assert message in result.err


@pytest.mark.parametrize(
    ("capability", "first"), [("6.1", "1.0"), ("7.5", "1.5"), ("8.0", "2.4"), ("8.9", "2.4"), ("9.0", "2.16")]
)
def test_the_first_release_for_a_card(capability, first):
    cards = [gpu.Card("card", Version("580"), Version(capability))]
    for each in matrix.releases():
        if each.version >= Version(first):
            gpu.require_fit(each, cards)
        else:
            with pytest.raises(CouldNotRun, match=f"too new.*TensorFlow {first} or later"):
                gpu.require_fit(each, cards)


@pytest.mark.parametrize(("chosen", "names"), [("0", ["Tesla T4"]), ("GPU-bb", ["NVIDIA B200"]), ("", []), ("-1", [])])
def test_only_visible_cards_count(driver, monkeypatch, chosen, names):
    driver(f"echo '{T4}'; echo '{B200}'")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", chosen)
    if names:
        assert [card.name for card in gpu.visible_cards()] == names
    else:
        with pytest.raises(CouldNotRun, match="selects no card"):
            gpu.visible_cards()


def test_a_card_can_be_too_old():
    cards = [gpu.Card("Tesla K80", Version("580"), Version("3.7"))]
    gpu.require_fit(release("2.14"), cards)
    with pytest.raises(CouldNotRun, match=r"too old.*5\.0 or later"):
        gpu.require_fit(release("2.15"), cards)


def test_maxwell_is_refused_from_2_17():
    cards = [gpu.Card("Tesla M60", Version("580"), Version("5.2"))]
    gpu.require_fit(release("2.16"), cards)
    for each in (each for each in matrix.releases() if each.version >= Version("2.17")):
        with pytest.raises(CouldNotRun, match=r"too old.*6\.0 or later"):
            gpu.require_fit(each, cards)


def test_the_table_agrees_with_the_locks():
    locked = {each.series: found for each in matrix.releases() if (found := matrix.locked_cuda(each))}
    assert len(locked) >= 9
    assert locked == {series: {"cuda": release(series).cuda, "cudnn": release(series).cudnn} for series in locked}


def test_a_build_needs_no_card_and_names_each_library_that_is_missing(world, driver):
    world.release("2.2.0", device="gpu", code="class test: is_built_with_cuda = lambda: True")
    result = world.run("env", "build", "2.2", "--device", "gpu")
    assert (result.status, "were not checked" in result.out) == (0, True)
    [package] = world.cache.path("").glob("tf-2.2.0-gpu*/lib/*/site-packages/tensorflow")
    header = package / "include/external/local_config_cuda/cuda/cuda/cuda_config.h"
    header.parent.mkdir(parents=True)
    header.write_text('#define TF_CUDA_VERSION "1.1"\n#define TF_CUDNN_VERSION "2"\n#define TF_CUFFT_VERSION "3"')
    result = world.run("env", "build", "2.2", "--device", "gpu")
    assert result.status == 3
    assert {"libcudart.so.1.1", "libcufft.so.3", "libcudnn.so.2"} < set(result.err.replace(":", " ").split())
    assert "No GPU" in world.run("env", "path", "2.2", "--device", "gpu").err  # Built or not, no lane runs here.


def test_a_build_without_cuda_is_refused(world, driver):
    world.release("2.2.0", device="gpu", code="class test: is_built_with_cuda = lambda: False")
    result = world.run("env", "build", "2.2", "--device", "gpu")
    assert (result.status, "is not a working CUDA build" in result.err) == (3, True)


@pytest.mark.parametrize(
    ("cuda", "loaded", "words"),
    [
        ("12.5.1", Loaded({"libcufft.so.11": "/env/lib/libcufft.so.11"}, {"a": "libcuda.so.1: missing"}, 91002), ""),
        ("12.5.1", Loaded({"libcufft.so.11": "/usr/lib/libcufft.so.11"}, {}, 91002), "is not in the environment"),
        ("12.5.1", Loaded({}, {}, 90300), "cuDNN is 9.3.0, and 9.10 or later is needed"),
        ("13.0", Loaded({}, {}, 91002), "built for CUDA 13.0"),
    ],
)
def test_what_is_wrong_with_the_libraries_that_loaded(cuda, loaded, words):
    env = release("2.22").ids("gpu")[0]
    environment = Environment(Path("python"), env, matrix.describe(env), needs={"LD_LIBRARY_PATH": "/env/lib"})
    problems = problems_of(environment, {"cuda": cuda}, loaded)
    assert [words in problem for problem in problems] == [True] * bool(words)


def test_locks_have_ptxas_for_compiled_optimizers_and_a_cudnn_for_volta():
    for env in (env for env in matrix.matrix_ids("gpu") if env.version >= Version("2.11")):
        packages = matrix.describe(env).packages
        assert any(name.startswith("nvidia-cuda-nvcc") for name in packages)
        assert Version(packages.get("nvidia-cudnn-cu12", "0")) < Version("9.11")


def test_an_old_driver_need_not_report_capability(driver):
    driver('case "$1" in *compute_cap) exit 2;; esac; echo "0, GPU-a, Tesla K80, 418.87"')
    assert gpu.visible_cards() == [gpu.Card("Tesla K80", Version("418.87"), None)]


def test_each_release_has_a_source_of_cuda():
    for each in matrix.releases():
        packages = matrix.describe(each.ids("gpu")[0]).packages
        if each.version >= Version("2.14"):
            assert gpu.libraries(each, print) is None
            cudnn = Version(packages[f"nvidia-cudnn-cu{Version(each.cuda).major}"])
        elif each.version >= Version("1.13"):
            _, cuda, cudnn = gpu.libraries(each, print).name.split("-")
            assert cuda == each.cuda
            cudnn = Version(cudnn)
        else:
            continue
        assert cudnn.major == Version(each.cudnn).major
        assert cudnn >= Version(each.cudnn)


def test_the_oldest_releases_name_the_libraries_that_the_machine_must_have(monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    with pytest.raises(CouldNotRun, match=r"(?s)needs CUDA 9\.0 and cuDNN 7.*libcudart\.so\.9\.0.*LD_LIBRARY_PATH"):
        gpu.libraries(release("1.9"), print)


def test_a_gpu_worker_finds_its_libraries_and_keeps_full_precision(world, driver, monkeypatch):
    driver(f"echo '{T4}'")
    monkeypatch.setenv("LD_LIBRARY_PATH", "/driver")
    world.release("2.2.0", device="gpu")
    with open_environment(parse_spec("2.2"), "gpu") as environment:
        site = environment.site[0]
        for folder in ("nvidia/cudnn/lib", "nvidia/cuda_nvcc/bin"):
            (site / folder).mkdir(parents=True)
        variables = replace(environment, needs=gpu.variables(site, None)).variables(world.root, 0)
    assert str(environment.id) == "2.2.0-gpu"
    assert variables["LD_LIBRARY_PATH"] == f"{site}/nvidia/cudnn/lib:/driver"
    assert variables["PATH"].split(os.pathsep)[:2] == [str(environment.python.parent), f"{site}/nvidia/cuda_nvcc/bin"]
    assert (variables["TF_FORCE_GPU_ALLOW_GROWTH"], variables["NVIDIA_TF32_OVERRIDE"]) == ("true", "0")
    assert variables["CUDA_CACHE_PATH"].endswith("/kernels")
    assert "CUDA_VISIBLE_DEVICES" not in variables
