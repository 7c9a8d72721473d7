import json
import os
import shutil
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

from ableapp.cli.archive import contents
from ableapp.cli.archive.contents import (
    FORMAT,
    ROWS_AT_ONCE,
    last_applied,
    models_at,
    rows_file,
)
from ableapp.studies import ownership, storage
from ableapp.studies.locks import FileLock
from kb.errors import Refusal


def _as_text(value: object) -> str:
    """As the field's `to_python` reads it back."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _write_rows(archive: ZipFile, model: type[Model]) -> None:
    columns = [field.attname for field in model._meta.concrete_fields]
    with archive.open(rows_file(model), "w", force_zip64=True) as out:
        out.write(json.dumps(columns).encode() + b"\n")
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(ROWS_AT_ONCE):
            out.write(json.dumps(row, default=_as_text).encode() + b"\n")


@contextmanager
def _snapshot() -> Iterator[None]:
    """A transaction that sees one moment, and keeps nobody from writing."""
    with connection.cursor() as cursor:
        is_postgresql = connection.vendor == "postgresql"
        cursor.execute(
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" if is_postgresql else "BEGIN DEFERRED"
        )
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _entry(name: str) -> str | ZipInfo:
    """A Parquet file is compressed already. A `ZipInfo` has it stored as it is."""
    return ZipInfo(name) if name.endswith(".parquet") else name


def _write_files(archive: ZipFile, named: set[str]) -> None:
    for name in storage.files():
        if ownership.is_owned(name, named):
            with (
                suppress(FileNotFoundError),  # if it is needed, it counts as missing
                default_storage.open(name) as file,
                archive.open(_entry(f"files/{name}"), "w", force_zip64=True) as out,
            ):
                shutil.copyfileobj(file, out)


def backup(target: Path, *, allow_missing: bool = False) -> list[str]:
    """Safe while ABLe runs: the rows are one snapshot, and no file is deleted until all are copied.

    Returns the files that are missing, if that is allowed.
    """
    executor = MigrationExecutor(connection)
    if not (migrations := last_applied(executor)):
        raise Refusal("There is nothing to back up here.", "Check ABLE_HOME and DATABASE_URL.")
    partial = target.with_name(f"{target.name}.partial")
    with FileLock("deleting", alone=True):
        if target.exists():
            raise Refusal(f"{target} exists already.", "Choose another name.")
        try:
            partial.touch(0o600)
            with ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr("manifest.json", json.dumps({"format": FORMAT, "migrations": migrations}))
                with _snapshot():
                    for model in models_at(executor, migrations):
                        _write_rows(archive, model)
                named = contents.named_paths(archive)
                _write_files(archive, named)
                missing = contents.missing_files(archive, named)
            if missing and not allow_missing:
                raise Refusal(
                    f"No backup was made: {settings.MEDIA_ROOT} lacks {contents.in_words(missing)}.",
                    "Check that ABLE_HOME is the server's. If they are lost, --allow-missing saves the rest.",
                )
            with partial.open("rb") as written:
                os.fsync(written.fileno())
            partial.rename(target)
        finally:
            partial.unlink(missing_ok=True)
    return missing
