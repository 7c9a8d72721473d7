"""Reading any part of a study's definition from plain data, with errors that a clinician can act on."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import NoneType
from typing import TypeAlias, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from kb.errors import Problem, Refusal, closest, nearest

Part = TypeVar("Part", bound=BaseModel)
Annotation: TypeAlias = object  # a type, as a field declares it

_EXPECTED = {
    "string_type": "text in quotes",
    "float_type": "a number",
    "float_parsing": "a number",
    "finite_number": "a finite number",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "tuple_type": "a list",
    "dict_type": "a section of settings",
    "model_type": "a section of settings",
    "literal_error": "{expected}",
    "greater_than": "more than {gt:g}",
    "greater_than_equal": "at least {ge:g}",
    "less_than": "less than {lt:.10g}",
    "less_than_equal": "at most {le:g}",
}


def parse_part(part: type[Part], mapping: object, where: str = "") -> Part:
    """One section, such as `Parameters`, with friendly errors whose paths start at `where`."""
    try:
        return part.model_validate(mapping)
    except ValidationError as invalid:
        Refusal.raise_if_any(problems_in(part, invalid.errors(), where))
        raise


def check_half_written(part: type[BaseModel], mapping: object, where: str) -> None:
    """Refuse unknown keys and wrong values, but not keys that are missing."""
    try:
        part.model_validate(mapping)
    except ValidationError as invalid:
        errors = [error for error in invalid.errors() if error["type"] != "missing"]
        Refusal.raise_if_any(problems_in(part, errors, where))


def section_of(root: type[BaseModel], section: str) -> type[BaseModel]:
    """The model at a dotted path. Of a section that lists things, such as `advice`, it is one entry's."""
    part = root
    for step in filter(None, section.split(".")):
        inner = _model_in(_keys(part).get(step))
        if inner is None:
            raise Refusal(f'There is no section called "{step}".', nearest(step, _keys(part)), where=section)
        part = inner
    return part


@dataclass(frozen=True)
class _Place:
    """Where pydantic found a fault, as the user wrote it."""

    path: tuple[str, ...]
    owner: type[BaseModel]  # the section that holds the last key of the path

    @property
    def key(self) -> str:
        return self.path[-1] if self.path else ""

    def beside(self, key: str | None) -> "_Place":
        return _Place((*self.path[:-1], key or ""), self.owner)


def problems_in(part: type[BaseModel], errors: Iterable[ErrorDetails], where: str = "") -> list[Problem]:
    """One problem for each place. A key that is misspelt is not also reported as missing."""
    by_place: dict[_Place, list[ErrorDetails]] = {}
    for error in errors:
        by_place.setdefault(_locate(part, error["loc"]), []).append(error)
    misspelt = {
        place.beside(closest(place.key, _keys(place.owner)))
        for place, found in by_place.items()
        if found[0]["type"] == "extra_forbidden"
    }
    return [
        _problem(place, found, where)
        for place, found in by_place.items()
        if found[0]["type"] != "missing" or place not in misspelt
    ]


def _keys(model: type[BaseModel]) -> dict[str, Annotation]:
    """The type of each key of a section."""
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _as_model(annotation: Annotation) -> type[BaseModel] | None:
    return annotation if isinstance(annotation, type) and issubclass(annotation, BaseModel) else None


def _model_in(annotation: Annotation) -> type[BaseModel] | None:
    """The model that a field holds: alone, optionally, or in a list or a dictionary."""
    inner = filter(None, map(_model_in, get_args(annotation)))
    return _as_model(annotation) or next(inner, None)


def _locate(root: type[BaseModel], location: tuple[int | str, ...]) -> _Place:
    """Follow pydantic's path through the types, leaving out its tags for a union's branches."""
    path: list[str] = []
    owner = root
    annotation: Annotation = root
    for step in map(str, location):
        inner = [branch for branch in get_args(annotation) if branch is not NoneType]
        if get_origin(annotation) in (dict, tuple):
            path.append(step)
            annotation = inner[0] if get_origin(annotation) is tuple else inner[1]
            continue
        section = _as_model(inner[0] if inner else annotation)
        if section is None:
            break
        path.append(step)
        owner = section
        annotation = _keys(section).get(step)
    return _Place(tuple(path), owner)


def _problem(place: _Place, errors: list[ErrorDetails], start: str) -> Problem:
    first = errors[0]
    where = ".".join(filter(None, [start, *place.path]))
    if first["type"] == "extra_forbidden":
        fix = nearest(place.key, _keys(place.owner))
        return Problem(f'There is no setting called "{place.key}" here.', fix, where)
    if first["type"] == "missing" and isinstance(first["loc"][-1], int):
        return Problem("This list is too short.", "A range has two numbers, the lowest first.", where)
    if first["type"] == "missing":
        return Problem(f'"{place.key}" is not given.', "The study cannot run without it.", where)
    expected = [_EXPECTED[e["type"]].format(**e.get("ctx", {})) for e in errors if e["type"] in _EXPECTED]
    if not expected:
        return Problem(first["msg"].removeprefix("Value error, ").rstrip(".") + ".", "", where)
    wanted = " or ".join(dict.fromkeys(expected)).replace("'", '"')
    return Problem(f'"{str(first["input"])[:60]}" will not do here.', f"It must be {wanted}.", where)
