"""The public names of a library's modules, classes and functions, as the scanner spells them."""

import functools
import os
import re
import sys
from types import ModuleType
from typing import Any, List, Optional

_TENSORFLOW = ("tensorflow", "tensorflow_core", "tensorflow_estimator")
_KERAS = ("keras", "tf_keras", "keras_preprocessing", "keras_applications")
_LIBRARIES = frozenset((*_TENSORFLOW, *_KERAS, "numpy", "h5py"))
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# Where each release keeps the generated modules that make up `tf`, and what they stand for.
_GENERATED = (
    (re.compile(r"(?:[\w.]+\.api\._v\d|keras\._tf_keras)\.(keras|estimator)\b"), r"tf.\1"),
    (re.compile(r"tensorflow(?:_core)?(?:\._api\.v\d|\.tools\.api\.generator\.api)?\b"), "tf"),
)
# Classes that users meet under another name, or under none.
_INSTANCES = {
    "KerasTensor": "tf.keras.Input()",
    "Dimension": "tf.TensorShape()[]",
    "KerasVariable": "tf.keras.layers.Layer().add_weight()",
    "EagerTensor": "tf.Tensor()",
    "SymbolicTensor": "tf.Tensor()",
    "Function": "tf.function()",
}


def module_of(thing: Any) -> str:
    module = getattr(thing, "__module__", None)
    return module if isinstance(module, str) else ""


def is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES


@functools.lru_cache(maxsize=None)
def is_own(module: str) -> bool:
    """Whether a module is the user's, and not an installed one."""
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module == "__main__" or not (is_installed(file) or module in sys.builtin_module_names or is_library(module))


def is_installed(file: str) -> bool:
    return "-packages" + os.sep in file or file.startswith(_STANDARD_LIBRARY)


def module_path(module: str) -> str:
    """`tf.nn` for `tensorflow._api.v2.nn`."""
    if module.startswith("tf_keras") and not _is_legacy_keras():
        return re.sub(r"\.api\._v\d\.keras", "", module)
    for generated, public in _GENERATED:
        found = generated.match(module)
        if found:
            return found.expand(public) + module[found.end() :]
    return module


def names_of(thing: Any) -> List[str]:
    """Those of a library's function or class. Empty if it has no public one."""
    module = module_of(thing)
    if not is_library(module):
        return []
    own = getattr(thing, "__dict__", {})
    exported = own.get("_api_export_path")  # Keras 3
    names = [exported] if isinstance(exported, str) else list(exported or ())
    names = ["tf." + name for name in names if "_legacy" not in name]
    is_1x = getattr(sys.modules.get("tensorflow"), "__version__", "2").startswith("1.")
    for attribute in ("_tf_api_names", "_keras_api_names", "_estimator_api_names"):
        new = own.get(attribute, ())
        old = own.get(attribute + "_v1", new)
        if is_1x:
            names += ["tf." + name for name in old] or ["tf.compat.v2." + name for name in new]
        else:
            names += ["tf." + name for name in new] or ["tf.compat.v1." + name for name in old]
    names = [name for name in names if "__internal__" not in name and ".types." not in name]
    if module.startswith("tf_keras") and not _is_legacy_keras():
        return [name.replace("tf.keras.", "tf_keras.") for name in names]
    return names or _exported_by_a_package(thing, module)


def _exported_by_a_package(thing: Any, module: str) -> List[str]:
    words, name = module.split("."), getattr(thing, "__name__", "")
    if words[0] in _TENSORFLOW and words[1:2] != ["contrib"]:
        return []
    for count in range(1, len(words) + 1):
        package = ".".join(words[:count])
        if "src" not in words[:count] and getattr(sys.modules.get(package), "__dict__", {}).get(name) is thing:
            return [module_path(package) + "." + name]
    return []


def class_names(kind: type) -> List[str]:
    """Those of a class, or of its nearest ancestor that has any."""
    return next(filter(None, map(names_of, kind.__mro__)), [])


def instance_path(kind: type) -> Optional[str]:
    """`tf.keras.layers.Dense()` for that class and its subclasses. None if no ancestor is a library's."""
    ancestors = [each for each in kind.__mro__ if is_library(module_of(each))]
    for ancestor in ancestors:
        is_keras_variable = ancestor.__name__ == "Variable" and module_of(ancestor).startswith("keras")
        known = _INSTANCES.get("KerasVariable" if is_keras_variable else ancestor.__name__)
        names = names_of(ancestor)
        if known or names:
            # A name that is spelled like the class is its main one, and a short one is older than the others.
            return known or min(names, key=lambda name: (not name.endswith(ancestor.__name__), _rank(name))) + "()"
    return "{}.{}()".format(module_path(module_of(ancestors[0])), ancestors[0].__name__) if ancestors else None


def _rank(name: str) -> Any:
    return "experimental" in name, ".keras." not in name, name == "tf.keras.Layer", len(name)


def _is_legacy_keras() -> bool:
    return os.environ.get("TF_USE_LEGACY_KERAS") in ("1", "true", "True")


def is_module(thing: Any) -> bool:
    return issubclass(type(thing), ModuleType)
