"""The distribution that a random op was asked to draw from, which a small variable's values cannot show."""

from types import FrameType
from typing import Any, Dict, Iterable, NamedTuple, Optional

from .configs import plain
from .tensors import internal, is_tensor

_SAMPLERS = {
    "random_normal": ("normal", "mean", "stddev"),
    "truncated_normal": ("truncated normal", "mean", "stddev"),
    "random_uniform": ("uniform", "minval", "maxval"),
}


class Draw(NamedTuple):
    """`frame` is the sampler's."""

    settings: Dict[str, Any]
    by_initializer: bool
    frame: FrameType

    def made(self, value: Any) -> bool:
        """Whether `value` is the draw itself, and not something that was computed from it."""
        if any(each is value for each in self.frame.f_locals.values()):
            return is_tensor(value)
        scope = self.frame.f_locals.get("name")
        return (
            is_tensor(value) and isinstance(scope, str) and not hasattr(value, "numpy") and value.op.name + "/" == scope
        )


def draw_in(frames: Iterable[FrameType], by_initializer: bool) -> Optional[Draw]:
    """`frames` lead out from a random op."""
    found = None
    for frame in frames:
        name, names = frame.f_code.co_name.replace("stateless_", ""), frame.f_locals
        if found is None and name in _SAMPLERS and _SAMPLERS[name][1] in names:
            distribution, *parameters = _SAMPLERS[name]
            numbers = [_number(names[each]) for each in parameters]
            if None in numbers:
                return None
            found = Draw(dict(zip(parameters, numbers), distribution=distribution), by_initializer, frame)
        elif found and "Orthogonal" in type(names.get("self")).__name__:
            return found._replace(settings={"distribution": "orthogonal", "gain": plain(names["self"].gain)})
    return found


def _number(value: Any) -> Any:
    value = internal("framework.tensor_util").constant_value(value) if is_tensor(value) else value
    return None if value is None or (hasattr(value, "ndim") and value.ndim) else plain(float(value))
