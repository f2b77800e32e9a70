"""Cases as subjects: their baselines, and an explanation for each step."""

from collections.abc import Callable, Container, Iterator, Mapping
from functools import cache

import msgspec

from pytest_tfcompat.model.explanation import Explanation, Rewrite
from pytest_tfcompat.model.observation import History
from pytest_tfcompat.model.route import neighbours
from pytest_tfcompat.model.subject import Category, Subject
from pytest_tfcompat.sources.cases.casefile import Case, CaseFile, is_built_in
from pytest_tfcompat.sources.cases.options import Step, with_edits, with_patterns
from pytest_tfcompat.sources.cases.package_releases import with_package_releases
from pytest_tfcompat.sources.cases.reproducer import reproducer
from pytest_tfcompat.sources.cases.store import fresh, read_baseline

BUILT_IN = Category(source="case", topic="cases")
OWN = Category(source="case", topic="cases", own=True)


def file_subjects(
    file: CaseFile,
    only: Container[str] | None = None,
    observed: Mapping[str, History] | None = None,
    *,
    with_pins: bool = True,
) -> list[Subject]:
    """Each case, or `only` those with these ids. What was just `observed`, by id, is laid over its fresh baselines.

    Pinned setups date the steps even where they are left out of the histories.
    """
    baseline = read_baseline(file)

    @cache
    def history_of(function: Case) -> History:
        return {**fresh(function, baseline), **(observed or {}).get(function.id, {})}

    def shown(function: Case) -> History:
        return {env: seen for env, seen in history_of(function).items() if with_pins or not env.pins}

    cases = (case for case in file.cases if only is None or case.id in only)
    return [with_package_releases(_subject(case, shown), history_of(case)) for case in cases]


def _subject(case: Case, history_of: Callable[[Case], History]) -> Subject:
    def fix(function: Case) -> Rewrite:
        return Rewrite(_unwrapped(function.docstring), reproducer(function), history_of(function))

    def explanation(step: Step) -> Explanation:
        major, minor = step.release.split(".")
        return Explanation(
            release=(int(major), int(minor)),
            package=step.package,
            part_of=_unwrapped(step.part_of),
            title=_unwrapped(step.title),
            cause=_unwrapped(step.cause),
            impact=step.impact,
            fixes=tuple(fix(case.file.functions[name]) for name in step.fixes),
            no_fix=_unwrapped(step.no_fix),
        )

    title, _, cause = case.docstring.partition("\n")
    options = case.options
    subject = Subject(
        id=case.id,
        history=history_of(case),
        category=BUILT_IN if is_built_in(case.file.path) else OWN,
        title=title.strip() or case.name.removeprefix("case_").replace("_", " "),
        topic=options.topic or case.file.path.parent.name,
        symbols=options.symbols,
        references=options.sources,
        code=reproducer(case),
        tolerance=case.tolerance,
    )
    if not options.steps:
        usual = case.file.fix_for(case)
        general = Explanation(cause=_unwrapped(cause), fixes=(fix(usual),) if usual else ())
        return msgspec.structs.replace(subject, explanations=(with_patterns(general, options.patterns),))
    steps = [
        with_patterns(with_edits(explanation(step), step.edits), step.patterns or options.patterns)
        for step in options.steps
    ]
    written_for = {each.release for each in steps}
    steps += [each for each in _arrivals(subject) if each.release not in written_for]
    return msgspec.structs.replace(subject, explanations=tuple(sorted(steps, key=lambda each: each.release or ())))


def _arrivals(subject: Subject) -> Iterator[Explanation]:
    """The steps at which a case starts to work because a name or mode that it uses arrives. The record says which."""
    for start, end in neighbours(
        env for env in subject.history if not (env.variant or env.pins) and env.device == "cpu"
    ):
        if (subject.history[start].outcome, subject.history[end].outcome) == ("absent", "value"):
            yield Explanation(
                release=(end.version.major, end.version.minor),
                title=f"{subject.title}: can be run from {end.series}",
                cause=f"{start.series} lacks something that it uses: {subject.history[start].message}",
            )


def _unwrapped(text: str) -> str:
    return " ".join(text.split())
