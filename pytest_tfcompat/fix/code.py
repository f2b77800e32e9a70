"""The code of one file or cell: where each node lies in its text, and replacements of that text."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from asttokens import LineNumbers

from pytest_tfcompat.analysis.interpret.sites import Span, span_of
from pytest_tfcompat.analysis.source import parse_in_place

Node = ast.expr | ast.stmt | ast.keyword | ast.alias | ast.arg
# Between two arguments there are only brackets, blanks, comments and one comma.
_COMMA = re.compile(r"(?:[\s)\\]|#.*)*,")


class Replacement(NamedTuple):
    start: int
    end: int
    text: str
    is_shared: bool = False  # an insertion that several edits may need, and that may have others beside it

    def overlaps(self, other: "Replacement") -> bool:
        if self.is_shared or other.is_shared:
            return self.start < other.end and other.start < self.end
        return self.start <= other.end and other.start <= self.end


class Unfit(Exception):
    """An edit does not fit the line, which is then left alone."""


class Code:
    """Raises SyntaxError for code that Python 3 cannot read, magics aside."""

    def __init__(self, text: str, *, is_cell: bool) -> None:
        self.text, self.is_cell = text, is_cell
        self.tree, self._magic_lines = parse_in_place(text, is_cell=is_cell)
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self._lines = LineNumbers(text)

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    @cached_property
    def _by_span(self) -> dict[Span, ast.AST]:
        """The innermost, as `f()` is both a statement and a call."""
        return {span_of(node): node for node in ast.walk(self.tree) if isinstance(node, Node)}

    def node_at(self, span: Span) -> ast.AST:
        if span not in self._by_span:
            raise Unfit
        return self._by_span[span]

    def bounds(self, node: Node) -> tuple[int, int]:
        line, column, end_line, end_column = span_of(node)
        if {line, end_line} & self._magic_lines:
            raise Unfit
        start, end = (
            self._lines.line_to_offset(number, self._lines.from_utf8_col(number, offset))
            for number, offset in ((line, column), (end_line, end_column))
        )
        return start, end

    def text_of(self, node: Node) -> str:
        return self.text[slice(*self.bounds(node))]

    def swap(self, node: Node, text: str) -> Replacement:
        """Refuses a part of an f-string, whose quotes and places vary with the version of Python."""
        if any(isinstance(parent, ast.JoinedStr) for parent in self.ancestors(node)) and re.search("['\"\\\\]", text):
            raise Unfit
        return Replacement(*self.bounds(node), text)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def indent_of(self, node: Node) -> str:
        """What precedes `node` on its line, which must be blank."""
        start = self.bounds(node)[0]
        before = self.text[self.text.rfind("\n", 0, start) + 1 : start]
        if before.strip():
            raise Unfit
        return before

    def line_before(self, statement: ast.stmt, line: str) -> Replacement:
        start = self.bounds(statement)[0]
        return Replacement(start, start, line + self.newline + self.indent_of(statement))

    def line_after(self, statement: ast.stmt, line: str) -> Replacement:
        rest = re.compile(r"[^\r\n]*").match(self.text, self.bounds(statement)[1])
        assert rest
        return Replacement(rest.end(), rest.end(), self.newline + self.indent_of(statement) + line)

    def arguments_of(self, call: ast.Call) -> list[tuple[ast.expr | ast.keyword, int, int]]:
        """Each argument in the order written, with its bounds. These take in any brackets around it."""
        nodes: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
        found, end = [], self.bounds(call)[1] - 1
        opening = re.compile(r"(?:[\s)\\]|#.*)*\(").match(self.text, self.bounds(call.func)[1])
        assert opening
        place = opening.end()
        for node in sorted(nodes, key=span_of):
            start, stop = self.bounds(node)
            if start < place:  # A generator, whose brackets are those of the call.
                raise Unfit
            blank = re.compile(r"(?:[\s\\]|#.*)*").match(self.text, place)
            comma = _COMMA.match(self.text, stop, end)
            closing = re.compile(r"(?:(?:[\s\\]|#.*\n)*\))*").match(self.text, stop, comma.end() if comma else end)
            assert blank and closing
            found.append((node, blank.end(), closing.end()))
            place = comma.end() if comma else end
        return found

    def without(self, items: list[tuple[int, int]], index: int) -> list[Replacement]:
        """Take one item, and one comma, out of a list. Comments stay."""
        start, end = items[index]
        if comma := re.compile(r"[ \t]*,[ \t]*").match(self.text, end):
            end = comma.end()
            line = self.text.rfind("\n", 0, start) + 1
            if (ending := re.compile(r"\r?\n").match(self.text, end)) and not self.text[line:start].strip():
                return [Replacement(line, ending.end(), "")]
            blanks = len(self.text[line:start]) - len(self.text[line:start].rstrip())
            return [Replacement(start - (blanks if ending else 0), end, "")]
        if index and "#" not in self.text[items[index - 1][1] : start]:
            return [Replacement(items[index - 1][1], end, "")]
        return [Replacement(start, end, "")]

    def edited(self, replacements: Iterable[Replacement]) -> str:
        """Insertions at one place keep their order, the shared ones first."""
        parts, place = [], 0
        for each in sorted(replacements, key=lambda each: (each.start, each.end, not each.is_shared)):
            parts += [self.text[place : each.start], each.text]
            place = each.end
        return "".join([*parts, self.text[place:]])
