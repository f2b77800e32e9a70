"""Why each edit of `tfcompat fix` was made, and why each line was left, as lines of text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pytest_tfcompat.model.edit import Hunk
from pytest_tfcompat.model.fixing import FixedLine, SkippedLine
from pytest_tfcompat.wording.text import first_few, one_line, printable

_PLACES = 5


def why(fixes: Sequence[FixedLine]) -> Iterator[str]:
    """A line for each file and reason. What the user should know of an edit follows it."""
    groups: dict[tuple[str, str, bool, str], list[FixedLine]] = defaultdict(list)
    for each in fixes:
        groups[each.file, each.reason, each.confirmed, each.caution].append(each)
    for (file, reason, is_confirmed, caution), group in sorted(groups.items()):
        confirmed = ". The run needs the old behaviour: check that you want it" * is_confirmed
        yield one_line(f"{file}: {reason}" + f" ({len(group)} edits)" * (len(group) > 1) + confirmed)
        if caution:
            yield f"  {one_line(caution)}"
        for each in group:
            if each.alternative:
                yield f"  Or, at line {each.line}: {one_line(each.alternative.caution)}"
                yield from _new_lines(each.alternative.edit)


def left(skipped: Sequence[SkippedLine]) -> Iterator[str]:
    """A line for each reason, and one with its places."""
    groups: dict[str, list[str]] = defaultdict(list)
    for each in skipped:
        groups[each.reason].append(each.place)
    for reason, places in groups.items():
        yield one_line(reason)
        yield f"  {one_line(first_few(list(dict.fromkeys(places)), _PLACES))}"


def _new_lines(hunks: Sequence[Hunk]) -> Iterator[str]:
    return (f"    {printable(line.strip())}" for hunk in hunks for line in hunk.new)
