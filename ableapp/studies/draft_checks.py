"""What a change must not do to a draft. Pages, the API and study files are all held to this."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import partial

from pydantic import ValidationError

from ableapp.studies import draft
from ableapp.studies.advice import statement_problems
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.layout import Shape, layout_of
from ableapp.studies.models import Study
from ableapp.studies.values import Row
from kb.errors import Problem, Refusal, nearest
from learners.definition import KINDS, check_section
from learners.definition.base import STATEMENT_SECTIONS
from learners.definition.schema import parse_statement

_EXPECTED = {"float_type": "a number", "int_type": "a whole number", "bool_type": "true or false"}


def shape_of(study: Study, section: str) -> Shape:
    sections = layout_of(study).sections
    if section not in sections:
        raise Refusal(f'There is no section "{section}".', nearest(section, sections), where="section")
    return sections[section]


def check_row(study: Study, row: Row) -> None:
    """Refuse unknown keys, wrong values and half an entry. A section may still lack a setting."""
    sections = layout_of(study).sections
    if not row.section and (others := sorted(row.value.keys() & {*sections, "name", "kind"})):
        raise Refusal(f'"{others[0]}" is not a setting of the top level.', where="value")
    check_section(study.kind_name, row.section, row.value)


def check_variant(study: Study, variant: draft.Variant) -> None:
    of_settings = [name for name, shape in layout_of(study).sections.items() if shape is Shape.WHOLE]
    for section in variant.changes:
        if section not in of_settings:
            fix = nearest(section, of_settings)
            raise Refusal(f'"{section}" is no section of settings.', fix, where="section")
    rows = draft.varied([], variant)
    for row in rows:
        check_row(study, row)
    check_types(study, draft.mapping(study, rows))


def check_types(study: Study, sections: object) -> None:
    """A run would read "9" and "false" as they are meant, but the draft keeps them, and forms would not."""
    Refusal.raise_if_any(_mistyped(study, sections))


def check_faults(study: Study, before: list[Row], after: list[Row], sections: Collection[str]) -> None:
    """Refuse what a change to these sections makes wrong whatever the data."""
    _refuse_new(partial(_faults, study, sections), before, after)


def check_fit(study: Study, before: list[Row], after: list[Row], written: Collection[Row]) -> None:
    """Refuse written items that do not fit the cases. The problems may quote the cases' values."""
    if study.data is None:
        return
    cases = Cases(study, study.data, draft.of(study, after))
    for row in written:
        if row.section in STATEMENT_SECTIONS:
            statement = parse_statement(study.kind_name, row.section, row.value)
            Refusal.raise_if_any(statement_problems(cases, statement) if statement.enabled else ())

    def misfits(section: str, rows: list[Row]) -> Iterable[Problem]:
        return kind_of(study).drafting.misfits(cases.as_defined_by(draft.of(study, rows)), section)

    for section in dict.fromkeys(row.section for row in written):
        _refuse_new(partial(misfits, section), before, after)


def _refuse_new(
    problems_of: Callable[[list[Row]], Iterable[Problem]], before: list[Row], after: list[Row]
) -> None:
    """A problem that the draft has already does not block the mending of another."""
    if problems := list(problems_of(after)):
        known = list(problems_of(before))
        Refusal.raise_if_any(problem for problem in problems if problem not in known)


def _faults(study: Study, sections: Collection[str], rows: list[Row]) -> list[Problem]:
    drafted = draft.of(study, rows)
    shapes = layout_of(study).sections
    # Of the draft's own problems, those of settings may mean only that it is not finished.
    in_entries = [
        one for one in drafted.problems() if shapes.get(_section(one), Shape.WHOLE) is not Shape.WHOLE
    ]
    found = [*in_entries, *kind_of(study).drafting.faults(drafted)]
    mistyped = _mistyped(study, draft.mapping(study, rows))
    return mistyped + [problem for problem in found if _section(problem) in sections]


def _section(problem: Problem) -> str:
    return problem.where.partition(".")[0]


def _mistyped(study: Study, sections: object) -> list[Problem]:
    try:
        KINDS[study.kind_name].draft.model_validate(_tupled(sections), strict=True)
    except ValidationError as invalid:
        return [
            Problem(f"This must be {_EXPECTED[error['type']]}.", where=_where(error["loc"]))
            for error in invalid.errors()
            if error["type"] in _EXPECTED
        ]
    return []


def _tupled(value: object) -> object:
    """Strict validation takes no list for a tuple."""
    if isinstance(value, dict):
        return {name: _tupled(part) for name, part in value.items() if part is not None}
    return tuple(map(_tupled, value)) if isinstance(value, list) else value


def _where(location: tuple[int | str, ...]) -> str:
    """Without pydantic's tag for a union's branch."""
    return re.sub(r"\.(constrained-)?(float|int|bool)$", "", ".".join(map(str, location)))
