"""Removing a column that was kept by mistake, such as the patients' names, from all that a study stores.

This is the only change that is ever made to a data version or a finished iteration. No result rests on it.
"""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain

import pandas as pd
from django.db import connection, transaction
from django.db.models import Q

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.datasets import corrections
from ableapp.datasets.actions.uploads import close
from ableapp.datasets.protocol import has_dictionary, uploads_of
from ableapp.files import from_parquet, to_parquet
from ableapp.jobs.models import Job
from ableapp.studies import draft, sealing, storage, tables
from ableapp.studies.actions import scrubbing
from ableapp.studies.actions.drafts import Edit, edit_draft
from ableapp.studies.layout import layout_of
from ableapp.studies.models import DataVersion, Iteration, Study, Validation
from ableapp.studies.permissions import Can, begin_change, require
from ableapp.studies.sealing.reach import as_sealed
from ableapp.studies.values import ChangeInWords, Row, StoredTable
from ableapp.web.memory import MEMORY
from kb.conditions import sources
from kb.conditions.derived import with_parts
from kb.dictionary import Dictionary, Variable
from kb.errors import Refusal, nearest
from learners.definition import Draft
from learners.evaluation import INDEX_FILE

_PURGED = "What it said was purged with its column."


@dataclass(frozen=True)
class Purge:
    """What is being purged, for the apps that keep copies of cells, of rules or of changes."""

    study: Study
    column: str
    is_of_cases: bool  # it is in the main table
    variables: set[str]  # the column, and whatever was derived from it
    mentions: set[str]  # the names and labels by which a change between iterations may speak of those
    renamed: dict[str, str]  # a rule's name is often its condition

    def changes_kept(self, changes: Iterable[ChangeInWords]) -> list[ChangeInWords]:
        return [
            change
            for change in changes
            if change.section != "variables" or not any(name in change.words for name in self.mentions)
        ]


AFTERWARDS: list[Callable[[Purge], None]] = []  # what other apps do in the transaction that purges


def stored_columns(study: Study) -> dict[str, list[str]]:
    """By table, the columns of every version and of every table that was uploaded for a validation."""
    found: dict[str, dict[str, None]] = {}
    for holder in reversed(_holders(study)):
        for table, stored in (holder.tables or {}).items():
            found.setdefault(table, {}).update(dict.fromkeys(tables.column_names(stored["file"])))
    return {table: list(names) for table, names in found.items()}


def purge_column(*, study: Study, table: str, column: str, by: User) -> None:
    require(by, Can.MANAGE, study)
    present = stored_columns(study)
    if table not in present:
        raise Refusal(f"The study has no table “{table}”.", nearest(table, present), where="table")
    if column not in present[table]:
        raise Refusal(f"The study has no column “{column}”.", nearest(column, present[table]), where="column")
    _refuse_if_used(study, table, column)
    stored = _stored(study, table)
    with storage.new_folder(study.pk, "data") as folder:
        narrowed = _narrowed(folder, stored, column)  # slow, so not under the lock
        with transaction.atomic():
            begin_change(by, Can.MANAGE, study)
            if _stored(study, table) != stored:
                raise Refusal("Someone else changed the data in the meantime.", "Try again.")
            _refuse_if_used(study, table, column)
            is_main = _is_main(study, table)
            _purge_corrections(study, "" if is_main else table, column)
            _purge_uploads(study, table, column)
            purge = _purge_definitions(study, column, is_main, by)
            study.unsent_forms.all().delete()
            for holder in _holders(study):
                if holder.tables and table in holder.tables:
                    holder.tables[table] = _repointed(holder.tables[table], narrowed)
                    holder.save(update_fields=["tables"])
            for work in AFTERWARDS:
                work(purge)
            # In a file without a header, a column's name would be a patient's value.
            target = f"column {present[table].index(column) + 1} of {table}"
            audit.record("purged a column", by=by, study=study, target=target)
            transaction.on_commit(partial(_erase, list(narrowed)))
    study.refresh_from_db()


def _holders(study: Study) -> list[DataVersion | Validation]:
    return [*Validation.objects.filter(iteration__study=study, tables__isnull=False), *study.versions.all()]


def _stored(study: Study, table: str) -> list[StoredTable]:
    return [one.tables[table] for one in _holders(study) if one.tables and table in one.tables]


def _is_main(study: Study, table: str) -> bool:
    if study.data is None:
        return False
    return layout_of(study).main_table(tables.load(study.data.tables), draft.of(study)) == table


def _refuse_if_used(study: Study, table: str, column: str) -> None:
    """A rule uses it also while switched off, and where the data lack it: its condition may quote a cell."""
    is_main = _is_main(study, table)

    def is_used(definition: Draft, rows: list[Row], version: DataVersion | None) -> bool:
        if is_main and column in scrubbing.columns_in_formulas(rows, _dictionary(column, definition)):
            return True
        stored = tables.load(version.tables) if version else {}
        if column not in stored.get(table, ()):
            return False
        return column in uploads_of(study).used_columns(stored, definition).get(table, ())

    for iteration in study.iterations.select_related("data"):
        if is_used(iteration.written, iteration.items, iteration.data):
            fix = "Its results rest on that column, which only deleting the study removes."
            raise Refusal(f"Iteration {iteration.number} uses “{column}”.", fix, where="column")
    drafted = draft.of(study)
    if study.data and is_main and column in _sealed_by(study, study.data):
        fix = "It must stay for as long as they are sealed."
        raise Refusal(f"The sealed cases are recognised by “{column}”.", fix, where="column")
    if is_used(drafted, draft.rows(study), study.data):
        fix = "Take it out of the task and the advice first, also out of rules that are switched off."
        raise Refusal(f"The next run would use “{column}”.", fix, where="column")
    running = Job.objects.filter(Q(iteration__study=study) | Q(validation__iteration__study=study))
    if any(job.is_active for job in running):
        raise Refusal("A run of this study is reading the data.", "Try again when it has finished.")


