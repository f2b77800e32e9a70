"""The code cells of a notebook, in any of its formats. Importing nbformat would take longer than most scans."""

import json
import re
from typing import Any

from pytest_tfcompat.errors import TfcompatError

# These keep a scan under 300 MB: a value takes up to 300 bytes.
MAX_JSON_VALUES = 400_000
MAX_JSON_BYTES = 12 * 2**20

_IMAGE = re.compile(rb'("(?:image/)?(?:png|jpeg|gif)": ?")[^"]*')
_PROSE_CELLS = frozenset({"markdown", "raw", "heading"})  # Any other is read, and not passed over in silence.


def notebook_cells(data: bytes) -> dict[int, str]:
    """The code cells, by their place among all cells."""
    data = _IMAGE.sub(rb"\1", data)
    if len(data) > MAX_JSON_BYTES or sum(map(data.count, b",[{")) > MAX_JSON_VALUES:
        limits = f"{MAX_JSON_BYTES >> 20} MB or {MAX_JSON_VALUES:,} values"
        raise TfcompatError(f"Apart from images, it is past the limit of {limits}. Clear its outputs, or split it.")
    try:
        return _code_cells(json.loads(data, object_hook=_without_outputs))
    except (ValueError, RecursionError) as error:
        reason = f"It is not valid JSON: {error}"
    except (KeyError, TypeError, AttributeError) as error:
        reason = f"It is not laid out as a notebook: {f'it lacks {error}' if isinstance(error, KeyError) else error}"
    raise TfcompatError(f"{reason}. Open it in Jupyter and save it again.")


def _code_cells(notebook: Any) -> dict[int, str]:
    """Before format 4, cells are on worksheets, and have an `input`. Format 2 stores lines without their ends."""
    sheets = notebook.get("worksheets", [notebook])
    between = "\n" if notebook.get("nbformat") == 2 else ""
    code = {}
    for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
        if cell["cell_type"].strip().lower() not in _PROSE_CELLS:
            text = cell.get("source", cell.get("input")) or ""
            code[number] = (between.join(text) if isinstance(text, list) else text).replace("\r\n", "\n")
    language = (notebook.get("metadata", {}).get("kernelspec") or {}).get("language") or "python"
    return code if "python" in language.lower() else {}


def _without_outputs(node: dict[str, object]) -> dict[str, object]:
    return {**node, "outputs": []} if "cell_type" in node else node
