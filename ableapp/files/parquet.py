"""Parquet: users' files, and the form in which cells are stored."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ableapp.files.conventions import typed_decimal
from ableapp.files.table import (
    Table,
    broken,
    check_size,
    column_names,
    frame_of,
    raise_if_out_of_memory,
    too_large_unpacked,
)
from kb import limits
from kb.dictionary import Variable
from kb.dictionary.distinct import as_text
from kb.errors import Refusal

_FORMAT = {b"able_cells": b"1"}
_ALWAYS_ALLOWED = 2**28
_DENSEST = 1000  # only a table of almost nothing but repeats packs tighter
_BYTES_A_CELL = 8  # besides its text


def to_parquet(cells: pd.DataFrame) -> bytes:
    """Cells with their integer keys. The keys come first, under the one name that no column can have."""
    columns = [pa.array(cells.index.to_numpy(dtype="int64")), *(pa.array(cells[name]) for name in cells)]
    sink = io.BytesIO()
    pq.write_table(pa.table(columns, names=["", *cells.columns], metadata=_FORMAT), sink, compression="zstd")
    return sink.getvalue()


def from_parquet(data: bytes, columns: list[str] | None = None) -> pd.DataFrame:
    """What `to_parquet` wrote, or only some of its columns."""
    stored = pq.ParquetFile(pa.BufferReader(data)).read(None if columns is None else ["", *columns])
    return stored.to_pandas().set_index("").rename_axis(index=None)


def cells_allowed(packed: int) -> int:
    """The most bytes that the cells of a file of this size may take."""
    return min(limits.UNPACKED_BYTES, max(_ALWAYS_ALLOWED, _DENSEST * packed))


def read_parquet(data: bytes, max_rows: int) -> Table:
    allowed = cells_allowed(len(data))
    try:
        about = pq.read_metadata(pa.BufferReader(data))
        check_size(about.num_rows, about.num_columns, max_rows)
        overhead = about.num_rows * about.num_columns * _BYTES_A_CELL
        if overhead + sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)) > allowed:
            raise too_large_unpacked()
        # Repeated texts stay packed until their size is known.
        found = pq.ParquetFile(pa.BufferReader(data), read_dictionary=about.schema.names).read()
        found.validate(full=True)
        if overhead + sum(map(_unpacked_size, found.columns)) > allowed:
            raise too_large_unpacked()
        kept = [i for i, name in enumerate(found.column_names) if not name.startswith("__index_level_")]
        columns = [_cells(found.column(i), found.column_names[i]) for i in kept]
    except Refusal:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise_if_out_of_memory(error)
        raise broken("Parquet") from None
    notes: list[str] = []
    names = column_names([found.column_names[i] for i in kept], notes)
    table = Table(frame_of(columns, names), notes=notes)
    for name, place in zip(names, kept, strict=True):
        if pa.types.is_floating(found.column(place).type) and typed_decimal(table.cells[name]):
            table.variables[name] = Variable(decimal=".")
    return table


def _unpacked_size(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return column.nbytes
    sizes = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in column.chunks)
    return sum(pc.sum(size).as_py() or 0 for size in sizes)


def _cells(column: pa.ChunkedArray, name: str) -> pd.Series:
    if pa.types.is_nested(column.type):
        raise Refusal(
            f'Column "{name}" holds lists or records.', "Export a table with one value in each cell."
        )
    kinds = (pa.types.is_floating, pa.types.is_timestamp, pa.types.is_boolean, pa.types.is_duration)
    if not any(is_kind(column.type) for is_kind in kinds):
        column = column.cast(pa.large_string())
    return as_text(column.to_pandas())
