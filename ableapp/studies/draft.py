"""The draft: the next iteration's definition, one row to an item. These functions only read and arrange."""

from collections.abc import Iterable
from typing import Any

from ableapp.studies.kinds import Kind, Mapping, Shape, Variant
from ableapp.studies.models import DraftItem, Study, new_key
from learners.definition.base import FILE_SECTIONS

Row = tuple[str, str, Any]  # section, key, value


def rows(study: Study) -> list[Row]:
    return list(study.items.values_list("section", "key", "value"))


def item(study: Study, section: str, key: str = "") -> DraftItem:
    """The item, or an unsaved empty one at revision 0."""
    found = study.items.select_related("editor").filter(section=section, key=key).first()
    return found or DraftItem(study=study, section=section, key=key, value={}, revision=0)


def mapping(study: Study, items: Iterable[Row] | None = None) -> Mapping:
    """The draft as a study file's mapping. It may be incomplete."""
    whole: Mapping = {"name": study.name, "kind": study.kind_name}
    shapes = study.kind.sections
    places: dict[str, Any] = {}
    for section, shape in shapes.items():
        *parents, last = section.split(".")
        parent = whole
        for name in parents:
            parent = parent.setdefault(name, {})
        places[section] = parent.setdefault(last, [] if shape is Shape.LIST else {}) if last else whole
    for section, key, value in rows(study) if items is None else items:
        if shapes[section] is Shape.LIST:
            places[section].append(value)
        else:
            places[section].update(value if shapes[section] is Shape.WHOLE else {key: value})
    return whole


def split(kind: Kind, whole: Mapping, existing: Iterable[Row] = ()) -> list[Row]:
    """The rows of a mapping. An entry named like one of `existing` keeps its key, and so its comments."""
    keys = {(section, value.get("name")): key for section, key, value in existing if value.get("name")}
    items: list[Row] = []
    for section, shape in kind.sections.items():
        part: Any = whole
        for name in filter(None, section.split(".")):
            part = part.get(name) or {}
        if shape is Shape.LIST:
            items += [(section, keys.pop((section, entry.get("name")), new_key()), entry) for entry in part]
        elif shape is Shape.NAMED:
            items += [(section, name, entry) for name, entry in part.items()]
        else:
            elsewhere = {*kind.sections, "name", "kind", *FILE_SECTIONS}
            own = {
                name: entry for name, entry in part.items() if f"{section}.{name}".strip(".") not in elsewhere
            }
            items += [(section, "", own)] if own else []
    return items


def varied(items: list[Row], variant: Variant) -> list[Row]:
    wholes = {section: value for section, key, value in items if not key}
    changed = [
        (
            section,
            "",
            {name: entry for name, entry in (wholes.get(section, {}) | new).items() if entry is not None},
        )
        for section, new in variant.changes.items()
    ]
    return [row for row in items if row[1] or row[0] not in variant.changes] + changed
