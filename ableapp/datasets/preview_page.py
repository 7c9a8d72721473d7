"""A preview as its page shows it: each file with what its forms start from."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.http import QueryDict

from ableapp.datasets.models import Upload
from ableapp.datasets.reading import options_of
from ableapp.datasets.upload_forms import LayoutForm
from ableapp.datasets.values import ColumnPreview, FilePreview, Preview
from ableapp.studies.tables import Tables

_PERSONAL = {
    "name": "looks like names",
    "address": "looks like addresses",
    "phone": "looks like phone numbers",
    "email": "looks like e-mail addresses",
    "marked": "REDCap marks it as identifying",
}


@dataclass(frozen=True)
class ShownColumn:
    preview: ColumnPreview
    is_offered: bool  # to be left out, since it may identify people or was left out last time
    is_ticked: bool  # to be left out
    is_stored: bool  # in an earlier version
    examples: list[str]
    proposed_name: str

    @property
    def why_offered(self) -> str:
        return _PERSONAL[self.preview.personal] if self.preview.personal else "left out last time"


@dataclass(frozen=True)
class ShownFile:
    preview: FilePreview
    columns: list[ShownColumn]
    layout: LayoutForm

    @property
    def offered(self) -> list[ShownColumn]:
        return [column for column in self.columns if column.is_offered]


def shown_files(upload: Upload, preview: Preview, present: Tables, sent: QueryDict | None) -> list[ShownFile]:
    """`present` holds the study's tables, and `sent` the form if it is being shown again."""
    earlier = upload.study.uploads.filter(dropped__isnull=False).last()
    named_before = {file["table"]: options_of(file).names for file in earlier.files} if earlier else {}
    files = []
    for position, file in enumerate(preview.files):
        stored = list(present.get(file.table, ()))
        names = _proposed_names(file, [named_before.get(file.table, ()), stored])
        columns = []
        for place, column in enumerate(file.columns):
            # Lookup tables hold labels such as "Heart Rate", so only the main table's guesses are ticked.
            is_suspected = bool(column.personal) and file.table == preview.main and column.name not in stored
            is_ticked = is_suspected or column.name in file.dropped_before
            shown = ShownColumn(
                column,
                is_offered=bool(column.personal) or is_ticked,
                is_ticked=column.name in sent.getlist(f"drop-{position}") if sent else is_ticked,
                is_stored=column.name in stored and not upload.iteration,
                examples=[row[place] for row in file.head[:5]],
                proposed_name=names[place],
            )
            columns.append(shown)
        layout = LayoutForm(None, options_of(upload.files[position]), file.sheets, position)
        files.append(ShownFile(file, columns, layout))
    return files


def _proposed_names(file: FilePreview, earlier: Sequence[Sequence[str]]) -> Sequence[str]:
    if not file.needs_names:
        return [column.name for column in file.columns]
    return next((names for names in earlier if len(names) == len(file.columns)), [""] * len(file.columns))


def new_columns(preview: Preview) -> list[str]:
    """Without those that are only new because they were left out last time."""
    added = preview.changes.columns_added if preview.changes else []
    return [name for name in added if name not in preview.main_file.dropped_before]
