"""An iteration written down as a study file, and a study file made into a study or a draft."""

import io
import posixpath
import zipfile
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from django.db import transaction
from django.utils.text import slugify
from pydantic import ValidationError

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.files import ReadOptions, Table, archives, read_study_table
from ableapp.files.parquet import cells_allowed
from ableapp.files.table import too_large_unpacked
from ableapp.releases import provenance
from ableapp.releases.models import ImportedData
from ableapp.releases.names import file_stem
from ableapp.releases.values import Provenance
from ableapp.studies import draft
from ableapp.studies.actions.drafts import replace_draft
from ableapp.studies.actions.studies import create_study
from ableapp.studies.actions.versions import add_cases
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import kind_named
from ableapp.studies.models import Iteration, Study
from ableapp.studies.permissions import Can, require
from ableapp.studies.results import open_results
from ableapp.studies.tables import Tables
from kb import effects
from kb.errors import Refusal
from learners.definition import (
    Definition,
    StudyFile,
    dump_study_file,
    load_study_file,
    parse_part,
    to_mapping,
)
from learners.definition.monitoring import MonitoringDefinition

STUDY_FILE_BYTES = 32 * 2**20
_TEXT_ALWAYS_ALLOWED = 2**20


class Contents(NamedTuple):
    """A study file that has been read, with all that it names."""

    definition: Definition
    tables: Tables
    provenance: Provenance
    notes: list[str]


class Imported(NamedTuple):
    study: Study
    notes: list[str]  # what was left out or changed


def export_study(*, iteration: Iteration, by: User, with_data: bool = False) -> tuple[str, bytes]:
    """The name and the content of a study file, or of a zip file with it and the unsealed tables."""
    study = iteration.study
    require(by, Can.EDIT, study)
    stem = file_stem(study, iteration)
    if not with_data:
        audit.record("exported a study file", by=by, study=study, target=iteration)
        # As its authors wrote it: a completed dictionary would refuse the levels of sealed or later cases.
        return f"{stem}.toml", dump_study_file(iteration.written).encode()
    open_results(iteration, by=by).require_held_out("the study file", download=True)
    cases = Cases.as_run(iteration)
    tables = cases.tables
    sink = io.BytesIO()
    # Parquet, since it alone gives back every cell as it was, and leaves the reader nothing to guess.
    files = {name: f"{position}-{slugify(name)}.parquet" for position, name in enumerate(tables, 1)}
    with zipfile.ZipFile(sink, "w") as archive:
        archive.writestr("study.toml", dump_study_file(iteration.definition, files))
        archive.writestr(provenance.FILE, provenance.in_all(iteration, cases).model_dump_json(indent=2))
        for name, cells in tables.items():
            archive.writestr(files[name], cells.to_parquet(index=False, compression="zstd"))
    return f"{stem}.zip", sink.getvalue()


def import_study(*, content: bytes, by: User, study: Study | None = None) -> Imported:
    """Make a study file the draft of `study`, or of a new one. A request calls `imports.start_import`."""
    if study:
        require(by, Can.EDIT, study)
    return adopt(contents=read_contents(content, study), by=by, study=study)


def read_contents(content: bytes, study: Study | None) -> Contents:
    """This is slow, so it precedes the transaction."""
    file, folder = _study_file(content)
    read = {}
    notes = []
    if folder is not None and study and study.data:
        notes.append("This study keeps its own data: the tables in the zip file were not taken over.")
    elif folder is not None:
        read = _tables(content, folder, file)
    for table in read.values():
        table.respell(kind_named(file.definition.kind).uploads.named_columns(file.definition))
    declared = {name: variable for table in read.values() for name, variable in table.variables.items()}
    return Contents(
        definition=_with_knowledge(file.definition, content, folder).with_declared(declared),
        tables={name: table.cells for name, table in read.items()},
        provenance=_provenance(content, folder or "") if read else Provenance(),
        notes=[*notes, *(note for table in read.values() for note in table.notes)],
    )


