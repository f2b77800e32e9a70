"""What can be proved of a GPU environment without a card: a CUDA build, its libraries in their versions, and ptxas."""

import re
import shutil
import tempfile
from pathlib import Path

import msgspec
from packaging.version import Version

from pytest_tfcompat import files
from pytest_tfcompat.envs import gpu, matrix
from pytest_tfcompat.envs.children import run_child
from pytest_tfcompat.envs.environment import Environment
from pytest_tfcompat.errors import CouldNotRun

_LOADER = Path(__file__).parents[1] / "worker" / "cuda.py"
# TensorFlow's loader takes the libraries' names from this header, which its wheels ship.
_HEADER = "tensorflow*/include/external/local_config_cuda/cuda/cuda/cuda_config.h"
_MATH = ("cublas", "cufft", "curand", "cusolver", "cusparse")
_DRIVER = "libcuda.so.1"
_KERNEL = ".version 6.0\n.target sm_70\n.address_size 64\n.entry nothing() { ret; }\n"
_NEEDS_PTXAS = Version("2.11")  # From here Keras compiles its optimizers.
_IS_CUDA_BUILD = "import sys, tensorflow as tf; sys.exit(None if tf.test.is_built_with_cuda() else 'It has no CUDA.')"
_REPAIR = "Remove it with `tfcompat env prune NAME --device gpu`, and build it again."


class Loaded(msgspec.Struct, frozen=True):
    """What worker/cuda.py prints. `files` and `errors` are by library; `cudnn` is as cudnnGetVersion gives it."""

    files: dict[str, str]
    errors: dict[str, str]
    cudnn: int


def check_cuda(environment: Environment) -> list[str]:
    """A line for each thing that was found. Raises CouldNotRun for what a lane would miss."""
    version, title = environment.id.version, f"TensorFlow {environment.id.release}"
    with tempfile.TemporaryDirectory(prefix="tfcompat-") as scratch:
        folder = Path(scratch)
        variables = environment.variables(folder, 0)
        if not gpu.links_the_driver(version):
            failure, advice = f"{title} is not a working CUDA build", "Name a release, which installs its GPU build."
            run_child([environment.python, "-c", _IS_CUDA_BUILD], variables, folder, failure, advice)
        header = next((path for site in environment.site for path in site.glob(_HEADER)), None)
        if not header or not (built := built_for(files.read_text(header))).get("cuda"):
            return ["Its libraries were not checked: it has no cuda_config.h that names them."]
        command: list[str | Path] = [environment.python, "-I", _LOADER, *library_names(built)]
        printed = run_child(command, variables, folder, f"The CUDA libraries of {title} do not load", _REPAIR)
        loaded = msgspec.json.decode(printed.splitlines()[-1], type=Loaded)
        if problems := problems_of(environment, built, loaded):
            raise CouldNotRun("\n  ".join([f"{title} cannot use its CUDA libraries:", *problems]) + f"\n{_REPAIR}")
        return [
            f"Built for CUDA {built['cuda']} and cuDNN {built['cudnn']}.",
            f"{len(loaded.files)} libraries load, with cuDNN {_cudnn_version(loaded.cudnn)}.",
            _check_ptxas(environment, variables, folder),
            "Nothing was run on a card." + " Without a driver it cannot be imported." * gpu.links_the_driver(version),
        ]


def built_for(header: str) -> dict[str, str]:
    """`{"cuda": "12.5.1", "cublas": "12", ...}`, from lines such as `#define TF_CUBLAS_VERSION "12"`."""
    return {name.lower(): version for name, version in re.findall(r'#define TF_(\w+)_VERSION "([\d.]+)"', header)}


def library_names(built: dict[str, str]) -> list[str]:
    """Those that TensorFlow loads before it accepts a card. Older headers give one version for several."""
    shared = built.get("cuda_lib", built["cuda"])
    versions = {"cudart": built["cuda"], **dict.fromkeys(_MATH, shared), "cudnn": built["cudnn"]}
    return [f"lib{name}.so.{built.get(name, version)}" for name, version in versions.items()]


def problems_of(environment: Environment, built: dict[str, str], loaded: Loaded) -> list[str]:
    problems = [error for error in dict.fromkeys(loaded.errors.values()) if not error.startswith(_DRIVER)]
    # A runner's own copy would hide that the environment lacks one, and another runner may have none.
    ours = [Path(folder).resolve() for folder in environment.needs.get("LD_LIBRARY_PATH", "").split(":") if folder]
    for name, file in loaded.files.items() if ours else ():
        if not any(Path(file).is_relative_to(folder) for folder in ours):
            problems.append(f"{name} is not in the environment. It came from {file}")
    if release := matrix.release_of(environment.id.version):
        if loaded.cudnn and (cudnn := _cudnn_version(loaded.cudnn)) < Version(release.cudnn):
            problems.append(f"cuDNN is {cudnn}, and {release.cudnn} or later is needed")
        has, needs = Version(release.cuda), Version(built["cuda"])
        if ours and (has.major != needs.major or has.minor < needs.minor):
            problems.append(f"It was built for CUDA {needs}, and the matrix gives it {has}")
    return problems


def _check_ptxas(environment: Environment, variables: dict[str, str], folder: Path) -> str:
    """XLA compiles with it, and links libdevice. Where we bring no ptxas, the runner's is used."""
    tools = Path(environment.needs["PATH"]).parent if "PATH" in environment.needs else None
    if tools is None or not (ptxas := shutil.which("ptxas", path=tools / "bin")):
        if tools and environment.id.version >= _NEEDS_PTXAS:
            raise CouldNotRun(f"TensorFlow {environment.id.release} has no ptxas in {tools}. {_REPAIR}")
        return "It has no ptxas, so XLA needs one on the runner's PATH."
    (folder / "kernel.ptx").write_text(_KERNEL)
    run_child([ptxas, "--gpu-name=sm_75", "kernel.ptx"], variables, folder, f"{ptxas} does not run", _REPAIR)
    if not any(tools.glob("nvvm/libdevice/libdevice*.bc")):
        raise CouldNotRun(f"TensorFlow {environment.id.release} has no libdevice in {tools}. {_REPAIR}")
    return "ptxas compiles a kernel, and libdevice is there."


def _cudnn_version(number: int) -> Version:
    """7605 is 7.6.5, and 91002 is 9.10.2."""
    major, rest = divmod(number, 10_000 if number >= 90_000 else 1_000)
    return Version(f"{major}.{rest // 100}.{rest % 100}")
