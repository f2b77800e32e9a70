"""The report as GitHub-flavoured Markdown, short enough for a pull-request comment."""

from collections.abc import Iterator, Sequence

from pytest_tfcompat.model.report import Report
from pytest_tfcompat.report import Screen, markdown_port
from pytest_tfcompat.report.card import (
    QUOTED,
    Card,
    advice_in_brief,
    card_for,
    instead,
    links_of,
    measured_on,
    mention,
    places_of,
    shown_id,
    since_in_brief,
    sureness,
    title_in_code,
    title_of,
)
from pytest_tfcompat.report.contrast import carets, contrast, plain, rows
from pytest_tfcompat.report.markdown_text import MAX_CODE, code, escape, fenced, more, prose
from pytest_tfcompat.report.opening import Opening
from pytest_tfcompat.report.outline import MATCHES_IN_FULL, Outline, Trouble, outline
from pytest_tfcompat.report.part import Part
from pytest_tfcompat.report.pull_request import Description, describe
from pytest_tfcompat.report.quotes import Quote, place_of, quotes_of
from pytest_tfcompat.report.sections import ACCEPTED, Group, Section, by_module
from pytest_tfcompat.report.words import KIND_NAMES
from pytest_tfcompat.wording.releases import short_label
from pytest_tfcompat.wording.text import first_few, inert

MAX_BYTES = 60_000  # A comment on GitHub holds 65,536 characters; the rest is left for whoever posts it.

_ROOM = 100
# Per section, how many changes are given in full and how many in a table: the first that fits is used.
_BUDGETS = ((60, 200), (25, 100), (15, 60), (10, 40), (6, 25), (3, 15), (1, 8), (0, 3), (0, 0))
_BULK = 25
_PLACES = 20


def render(report: Report, screen: Screen) -> str:
    plan = outline(report)
    port = describe(report, report.proposal, plan) if report.proposal else None
    if report.complete:
        return _Markdown(plan, port, None, None).render()
    for in_full, in_brief in _BUDGETS:
        text = _Markdown(plan, port, in_full, in_brief).render()
        if len(text.encode()) <= MAX_BYTES:
            return text
    # Even the verdicts are too long, as they can be with very many steps.
    opening = inert("\n\n".join([*_verdict(plan), ""]))
    kept = opening.encode()[: MAX_BYTES - 100].decode(errors="ignore").rpartition("\n")[0]
    return f"{kept}\n\nCut short to fit a comment. The HTML and JSON reports have everything.\n"


def _card(card: Card) -> Iterator[str]:
    """One change in full."""
    subject, remedy = card.subject, card.fix
    yield f"#### {code(subject.id) if card.title == subject.id else prose(card.title)}"
    places = first_few([code(place) for place in card.places], _PLACES)
    named = [code(subject.id) if card.title != subject.id else "", places and f"at {places}"]
    yield " ".join(filter(None, [*named, card.paths and f"differs in {code(card.paths)}"]))
    yield from _quotes(card.quotes, card.is_at_several_places)
    yield card.measured_on and f"Values {card.measured_on}:"
    lines = []
    for name, spans in card.contrast.labelled.items():
        sign = "-" if name == "before" else "+"
        for number, row in enumerate(rows(spans, _ROOM)):
            lines.append(f"{sign} {'' if number else name:<7}{plain(row).rstrip()}")
            if pointing := carets(row):
                lines.append(" " * 9 + pointing)
    yield fenced("\n".join(lines), "diff")
    fix = f"{remedy.advice} {remedy.proof}" if remedy else ""
    facts = [*card.facts, ("or by hand" if card.has_edit else "fix", fix), ("fix", card.no_fix), ("avoid", card.avoid)]
    listed = [f"- **{name.capitalize()}:** {prose(text)}" for name, text in facts if text]
    if links := links_of(subject):
        listed.append("- **Sources:** " + ", ".join(map(code, links)))  # A link would notify the issue it names.
    yield "\n".join(listed)
    scripts = {"Reproducer": subject.code, "Fix": remedy.code if remedy else ""}
    if scripts := {name: script for name, script in scripts.items() if script and len(script) <= MAX_CODE}:
        yield f"<details><summary>{' and '.join(scripts).capitalize()}</summary>"
        yield from (fenced(script, "python") for script in scripts.values())
        yield "</details>"


