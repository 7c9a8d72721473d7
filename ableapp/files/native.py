"""A script that reads Excel, SPSS and Stata files: bytes on standard input, JSON on standard output.

Their libraries are native code, which a damaged file can crash and a single far-off cell can make claim
all memory. So they run here, in a process of their own with a cap on memory, and import nothing of ours.
"""

import datetime
import io
import json
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, TypedDict
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_POINTED = re.compile(r"\s*-?[1-9]\d{0,2}\.\d{3}\s*")
_WITH_COMMA = re.compile(r"\s*[-−]?[\d.]*\d,[\d,.]+\s*")
_HIDDEN = re.compile(rb'<(?:\w+:)?(row|col) ([^>]*\bhidden="(?:1|true)"[^>]*)>')
_SPSS_DAY_ZERO = datetime.datetime(1582, 10, 14)
_STATA_DAY_ZERO = datetime.datetime(1960, 1, 1)
_STATA_PERIODS = {"m": 1, "q": 3, "h": 6}  # in months


class Request(TypedDict):
    kind: Literal["Excel", "SPSS", "Stata"]
    sheet: str | None
    max_rows: int
    max_columns: int
    memory: int


class Contents(TypedDict, total=False):
    """What was found. The cells are left out if the `shape` is beyond the limits."""

    shape: tuple[int, int]
    columns: list[list[str]]
    # Of a workbook
    locked: bool
    sheets: list[str]
    filled: list[str]  # the sheets with any cell, the fullest first; only that one is read
    first_row: int
    marked_texts: list[str]  # for each column that has any, a number stored as text with a mark in it
    has_pointed_numbers: bool  # real numbers such as 1.125
    hidden_rows: list[int]
    hidden_columns: list[str]
    # Of SPSS and Stata
    names: list[str]
    labels: list[str]
    codes: list[dict[str, str]]


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        # Spreadsheets show 15 digits; those beyond are the noise of binary arithmetic.
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else f"{value:.15g}".upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(getattr(value, "value", value))  # a spreadsheet's error, such as #DIV/0!, stays visible


def workbook(data: bytes, request: Request) -> Contents:
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError:
        return {"locked": True}
    sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    names = [about.name for about in sheets]
    visible = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
    wanted = visible if request["sheet"] is None else [name for name in names if name == request["sheet"]]
    filled = [sheet for sheet in map(book.get_sheet_by_name, wanted) if sheet.height]
    filled.sort(key=lambda sheet: -sheet.height * sheet.width)
    found: Contents = {"sheets": names, "filled": [sheet.name for sheet in filled]}
    if filled:
        found["shape"] = filled[0].height, filled[0].width
        if filled[0].width <= request["max_columns"]:
            found |= _sheet(filled[0]) | _hidden(data, filled[0])
    return found


def _sheet(sheet: "CalamineSheet") -> Contents:
    values = list(zip(*sheet.to_python(preserve_errors=True), strict=True))
    columns = [list(map(cell_text, cells)) for cells in values]
    marked_texts = []
    has_pointed_numbers = False
    for cells, texts in zip(values, columns, strict=True):
        pointed = [
            row for row, cell in enumerate(cells) if type(cell) is float and _POINTED.fullmatch(texts[row])
        ]
        has_pointed_numbers |= bool(pointed)
        if marked := _marked_text(cells):
            marked_texts.append(marked)
            for row in pointed:
                texts[row] += "0"  # beside 1,73 stored as text, 1.125 could pass for thousands; 1.1250 cannot
    top, left = sheet.start or (0, 0)
    # A cell merged downwards, such as a patient's id beside her visits, holds for each of its rows.
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or ():
        if column == last_column and 0 <= column - left < len(columns) and 0 <= first - top < sheet.height:
            texts = columns[column - left]
            span = slice(first - top, last - top + 1)
            texts[span] = [texts[span.start]] * len(texts[span])
    return {
        "first_row": top + 1,
        "columns": columns,
        "marked_texts": marked_texts,
        "has_pointed_numbers": has_pointed_numbers,
    }


def _marked_text(cells: tuple[object, ...]) -> str:
    """A number that is stored as text and has a comma, or a point that may separate thousands."""
    texts = (cell for cell in cells if isinstance(cell, str))
    return next((text for text in texts if _POINTED.fullmatch(text) or _WITH_COMMA.fullmatch(text)), "")


