"""Turning a Python file or a notebook into syntax trees, and saying what could not be."""

import ast
import io
import re
import textwrap
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source
from itertools import accumulate
from pathlib import Path

from pytest_tfcompat.analysis.ignores import WHOLE_FILE, read_ignores
from pytest_tfcompat.analysis.interpret.sites import Origin
from pytest_tfcompat.analysis.shims import shim_names
from pytest_tfcompat.errors import TfcompatError
from pytest_tfcompat.files import read_bytes, read_source

# These keep a scan under 300 MB. Parsing takes up to 1.5 KB for a token, and a notebook 300 bytes for a value.
MAX_CODE_CHARACTERS = 2 * 2**20
MAX_TOKENS = 140_000
MAX_JSON_VALUES = 400_000
MAX_JSON_BYTES = 12 * 2**20
TOO_DEEP = "It is nested too deeply. Split its longest expression or chain of branches."

_WORD_OR_SIGN = re.compile(r"\w+|[^\w \t]")
_MAY_IMPORT_KERAS = re.compile(r"(?:import|from|,)[ \t]+keras\b|,keras\b")
_F_STRING = re.compile(r"(?i)r?fr?['\"]")
_IMAGE = re.compile(rb'("(?:image/)?(?:png|jpeg|gif)": ?")[^"]*')
_PROSE_CELLS = frozenset({"markdown", "raw", "heading"})  # Any other is read, and not passed over in silence.
# Cell magics whose body is Python that runs in the notebook, or is saved as a module.
_PYTHON_CELLS = frozenset({"time", "timeit", "capture", "prun", "debug", "writefile", "file", "python", "python3"})
_CELL_MAGIC = re.compile(r"(?:\s*#.*\n)*\s*%%(\w+)(.*)")
_TIMED = re.compile(r"^([ \t]*(?:[\w., ]+=[ \t]*)?)%(?:time|timeit|prun)[ \t]+(?:-[a-z][ \t]*\d*[ \t]+)*")
_ESCAPED = re.compile(r"([ \t]*)(?:([\w., ]+=)[ \t]*)?(?:[!?]|%[a-zA-Z])|([ \t]*)[\w.]+\?{1,2}[ \t]*$")
_AUTOMAGIC = re.compile(r"([ \t]*)(?:pip3?|conda|cd|ls|cat|rm|cp|mv|mkdir|run|load_ext|matplotlib|env)[ \t]+[^\s=(,]")
# Python 2's forms, and the keyword that 3.7 took away. Each rewrite keeps the lines where they are.
_OLD_FORMS = (
    (
        re.compile(
            r"(^|[:;])([ \t]*)(?:print|exec)[ \t]*(?=[\"'])|(^|[:;])([ \t]*)(?:print|exec)[ \t]+(?=[\w\[{`-])", re.M
        ),
        r"\1\2\3\4_ = ",
    ),
    (re.compile(r"^([ \t]*except[ \t]+(?:[\w.]+|\([^()\n]*\)))[ \t]*,[ \t]*(\w+)[ \t]*:", re.M), r"\1 as \2:"),
    (re.compile(r"^([ \t]*raise[ \t]+[\w.]+)[ \t]*,", re.M), r"\1; _ ="),
    (re.compile(r"\basync(?=[ \t]*[=,)])"), "async_"),
    (re.compile(r"(?<![\w.])(\d+)L\b"), r"\1"),
    (re.compile(r"(?<![\w.+-])0([0-7]+)(?![\w.])"), r"0o\1"),
    (re.compile(r"^ *\t[ \t]*", re.M), lambda indent: indent[0].expandtabs(8)),
)


class Source:
    """A file's code. `problems` maps the file, or a cell, that could not be read to the reason and the next step."""

    def __init__(self, path: Path, label: str, data: bytes | None = None) -> None:
        self.problems: dict[str, str] = {}
        try:
            if path.suffix.lower() == ".ipynb":
                cells = notebook_cells(data or read_bytes(path))
            else:
                cells = {0: read_source(path, MAX_CODE_CHARACTERS) if data is None else decode_source(data)}
            _check_size("\n".join(cells.values()))
        except TfcompatError as error:
            self.problems[label], cells = str(error), {}
        self._cells = {Origin(label, number, read_ignores(code)): code for number, code in cells.items()}
        everywhere = [ids for origin in self._cells for ids in origin.ignores.get(WHOLE_FILE, ())]
        for origin in self._cells:
            origin.ignores[WHOLE_FILE] = everywhere
        self.is_ignored = "*" in everywhere
        self.shims = {name for code in cells.values() for name in shim_names(code)}
        self.keras_imports: list[str] = []  # filled in by `parse`
        self.names_keras_2 = any("TF_USE_LEGACY_KERAS" in code for code in cells.values())

    def parse(self) -> Iterator[tuple[Origin, list[ast.stmt]]]:
        for origin, code in self._cells.items():
            try:
                body = _parse(code, is_cell=bool(origin.cell))
                if _MAY_IMPORT_KERAS.search(code):
                    self.keras_imports += map(origin.label, _keras_imports(body))
                origin.shims.read(body, self.shims)
                yield origin, body
            except SyntaxError as error:
                advice = "Correct it or, if the syntax is newer than this Python, run the scan on a newer one."
                self.problems[origin.label(error.lineno or 0)] = f"It is not valid Python: {error.msg}. {advice}"
            except (RecursionError, MemoryError):
                self.problems[origin.label()] = TOO_DEEP
            except ValueError as error:  # Null bytes, on Python 3.10.
                self.problems[origin.label()] = f"It is not valid Python: {error}. Correct it."


