"""Reading an upload's files with the options chosen so far."""

from functools import partial
from pathlib import Path

import pandas as pd
from django.core.files.storage import default_storage

from ableapp.datasets.models import Upload
from ableapp.datasets.options import UploadOptions
from ableapp.datasets.protocol import uploads_of
from ableapp.datasets.values import ReceivedFile
from ableapp.files import Table, read_table
from ableapp.studies import draft
from kb.doubts import Question
from kb.errors import Refusal
from kb.records import RecordSettings
from kb.records.wanted import RowFilter, chart_filter
from learners.progress import Progress

_NAMES_NEEDED = Question("header", "The file has no header, so its columns need names.", ())


def read_file(upload: Upload, file: ReceivedFile, progress: Progress) -> tuple[Table, str]:
    """The file's table, and why its `trying` options were not taken up, if so. Updates its `options`."""
    refused = ""
    if (trying := file.pop("trying", None)) is not None:
        try:
            table = _read(upload, file, UploadOptions.model_validate(trying), progress)
        except Refusal as refusal:
            refused = in_words(refusal)
        else:
            file["options"] = trying
            return table, ""
    try:
        return _read(upload, file, options_of(file), progress), refused
    except Refusal as refusal:
        raise Refusal(f"{file['name']}: {in_words(refusal)}", "Nothing was stored.") from None


def options_of(file: ReceivedFile) -> UploadOptions:
    return UploadOptions.model_validate(file["options"])


def in_words(refusal: Refusal) -> str:
    return " ".join(problem.message for problem in refusal.problems)


def _row_filter(upload: Upload, file: ReceivedFile, head: pd.DataFrame) -> RowFilter | None:
    drafted = draft.of(upload.study)
    if not isinstance(drafted, RecordSettings):
        return None
    return chart_filter(head, name=file["table"], settings=drafted, others={})


def _read(upload: Upload, file: ReceivedFile, options: UploadOptions, progress: Progress) -> Table:
    table = read_table(
        Path(default_storage.path(file["path"])),
        name=file["name"],
        options=options,
        redcap_dictionary=Path(default_storage.path(upload.redcap)) if upload.redcap else None,
        max_rows=uploads_of(upload.study).max_rows,
        progress=progress,
        filter_for=partial(_row_filter, upload, file),
    )
    if options.header is False and not options.names:
        table.questions.append(_NAMES_NEEDED)
    return table
