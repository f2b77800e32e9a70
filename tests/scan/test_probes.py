"""Probes change nothing of what a program does, and say which of its lines ran. This needs no TensorFlow."""

import ast
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from pytest_tfcompat import worker
from pytest_tfcompat.sources.trace.facts import Fact, Facts, FileFacts, Sighting
from pytest_tfcompat.sources.trace.probing import Prober, Vocabulary
from pytest_tfcompat.sources.trace.reading import facts_by_file, read_events

# Every line runs, except those that are marked.
PROGRAM = textwrap.dedent(
    '''
    """A docstring."""
    from __future__ import annotations
    @(
        lambda function: function
    )
    def first(): "Only a docstring."
    import asyncio, collections, enum, pickle, typing
    class Colour(enum.Enum):
        RED = 1
    class Point(typing.NamedTuple):
        x: int
    class Base:
        __slots__ = ("log", "__dict__")
        def __init__(self): self.log = []; self.__own = "é"
        def step(self, *args, **kwargs):
            """Kept."""
            self.log.append((args, kwargs, self.__own)); return self
        def __eq__(self, other): return self
        @property
        def counted(self):
            self.log.append("read")
            return self
    class Child(Base if first else object):
        def step(self, *args): return super().step(*args, who=__class__.__name__)
    one = Child()
    (one
        .step("é", one.counted.log[:0])  # a comment
        . step(*[1]) \\
        .step(n for n in ()).log.pop())
    other = one.counted.name = one.size = 1, 2
    one.counted.size += (3,)
    if one.size is None:
        print("never")  # not run
    elif not(one == 1).size: print("never")
    else:
        for n in range(50):
            if n > 100:
                continue  # not run
            one.step(n).log.pop()
    def pairs(thing):
        thing.sent = yield(thing).size
        return(thing).sent
    async def later(thing): return await thing.wait()
    def unused():
        one.step()  # not run
    try:
        getattr(one, "miss" + "ing",)
        print("never")  # not run
    except AttributeError as error:
        print(error.args, getattr(one, "size"), f"{one.size!r:>{one.size[0]}}")
    finally:
        del one.name
    match one.size:
        case (first_one, *_) if one.step(first_one):
            print(locals()["first_one"], (kept := one).size, list(pairs(one)))
    print(one.log, Point(1), list(Colour), Base.step.__doc__, __doc__, pickle.loads(pickle.dumps(open)) is open)
    print(len(one'''
    + ".step()" * 60
    + """.log), collections.namedtuple("A", "b").__module__)
    raise SystemExit
    print("never")  # not run
    """
)
HEADER = "__import__('runpy').run_path({!r})['load_package'](); __import__('tfcompat_worker.trace.probes')"


def run(code, folder):
    (folder / "main.py").write_text(code, encoding="utf-8")
    done = subprocess.run([sys.executable, "main.py"], cwd=folder, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def test_a_program_with_probes_does_the_same_and_says_which_lines_ran(tmp_path):
    (logs := tmp_path / "logs").mkdir()
    header = (
        HEADER.format(str(Path(worker.__file__).with_name("bootstrap.py"))) + f".trace.probes.install({str(logs)!r})"
    )
    probes = []
    probed = Prober("main.py", PROGRAM, ast.parse(PROGRAM), probes, Vocabulary(re.findall(r"\w+", PROGRAM), ())).probed(
        header
    )
    assert run(probed.code, tmp_path) == run(PROGRAM, tmp_path) != b""
    [facts] = facts_by_file(read_events(logs), probes, ["main.py"]).values()
    lines = dict(enumerate(PROGRAM.split("\n"), 1))
    silent = {number for number, line in lines.items() if line.endswith("# not run")}
    assert len(silent) == 5
    assert not silent & facts.executed
    assert {number for number, line in lines.items() if "one." in line} - silent <= facts.executed
    [last] = [number for number, line in enumerate(probed.code.split("\n"), 1) if "SystemExit" in line]
    assert lines[probed.old_line(last)] == "raise SystemExit"
    [loop] = [number for number, line in lines.items() if "step(n).log" in line]
    assert facts.facts[loop, "one.step()"] == Fact((Sighting(()),), is_partial=True)


def test_only_what_a_library_may_have_gets_a_probe():
    code = (
        "from mine import walk, save\nfor a in b: walk(a.left, a.shape, len(a)), a.walk(), a.save(), save(), a.other()"
    )
    probes = []
    Prober("a.py", code, ast.parse(code), probes, Vocabulary({"shape", "save"}, {"walk", "save"})).probed("pass")
    assert [probe.key[1] for probe in probes if probe.key] == ["a.shape", "a.save()", "save()", "a.other()"]


@pytest.mark.parametrize(("line", "has_run"), [(1, None), (2, True), (3, None), (4, False), (5, None)])
def test_facts_move_with_their_lines(line, has_run):
    fact = Fact((Sighting(("tf.ones",)),))
    before = FileFacts(frozenset({1, 2}), {(1, "f()"): fact, (2, "g()"): fact})
    facts = Facts({"a.py": before, "b.py": before}).moved({"a.py": {1: 1, 3: 3}}).moved({"a.py": {1: 2, 2: 3, 3: 4}})
    assert facts.files["a.py"].has_run(line) is has_run
    assert (facts.files["a.py"].facts, facts.files["b.py"]) == ({(2, "f()"): fact}, before)