def _quotes(quotes: Sequence[Quote], with_places: bool) -> Iterator[str]:
    if quotes:
        yield fenced("\n".join(f"# {each.place}\n" * with_places + each.diff for each in quotes), "diff")


def _verdict(plan: Outline) -> list[str]:
    return [f"## {prose(plan.title)}", "\n".join(f"- **{prose(line)}**" for line in plan.verdict)]


def _opening(opening: Opening) -> Iterator[str]:
    if opening.causes:
        counts = [f"{prose(each.name)}: **{len(each.changes):,}**" for each in opening.causes]
        counts += [f"other causes: {opening.other_causes:,}"] * bool(opening.other_causes)
        yield f"**{opening.causes_heading}.** {'; '.join(counts)}."
    if opening.dangers:
        yield f"**{opening.dangers_heading}**"
        body = [
            [
                each.effect,
                each.reach,
                "<br>".join(filter(None, [prose(each.title), code(each.error), code(each.handle)])),
            ]
            for each in opening.dangers
        ]
        yield _table(["Impact", "Found in", "Change"], body)
    yield opening.first_step and f"**A smaller first step.** {prose(opening.first_step)}"
    if opening.next_steps:
        yield "**Next**"
        yield "\n".join(f"- {code(step.command)}: {escape(step.purpose)}" for step in opening.next_steps)


def _table(head: list[str], body: list[list[str]]) -> str:
    # A bar ends a cell even inside code.
    lines = [[cell.replace("|", "\\|") for cell in row] for row in [head, ["---"] * len(head), *body]]
    return "\n".join(f"| {' | '.join(row)} |" for row in lines) if body else ""