def _sealed_by(study: Study, version: DataVersion) -> set[str | None]:
    """The columns that the seals' conditions read, and the ids as they were named on the day of sealing."""
    layout = layout_of(study)
    drafted = draft.of(study)
    stored = tables.load(version.tables)
    ids = [layout.id_columns(stored, as_sealed(seal, drafted)) for seal in study.seals.all()]
    return {*sealing.columns_read(study, layout.cells(stored, drafted).columns, drafted), *chain(*ids)}


def _narrowed(folder: str, stored: Collection[StoredTable], column: str) -> dict[str, str]:
    """By each file that has the column, a copy without it. Its name is new, so no cache can serve the old."""
    narrowed: dict[str, str] = {}

    def keep(file: str, rest: pd.DataFrame) -> None:
        narrowed[file] = storage.write(folder, f"{len(narrowed)}.parquet", to_parquet(rest))

    for file in {table["file"] for table in stored}:
        names = tables.column_names(file)
        if names == [column]:
            raise Refusal(f"“{column}” is the only column of its table.", "Delete the study instead.")
        if column in names:
            keep(file, from_parquet(storage.read(file), [name for name in names if name != column]))
    for file in {table["edits"] for table in stored if "edits" in table}:
        edits = tables.read(file)
        if (edits["column"] == column).any():
            keep(file, edits[edits["column"] != column])
    return narrowed


def _repointed(table: StoredTable, narrowed: dict[str, str]) -> StoredTable:
    if table["file"] not in narrowed:
        return table
    repointed: StoredTable = {**table, "file": narrowed[table["file"]], "columns": table["columns"] - 1}
    if "edits" in table:
        repointed["edits"] = narrowed.get(table["edits"], table["edits"])
    return repointed


def _purge_corrections(study: Study, table: str, column: str) -> None:
    """Their rows stay, emptied, since they tell the versions that corrections made from the exports."""
    for correction in corrections.of_study(study).filter(table=table):
        if correction.column == column or column in correction.row:
            correction.before = correction.after = ""
            correction.row = {}
            correction.reason = _PURGED
            correction.withdrawn = True
            correction.save()


def _purge_uploads(study: Study, table: str, column: str) -> None:
    """Those that wait may hold the column too. The next one will offer to leave it out."""
    for upload in study.uploads.all():
        close(upload)
        for file in upload.files:
            if isinstance(respelt := file["options"].get("respelt"), dict):
                respelt.pop(column, None)
        if upload.is_accepted and table in upload.dropped:
            upload.dropped[table] = [*dict.fromkeys([*upload.dropped[table], column])]
        upload.save(update_fields=["files", "dropped"])
    Job.objects.filter(upload__study=study).exclude(error="").update(error=_PURGED)


def _dictionary(column: str, definition: Draft) -> Dictionary:
    return with_parts({column: Variable(), **definition.stated_variables})


def _resting_on(column: str, definition: Draft) -> set[str]:
    """The column, and the variables that are derived from it."""
    dictionary = _dictionary(column, definition)
    return {name for name in dictionary if column in sources([name], dictionary)}


def _purge_definitions(study: Study, column: str, is_main: bool, by: User) -> Purge:
    """Levels, codes, replacements and conditions quote cells."""
    drafted = draft.of(study)
    resting = _resting_on(column, drafted)
    if has_dictionary(study):
        edits = [Edit("variables", name, None) for name in resting.intersection(drafted.stated_variables)]
        edit_draft(study=study, edits=edits, by=by, how="Purged a column")
    variables = scrubbing.ever_derived_from(study, resting)
    renamed = scrubbing.scrub_history(study, variables)
    scrubbing.scrub_seals(study, variables)

    purge = Purge(study, column, is_main, variables, {column}, renamed)
    for iteration in study.iterations.all() if has_dictionary(study) else ():
        definition = iteration.definition if iteration.completed else iteration.written
        names = _resting_on(column, definition)
        labels = (variable.label for name, variable in definition.stated_variables.items() if name in names)
        purge.mentions.update(names, filter(None, labels))
        iteration.changes = purge.changes_kept(iteration.changes)
        _purge_iteration(iteration, names)
    return purge


def _purge_iteration(iteration: Iteration, names: set[str]) -> None:
    iteration.items = [row for row in iteration.items if row.section != "variables" or row.key not in names]
    _remove_variables(iteration.mapping, names)
    _remove_variables(iteration.completed, names)
    iteration.save(update_fields=["items", "changes", "mapping", "completed"])
    if iteration.folder:
        file = f"{iteration.folder}/{INDEX_FILE}"
        index = json.loads(storage.read(file))
        _remove_variables(index["definition"], names)
        storage.overwrite(file, json.dumps(index).encode())


def _remove_variables(definition: object, names: set[str]) -> None:
    if isinstance(definition, dict):
        for name in names:
            definition.get("variables", {}).pop(name, None)


def _erase(files: list[str]) -> None:
    for file in files:
        storage.delete(file)
    MEMORY.clear()
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # its log still holds the rows as they were
