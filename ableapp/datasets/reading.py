"""Reading an upload's files, and putting the reader's questions in the browser's words."""

import re
from pathlib import Path

from django.core.files.storage import default_storage

from ableapp.datasets.models import Upload
from ableapp.datasets.protocol import uploads_of
from ableapp.files import ReadOptions, Table, read_table
from ableapp.studies.kinds import Mapping
from kb.doubts import Question
from kb.errors import Refusal
from learners.progress import Progress

# The reader also serves the command line, where a sentence may name the study file's keys.
_ABOUT_KEYS = re.compile(r" ?(?:(?<=\. )|^)In a study file.*")
_NAMES_NEEDED = Question("header", "The file has no header, so its columns need names.", ())


def _read(upload: Upload, file: Mapping, options: Mapping, progress: Progress) -> Table:
    settings = ReadOptions(**options)
    table = read_table(
        Path(default_storage.path(file["path"])),
        name=file["name"],
        options=settings,
        redcap_dictionary=Path(default_storage.path(upload.redcap)) if upload.redcap else None,
        max_rows=uploads_of(upload.study).max_rows,
        progress=progress,
    )
    if settings.header is False and not settings.names:
        table.questions.append(_NAMES_NEEDED)
    return table


def _in_words(refusal: Refusal) -> str:
    return " ".join(_ABOUT_KEYS.sub("", problem.message) for problem in refusal.problems)


def read_file(upload: Upload, file: Mapping, progress: Progress) -> tuple[Table, str]:
    """The file's table, and why its `trying` options were not taken up, if so. Updates its `options`."""
    refused = ""
    if (trying := file.pop("trying", None)) is not None:
        try:
            table = _read(upload, file, trying, progress)
        except Refusal as refusal:
            refused = _in_words(refusal)
        else:
            file["options"] = trying
            return table, ""
    try:
        return _read(upload, file, file["options"], progress), refused
    except Refusal as refusal:
        raise Refusal(f"{file['name']}: {_in_words(refusal)}", "Nothing was stored.") from None


def asked(question: Question, *, may_quote: bool) -> Mapping:
    """The question as plain data. Rows in doubt may be sealed patients', or totals that count them."""
    names = question.kind in ("member", "sheet")
    return {
        "kind": question.kind,
        "text": question.text,
        "answers": [
            {
                "label": one.label if names else one.label.capitalize(),
                "sets": dict(one.sets),
            }
            for one in question.answers
        ],
        "shown": question.shown if may_quote else (),
    }
