"""Lines for a terminal: wrapped, labelled, optionally coloured, and free of anyone else's control codes."""

from collections.abc import Iterable, Sequence
from typing import Literal

from pytest_tfcompat.model.report import NextStep
from pytest_tfcompat.report import Screen
from pytest_tfcompat.report.contrast import Span, carets, plain, rows, wrapped
from pytest_tfcompat.report.quotes import Quote
from pytest_tfcompat.wording.text import inert, one_line, printable

Style = Literal["", "bold", "dim", "bad", "unsure", "good"]
Cell = Sequence[tuple[str, Style]]

_STYLES = {"bad": "bold red", "unsure": "bold yellow", "good": "green"}
_SIGNS: dict[str, Style] = {"-": "bad", "+": "good", " ": ""}
_LABEL_WIDTH = 10
_NARROWEST, _WIDEST = 40, 120


class Terminal:
    def __init__(self, screen: Screen) -> None:
        self.width = min(max(screen.width, _NARROWEST), _WIDEST)
        self.room = self.width - _LABEL_WIDTH
        self.lines: list[str] = []
        self._colour = screen.colour

    def text(self) -> str:
        return inert("\n".join(self.lines).strip("\n") + "\n")

    def blank(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def heading(self, text: str, rule: str = "-", style: Style = "bold") -> None:
        self.blank()
        self.say(text, style=style)
        self.verbatim(rule * max(map(len, _wrap(text, self.width)), default=0), style="dim")

    def say(self, text: str, indent: int = 0, style: Style = "", hang: int = 0) -> None:
        for number, line in enumerate(_wrap(text, self.width - indent - hang)):
            self.lines.append(" " * (indent + (hang if number else 0)) + self._paint(line, style))

    def verbatim(self, text: str, indent: int = 0, style: Style = "") -> None:
        """Never wrapped, so that it can be pasted: an id, a command, code."""
        self.lines += [(" " * indent + self._paint(line, style)).rstrip() for line in printable(text).splitlines()]

    def field(self, name: str, *items: str, style: Style = "") -> None:
        """A label and its text. Each item starts a line."""
        self._labelled(name, (self._paint(line, style) for item in items for line in _wrap(item, self.room)))

    def code(self, name: str, text: str) -> None:
        self._labelled(name, printable(text).strip("\n").splitlines())

    def quoted(self, name: str, quotes: Sequence[Quote], with_places: bool) -> None:
        """The user's lines, unwrapped, with their edits."""
        lines = []
        for quote in quotes:
            lines += [self._paint(quote.place, "dim")] * with_places
            lines += [self._paint(f"{sign} {text}".rstrip(), _SIGNS[sign]) for sign, text in quote.lines]
        self._labelled(name, lines)

    def line(self, *parts: tuple[str, Style], indent: int = 2) -> None:
        """One line, however long, as a linter's."""
        self.lines.append(
            " " * indent + "  ".join(self._paint(printable(text), style) for text, style in parts if text)
        )

    def next_steps(self, steps: Sequence[NextStep], remark: str = "") -> None:
        if steps or remark:
            self.blank()
            self.say("Next", style="bold")
        widest = max((len(step.command) for step in steps), default=0)
        for step in steps:
            self.line((step.command.ljust(widest), "good"), (f"# {step.purpose}", "dim"))
        self.say(remark, 2)

    def table(self, body: Iterable[Sequence[Cell]], numbers: int) -> None:
        """Indented columns, of which the last is wrapped. The one at `numbers` is aligned to the right."""
        # These are slow to import, and a small report can do without.
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        rows = list(body)
        table = Table.grid(padding=(0, 2))
        for index in range(len(rows[0])):
            is_last = index == len(rows[0]) - 1
            table.add_column(justify="right" if index == numbers else "left", no_wrap=not is_last, overflow="fold")
        for row in rows:
            cells = ([Text(one_line(text), _STYLES.get(style, style)) for text, style in cell if text] for cell in row)
            table.add_row(*(Text(" ").join(cell) for cell in cells))
        console = Console(width=self.width - 2, height=1, color_system=None, legacy_windows=False)
        for segments in console.render_lines(table, pad=False):
            while segments and not segments[-1].text.strip():
                segments.pop()
            texts = [each.text.rstrip() if each is segments[-1] else each.text for each in segments]
            painted = (
                each.style.render(text) if self._colour and each.style else text
                for each, text in zip(segments, texts, strict=True)
            )
            self.lines.append("  " + "".join(painted))

    def marked(self, name: str, spans: list[Span], style: Style, underline: bool) -> None:
        """A field whose marked parts are coloured and, with `underline`, have carets beneath them."""
        if not any(span.marked for span in spans):
            self.field(name, plain(spans))
            return
        lines = []
        for row in rows(spans, self.room):
            lines.append("".join(self._paint(span.text, style if span.marked else "") for span in row))
            if underline and any(span.marked for span in row):
                lines.append(self._paint(carets(row), style))
        self._labelled(name, lines)

    def _labelled(self, name: str, lines: Iterable[str]) -> None:
        for number, line in enumerate(lines):
            label = "" if number else name
            self.lines.append(f"  {self._paint(label, 'dim')}{' ' * (_LABEL_WIDTH - 2 - len(label))}{line}".rstrip())

    def _paint(self, text: str, style: Style) -> str:
        if not (self._colour and style):
            return text
        import rich.style  # Slow to import, and plain output can do without.

        return rich.style.Style.parse(_STYLES.get(style, style)).render(text)


def _wrap(text: str, width: int) -> list[str]:
    """Long words stay whole: they are ids, paths and addresses, which people copy."""
    return [line.rstrip() for line in wrapped(one_line(text), width, fold=False) if line]