def _hidden(data: bytes, sheet: "CalamineSheet") -> Contents:
    """The numbers of the filled part's hidden rows, and the letters of its hidden columns. Only xlsx says."""
    top, left = sheet.start or (0, 0)
    rows: list[int] = []
    columns: list[str] = []
    with suppress(BadZipFile, KeyError, StopIteration), ZipFile(io.BytesIO(data)) as book:
        for tag, attributes in _HIDDEN.findall(book.read(_sheet_path(book, sheet.name))):
            numbers = {key: int(value) for key, value in re.findall(rb'\b(r|min|max)="(\d+)"', attributes)}
            if tag == b"col":
                last = min(numbers[b"max"], left + sheet.width)
                columns += map(_letters, range(max(numbers[b"min"], left + 1), last + 1))
            elif top < numbers[b"r"] <= top + sheet.height:
                rows.append(numbers[b"r"])
    return {"hidden_rows": rows, "hidden_columns": columns}


def _sheet_path(book: ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    about = next(sheet for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in about.items() if key.endswith("}id"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _letters(column: int) -> str:
    before, last = divmod(column - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)


def _time_reader(display: str) -> Callable[[float], object] | None:
    """How a number with this SPSS or Stata display format becomes a date or a duration, if it is one."""
    if re.match(r"[DM]?TIME", display):
        return lambda seconds: datetime.timedelta(seconds=seconds)
    if re.match(r"[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR", display):
        return lambda seconds: _SPSS_DAY_ZERO + datetime.timedelta(seconds=seconds)
    found = re.match(r"%-?(?:t([cCdwmqh])|d)", display)
    if not found:
        return None
    period = found[1] or "d"
    if re.fullmatch(r"%-?t[cC][Hh]{2}[HhMmSs:._aApP]*", display):  # a time of day alone
        return lambda count: _start_of_period(count, period).time()
    return lambda count: _start_of_period(count, period)


def _start_of_period(count: float, period: str) -> datetime.datetime:
    """Stata counts milliseconds, days, weeks, months, quarters or half years from 1960."""
    if period in "cC":
        return _STATA_DAY_ZERO + datetime.timedelta(milliseconds=count)
    if period == "d":
        return _STATA_DAY_ZERO + datetime.timedelta(days=count)
    if period == "w":
        years, weeks = divmod(int(count), 52)
        return datetime.datetime(1960 + years, 1, 1) + datetime.timedelta(weeks=weeks)
    years, months = divmod(int(count) * _STATA_PERIODS[period], 12)
    return datetime.datetime(1960 + years, months + 1, 1)


def labelled(data: bytes, request: Request) -> Contents:
    import numpy as np
    import pyreadstat

    read = pyreadstat.read_sav if request["kind"] == "SPSS" else pyreadstat.read_dta
    _, about = read(io.BytesIO(data), metadataonly=True, output_format="dict")
    shape = about.number_rows or 0, about.number_columns or 0
    if shape[0] > request["max_rows"] or shape[1] > request["max_columns"]:
        return {"shape": shape}
    columns, about = read(io.BytesIO(data), output_format="dict", disable_datetime_conversion=True)
    for name, kind in about.readstat_variable_types.items():
        if kind != "string" and (convert := _time_reader(about.original_variable_types[name] or "")):
            columns[name] = [None if v is None or v != v else convert(v) for v in columns[name]]
        elif kind == "float":  # Stata's 4-byte 2.3 would otherwise read 2.29999995231628
            columns[name] = [float(str(np.float32(v))) if isinstance(v, float) else v for v in columns[name]]
    return {
        "shape": shape,
        "names": list(columns),
        "columns": [list(map(cell_text, cells)) for cells in columns.values()],
        "labels": [about.column_names_to_labels.get(name) or "" for name in columns],
        "codes": [
            {cell_text(code): label for code, label in about.variable_value_labels.get(name, {}).items()}
            for name in columns
        ],
    }


def main() -> None:
    request = json.loads(sys.argv[1])
    with suppress(ImportError, ValueError):  # not every system has this cap, and a lower one may be in force
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold patients' data
        resource.setrlimit(resource.RLIMIT_DATA, (request["memory"], request["memory"]))
    read = workbook if request["kind"] == "Excel" else labelled
    sys.stdout.write(json.dumps(read(sys.stdin.buffer.read(), request)))


if __name__ == "__main__":
    main()
