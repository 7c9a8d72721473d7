"""Delimited text to a grid: every row of the file, under its number, before any header is looked for."""

import codecs
import csv
import io
import re
from collections import Counter
from itertools import islice, zip_longest

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from charset_normalizer import from_bytes

from ableapp.files.export import restore_cells
from ableapp.files.layout import HEAD_ROWS, Grid
from ableapp.files.table import Progress, check_padding, check_size, frame_of, rows_at
from kb.errors import Refusal

_BLOCK = 2**22
_SAMPLE = 2**16


def to_utf8(data: bytes) -> bytes:
    found = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if found is not None:
        data = data if found.encoding in ("ascii", "utf_8") else str(found).encode()
    has_many_nuls = b"\0" in data and data.count(b"\0") > data.count(b"\n") // 2  # a few are dropped later
    if found is None or has_many_nuls:
        raise Refusal(
            "This file is not a table in a known format, or its text is in an unknown encoding.",
            'Save it as "CSV UTF-8" or as an Excel workbook.',
        )
    del found  # it holds a second copy of the text
    return data.removeprefix(codecs.BOM_UTF8)


def read_grid(data: bytes, delimiter: str | None, max_rows: int, progress: Progress) -> Grid:
    """`data` is UTF-8."""
    if hint := re.match(rb'"?sep=([,;|\t])"?[,;\t]*\r?\n', data):  # Excel's own hint, which it does not show
        data = data[hint.end() :]
        delimiter = delimiter or hint[1].decode()
    data = data.removesuffix(b"\x1a")
    delimiter = delimiter or likely_delimiter(data)
    _check_quotes(data, delimiter)
    try:
        cells, widths = _parse(data or b"\n", delimiter, max_rows, progress)
    except (pa.ArrowInvalid, csv.Error):
        raise Refusal("A line of this file is too long to be a row of a table.", "Export it again.") from None
    if b"'" in data or b'="' in data:
        cells = cells.apply(restore_cells)
    return Grid(cells, widths, delimiter, data.endswith((b"\n", b"\r")))


def likely_delimiter(data: bytes) -> str:
    # What stands in quotes says nothing about the delimiter.
    text = re.sub(r'"[^"]*"', "x", data[:_SAMPLE].decode(errors="ignore"))
    lines = text.splitlines()
    if len(data) > _SAMPLE and len(lines) > 1:
        lines.pop()  # it was cut short
    head = lines[:HEAD_ROWS]
    # A tie goes against the comma, which is the likeliest to stand inside cells.
    signs = [sign for sign in "\t;|," if any(sign in line for line in head)]
    return max(signs, key=lambda sign: _lines_split_alike(head, sign), default=",")


def _lines_split_alike(lines: list[str], sign: str) -> int:
    """The most lines that this sign splits into the same number of cells."""
    counts = Counter(line.count(sign) for line in lines if sign in line)
    return max(counts.values())


def _check_quotes(data: bytes, delimiter: str) -> None:
    """A quotation mark that is never closed would swallow the rows after it."""
    if b'"' not in data:
        return
    ends = re.escape(delimiter) + r"\r\n"
    cell = rf'"[^"]*(?:""[^"]*)*" *|"[^"{ends}]*"[^"{ends}][^{ends}]*|[^"{ends}][^{ends}]*|'
    row_parts = rf"^(?:(?:{cell})(?:[{ends}]|\z))*"
    offsets = pa.array([0, len(data)], pa.int64()).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, pa.py_buffer(data)])  # not copied
    if pc.match_substring_regex(whole, row_parts + r"\z")[0].as_py():
        return
    sound = re.match(row_parts.replace(r"\z", r"\Z").encode() + b"+", data)
    line = data.count(b"\n", 0, sound.end() if sound else 0) + 1
    raise Refusal(
        f"A quotation mark on line {line} opens a cell that is not properly closed.",
        "Correct that line or, if the file was cut short, export it again.",
    )


def _parse(data: bytes, delimiter: str, max_rows: int, progress: Progress) -> tuple[pd.DataFrame, pd.Series]:
    head = csv.reader(io.TextIOWrapper(io.BytesIO(data), "utf-8", newline=""), delimiter=delimiter)
    widths = Counter(len(row) for row in islice(head, HEAD_ROWS) if row)
    width = max(widths, key=lambda count: (widths[count] * count, count), default=1)
    check_size(0, width, max_rows)
    check_padding(max(data.count(b"\n"), data.count(b"\r")), width, len(data))
    ragged: dict[int, str] = {}

    def set_aside(row: pa.csv.InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    names = [str(i) for i in range(width)]
    reader = pa.csv.open_csv(
        pa.BufferReader(data),
        pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK),
        pa.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
    )
    batches = []
    rows = 0
    for batch in reader:
        batches.append(batch)
        rows += len(batch)
        check_size(rows + len(ragged) - HEAD_ROWS, width, max_rows)
        progress(min(0.9, 0.9 * len(batches) * _BLOCK / len(data)), f"Read {rows:,} rows")
    cells = pa.Table.from_batches(batches, reader.schema).to_pandas().set_axis(range(width), axis="columns")
    cells.index = pd.RangeIndex(1, rows + len(ragged) + 1).difference(list(ragged))
    split = {number: next(csv.reader([text], delimiter=delimiter), []) for number, text in ragged.items()}
    counts = pd.Series(width, index=pd.RangeIndex(1, rows + len(ragged) + 1))
    if split:
        counts.loc[list(split)] = [len(row) for row in split.values()]
        check_size(0, counts.max(), max_rows)
        check_padding(len(counts), counts.max(), len(data))
        columns = list(zip_longest(*split.values(), fillvalue=""))
        others = frame_of(columns, range(len(columns))).set_axis(list(split))
        every = range(max(width, counts.max()))
        cells = pd.concat([_widened(cells, every), _widened(others, every)])
        cells = rows_at(cells, cells.index.argsort())
    return cells, counts


def _widened(rows: pd.DataFrame, columns: range) -> pd.DataFrame:
    return rows.reindex(columns=columns, fill_value="").astype("str")
