"""tox lanes: a release on a device. One writer serves this project's tox.ini and the one that `init` gives to users."""

from collections.abc import Sequence
from pathlib import Path

from pytest_tfcompat import files
from pytest_tfcompat.envs.matrix import releases
from pytest_tfcompat.envs.naming import EnvSpec, parse_list, parse_spec
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.model.setup import TF_KERAS, Device

# Our own tox.ini is written by hand down to this line.
_GENERATED = "# From here on, `tfcompat env add` writes this file from matrix/releases.toml.\n"

_LANES = """\
[testenv:tf{{{stems},nightly}}-{{cpu,gpu}}]
description = run the {subjects} on TensorFlow {{env:RELEASE}}{{env:VARIANT:}} ({{env:DEVICE}})
labels =
    !tfnightly-cpu: cpu
    !tfnightly-gpu: gpu
{landmarks}
pass_env =
    TFCOMPAT_*
    CONDARC
    CONDA_CHANNEL_ALIAS
    CUDA_*
    NVIDIA_*
    OPENBLAS_*
    XDG_*
# Time to record what has finished when the lane is cancelled.
interrupt_timeout = 5
terminate_timeout = 5
set_env =
    UV_LINK_MODE = hardlink
    cpu: DEVICE = cpu
    gpu: DEVICE = gpu
    keras: VARIANT = +{variant}
    !keras: VARIANT =
{releases}
    tfnightly: RELEASE = nightly
# -c keeps this pytest from the project's settings, whose plugins it lacks.
commands =
    pytest {switch} --tf {{env:RELEASE}}{{env:VARIANT}}{pins} --tfcompat-device {{env:DEVICE}} -c {file} \\
        --tfcompat-report=results/{{env_name}}.json --junitxml=results/{{env_name}}.xml {{posargs}}

[testenv:merge]
description = join the lanes' results: tox -e merge -- results/*.json
commands = tfcompat merge {{posargs}}
"""
_BASELINES = """
[testenv:baselines]
description = fail if a baseline is missing, stale or orphaned; needs no TensorFlow
commands = tfcompat sweep --check {posargs}
"""


def lane_name(spec: EnvSpec, device: Device) -> str:
    """`tf1.15-cpu`, or `tf2.16-tf-keras-gpu`: tox allows no plus sign in a condition."""
    return f"tf{_stem(spec)}-{device}"


def lane_sections(
    specs: Sequence[EnvSpec],
    landmarks: Sequence[EnvSpec],
    file: str = "tox.ini",
    *,
    tests: bool = False,
    watch: bool = False,
) -> str:
    """The sections of a tox `file` for these releases and nightly, labelled cpu, gpu, landmarks and landmarks-gpu."""
    plain = dict.fromkeys(spec.label.partition("+")[0] for spec in specs)
    pinned = {_factor(spec): spec.pins_label for spec in specs if spec.pins}
    labels = []
    for device, label in (("cpu", "landmarks"), ("gpu", "landmarks-gpu")):
        for suffix, variant in (("!keras", ""), ("keras", TF_KERAS)):
            if names := ",".join(spec.label.partition("+")[0] for spec in landmarks if spec.variant == variant):
                labels.append(f"    tf{{{names}}}-{suffix}-{device}: {label}")
    lanes = _LANES.format(
        subjects="tests" if tests else "cases",
        switch="--tfcompat-tests" + " --tfcompat-watch" * watch if tests else "--tfcompat",
        file=file,
        stems=",".join(map(_stem, specs)),
        landmarks="\n".join(labels),
        variant=TF_KERAS,
        releases="\n".join(
            [
                *(f"    tf{name}: RELEASE = {name}" for name in plain),
                *(f"    {key}: PINS = {pinned[key]}" for key in pinned),
            ]
        ),
        pins="{env:PINS:}" * bool(pinned),
    )
    return lanes if tests else lanes + _BASELINES


def own_tox_ini() -> tuple[Path, str]:
    """This checkout's tox.ini, and the text that it should have."""
    path = files.shipped("tox.ini")
    head, marker, _ = files.read_text(path).partition(_GENERATED)
    if not marker:
        raise TfcompatError(f"{path} has lost the line {_GENERATED.strip()!r}. Put it back above the lanes.")
    landmarks = [parse_spec(release.series) for release in releases() if release.landmark]
    return path, f"{head}{marker}\n{lane_sections(parse_list('all'), landmarks)}"


def _stem(spec: EnvSpec) -> str:
    return spec.unpinned.label.replace("+", "-") + f"-{_factor(spec)}" * bool(spec.pins)


def _factor(spec: EnvSpec) -> str:
    """`keras3.5_numpy1.26`: one word of a lane's name for all pins."""
    return spec.pins_label[1:].replace("@", "").replace("+", "_").replace("-", "_")
