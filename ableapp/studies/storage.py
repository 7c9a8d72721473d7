"""A study's files. Each set is written once, to a folder of its own, before any row points at it."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import InterfaceError, OperationalError


class DurableStorage(FileSystemStorage):
    """A file is on the disk before the row that names it can be."""

    def save(self, name: str | None, content: IO[bytes], max_length: int | None = None) -> str:
        saved = super().save(name, content, max_length)
        with self.open(saved) as file:
            os.fsync(file.fileno())
        return saved


def study_folder(study_id: int) -> str:
    return f"studies/{study_id}"


@contextmanager
def new_folder(study_id: int, purpose: str) -> Iterator[str]:
    """A folder that is removed again if the block fails."""
    folder = f"{study_folder(study_id)}/{purpose}/{uuid.uuid4().hex}"
    try:
        yield folder
    except (InterfaceError, OperationalError):
        raise  # the commit may have gone through, and a row would then name these files
    except BaseException:
        with suppress(OSError):
            remove(folder)
        raise


def write(folder: str, name: str, content: bytes) -> str:
    return default_storage.save(f"{folder}/{name}", ContentFile(content))


def read(path: str) -> bytes:
    with default_storage.open(path) as file:
        return file.read()


def overwrite(path: str, content: bytes) -> None:
    """Readers see the old file or the new, never a part of one."""
    written = default_storage.save(f"{path}.new", ContentFile(content))
    Path(default_storage.path(written)).replace(default_storage.path(path))


def delete(path: str) -> None:
    default_storage.delete(path)


def remove(folder: str, *, but: str = "") -> None:
    """Delete the folder and all in it, except for the folder `but`."""
    if folder == but or not default_storage.exists(folder):
        return
    folders, files = default_storage.listdir(folder)
    for name in files:
        default_storage.delete(f"{folder}/{name}")
    for name in folders:
        remove(f"{folder}/{name}", but=but)
    if not but.startswith(folder):
        default_storage.delete(folder)
