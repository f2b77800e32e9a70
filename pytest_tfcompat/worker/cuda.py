"""`python cuda.py LIBRARY...` loads each as TensorFlow would, and prints what it found, as JSON. It needs no card."""

import ctypes
import glob
import json
import os
import sys
from typing import Any, Dict, List


def main(names: List[str]) -> Dict[str, Any]:
    loaded: Dict[str, Any] = {}
    errors: Dict[str, str] = {}

    def load(name: str) -> None:
        try:
            loaded[name] = ctypes.CDLL(name)
        except OSError as error:
            errors[name] = str(error)

    for name in names:
        load(name)
    for path in _mapped("libcudnn.so"):  # From version 8, it loads its parts only when an op needs them.
        major = os.path.basename(path).split(".")[2]
        for part in sorted(glob.glob(os.path.join(glob.escape(os.path.dirname(path)), "libcudnn_*.so." + major))):
            load(os.path.basename(part))
    files = {name: path for name in loaded for path in _mapped(name.partition(".")[0] + ".so")}
    cudnn = [library.cudnnGetVersion() for name, library in loaded.items() if name.startswith("libcudnn.so")]
    return {"files": files, "errors": errors, "cudnn": cudnn[0] if cudnn else 0}


def _mapped(start: str) -> List[str]:
    with open("/proc/self/maps") as lines:
        paths = {line.rstrip("\n").split(None, 5)[-1] for line in lines}
    return sorted(path for path in paths if os.path.basename(path).startswith(start))


if __name__ == "__main__":
    print("\n" + json.dumps(main(sys.argv[1:])))
