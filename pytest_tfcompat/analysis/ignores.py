"""`# tfcompat: ignore` comments."""

import io
import re
import tokenize
from contextlib import suppress
from fnmatch import fnmatchcase

_COMMENT = re.compile(
    r"#\s*tfcompat\s*:\s*ignore(?P<file>[-_]file)?(?![\w-])\s*(?:\[(?P<ids>[^\]]*)\])?", re.IGNORECASE
)
WHOLE_FILE = 0


class Ignores(dict[int, list[str]]):
    """For each line, and for `WHOLE_FILE`, the ids that are ignored there. `*` stands for any text."""

    def cover(self, subject_id: str, *lines: int) -> bool:
        return any(
            fnmatchcase(subject_id, written) or subject_id.endswith(f"::{written}")
            for line in (WHOLE_FILE, *lines)
            for written in self.get(line, ())
        )


def read_ignores(code: str) -> Ignores:
    """A comment after code concerns its line; one on a line of its own, the next line of code."""
    by_line = Ignores()
    waiting: list[str] = []
    has_any = "tfcompat" in code.lower() and _COMMENT.search(code)
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(code).readline) if has_any else ():
            line, column = token.start
            if token.type == tokenize.COMMENT and (found := _COMMENT.search(token.string)):
                ids = (found["ids"] or "*").replace(",", " ").split()
                if found["file"] or token.line[:column].strip():
                    by_line.setdefault(WHOLE_FILE if found["file"] else line, []).extend(ids)
                else:
                    waiting += ids
            elif waiting and token.type != tokenize.COMMENT and token.string.strip():
                by_line.setdefault(line, []).extend(waiting)
                waiting = []
    return by_line
