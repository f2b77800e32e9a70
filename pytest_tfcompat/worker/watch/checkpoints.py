"""The keys of each checkpoint that is written, what a restore leaves unused, and the signatures of each export."""

import re
from typing import Any, List, Tuple

from .hooks import Around, Call
from .recorder import Recorder
from .sites import Site
from .tensors import internal, is_eager_tensor

MAX_KEYS = 2000

_SUFFIX = "/.ATTRIBUTES/VARIABLE_VALUE"
_BOOKKEEPING = re.compile(r"_CHECKPOINTABLE_OBJECT_GRAPH|save_counter|OBJECT_CONFIG_JSON")


class Checkpoints:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._restores: List[Tuple[Site, Any]] = []

    def saved(self, call: Call) -> Around:
        yield
        prefix = call.result.numpy() if is_eager_tensor(call.result) else call.result
        prefix = prefix.decode("utf-8", "replace") if isinstance(prefix, bytes) else prefix
        site = self._recorder.sites.here()
        if isinstance(prefix, str) and site.file and not self._recorder.count("checkpoint", site.key):
            reader = internal("training.py_checkpoint_reader") or internal("pywrap_tensorflow")
            keys = _tidy(reader.NewCheckpointReader(prefix).get_variable_to_shape_map())
            self._recorder.fact("checkpoint", site.key + "::checkpoint", "checkpoint", site, {"keys": keys})

    def restored(self, call: Call) -> Around:
        yield
        restore: Any = getattr(call.result, "_checkpoint", None)
        site = self._recorder.sites.here()
        if hasattr(restore, "object_graph_proto") and site.file and not self._recorder.count("restore", site.key):
            # Judged at the end, since a variable that is made later is restored then. The objects are not kept alive.
            matched = getattr(restore, "matched_proto_ids", None)
            nodes = restore.object_graph_proto.nodes
            self._restores.append((site, (nodes, restore.object_by_proto_id if matched is None else matched)))

    def exported(self, call: Call) -> Around:
        yield
        site = self._recorder.sites.here()
        if call.error is None and site.file and not self._recorder.count("signature", site.key):
            model = internal("saved_model.loader_impl").parse_saved_model(str(call.argument(1, "export_dir")))
            fields = {
                "{} of {}".format(side, name): sorted(map(_described, getattr(signature, side).items()))
                for name, signature in model.meta_graphs[0].signature_def.items()
                for side in ("inputs", "outputs")
                if not name.startswith("__")
            }
            self._recorder.fact("signature", site.key + "::signature", "signature", site, fields)

    def finish(self) -> None:
        for site, (nodes, matched) in self._restores:
            left = (node for index, node in enumerate(nodes) if index not in matched)
            unused = _tidy(attribute.checkpoint_key for node in left for attribute in node.attributes)
            fields = {"unmatched": unused, "count": len(unused)}
            self._recorder.fact("restore", site.key + "::restore", "restore", site, fields)


def _described(item: Tuple[str, Any]) -> str:
    name, tensor = item
    dtype = internal("framework.dtypes").as_dtype(tensor.dtype).name if tensor.dtype else "composite"
    return "{}: {}{}".format(name, dtype, [each.size for each in tensor.tensor_shape.dim])


def _tidy(keys: Any) -> List[str]:
    return sorted(key.replace(_SUFFIX, "") for key in keys if not _BOOKKEEPING.search(key))[:MAX_KEYS]
