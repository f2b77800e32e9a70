"""Text, prose and code as they are written in Markdown, so that a user's text stays text."""

import html
import re

from pytest_tfcompat.wording.text import one_line, printable, quoted_parts, shorten

MAX_CODE = 3000
_MAX_PROSE = 2000
_PUNCTUATION = re.compile(r"[\\`*\[\]~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=#]|(?<=\d)[.)](?= )")


def escape(text: str) -> str:
    """Text that stays text, and that neither mentions anyone nor becomes a link."""
    escaped = html.escape(_PUNCTUATION.sub(r"\\\g<0>", text), quote=False)
    return re.sub(r"@(?=\w)|#(?=\d)|:(?=//|\w+:)|(?<=www)\.", r"\g<0>&#8203;", escaped)


def prose(text: str) -> str:
    """As `escape`, but `code` in backticks is kept."""
    parts = quoted_parts(shorten(text, _MAX_PROSE))
    return "".join(code(part) if index % 2 else escape(part) for index, part in enumerate(parts))


def code(text: str) -> str:
    text = shorten(one_line(text), _MAX_PROSE)
    ticks = "`" * (_longest_ticks(text) + 1)
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 else f"`{text}`" if text else ""


def fenced(text: str, language: str = "text", longest: int = MAX_CODE) -> str:
    text = shorten(printable(text).strip("\n"), longest)
    fence = "`" * max(3, _longest_ticks(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def more(number: int, command: str = "") -> str:
    where = f"Run {code(command)} to see them." if command else "The HTML and JSON reports have them all."
    return f"And {number:,} more. {where}" if number else ""


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
