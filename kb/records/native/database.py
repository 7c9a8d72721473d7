from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from kb.errors import Refusal
from kb.records import cells
from kb.records.columns import Tables
from kb.records.model import Dropped
from kb.records.settings import Columns, RecordSettings


def headers(table: pd.DataFrame) -> dict[str, str]:
    """A table's headers by their lower case, in which the databases' exports differ."""
    return {str(header).lower(): header for header in table.columns}


def lowered(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=lambda header: str(header).lower())


def looked_up(keys: pd.Series, table: pd.DataFrame, key: str, column: str) -> pd.Series:
    """For each key, that column's cell in the first row of `table` that has the key; NaN without one."""
    values = table[column].set_axis(cells.names(table[key]))
    return cells.names(keys).map(values[~values.index.duplicated()])


def renamed(column: pd.Series, name_for: Callable[[str], str | None]) -> pd.Series:
    """Each cell's new name, or missing."""
    codes, texts = cells.distinct(column)
    return pd.Series(pd.Categorical([name_for(text) for text in texts])[codes], index=column.index)


class IdColumns(NamedTuple):
    stay: str
    admission: str  # to the hospital
    patient: str


@dataclass(frozen=True)
class Database:
    name: str
    files: Mapping[str, str]  # each file's name and the columns that identify it; the first lists the stays
    ids: IdColumns
    timed: Mapping[str, Columns]  # of the files that hold readings or doses
    rewrite: Callable[[Tables, RecordSettings, Dropped], dict[str, pd.DataFrame]]

    def is_file(self, file: str, table: pd.DataFrame) -> bool:
        return set(self.files[file].split()) <= set(headers(table))

    def _found(self, tables: Tables) -> dict[str, list[str]]:
        """The tables that are each of the database's files."""
        return {file: [name for name in tables if self.is_file(file, tables[name])] for file in self.files}

    def claims(self, tables: Tables) -> bool:
        """Two of its files, or one that is alone: a plain table may well borrow a native one's columns."""
        files_found = sum(bool(names) for names in self._found(tables).values())
        return files_found >= (2 if len(tables) > 1 else 1)

    def stays_name(self, tables: Tables) -> str:
        file, names = next(iter(self._found(tables).items()))
        if len(names) != 1:
            raise Refusal(
                f'Of these {self.name} files, {"several are" if names else "none is"} the "{file}" table.',
                f"Give one {file} file: it lists the stays.",
                where="data",
            )
        return names[0]

    def timed_columns(self, tables: Tables) -> dict[str, Columns]:
        """The columns of each table of readings or doses, as that table spells them."""
        found = self._found(tables)
        spelt = {}
        for file, columns in self.timed.items():
            for name in found[file]:
                own = headers(tables[name])
                spelt[name] = columns.model_copy(
                    update={key: own[one] for key, one in columns.named().items()}
                )
        return spelt

    def translate(
        self, tables: Tables, settings: RecordSettings, dropped: Dropped
    ) -> dict[str, pd.DataFrame]:
        """The tables in the plain layout. Several tables of one file, such as its parts, are joined."""
        self.stays_name(tables)
        files = {}
        for file, names in self._found(tables).items():
            parts = [lowered(tables[name]) for name in names]
            absent = pd.DataFrame(columns=self.files[file].split(), dtype="str")
            files[file] = pd.concat(parts, ignore_index=len(parts) > 1) if parts else absent
        return self.rewrite(files, settings, dropped)
