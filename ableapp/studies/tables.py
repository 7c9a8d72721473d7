"""Tables of text cells in storage. Pages never read them from here: they go through `cases`."""

from collections.abc import Collection

import pandas as pd
import pyarrow.parquet as pq
from django.core.files.storage import default_storage

from ableapp.files import from_parquet, to_parquet
from ableapp.studies import edits, storage
from ableapp.studies.values import Stored, StoredTable
from ableapp.web.memory import MEMORY, remembered

Tables = dict[str, pd.DataFrame]
_SMALL_CELLS = 2_000_000


def store(folder: str, tables: Tables) -> Stored:
    return {
        name: {
            "file": storage.write(folder, f"{position}.parquet", to_parquet(cells)),
            "rows": len(cells),
            "columns": len(cells.columns),
        }
        for position, (name, cells) in enumerate(tables.items())
    }


def store_edited(folder: str, stored: Stored, edited: Tables, columns: Collection[str]) -> Stored:
    """Store only how the tables differ from those `stored`: by rows left out, and in these columns."""
    changed: Stored = {}
    for position, (name, table) in enumerate(stored.items()):
        made = edits.between(_table(table), edited[name], columns)
        if not made.empty:
            every = pd.concat([read(table["edits"]), made]) if "edits" in table else made
            file = storage.write(folder, f"edits-{position}.parquet", to_parquet(every))
            changed[name] = {**table, "edits": file, "rows": len(edited[name])}
    return stored | changed


@remembered
def read(file: str) -> pd.DataFrame:
    return from_parquet(storage.read(file))


def column(file: str, name: str) -> pd.Series:
    """One column, past the cache; empty if the table has none of that name."""
    cells = from_parquet(storage.read(file), [name])
    return cells[name] if name in cells else pd.Series([], pd.Index([], "int64"), "str")


def column_names(file: str) -> list[str]:
    return pq.read_schema(default_storage.path(file)).names[1:]  # the first holds the keys


def keys(file: str) -> pd.Index:
    """The table's index, past the cache."""
    return from_parquet(storage.read(file), []).index


def files_of(stored: Stored | None) -> list[str]:
    return [file for table in (stored or {}).values() for file in (table["file"], table.get("edits")) if file]


def are_small(stored: Stored) -> bool:
    """Whether a job on these tables is likely to be short."""
    return sum(table["rows"] * table["columns"] for table in stored.values()) <= _SMALL_CELLS


def _table(table: StoredTable) -> pd.DataFrame:
    file = table["file"]
    if "edits" not in table:
        return read(file)
    return MEMORY.remember(
        ("edited", file), table["edits"], lambda: edits.applied(read(file), read(table["edits"])), keep=3
    )


def load(stored: Stored) -> Tables:
    return {name: _table(table) for name, table in stored.items()}