class _Markdown:
    def __init__(self, plan: Outline, port: Description | None, in_full: int | None, in_brief: int | None) -> None:
        self._plan, self._port, self._in_full, self._in_brief = plan, port, in_full, in_brief

    def render(self) -> str:
        plan = self._plan
        problems = self._troubles("Needs action", plan.problems)
        if self._port:
            hunks = self._in_full and 4 * self._in_full
            blocks = [*markdown_port.blocks(self._port, plan.opening.next_steps, hunks, self._in_brief), *problems]
        else:
            blocks = [*_verdict(plan), *problems, *_opening(plan.opening)]
        blocks += self._troubles("Not compared", plan.gaps)
        for card in plan.matches[:MATCHES_IN_FULL]:
            blocks += _card(card)
        if rest := [f"- {prose(card.title)} {code(card.subject.id)}" for card in plan.matches[MATCHES_IN_FULL:]]:
            blocks += ["### The same error also comes from", "\n".join(rest)]
        details = [block for part in plan.parts for block in self._part(part)]
        if not self._port:
            blocks += details
        elif any(part.sections for part in plan.parts):
            blocks += ["<details><summary>What is left, with the evidence</summary>", *details, "</details>"]
        for exhibit in plan.exhibits:
            blocks += [f"### {prose(exhibit.title)}", fenced(exhibit.text, exhibit.syntax)]
        blocks += map(prose, plan.notes)
        return inert("\n\n".join(filter(None, blocks)) + "\n")

    def _troubles(self, heading: str, troubles: Sequence[Trouble]) -> Iterator[str]:
        shown = troubles[: self._in_brief]
        if troubles:
            yield f"### {heading}"
        for trouble in shown:
            ids = first_few([code(name) for name in trouble.ids], 5 if self._in_brief else len(trouble.ids))
            yield f"**{len(trouble.ids):,} {trouble.what} on {code(trouble.environment)}:** {ids}"
            yield trouble.reason and fenced(trouble.reason)
        yield more(sum(len(trouble.ids) for trouble in troubles[len(shown) :]))

    def _part(self, part: Part) -> Iterator[str]:
        if self._plan.parts[1:]:
            yield f"## {prose(part.title)}"
        yield _table(["Also moves", "From", "To"], [[name, *map(code, ends)] for name, *ends in part.moves])
        if part.reach:
            stops = ", ".join(f"{short_label(env)}: {harmed}" for env, harmed in part.stops.items())
            yield f"{prose(part.reach)} Broken, changed or removed if you stop at {escape(stops)}."
        yield "" if part.keras_2 == self._plan.opening.first_step else prose(part.keras_2)
        for section in part.sections:
            yield f"### {prose(section.listing.heading)} ({len(section.changes):,})"
            if section.detail == "lines":
                yield from self._lines(section)
            else:
                yield from self._names(section) if section.detail == "names" else self._section(section, part)
        if part.unlisted:
            yield f"{part.unlisted} {code(part.command_for(*part.folded))}".strip()

    def _section(self, section: Section, part: Part) -> Iterator[str]:
        in_full = section.groups[: self._in_full] if section.detail == "full" else []
        for group in in_full:
            yield from _card(card_for(group.first, 2 * _ROOM, group.repeats, None if self._in_full is None else QUOTED))
            yield from self._others(group)
        rest = [row for group in section.groups[len(in_full) :] for row in group.by_subject()]
        limit = self._in_brief
        if limit is not None and section.changes[0].category.bulk:
            limit = min(limit, _BULK)
        shown = rest[:limit]
        if shown and in_full:
            yield f"#### {len(rest):,} more, in brief"
        if section.listing is ACCEPTED:
            yield _table(["Change", "Reason"], [[code(r.first.subject.id), prose(r.first.accepted)] for r in shown])
        else:
            yield _table(["Change", "Before", "After", "Changed"], [_row(row) for row in shown])
        command = part.command_for(section)
        yield more(len(rest) - len(shown), command and f"{command} --all")

    def _lines(self, section: Section) -> Iterator[str]:
        shown = section.changes[: self._in_brief]
        for change in shown:
            said = f"{KIND_NAMES[change.kind]}, {sureness(change)}"
            yield f"{code(place_of(change))} **{prose(title_in_code(change))}** ({said}) {code(change.subject.id)}"
            yield from _quotes(quotes_of([change]), with_places=False)
            yield "\n".join(f"- **{name.title()}:** {prose(text)}" for name, text in advice_in_brief(change))
        yield more(len(section.changes) - len(shown))

    def _others(self, group: Group) -> Iterator[str]:
        if shown := group.related[: self._in_brief]:
            yield "With the same cause:\n" + "\n".join(f"- {code(mention(change))}" for change in shown)
        yield more(len(group.related) - len(shown))

    def _names(self, section: Section) -> Iterator[str]:
        modules = list(by_module(section.changes).items())
        shown = modules[: self._in_brief and min(self._in_brief, _BULK)]
        body = [
            [code(module), f"{len(names):,}", code(first_few(names, 8 if self._in_brief else len(names)))]
            for module, names in shown
        ]
        yield _table(["Module", "Count", "Names"], body)
        yield more(sum(len(names) for _, names in modules[len(shown) :]))


def _row(group: Group) -> list[str]:
    change, subject, title = group.first, group.first.subject, title_of(group.first)
    places = first_few([code(place) for place in places_of(change, *group.others)], 3)
    what = [code(title) if title == subject.id else prose(title), code(shown_id(change)), places]
    what += [code(f"{sign} {text}") for quote in quotes_of([change]) for sign, text in quote.lines]
    what += [prose(text) for _, text in instead(change)]
    what.append(measured_on(change) and f"Values {measured_on(change)}.")
    sides = (subject.symbol, subject.moved_to) if subject.moved_to else map(plain, contrast(change, 60))
    return ["<br>".join(filter(None, what)), *map(code, sides), escape(since_in_brief(change))]
