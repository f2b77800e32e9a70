"""What the program's own code prints and writes. TensorFlow's and Keras's output is left out."""

import os
import re
import weakref
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Set

from ..normalise import normalise
from .hooks import Call, Steps
from .probes import Probe
from .recorder import Recorder
from .sites import PROJECT, Site, stack
from .taps import Taps
from .tensors import internal, is_eager, numeric_tensors, summarise
from .weights import Weights

MAX_FILES = 50
MAX_TEXT = 4000
MAX_TEXTS = 2000  # from one line, or one file
MAX_FILE_BYTES = 2**28
# A line that prints during training is read at so many different steps, since the weights are read each time.
MAX_MOMENTS = 12

# They pass on what their caller wants to say.
_MESSENGERS = re.compile(r"(logging|absl\.logging|pprint|json|csv|click|colorama)(\.|$)")
_FRAMEWORKS = re.compile(r"(tensorflow(_core)?|tensorboard|(tf_)?keras|importlib|_frozen_importlib\w*|linecache)(\.|$)")


class _Written(NamedTuple):
    probe: Probe
    descriptor: int  # our own, which still leads to the file after a rename
    inode: int
    opened: Callable[[], Any]


class Outputs:
    def __init__(self, recorder: Recorder, weights: Weights, taps: Taps) -> None:
        self._recorder = recorder
        self._weights = weights
        self._taps = taps
        self._pending: Dict[Site, str] = {}
        self._moments: Dict[str, Set[int]] = {}
        self._files: Dict[str, _Written] = {}

    def printed(self, call: Call) -> Steps:
        """Advice for `write` on stdout and stderr. One reading holds all that is written up to the end of a line."""
        site = self._speaker()
        # While a function is traced Python runs as often as the release likes, and tensors have no values.
        if site and not self._recorder.test and not _is_tracing():
            self._pending[site] = text = (self._pending.get(site, "") + call.args[0])[-4 * MAX_TEXT :]
            if text.endswith("\n"):
                self._send_printed(site)
        yield

    def tensors_printed(self, call: Call) -> Steps:
        """Advice for `tf.print`, which writes from compiled code."""
        site = self._recorder.sites.here()
        probe = Probe("result", site.key + "::printed", "argument of tf.print", site)
        self._taps.read(probe, numeric_tensors(list(call.args)) if site.file else [])
        yield

    def opened(self, call: Call) -> Steps:
        """Advice for `open`."""
        yield
        if call.error is None:
            self._note(call.argument(0, "file"), call.argument(1, "mode", "r"), call.result)

    def opened_by_gfile(self, call: Call) -> Steps:
        yield
        if call.error is None:
            self._note(call.argument(1, "name"), call.argument(2, "mode"), call.args[0])

    def finish(self) -> None:
        for site in list(self._pending):
            self._send_printed(site)
        for written in self._files.values():
            self._recorder.hooks.attempt(self._send_file, written)

    def _speaker(self) -> Optional[Site]:
        for frame in stack():
            module = frame.f_globals.get("__name__", "")
            if self._recorder.sites.is_users(frame):
                kind = self._recorder.sites.file(frame.f_code.co_filename).kind
                return self._recorder.sites.here(frame) if kind == PROJECT else None
            if not (module.startswith(__package__) or _MESSENGERS.match(module)):
                break
        return None

    def _send_printed(self, site: Site) -> None:
        recorder, text = self._recorder, self._pending.pop(site)
        moments = self._moments.setdefault(site.key, set())
        if len(moments) < MAX_MOMENTS:
            moments.add(recorder.steps)
        if text.strip() and recorder.steps in moments and recorder.count("printed lines", site.key) < MAX_TEXTS:
            self._weights.catch_up()
            label = "output of line {}".format(site.line)
            recorder.numbers(Probe("printed", site.key, label, site, text=normalise(text, MAX_TEXT)), [])

    def _note(self, name: Any, mode: str, file: Any) -> None:
        recorder = self._recorder
        if isinstance(name, int):
            return
        path = os.path.abspath(os.fsdecode(name))
        if not set(mode) & set("wax+"):
            if recorder.settings.is_port and "-packages" not in path and not recorder.count("read", path):
                recorder.channel.send("read", path=path)
            return
        modules = (each.f_globals.get("__name__", "") for each in recorder.sites.inner_frames())
        by_framework = any(_FRAMEWORKS.match(each) and not each.endswith((".file_io", ".gfile")) for each in modules)
        by_shim = any(recorder.sites.is_shim(each.f_code) for each in recorder.sites.inner_frames())
        if by_framework or by_shim or recorder.test:
            return
        site = recorder.sites.here()
        if site.file and len(self._files) < MAX_FILES and os.path.isdir(os.path.dirname(path)):
            if path in self._files:
                self._files[path] = self._files[path]._replace(opened=weakref.ref(file))
            elif os.path.isfile(path) or not os.path.exists(path):
                descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, 0o666)  # gfile would make it at the first write.
                probe = Probe("file", recorder.numbered(site.key + "::file"), "file " + os.path.basename(path), site)
                self._files[path] = _Written(probe, descriptor, os.fstat(descriptor).st_ino, weakref.ref(file))

    def _send_file(self, written: _Written) -> None:
        """Text line by line, and NumPy's files as arrays. Any other file is sent empty, and listed as not compared."""
        recorder, theirs, status = self._recorder, written.opened(), os.fstat(written.descriptor)
        if status.st_ino != written.inode:  # The program has closed our descriptor.
            return
        if theirs is not None and not getattr(theirs, "closed", False):
            theirs.flush()
        with open(written.descriptor, "rb") as file:
            start, texts, arrays = file.read(6), [], []
            file.seek(0)
            if start.startswith((b"\x93NUMPY", b"PK")) and status.st_size < MAX_FILE_BYTES:
                arrays = _arrays_in(file)
            else:
                content = file.read(MAX_TEXT * MAX_TEXTS)
                texts = [] if b"\0" in content else _pieces(content.decode("utf-8", "replace"))
        if status.st_nlink:  # Otherwise it was a temporary file.
            self._weights.catch_up()
            for text in texts:
                recorder.numbers(written.probe._replace(text=normalise(text, 2 * MAX_TEXT)), [])
            if not texts:
                recorder.numbers(written.probe, list(map(summarise, arrays)))


def _is_tracing() -> bool:
    ops = internal("framework.ops")
    return hasattr(ops, "inside_function") and not is_eager() and bool(ops.inside_function())


def _pieces(content: str) -> List[str]:
    """Its lines. A long one is cut after every hundredth comma, which falls at the same place on both sides."""
    pieces = (piece for line in content.splitlines() for piece in re.findall(r"(?:[^,]*,){100}|.+", line))
    return [piece for piece in pieces if piece.strip()][:MAX_TEXTS]


def _arrays_in(file: Any) -> List[Any]:
    import numpy

    try:
        loaded = numpy.load(file, allow_pickle=False)
        arrays = [loaded[name] for name in sorted(loaded.files)] if hasattr(loaded, "files") else [loaded]
    except (ValueError, OSError):  # Objects, or another kind of archive.
        return []
    return [array for array in arrays if isinstance(array, numpy.ndarray) and array.dtype.kind in "biufSU"]
