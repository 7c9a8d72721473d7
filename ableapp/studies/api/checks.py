"""What a form guarantees of a draft, and JSON does not."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from pydantic import ValidationError

from ableapp.access.models import User
from ableapp.studies import draft
from ableapp.studies.kinds import Mapping, Shape
from ableapp.studies.models import Study
from ableapp.studies.permissions import Can, begin_change
from kb.errors import Problem, Refusal, nearest
from learners.definition import parse_definition
from learners.definition.kinds import KINDS

EXPECTED = {"float_type": "a number", "int_type": "a whole number", "bool_type": "true or false"}


def _tupled(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _tupled(part) for name, part in value.items() if part is not None}
    return tuple(map(_tupled, value)) if isinstance(value, list) else value


def _where(location: tuple[int | str, ...]) -> str:
    """Without pydantic's tag for a union's branch."""
    return re.sub(r"\.(constrained-)?(float|int|bool)$", "", ".".join(map(str, location)))


def _mistyped(study: Study, parts: Mapping) -> list[Problem]:
    try:
        KINDS[study.kind_name].definition.model_validate(_tupled(parts), strict=True)
    except ValidationError as invalid:
        return [
            Problem(f"This must be {EXPECTED[one['type']]}.", where=_where(one["loc"]))
            for one in invalid.errors()
            if one["type"] in EXPECTED
        ]
    return []


def check_types(study: Study, parts: Mapping) -> None:
    """A run would read "9" and "false" as they are meant, but the draft keeps them, and pages would not."""
    Refusal.raise_if_any(_mistyped(study, parts))


def _faults(study: Study) -> list[Problem]:
    whole = draft.mapping(study)
    faults = _mistyped(study, whole)
    try:
        parse_definition(whole)
    except Refusal as refusal:
        lists = tuple(f"{name}." for name, shape in study.kind.sections.items() if shape is not Shape.WHOLE)
        faults += [problem for problem in refusal.problems if problem.where.startswith(lists)]
    return faults


@contextmanager
def well_formed(study: Study, by: User) -> Iterator[None]:
    """Undo a change that leaves half a rule or a mistyped value. A draft may still lack a setting."""
    with transaction.atomic():
        begin_change(by, Can.EDIT, study)
        before = _faults(study)
        yield
        Refusal.raise_if_any(fault for fault in _faults(study) if fault not in before)


def check_settings(study: Study, section: str, value: Mapping) -> None:
    """Settings of one section. Those of the top level must not stand in for another."""
    whole = [name for name, shape in study.kind.sections.items() if shape is Shape.WHOLE]
    if section not in whole:
        raise Refusal(f'"{section}" is no section of settings.', nearest(section, whole), where="section")
    if not section and (others := sorted(value.keys() & {*study.kind.sections, "name", "kind"})):
        raise Refusal(f'"{others[0]}" is not a setting of the top level.', where="value")
    check_types(study, {section: value} if section else value)
