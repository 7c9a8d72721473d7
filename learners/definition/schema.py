"""From a study file's mapping to a draft or a definition of whichever kind, and back."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from learners.definition.base import Definition, Draft, Statement
from learners.definition.kinds import kind_named
from learners.definition.parts import parse_part, problems_in, section_of

# Plain data with the keys of a study file, as TOML, the database and the API hold them.
Plain = dict[str, Any]


def parse_definition(mapping: Mapping[str, Any] | Draft) -> Definition:
    """The definition, of whichever kind, or a Refusal that lists every fault with its path."""
    if isinstance(mapping, Draft):
        return mapping.freeze()
    return kind_named(mapping.get("kind", "prediction")).definition.parse(mapping)


def parse_draft(mapping: Plain) -> Draft:
    """A stored draft. A list's entry that lacks a key is set aside, and stops the draft from freezing."""
    model = kind_named(mapping["kind"]).draft
    try:
        return model.model_validate(mapping)
    except ValidationError as invalid:
        errors = invalid.errors()
    whole = deepcopy(mapping)
    unfinished = {error["loc"][:-1] for error in errors if error["type"] == "missing"}
    for *path, position in sorted(unfinished, reverse=True):
        entries: Any = whole
        for step in path:
            entries = entries[step]
        del entries[position]
    return parse_part(model, whole).lacking(problems_in(model, errors))


def check_section(kind: str, section: str, value: object) -> None:
    """Refuse unknown keys and wrong values in one section of a draft, or with "" in all of it.

    Of a section that lists things, such as `advice`, `value` is one entry.
    """
    part = section_of(kind_named(kind).draft, section)
    parse_part(part, value, section)


def parse_statement(kind: str, section: str, entry: Plain) -> Statement:
    """One entry of the advice or of the safeguards."""
    statement = parse_part(section_of(kind_named(kind).draft, section), entry, section)
    assert isinstance(statement, Statement)
    return statement


def to_mapping(definition: Draft) -> Plain:
    """Plain data that `parse_definition` reads back.

    Parameters and the task's variables are spelt out; other defaults are not.
    """
    options: dict[str, Any] = {"mode": "json", "by_alias": True, "exclude_none": True}
    mapping = {"name": definition.name, "kind": definition.kind}
    mapping |= definition.model_dump(exclude_defaults=True, **options)
    spelt_out = definition.model_dump(include={"parameters": True, "task": {"variables"}}, **options)
    return mapping | spelt_out | {"task": mapping.get("task", {}) | spelt_out["task"]}
