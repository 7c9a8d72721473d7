"""Gzip and zip, unpacked in bounded memory."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from ableapp.files.table import broken, too_large_unpacked
from kb import limits
from kb.doubts import Answer, Question
from kb.errors import Refusal

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_DEEPEST = 3  # a table in a gzip file in a zip file
_ALWAYS_ALLOWED = 128 * 2**20
DENSEST = 200  # real tables pack to between a third and a fiftieth
_BLOCK = 2**22
_PAPERWORK = re.compile(r"(?:^|/)(?:readme|licen[cs]e)[^/]*$|\.(?:pdf|docx?|md|html?|png|jpe?g)$", re.I)


def unpack(data: bytes, member: str | None) -> tuple[bytes, list[Question]]:
    """The table's own file, out of any archives round it. A workbook stays packed."""
    allowed = _allowance(len(data))
    questions: list[Question] = []
    for _ in range(_DEEPEST):
        if data.startswith(b"\x1f\x8b"):
            data = _gunzip(data, allowed)
        elif data.startswith(ZIP) and not _is_workbook(archive := _open_zip(data, allowed)):
            name, asked = _choose_member(archive, member)
            data = _unzip(archive, name)
            member = None
            questions = questions or asked
        else:
            return data, questions
    raise Refusal("The file is an archive of archives.", "Unpack it, and use the table inside.")


def members(data: bytes) -> list[str]:
    """The files in a zip file that `unpack` can give, the largest first."""
    return _names(_open_zip(data, _allowance(len(data))))


def workbook_size(data: bytes) -> int:
    """Its size when unpacked, checked here since its own reader would not notice a false claim."""
    archive = _open_zip(data, _allowance(len(data)))
    with _unpacking("Excel"):
        if archive.testzip():
            raise broken("Excel")
    return _unpacked_size(archive)


def _allowance(packed: int) -> int:
    """The most that a file of this size may unpack to."""
    return min(limits.UNPACKED_BYTES, max(_ALWAYS_ALLOWED, DENSEST * packed))


@contextmanager
def _unpacking(kind: str) -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except NotImplementedError:
        raise Refusal("This zip file is packed in an unusual way.", "Unpack it, and use the table.") from None
    except (OSError, EOFError, ValueError, OverflowError, zlib.error, zipfile.BadZipFile):
        raise broken(kind) from None


def _read_within(stream: IO[bytes] | gzip.GzipFile, allowed: int) -> bytes:
    """Measures what is large before keeping it, so that a bomb never reaches memory."""
    size = 0
    while block := stream.read(_BLOCK):
        size += len(block)
        if size > allowed:
            raise too_large_unpacked()
    stream.seek(0)
    return stream.read(size)


def _gunzip(data: bytes, allowed: int) -> bytes:
    with _unpacking("gzip"), gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        return _read_within(stream, allowed)


def _open_zip(data: bytes, allowed: int) -> zipfile.ZipFile:
    with _unpacking("zip or Excel"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        if {entry.compress_type for entry in archive.infolist()} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise NotImplementedError  # zipfile cannot bound the memory of the other methods
    if _unpacked_size(archive) > allowed:
        raise too_large_unpacked()
    if any(entry.flag_bits & 1 for entry in archive.infolist()):
        raise Refusal("This zip file is locked with a password.", "Unpack it, and use the table inside.")
    return archive


def _unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(entry.file_size for entry in archive.infolist())


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"[Content_Types].xml", "META-INF/manifest.xml"}.isdisjoint(archive.namelist())


def _names(archive: zipfile.ZipFile) -> list[str]:
    entries = sorted(archive.infolist(), key=lambda entry: -entry.file_size)
    return [e.filename for e in entries if e.file_size and not PurePosixPath(e.filename).name.startswith(".")]


def _choose_member(archive: zipfile.ZipFile, wanted: str | None) -> tuple[str, list[Question]]:
    names = _names(archive)
    if not names:
        raise Refusal("This zip file is empty.", "Pack the table again.")
    if wanted is not None:
        if wanted not in names:
            raise Refusal(f'The zip file holds no "{wanted}".', f"Choose one of: {', '.join(names[:20])}.")
        return wanted, []
    names = [name for name in names if not _PAPERWORK.search(name)] or names
    answers = tuple(Answer(name, {"member": name}) for name in names[:100])
    question = Question("member", "The zip file holds several files. Which is the table?", answers)
    return names[0], [question] if len(names) > 1 else []


def _unzip(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    with _unpacking("zip"), archive.open(entry) as stream:
        return stream.read(entry.file_size)
