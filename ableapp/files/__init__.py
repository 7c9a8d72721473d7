"""Bytes to tables of text cells, and back."""

from typing import TYPE_CHECKING

from ableapp.files.options import ReadOptions
from kb.lazy import exports

if TYPE_CHECKING:
    from ableapp.files.export import write_csv
    from ableapp.files.parquet import from_parquet, to_parquet
    from ableapp.files.reader import read_study_table, read_table
    from ableapp.files.table import Table
    from ableapp.files.workbook_export import write_workbook
else:
    __getattr__ = exports(
        {
            "write_csv": "ableapp.files.export",
            "write_workbook": "ableapp.files.workbook_export",
            "from_parquet": "ableapp.files.parquet",
            "to_parquet": "ableapp.files.parquet",
            "read_study_table": "ableapp.files.reader",
            "read_table": "ableapp.files.reader",
            "Table": "ableapp.files.table",
        }
    )

__all__ = [
    "ReadOptions",
    "Table",
    "from_parquet",
    "read_study_table",
    "read_table",
    "to_parquet",
    "write_csv",
    "write_workbook",
]
