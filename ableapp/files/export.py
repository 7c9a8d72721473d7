"""CSV for spreadsheets: accents intact, and no cell that runs as a formula."""

import codecs

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kb.dictionary.distinct import arrow_text, matches

# Where the list separator is a semicolon, Excel starts a new cell after one, even inside our quotes.
_CELL_START = "(^|;)"
_FORMULA = r"""(['"\s]*[-=+@＝＋－＠])"""
_SIGNED_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[-+]"
_WITH_COMMAS = r"[-+]\d[\d.]*,[\d.,]*\d"  # as text, -2,7 would drop out of an average that 2,7 stays in


def write_csv(frame: pd.DataFrame) -> bytes:
    """The frame's columns, without its index. `read_table` gives the same cells back."""
    header = ",".join(_written(pd.Series([str(name) for name in frame.columns], dtype="str")).to_pylist())
    columns = [_written(frame.iloc[:, i]) for i in range(frame.shape[1])]
    rows = _joined(*columns, separator=",").to_pylist() if columns else []
    return codecs.BOM_UTF8 + "\r\n".join([header, *rows, ""]).encode()


def _joined(*parts: pa.Array | str, separator: str) -> pa.Array:
    texts = [
        pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, separator)
    ]
    return pc.binary_join_element_wise(*texts)


def _written(column: pd.Series) -> pa.Array:
    texts = arrow_text(column)
    if matches(texts, f"{_SIGNED_NUMBER}|").all():
        return texts
    defused = pc.replace_substring_regex(texts, _CELL_START + _FORMULA, r"\1'\2")
    texts = pc.if_else(matches(texts, f"{_SIGNED_NUMBER}|{_WITH_COMMAS}"), texts, defused)
    quoted = _joined('"', pc.replace_substring(texts, '"', '""'), '"', separator="")
    return pc.if_else(pc.match_substring_regex(texts, r'[",;|\t\r\n]'), quoted, texts)


def restore_cells(column: pd.Series) -> pd.Series:
    """Undoes what exports do to keep text as text in Excel: our own apostrophe, and others' `="007"`."""
    texts = arrow_text(column)
    if not pc.any(pc.match_substring_regex(texts, """(?:^|;)'|^=\"""")).as_py():
        return column
    texts = pc.replace_substring_regex(texts, '^="([^"]*)"$', r"\1")
    texts = pc.replace_substring_regex(texts, f"{_CELL_START}'{_FORMULA}", r"\1\2")
    return pd.Series(texts, index=column.index, dtype="str")
