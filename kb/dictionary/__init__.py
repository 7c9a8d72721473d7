"""Variables: their types, levels and ranges, and the way from text cells to typed values."""

from typing import TYPE_CHECKING

from kb.dictionary.variable import Dictionary, Variable, overlaid
from kb.lazy import exports

if TYPE_CHECKING:
    from kb.dictionary.inference import infer_dictionary
    from kb.dictionary.reading import ColumnReading, read_column, typed_table
else:
    __getattr__ = exports(
        {
            "infer_dictionary": "kb.dictionary.inference",
            "ColumnReading": "kb.dictionary.reading",
            "read_column": "kb.dictionary.reading",
            "typed_table": "kb.dictionary.reading",
        }
    )

__all__ = [
    "ColumnReading",
    "Dictionary",
    "Variable",
    "infer_dictionary",
    "overlaid",
    "read_column",
    "typed_table",
]
