"""What an upload would store, worked out by its job and kept as a file beside the staged tables."""

import hashlib
import json
from collections import defaultdict

import pandas as pd

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.datasets import conventions, exports, naming, reading
from ableapp.datasets.models import Upload
from ableapp.datasets.protocol import has_dictionary, uploads_of
from ableapp.files import Table
from ableapp.studies import draft, permissions, sealing, storage, tables
from ableapp.studies.kinds import Mapping
from ableapp.studies.layout import layout_of
from ableapp.studies.permissions import Can
from ableapp.studies.tables import Tables
from kb.dictionary import Dictionary, Variable, infer_dictionary, overlaid, read_column
from kb.dictionary.personal import personal_columns
from kb.errors import Refusal
from learners.definition import Draft
from learners.progress import Progress

FILE = "preview.json"
ROWS = 8
SAMPLE = 2000


def mapping_of(upload: Upload) -> Mapping:
    return upload.iteration.mapping if upload.iteration else draft.mapping(upload.study)


def draft_of(upload: Upload) -> Draft:
    return upload.iteration.written if upload.iteration else draft.of(upload.study)


def basis(upload: Upload) -> str:
    """Stands for everything besides the files that a preview rests on."""
    facts = [upload.study.data_id, sealing.files(upload.study), mapping_of(upload)]
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def open_preview(upload: Upload, *, by: User) -> Mapping | None:
    """None unless the upload is read and waiting. Only `{"stale": True}` if the study has changed since."""
    permissions.require(by, Can.EDIT, upload.study)
    if not (upload.folder and upload.job.is_done):
        return None
    preview = json.loads(storage.read(f"{upload.staged}/{FILE}"))
    if preview["basis"] != basis(upload):
        return {"stale": True}
    audit.record_view("viewed cases", by=by, study=upload.study, target=f"upload {upload.pk}")
    return preview


def _read_all(upload: Upload, progress: Progress) -> list[tuple[Table, str]]:
    read = []
    for done, file in enumerate(upload.files):

        def of_this_file(fraction: float, step: str, done: int = done, name: str = file["name"]) -> None:
            progress(0.7 * (done + fraction) / len(upload.files), f"{name}: {step}")

        read.append(reading.read_file(upload, file, of_this_file))
    return read


def _joined(upload: Upload, read: list[Table], dropped: Mapping) -> Tables:
    """The upload's tables. Sets each file's `table`."""
    part, version = uploads_of(upload.study), upload.iteration.data if upload.iteration else upload.study.data
    present = tables.load(version.tables) if version and part.several_files else {}
    names = naming.table_names(
        [
            (part.table_name(file["name"]), frozenset(one.cells))
            for file, one in zip(upload.files, read, strict=True)
        ],
        {name: frozenset([*cells, *dropped.get(name, ())]) for name, cells in present.items()},
    )
    parts = defaultdict(list)
    for file, name, table in zip(upload.files, names, read, strict=True):
        file["table"] = name
        parts[name].append(table.cells)
    return {name: pd.concat(own, ignore_index=True) for name, own in parts.items()}


def build(upload: Upload, progress: Progress) -> tuple[Mapping, Tables]:
    """The preview and, once nothing is left to ask, the tables to stage."""
    study, mapping = upload.study, mapping_of(upload)
    drafted = draft_of(upload)
    preview: Mapping = {"format": 1, "basis": basis(upload), "main": None, "blocked": "", "misfits": []}
    guarded = study.seals.exists() or drafted.task.seals_cases
    read = _read_all(upload, progress)
    earlier = study.uploads.filter(dropped__isnull=False, iteration=None).last()
    dropped = earlier.dropped if earlier else {}
    new = _joined(upload, [table for table, _ in read], dropped)
    arrival = None
    if not any(table.questions for table, _ in read):
        progress(0.7, "Looking at the cases")
        try:
            arrival = _arrive(upload, new, drafted)
        except Refusal as refusal:  # other column names, or another sheet, may mend it
            preview["blocked"] = " ".join(problem.message for problem in refusal.problems)
    visible = {name: cells.iloc[:0] for name, cells in new.items()} if guarded else new
    if arrival:
        visible = arrival.visible
        preview |= {
            "main": layout_of(study).main_table(new, drafted),
            "changes": arrival.changes,
            "sealed_corrections": arrival.sealed_corrections,
            "misfits": uploads_of(study).misfits(visible, drafted),
        }
    preview["files"] = [
        {
            "refused": refused,
            "notes": table.notes,
            "sheets": table.sheets,
            "rows": len(table.cells),
            "hidden": len(new[name]) - len(visible[name]),
            "questions": [reading.asked(question, may_quote=not guarded) for question in table.questions],
            "declared": _declared(table),
            "head": [[text[:80] for text in row] for row in visible[name].iloc[:ROWS].to_numpy()],
            "columns": _columns(upload, table, visible[name], mapping, is_main=name == preview["main"]),
            "dropped_before": dropped.get(name, []),
        }
        for name, (table, refused) in zip((file["table"] for file in upload.files), read, strict=True)
    ]
    return preview | {"ready": arrival is not None}, arrival.everything if arrival else {}


def _declared(table: Table) -> Mapping:
    return {name: one.model_dump(mode="json", exclude_defaults=True) for name, one in table.variables.items()}


def _arrive(upload: Upload, new: Tables, drafted: Draft) -> exports.Arrival:
    place = exports.for_validation if upload.iteration else exports.for_version
    arrival = place(upload.study, new, drafted)
    main = layout_of(upload.study).main_table(new, drafted)
    if new[main].empty:
        raise Refusal(
            "The table has column names but no cases.", "Check that it is the right file and sheet."
        )
    if arrival.visible[main].empty:
        raise Refusal(
            "Every case in this table is sealed.",
            "Check that it is the right file."
            if upload.iteration
            else "Upload the earlier cases with them: an upload replaces the data.",
        )
    return arrival


def _columns(
    upload: Upload, table: Table, cells: pd.DataFrame, mapping: Mapping, *, is_main: bool
) -> list[Mapping]:
    sample = cells.iloc[:: max(1, len(cells) // SAMPLE)]
    own, declared = mapping.get("variables", {}), _declared(table)
    given = overlaid(table.variables, {name: Variable(**entry) for name, entry in own.items()})
    dictionary = infer_dictionary(sample, given)
    personal = dict.fromkeys(table.identifying, "marked") | personal_columns(table.cells)
    asks = is_main and has_dictionary(upload.study) and not upload.iteration
    return [
        {
            "name": name,
            "type": dictionary[name].type if len(cells) else None,
            "personal": personal.get(name),
            "question": _ambiguity(cells[name], sample[name], dictionary, given) if asks else None,
            "recoded": conventions.recoded(declared.get(name, {}), own.get(name, {})),
        }
        for name in cells
    ]


def _ambiguity(
    cells: pd.Series, sample: pd.Series, dictionary: Dictionary, given: Dictionary
) -> Mapping | None:
    """One cell anywhere may settle what a sample leaves open, so a doubt is checked on the whole column."""
    name = str(cells.name)
    if not read_column(sample, dictionary[name], name).question:
        return None
    question = read_column(cells, given.get(name, Variable()), name).question
    return {"text": question.text, "setting": question.where.rpartition(".")[2]} if question else None
