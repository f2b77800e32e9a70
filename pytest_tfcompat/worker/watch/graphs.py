"""Walking a graph of ops."""

from typing import Any, Dict, Iterable, Set


def needed_ops(graph: Any, fetched: Iterable[str], fed: Set[str]) -> Dict[str, Any]:
    """The ops that computing `fetched` runs, by name."""
    ops: Dict[str, Any] = {}
    waiting = []
    for name in set(fetched) - fed:
        try:
            waiting.append(graph.get_operation_by_name(name.partition(":")[0]))
        except (KeyError, ValueError):  # The session will say what is wrong with it.
            continue
    while waiting:
        op = waiting.pop()
        if op.name not in ops:
            ops[op.name] = op
            waiting += [tensor.op for tensor in op.inputs if tensor.name not in fed]
            waiting += op.control_inputs
    return ops
