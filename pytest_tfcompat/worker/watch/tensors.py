"""Telling tensors and modes apart on every release, and reducing arrays to what can be compared."""

import binascii
import contextlib
import functools
import sys
from typing import Any, ContextManager, Dict, Iterator, List, Optional

MAX_TENSORS = 8  # of a layer or a batch
MAX_RESULTS = 64
_SYMBOLIC = ("Tensor", "SymbolicTensor")
# A prime, so that the rows of common shapes do not fall on the same buckets.
_BUCKETS = 61
_ROWS = 1024
_CHUNK = _BUCKETS * _ROWS
_PERIOD = 65521  # of the rows' signs


def internal(name: str) -> Any:
    """A module under `tensorflow.python`, or None on a release without it."""
    return sys.modules.get("tensorflow.python." + name) or sys.modules.get("tensorflow_core.python." + name)


def is_eager() -> bool:
    context = internal("eager.context")
    asks = getattr(context, "executing_eagerly", None) or getattr(context, "in_eager_mode", None)
    return bool(asks and asks())


def not_differentiated() -> ContextManager[Any]:
    """Reading a variable under a gradient tape would make the tape watch it."""
    module = internal("eager.record") or internal("eager.tape")
    return getattr(module, "stop_recording", contextlib.ExitStack)()


def is_eager_tensor(value: Any) -> bool:
    return type(value).__name__ == "EagerTensor"


def is_tensor(value: Any) -> bool:
    kind = type(value)  # From 1.7 to 1.12 the class of eager tensors has no module.
    return is_eager_tensor(value) or (kind.__name__ in _SYMBOLIC and kind.__module__.startswith("tensorflow"))


def is_float_tensor(value: Any) -> bool:
    return is_tensor(value) and bool(value.dtype.is_floating)


def leaves(value: Any, depth: int = 0) -> Iterator[Any]:
    if isinstance(value, dict) and depth < 3:
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, (list, tuple)) and depth < 3:
        for item in value[:64]:
            yield from leaves(item, depth + 1)
    else:
        yield value


def float_tensors(value: Any, limit: int = MAX_TENSORS) -> List[Any]:
    return list(filter(is_float_tensor, leaves(value)))[:limit]


def numeric_tensors(value: Any) -> List[Any]:
    tensors = filter(is_tensor, leaves(value))
    return [tensor for tensor in tensors if tensor.dtype.is_floating or tensor.dtype.is_integer][:MAX_TENSORS]


def is_array(value: Any) -> bool:
    return type(value).__name__ == "ndarray"


def is_float_array(value: Any) -> bool:
    return isinstance(value, float) or "float" in getattr(getattr(value, "dtype", None), "name", "")


def length_of(items: Any) -> Optional[int]:
    with contextlib.suppress(Exception):  # A dataset raises what it likes when it does not know.
        return len(items)
    return None


def summarise(value: Any) -> Dict[str, Any]:
    """The distance between two `sketch`es is about that between the arrays, wherever in them the difference lies."""
    import numpy

    array = numpy.asarray(value)
    if array.dtype.kind in "OSU":  # Text is compared by its checksums.
        texts = (each if isinstance(each, bytes) else str(each).encode() for each in array.ravel().tolist())
        array = numpy.array([binascii.crc32(text) for text in texts], "uint32").reshape(array.shape)
    flat = array.reshape(-1)
    sketch, first = numpy.zeros(min(flat.size, _BUCKETS)), []
    total = squares = origin = 0.0
    not_finite = 0
    for start in range(0, flat.size, _CHUNK):  # So that a large array is never copied whole.
        chunk = flat[start : start + _CHUNK].astype("float64")
        if not chunk.dot(chunk) < 1e200:
            not_finite += int(chunk.size - numpy.isfinite(chunk).sum())
            chunk = numpy.clip(numpy.where(numpy.isfinite(chunk), chunk, 0.0), -1e100, 1e100)
        if not start:
            first, origin = chunk[:3].tolist(), float(chunk[0])
        if flat.size <= _BUCKETS:
            sketch += chunk
        else:
            rows = chunk if chunk.size == _CHUNK else numpy.concatenate([chunk, numpy.zeros(-chunk.size % _BUCKETS)])
            sketch += _signs(start // _CHUNK)[: rows.size // _BUCKETS].dot(rows.reshape(-1, _BUCKETS))
        chunk -= origin  # A constant array then has no deviation at all.
        total, squares = total + float(chunk.sum()), squares + float(chunk.dot(chunk))
    mean = total / (flat.size or 1)
    return {
        "shape": list(array.shape),
        "dtype": array.dtype.name,
        "sketch": _packed(sketch),
        "first": first,
        "mean": origin + mean,
        "deviation": max(squares / (flat.size or 1) - mean**2, 0.0) ** 0.5,
        "not_finite": not_finite,
    }


def change_between(before: Dict[str, Any], after: Dict[str, Any]) -> Dict[str, Any]:
    """The summary of the difference of two arrays, from theirs alone. Its deviation is only an estimate."""
    import numpy

    old, new = (numpy.frombuffer(binascii.a2b_base64(each["sketch"])) for each in (before, after))
    return dict(
        after,
        dtype="float64",
        sketch=_packed(new - old),
        first=[now - was for was, now in zip(before["first"], after["first"])],
        mean=after["mean"] - before["mean"],
        deviation=float(numpy.linalg.norm(new - old) / numpy.prod(after["shape"]) ** 0.5),
    )


def _packed(sketch: Any) -> str:
    return binascii.b2a_base64(sketch.tobytes(), newline=False).decode()


def _signs(chunk: int) -> Any:
    start = chunk * _ROWS % _PERIOD
    return _all_signs()[start : start + _ROWS]


@functools.lru_cache(maxsize=1)
def _all_signs() -> Any:
    import numpy

    return numpy.resize(numpy.random.RandomState(0).randint(2, size=_PERIOD) * 2.0 - 1.0, _PERIOD + _ROWS)
