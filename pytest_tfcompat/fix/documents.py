"""A Python file or a notebook, as code that can be edited and written back with every other byte as it was."""

import io
import json
import re
import tokenize
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pytest_tfcompat.analysis.source import notebook_cells

_SOURCE_KEY = re.compile(r'(?<!\\)"source"\s*:\s*')


@dataclass(frozen=True)
class Document:
    path: Path
    data: bytes

    @property
    def is_notebook(self) -> bool:
        return self.path.suffix.lower() == ".ipynb"

    @cached_property
    def _encoding(self) -> str:
        if self.path.suffix.lower() in (".ipynb", ".txt", ".toml"):
            return json.detect_encoding(self.data)
        return tokenize.detect_encoding(io.BytesIO(self.data).readline)[0]

    @property
    def is_readable(self) -> bool:
        """Whether it is text that can be written back byte for byte."""
        try:
            return self.text.encode(self._encoding) == self.data
        except (UnicodeError, SyntaxError):
            return False

    @cached_property
    def text(self) -> str:
        return self.data.decode(self._encoding)

    @cached_property
    def cells(self) -> dict[int, str]:
        """The code, by cell. A file is cell 0. A cell that cannot be found again in the notebook's text is left out."""
        return {number: code for number, (code, _, _) in self._places.items()}

    @cached_property
    def _places(self) -> dict[int, tuple[str, int, int]]:
        if not self.is_notebook:
            return {0: (self.text, 0, len(self.text))}
        places, code_cells = {}, notebook_cells(self.data)
        keys = _SOURCE_KEY.finditer(self.text)
        for number, cell in enumerate(json.loads(self.text).get("cells", ()), 1):
            for key in keys if "source" in cell else ():
                value, end = json.JSONDecoder().raw_decode(self.text, key.end())
                if value == cell["source"]:
                    if number in code_cells and value:
                        places[number] = "".join(value), key.end(), end
                    break
        return places

    def with_cells(self, cells: dict[int, str]) -> "Document":
        text = self.text
        for number in sorted(cells, reverse=True):
            _, start, end = self._places[number]
            written = self._as_json(cells[number], text[start:end]) if self.is_notebook else cells[number]
            text = text[:start] + written + text[end:]
        return Document(self.path, text.encode(self._encoding))

    def _as_json(self, code: str, old: str) -> str:
        """In the layout of `old`, and with its own spelling of each line that stays."""
        if old.startswith('"'):
            return json.dumps(code, ensure_ascii=self.text.isascii())
        strings = list(re.finditer(r'"(?:[^"\\]|\\.)*"', old))
        spelled = {json.loads(each[0]): each[0] for each in strings}
        head, tail = old[: strings[0].start()], old[strings[-1].end() :]
        between = old[strings[0].end() : strings[1].start()] if strings[1:] else "," + head[1:]
        lines = re.findall(r".*\n|.+", code)
        written = (spelled.get(line) or json.dumps(line, ensure_ascii=self.text.isascii()) for line in lines)
        return head + (between.join(written) or '""') + tail
