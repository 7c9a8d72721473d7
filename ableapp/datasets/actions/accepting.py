"""Turning a previewed upload into a data version, or into a validation."""

from collections.abc import Collection
from collections.abc import Mapping as ByName
from copy import copy

from django.db import transaction

from ableapp.access.models import User
from ableapp.datasets import conventions, corrections, previews
from ableapp.datasets.actions.corrections import adopt_corrections
from ableapp.datasets.actions.uploads import begin_upload_change, close
from ableapp.datasets.models import Correction, Upload
from ableapp.datasets.protocol import has_dictionary, uploads_of
from ableapp.files import from_parquet
from ableapp.studies import storage, tables
from ableapp.studies.actions.drafts import change_item
from ableapp.studies.actions.validations import validate_on
from ableapp.studies.actions.versions import adopt_version
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import DataVersion, Validation
from ableapp.studies.tables import Tables
from ableapp.studies.values import Stored
from kb.dictionary import Variable
from kb.errors import Refusal

Columns = ByName[str, Collection[str]]  # by table


def accept_upload(
    *,
    upload: Upload,
    by: User,
    drop: Columns | None = None,
    carry: Collection[int] | None = None,
    settings: ByName[str, Mapping] | None = None,
    keep_codes: Collection[str] = (),
) -> DataVersion | Validation:
    """Keep the upload without the columns in `drop`, and delete its files.

    `carry` holds the ids of the corrections to carry over; by default, all that still apply.
    `settings` answers the columns' questions, such as `{"seen": {"date_order": "dmy"}}`.
    Where file and study disagree on what a code means, the file is believed, except in `keep_codes`.
    """
    preview = _ready(upload, by)
    dropped = {
        file["table"]: [
            one["name"] for one in shown["columns"] if one["name"] in (drop or {}).get(file["table"], ())
        ]
        for file, shown in zip(upload.files, preview["files"], strict=True)
    }
    main = preview["main"]
    shown = preview["files"][[file["table"] for file in upload.files].index(main)]
    declared = {name: entry for name, entry in shown["declared"].items() if name not in dropped[main]}
    if upload.iteration is None:
        stated = previews.mapping_of(upload).get("variables", {})
        changes = {
            name: conventions.dictionary_changes(entry, stated.get(name, {}), keep_codes=name in keep_codes)
            for name, entry in declared.items()
        }
        return _as_version(
            upload, preview | {"declared": declared}, dropped, carry, changes | dict(settings or {}), by
        )
    new, stated = _staged(preview["stored"], dropped), upload.iteration.completed.get("variables", {})
    new[main] = conventions.in_the_studys_terms(new[main], declared, stated, keep_codes)
    iteration = upload.iteration
    Cases.as_run(iteration)  # if it cannot be fitted again, say so while the upload is still open
    with transaction.atomic():  # first, so that of two requests only one validates
        begin_upload_change(upload, by)
        _finish(upload, dropped)
    return validate_on(iteration=iteration, new=new, source=upload.source, by=by)


def _ready(upload: Upload, by: User) -> Mapping:
    preview = previews.open_preview(upload, by=by)
    if preview is None:
        raise Refusal("This upload is not waiting to be kept: it is still being read, or it is closed.")
    if preview.get("stale"):
        raise Refusal("The study has changed since this preview was made.", "Have the files checked again.")
    if not preview["ready"]:
        asked = [question["text"] for file in preview["files"] for question in file["questions"]]
        raise Refusal(preview["blocked"] or f"A question about the file is still open. {asked[0]}")
    return preview


def _finish(upload: Upload, dropped: Columns) -> None:
    upload.dropped = dropped
    upload.save(update_fields=["dropped"])
    close(upload)


