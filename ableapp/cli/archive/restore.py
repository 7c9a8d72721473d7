import json
import zlib
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.backends.utils import CursorWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.models import DateField, Field, Max, Model

from ableapp.cli.archive import contents
from ableapp.cli.archive.contents import (
    FORMAT,
    PASSING_APPS,
    ROWS_AT_ONCE,
    Migration,
    last_applied,
    models_at,
    rows_file,
)
from ableapp.studies import storage, sweeping
from ableapp.studies.locks import FileLock
from kb.errors import Refusal


def _read_row(model: type[Model], fields: list[Field], line: bytes) -> Model:
    values = zip(fields, json.loads(line), strict=True)
    return model(**{field.attname: field.to_python(value) for field, value in values})


def _load_rows(archive: ZipFile, model: type[Model]) -> None:
    with archive.open(rows_file(model)) as lines:
        field_of = {field.attname: field for field in model._meta.concrete_fields}
        fields = [field_of[column] for column in json.loads(next(lines))]
        for field in fields:
            if isinstance(field, DateField):  # or saving would put today in place of the stored time
                field.auto_now = False
                field.auto_now_add = False
        while batch := list(islice(lines, ROWS_AT_ONCE)):
            model._base_manager.bulk_create(_read_row(model, fields, line) for line in batch)


def _require_empty(executor: MigrationExecutor, migrations: list[Migration]) -> None:
    present = models_at(executor, last_applied(executor))
    if any(model._meta.label_lower == "studies.study" and model._base_manager.exists() for model in present):
        raise Refusal(
            "This installation already holds studies.", "Restore into a new ABLE_HOME and an empty database."
        )
    if not set(migrations) <= set(executor.loader.graph.nodes):
        raise Refusal("This backup was made by a later release of ABLe.", "Upgrade first.")


def _drop_tables(executor: MigrationExecutor) -> None:
    """A first start has built today's schema, and not every migration can be undone."""
    with connection.schema_editor() as editor:
        for model in models_at(executor, last_applied(executor)):
            if not model._meta.auto_created:  # such a table goes with its owner
                editor.delete_model(model)
        if executor.recorder.has_table():
            executor.recorder.migration_qs.exclude(app__in=PASSING_APPS).delete()


def _continue_numbering(models: list[type[Model]], cursor: CursorWrapper) -> None:
    """Past deleted studies too, or a new study would inherit one's audit trail."""
    by_label = {model._meta.label_lower: model for model in models}
    studies = by_label["studies.study"]._base_manager
    last = by_label["access.auditevent"]._base_manager.aggregate(last=Max("study_id"))["last"]
    deleted = last and not studies.filter(pk=last).exists()
    if deleted:
        studies.create(pk=last, author_id=0)
    for statement in connection.ops.sequence_reset_sql(no_style(), models):
        cursor.execute(statement)
    if deleted:
        cursor.execute("DELETE FROM studies_study WHERE id = %s", [last])


def _require_whole(archive: ZipFile) -> None:
    if missing := contents.missing_files(archive, contents.named_paths(archive)):
        raise Refusal(
            f"Nothing was restored: this backup lacks {contents.in_words(missing)}.",
            "It may have been made with the wrong ABLE_HOME. Use another, or --allow-missing for the rest.",
        )


def _require_no_other_files(archive: ZipFile) -> None:
    """They could be those of a living installation, whose DATABASE_URL was left out."""
    if set(storage.files()).difference(contents.stored_files(archive)):
        raise Refusal(
            f"{settings.MEDIA_ROOT} already holds files that are not this backup's.",
            "Restore into a new ABLE_HOME.",
        )


def _restore_files(archive: ZipFile) -> None:
    for name in contents.stored_files(archive):
        default_storage.delete(name)  # an interrupted restore may have written it
        with archive.open(f"files/{name}") as file:
            default_storage.save(name, File(file))


def _restore(archive: ZipFile, allow_missing: bool) -> None:
    manifest = json.loads(archive.read("manifest.json"))
    if manifest["format"] != FORMAT:
        raise Refusal("This backup was made by a later release of ABLe.", "Upgrade first.")
    if archive.testzip():
        raise BadZipFile
    executor = MigrationExecutor(connection)
    migrations = contents.still_installed(manifest["migrations"])
    _require_empty(executor, migrations)
    _require_no_other_files(archive)
    if not allow_missing:
        _require_whole(archive)
    _drop_tables(executor)
    MigrationExecutor(connection).migrate(
        [(app, name) for app, name in migrations if app not in PASSING_APPS]
    )
    _restore_files(archive)
    models = models_at(executor, migrations)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in models:  # a running worker may have written to them since
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        for model in models:
            _load_rows(archive, model)
        _continue_numbering(models, cursor)
    call_command("migrate", verbosity=0)
    sweeping.claim_files()
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM django_session")


def restore(source: Path, *, allow_missing: bool = False) -> None:
    try:
        with ZipFile(source) as archive, FileLock("writing"):
            _restore(archive, allow_missing)
    except (BadZipFile, KeyError, zlib.error):
        raise Refusal(
            f"{source} is not a whole backup of ABLe.", "Nothing was restored. Copy it again."
        ) from None