def _keras_imports(body: list[ast.stmt]) -> Iterator[int]:
    """The lines that import the package `keras` itself, which `from tensorflow import keras` does not."""
    for node in body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = (
                [each.name for each in node.names]
                if isinstance(node, ast.Import)
                else ["." * node.level + str(node.module)]
            )
            if any(name.partition(".")[0] == "keras" for name in names):
                yield node.lineno
        for block in ("body", "handlers", "orelse", "finalbody"):
            yield from _keras_imports(getattr(node, block, []))


def _check_size(code: str) -> None:
    # Words and signs are quicker to count than tokens, and there are never fewer.
    may_be_dense = len(code) > MAX_TOKENS and _WORD_OR_SIGN.subn("", code, MAX_TOKENS)[1] == MAX_TOKENS
    if len(code) > MAX_CODE_CHARACTERS or (may_be_dense and not _has_few_tokens(code)):
        limits = f"{MAX_CODE_CHARACTERS >> 20} MB of code or {MAX_TOKENS:,} tokens"
        raise TfcompatError(f"It is past the limit of {limits}. Split it, or leave it out with --exclude.")


def _has_few_tokens(code: str) -> bool:
    """Before Python 3.12 an f-string is one token, so each of its characters counts."""
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    sizes = (len(token.string) if _F_STRING.match(token.string) else 1 for token in tokens)
    with suppress(tokenize.TokenError, SyntaxError):
        return all(total <= MAX_TOKENS for total in accumulate(sizes))
    return False


def notebook_cells(data: bytes) -> dict[int, str]:
    """The code cells, by their place among all cells."""
    import nbformat.reader  # Slow to import. Unlike `nbformat.reads`, it does not validate.

    data = _IMAGE.sub(rb"\1", data)
    if len(data) > MAX_JSON_BYTES or sum(map(data.count, b",[{")) > MAX_JSON_VALUES:
        limits = f"{MAX_JSON_BYTES >> 20} MB or {MAX_JSON_VALUES:,} values"
        raise TfcompatError(f"Apart from images, it is past the limit of {limits}. Clear its outputs, or split it.")
    try:
        notebook = nbformat.reader.reads(data, object_hook=_without_outputs)  # type: ignore[no-untyped-call]
        sheets = [notebook] if "cells" in notebook else notebook.worksheets
        code = {
            number: (cell.get("source", cell.get("input")) or "").replace("\r\n", "\n")
            for number, cell in enumerate((cell for sheet in sheets for cell in sheet.cells), 1)
            if cell.cell_type.strip().lower() not in _PROSE_CELLS
        }
        language = (notebook.get("metadata", {}).get("kernelspec") or {}).get("language") or "python"
        return code if "python" in language.lower() else {}
    except (nbformat.reader.NotJSONError, RecursionError) as error:
        reason = f"It is not valid JSON: {error.__cause__ or error}"
    except (nbformat.ValidationError, ValueError, TypeError, AttributeError) as error:
        reason = f"It is not laid out as a notebook: {error}"
    raise TfcompatError(f"{reason}. Open it in Jupyter and save it again.")


def _without_outputs(node: dict[str, object]) -> dict[str, object]:
    """Also adds the keys that nbformat expects, and that a notebook written by a script may lack."""
    if "cell_type" in node:
        return {**node, "metadata": {}, "outputs": []}
    return {"nbformat": 4, "metadata": {}, **node} if "cells" in node else node


def parse_in_place(code: str, *, is_cell: bool) -> tuple[ast.Module, set[int]]:
    """The tree of Python 3 code, and the lines in which magics had to be rewritten, so that their columns are off."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with suppress(SyntaxError):
            return ast.parse(code), set()
        plain = _without_magics(code, is_cell=is_cell)
        pairs = enumerate(zip(code.split("\n"), plain.split("\n"), strict=False), 1)
        return ast.parse(plain), {number for number, (old, new) in pairs if old != new}


def _parse(code: str, *, is_cell: bool) -> list[ast.stmt]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The user's invalid escapes are not ours to report.
        with suppress(SyntaxError):
            return ast.parse(code).body
        # Exported notebooks keep their magics, so a file gets the same treatment as a cell.
        plain = modern = _without_magics(code, is_cell=is_cell)
        with suppress(SyntaxError):
            return ast.parse(plain).body
        for form, rewrite in _OLD_FORMS:
            modern = form.sub(rewrite, modern)
        return ast.parse(modern).body


def _without_magics(code: str, *, is_cell: bool) -> str:
    if is_cell and (magic := _CELL_MAGIC.match(code)):
        saves_other_text = magic[1] in ("writefile", "file") and not magic[2].strip().endswith(".py")
        if magic[1] not in _PYTHON_CELLS or saves_other_text:
            return ""
        code = "\n" * magic[0].count("\n") + code[magic.end() :]
    lines = (textwrap.dedent(code) if is_cell else code).split("\n")
    in_command, open_brackets = False, 0
    for index, line in enumerate(lines):
        if in_command:
            lines[index] = ""
        elif open_brackets <= 0 and _TIMED.match(line):
            lines[index] = _TIMED.sub(r"\1", line)
        elif open_brackets <= 0 and (found := _ESCAPED.match(line) or _AUTOMAGIC.match(line)):
            indent = line[: len(line) - len(line.lstrip())]
            lines[index] = f"{indent}{found[2]} ..." if found.re is _ESCAPED and found[2] else f"{indent}pass"
            in_command = True
        in_command = in_command and line.rstrip().endswith("\\")
        bare = re.sub(r"\"[^\"]*\"|'[^']*'|#.*", "", lines[index])
        open_brackets = max(0, open_brackets + sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}")))
    return "\n".join(lines)
