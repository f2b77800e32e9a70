"""Settings, reduced to the plain values that mean the same on every release."""

import math
import numbers
from typing import Any, Dict, Iterable

MAX_ITEMS = 100

UNKNOWN = object()


def plain(value: Any) -> Any:
    """A number, a truth value, a text, None, or a list of such. `UNKNOWN` for anything else."""
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, numbers.Real):
        return float("{:.6g}".format(float(value))) if math.isfinite(value) else str(value)
    if isinstance(value, dict):
        value = sorted(value.items(), key=str)
    if isinstance(value, (list, tuple)) and len(value) <= MAX_ITEMS:
        items = [plain(each) for each in value]
        return UNKNOWN if any(each is UNKNOWN for each in items) else items
    return UNKNOWN


def plain_fields(given: Dict[str, Any], without: Iterable[str] = ()) -> Dict[str, Any]:
    found = {name: plain(value) for name, value in given.items() if name not in without}
    return {name: value for name, value in found.items() if value is not UNKNOWN}
