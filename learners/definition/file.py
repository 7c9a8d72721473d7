"""The study file: a definition written down as TOML, with the whereabouts of its tables."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import tomli_w

from kb.errors import Refusal, nearest
from learners.definition.base import Definition
from learners.definition.kinds import KINDS
from learners.definition.schema import Plain, parse_definition, to_mapping

T = TypeVar("T")


@dataclass(frozen=True)
class StudyFile:
    definition: Definition
    data: dict[str, str]  # table -> its path, relative to the study file
    reading: dict[str, Plain]  # table -> options for the file reader


def load_study_file(source: Path | bytes) -> StudyFile:
    content = source if isinstance(source, bytes) else source.read_bytes()
    try:
        mapping = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise Refusal("The study file is not UTF-8 text.", "Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"The study file is not valid TOML: {error}.", "Correct it there.") from None
    definition = parse_definition(mapping)
    # An uploaded study file arrives as bytes, and so can name no file on the server.
    if isinstance(source, Path):
        definition = definition.with_files(source.parent)
    tables = KINDS[definition.kind].tables
    return StudyFile(
        definition,
        _by_table(mapping.get("data", {}), "data", tables, str, "a file's path in quotes"),
        _by_table(mapping.get("reading", {}), "reading", tables, dict, "a section of settings"),
    )


def dump_study_file(
    definition: Definition, data: Mapping[str, str] | None = None, reading: Mapping[str, Plain] | None = None
) -> str:
    mapping = to_mapping(definition)
    files = {name: dict(section) for name, section in (("data", data), ("reading", reading)) if section}
    return tomli_w.dumps(files | mapping, multiline_strings=False)


def _by_table(
    entries: object, section: str, tables: tuple[str, ...], holds: type[T], words: str
) -> dict[str, T]:
    """The study file's [data] or [reading], whose keys are tables and whose values must be `holds`."""
    if not isinstance(entries, dict):
        raise Refusal(f"[{section}] must be a section.", f"Its keys are: {', '.join(tables)}.", where=section)
    for table, entry in entries.items():
        where = f"{section}.{table}"
        if len(tables) == 1 and table not in tables:  # of several tables, each is recognised by its columns
            raise Refusal(f'This kind of study has no table "{table}".', nearest(table, tables), where=where)
        if not isinstance(entry, holds):
            raise Refusal(f"This must be {words}.", where=where)
    return entries