def _staged(stored: Stored, dropped: Columns) -> Tables:
    """Read past the cache of tables, which would hold on to the dropped columns."""
    kept = {
        name: from_parquet(storage.read(one["file"])).drop(columns=dropped[name])
        for name, one in stored.items()
    }
    if any(cells.columns.empty for cells in kept.values()):
        raise Refusal("This would leave out every column of a table.", "Keep at least one.")
    return kept


def _kept(folder: str, stored: Stored, dropped: Columns) -> Stored:
    """A table that loses no column is copied without being read."""
    whole = {
        name: one | {"file": storage.write(folder, f"whole-{position}.parquet", storage.read(one["file"]))}
        for position, (name, one) in enumerate(stored.items())
        if not dropped[name]
    }
    narrowed = _staged({name: one for name, one in stored.items() if name not in whole}, dropped)
    return stored | whole | tables.store(folder, narrowed)


def _carried(
    upload: Upload, preview: Mapping, carry: Collection[int] | None, new: Tables
) -> list[Correction]:
    offers = preview["changes"]["corrections"] if preview["changes"] else []
    chosen = [
        offer["id"]
        for offer in offers
        if (
            offer["state"] == "applies"
            if carry is None
            else offer["id"] in carry and offer["state"] != "gone"
        )
    ]
    cells, copies = new[preview["main"]], []
    for earlier in corrections.of_study(upload.study).filter(
        pk__in=[*chosen, *preview["sealed_corrections"]]
    ):
        if not earlier.column or earlier.column in cells:
            again = copy(earlier)
            again.pk, again.carried = None, True
            again.before = cells.at[again.key, again.column] if again.column else ""
            copies.append(again)
    return copies


def _note(upload: Upload, preview: Mapping, carried: list[Correction], outcome: set[str]) -> tuple[str, bool]:
    """The version's note, and whether an outcome differs from that of the version before."""
    note, changes = f"Uploaded {upload.source}", preview["changes"]
    if not changes:
        return f"{note}.", False
    note += ": cases added {added:,}, removed {removed:,}, changed {changed:,}.".format(**changes)
    kept = {(one.key, one.column) for one in carried}
    lapsed = [
        offer
        for offer in changes["corrections"]
        if offer["state"] in ("applies", "differs") and (offer["key"], offer["column"]) not in kept
    ]
    note += f" Corrections not carried over: {len(lapsed):,}." if lapsed else ""
    return note, bool(changes["outcomes_changed"]) or any(offer["column"] in outcome for offer in lapsed)


def _as_version(
    upload: Upload,
    preview: Mapping,
    dropped: Columns,
    carry: Collection[int] | None,
    settings: ByName[str, Mapping],
    by: User,
) -> DataVersion:
    study, drafted, staged = upload.study, previews.draft_of(upload), upload.staged
    with storage.new_folder(study.pk, "data") as folder:
        stored = _kept(folder, preview["stored"], dropped)
        new = tables.load(stored)
        carried = _carried(upload, preview, carry, new)
        corrected = (
            corrections.stored_with(f"{folder}/corrected", stored, study, drafted, carried) if carried else {}
        )
        note, changes_outcome = _note(
            upload, preview, carried, uploads_of(study).outcome_columns(new, drafted)
        )
        with transaction.atomic():
            begin_upload_change(upload, by)
            if upload.staged != staged or preview["basis"] != previews.basis(upload):
                raise Refusal("The upload or the study changed just now.", "Look at the preview again.")
            version = adopt_version(
                study=study,
                stored=stored,
                parent=study.data,
                note=note,
                declared={name: Variable(**entry) for name, entry in preview["declared"].items()},
                changes_outcome=changes_outcome,
                by=by,
            )
            for name, changes in settings.items() if has_dictionary(study) else ():
                if changes and name in new[preview["main"]]:
                    change_item(study=study, section="variables", key=name, changes=changes, by=by)
            if carried:
                note = "Earlier corrections and exclusions were carried over."
                version = adopt_corrections(study, version, corrected, carried, note, by)
            _finish(upload, dropped)
    return version
