"""Habits of a whole file that no single column shows: its decimal mark and its word for "missing"."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ableapp.files.table import Table
from kb.dictionary import Variable, overlaid
from kb.dictionary.distinct import BLANKS, among, arrow_text, matches
from kb.dictionary.numbers import GRAMMAR, NUMBER, Mark
from kb.doubts import Answer, Question

_SAMPLE = 500
_PROGRAMS_MARKERS = ("NA", "N/A", "NULL", "\\N", "NaN", "#N/A", "<NA>", ".")


def apply_conventions(table: Table, delimiter: str, decimal: Mark | None) -> None:
    if (cells := table.cells).empty:
        return
    rows = np.arange(0, len(cells), max(1, len(cells) // _SAMPLE))
    texts = pc.utf8_trim_whitespace(pa.concat_arrays([arrow_text(cells[name].iloc[rows]) for name in cells]))
    shape = (cells.shape[1], len(rows))
    numbers = matches(texts, NUMBER).reshape(shape).sum(axis=1)
    given = (~among(texts, (*BLANKS, *_PROGRAMS_MARKERS))).reshape(shape).sum(axis=1)
    numeric = list(cells.columns[2 * numbers > given])
    sample = texts.filter(np.repeat(2 * numbers > given, len(rows))).unique()
    _blank_the_marker(table, sample)
    if decimal is not None:
        table.variables = overlaid(table.variables, dict.fromkeys(numeric, Variable(decimal=decimal)))
    elif delimiter != "," and _may_group_with_points(sample, delimiter):
        table.questions += point_question(cells[numeric])


def _blank_the_marker(table: Table, numbers: pa.Array) -> None:
    """R writes NA for every missing value, among categories too. Such a file has no blank cell."""
    markers = set(numbers.filter(among(numbers, _PROGRAMS_MARKERS)).to_pylist())
    if len(markers) == 1 and not any(table.cells[name].isin(BLANKS).any() for name in table.cells):
        marker = markers.pop()
        for name in table.cells:
            if (marked := table.cells[name] == marker).any():
                table.cells[name] = table.cells[name].mask(marked, "")
        table.notes.append(f'This file writes "{marker}" for a missing value, so those cells are blank.')


def _may_group_with_points(numbers: pa.Array, delimiter: str) -> bool:
    """`1.234` is a decimal, unless the file seems to come from where points separate thousands."""
    point, comma = (matches(numbers, GRAMMAR[mark]) for mark in ".,")
    return bool((comma & ~point).any() or (delimiter == ";" and not (point & ~comma).any()))


def typed_decimal(cells: pd.Series) -> Mark | None:
    """For numbers that a file types: the point, if one of them could pass for thousands, as 1.125 could."""
    return "." if matches(arrow_text(cells), r"-?[1-9]\d{0,2}\.\d{3}").any() else None


def point_question(numbers: pd.DataFrame) -> list[Question]:
    for name in numbers:
        texts = arrow_text(numbers[name])
        if not pc.any(pc.match_substring(texts, ".")).as_py():
            continue
        texts = pc.utf8_trim_whitespace(texts.unique())
        point, comma = (matches(texts, GRAMMAR[mark]) for mark in ".,")
        if (point == comma).all() and (doubtful := point & matches(texts, r".*\..*")).any():
            example = texts[int(doubtful.argmax())].as_py()
            text = f'In "{name}", a point could separate thousands or be a decimal point.'
            answers = (Answer("thousands", {"decimal": ","}), Answer("a decimal point", {"decimal": "."}))
            return [Question("decimal", text, answers, shown=((example,),))]
    return []
