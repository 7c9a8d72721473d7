"""An Excel workbook in which numbers and dates are typed, and text stays text."""

import io
from datetime import datetime, time
from tempfile import TemporaryDirectory

import pandas as pd
from xlsxwriter import Workbook

from kb.errors import Refusal

SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767
_FIRST_DAY = datetime(1900, 3, 1)  # spreadsheets disagree about the days before it
_USE_CSV = "Export the table as CSV instead."


def write_workbook(frame: pd.DataFrame) -> bytes:
    """The frame's columns, without its index. A column may mix numbers, dates and texts."""
    _check_size(frame)
    content = io.BytesIO()
    with TemporaryDirectory() as scratch:  # rows wait in a file, which must not outlive a failure
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        with Workbook(content, options) as workbook:
            sheet = _Sheet(workbook, [str(name) for name in frame.columns])
            for row, values in enumerate(frame.itertuples(index=False, name=None), 1):
                for column, value in enumerate(values):
                    sheet.write(row, column, value)
    return content.getvalue()


def _check_size(frame: pd.DataFrame) -> None:
    if len(frame) >= SHEET_ROWS:
        limit = f"{SHEET_ROWS - 1:,} rows below its header"
        raise Refusal(f"A sheet holds {limit}, and this table has {len(frame):,}.", _USE_CSV)
    if len(frame.columns) > SHEET_COLUMNS:
        width = len(frame.columns)
        raise Refusal(f"A sheet holds {SHEET_COLUMNS:,} columns, and this table has {width:,}.", _USE_CSV)


class _Sheet:
    def __init__(self, workbook: Workbook, names: list[str]) -> None:
        self.names = names
        self.sheet = workbook.add_worksheet("Cases")
        self.as_text = workbook.add_format({"num_format": "@"})  # also after someone edits the cell
        self.as_day = workbook.add_format({"num_format": "yyyy-mm-dd"})
        self.as_moment = workbook.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self.sheet.freeze_panes(1, 0)
        self.sheet.set_column(0, len(names) - 1, 19)  # a date in too narrow a column shows as ####
        for column, name in enumerate(names):
            self.write(0, column, name)

    def write(self, row: int, column: int, value: str | float | datetime | None) -> None:
        if value is None or pd.isna(value) or value == "":
            return
        if isinstance(value, str):
            self._write_text(row, column, value)
        elif not isinstance(value, datetime):
            self.sheet.write_number(row, column, value)
        elif value < _FIRST_DAY:
            self._write_text(row, column, str(value).removesuffix(" 00:00:00"))
        else:
            shown = self.as_day if value.time() == time() else self.as_moment
            self.sheet.write_datetime(row, column, value, shown)

    def _write_text(self, row: int, column: int, text: str) -> None:
        if len(text) > CELL_CHARACTERS:
            limit = f"A sheet's cell holds {CELL_CHARACTERS:,} characters"
            raise Refusal(f"{limit}, and one in “{self.names[column]}” has {len(text):,}.", _USE_CSV)
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
            self.sheet.write_rich_string(row, column, text[0], text[1], text[2:], self.as_text)
        else:
            self.sheet.write_string(row, column, text, self.as_text)
