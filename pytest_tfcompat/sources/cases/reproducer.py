"""A case as a script that needs nothing but TensorFlow."""

from functools import cache
from pathlib import Path

from pytest_tfcompat import worker
from pytest_tfcompat.sources.cases.casefile import Case
from pytest_tfcompat.sources.cases.module import Module

_V1 = 'v1 = getattr(tf.compat, "v1", tf)'


def reproducer(case: Case) -> str:
    wants = case.fixtures
    head = ["import tensorflow as tf"]
    setup = []
    if {"v1", "eager"} & {*wants}:
        setup.append(_V1)
    if "eager" in wants:
        setup.append("v1.enable_eager_execution()")
    if "tmp_path" in wants:
        head.insert(0, "import pathlib, tempfile")
    if "evaluate" in wants:
        setup.append(f"{evaluate_source()}\n\n")
    given = {"eager": "True", "gpu": '"/gpu:0"', "tmp_path": "pathlib.Path(tempfile.mkdtemp())"}
    call = f"print({case.name}({', '.join(given.get(name, name) for name in wants)}))"
    setup.append(f"with tf.Graph().as_default() as graph:\n    {call}" if "graph" in wants else call)
    source = case.needs.source
    gap = "\n" if source.startswith(("import ", "from ")) else "\n\n\n"
    if source.startswith("from __future__"):  # It must stay first.
        return "\n\n\n".join([source, "\n".join([*head, *setup])]) + "\n"
    return "\n".join(head) + gap + source + "\n\n\n" + "\n".join(setup) + "\n"


@cache
def evaluate_source() -> str:
    """The source of the `evaluate` fixture, with all that it needs."""
    return Module(Path(worker.__file__).with_name("fixtures.py")).needs("evaluate").source