@transaction.atomic
def adopt(*, contents: Contents, by: User, study: Study | None) -> Imported:
    definition = contents.definition
    mapping = to_mapping(definition)
    name = definition.name[:200].strip() or "Imported study"
    study = study or create_study(name=name, kind=definition.kind, by=by)
    replace_draft(study=study, mapping=mapping, by=by)
    if contents.tables:
        version = add_cases(study=study, cells=contents.tables, note="Imported with a study file", by=by)
        ImportedData.objects.create(version=version, provenance=contents.provenance)
    audit.record("imported a study file", by=by, study=study)
    lost = sorted(mapping.keys() - draft.mapping(study).keys())
    notes = [f"A draft has no place for “{key}”, so its default applies." for key in lost]
    return Imported(study, [*contents.notes, *notes])


def _study_file(content: bytes) -> tuple[StudyFile, str | None]:
    """The study file and, if it came in a zip file, its folder there."""
    folder = None
    if content.startswith(archives.ZIP):
        found = [name for name in archives.members(content) if name.lower().endswith(".toml")]
        if len(found) != 1:
            raise Refusal(
                f"The zip file holds {len(found) or 'no'} study files (.toml).", "It must hold one."
            )
        content = _text(content, archives.unpack(content, found[0])[0])
        folder = posixpath.dirname(found[0])
    if len(content) > STUDY_FILE_BYTES:
        raise Refusal("This is too large to be a study file.", "Upload a table on the study's Data page.")
    if b"\\u0000" in content or b"\\U00000000" in content:
        raise Refusal("The study file spells out a null character, which no text may hold.", "Remove it.")
    try:
        return load_study_file(content), folder
    except Refusal as refusal:  # a form shows no `where`, and here it names the line to mend
        refusal.problems = tuple(replace(p, what=str(p), fix="", where="file") for p in refusal.problems)
        raise


def _member(content: bytes, folder: str, path: str) -> bytes:
    """A path is only looked up among the zip file's own names, so none can lead to the server's files."""
    name = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
    if name not in archives.members(content):
        raise Refusal(f'The study file names "{path}", which is not in the zip file.', "Pack it beside it.")
    data, questions = archives.unpack(content, name)
    if questions:
        raise Refusal(f'"{path}" is itself an archive of several files.', "Pack only the table.")
    return data


def _text(content: bytes, unpacked: bytes) -> bytes:
    """It becomes part of the draft, which every page of the study reads."""
    if len(unpacked) > max(_TEXT_ALWAYS_ALLOWED, archives.DENSEST * len(content)):
        raise too_large_unpacked()
    return unpacked


def _provenance(content: bytes, folder: str) -> Provenance:
    """A zip file that was packed by hand, or by an earlier version, does not say."""
    try:
        return Provenance.model_validate_json(_member(content, folder, provenance.FILE))
    except (Refusal, ValidationError):
        return Provenance(is_whole=False)


def _with_knowledge(definition: Definition, content: bytes, folder: str | None) -> Definition:
    """The definition with the text of any knowledge file that it names, so that it names none."""
    if not isinstance(definition, MonitoringDefinition):
        return definition
    knowledge = definition.knowledge
    if not knowledge.file:
        return definition
    if folder is None:
        raise Refusal(
            f'The study file keeps its knowledge base in "{knowledge.file}".', "Pack both into a zip file."
        )
    name = f"{slugify(Path(knowledge.file).stem)[:80]}.kb"
    with TemporaryDirectory() as temporary:
        Path(temporary, name).write_bytes(_text(content, _member(content, folder, knowledge.file)))
        standalone = effects.with_file(knowledge, Path(temporary, name))
    return definition.model_copy(update={"knowledge": standalone})


def _tables(content: bytes, folder: str, file: StudyFile) -> dict[str, Table]:
    """Together they may be as large as one table that was uploaded in a file of this size."""
    room = cells_allowed(len(content))
    read = {}
    for name in file.data:
        read[name] = _table(content, folder, file, name)
        room -= int(read[name].cells.memory_usage().sum())
        if room < 0:
            raise too_large_unpacked()
    return read


def _table(content: bytes, folder: str, file: StudyFile, name: str) -> Table:
    options = parse_part(ReadOptions, file.reading.get(name, {}), f"reading.{name}")
    with TemporaryDirectory() as temporary:
        here = Path(temporary)
        source = here / f"{slugify(name)[:80]} table"
        source.write_bytes(_member(content, folder, file.data[name]))
        if options.redcap_dictionary:
            (here / "dictionary").write_bytes(_member(content, folder, options.redcap_dictionary))
            options = options.model_copy(update={"redcap_dictionary": "dictionary"})
        return read_study_table(source, options, table=name, folder=here)
