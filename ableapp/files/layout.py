"""Finding the table in a grid: its header, and what lies above and beside it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ableapp.files.options import ReadOptions
from ableapp.files.stray_rows import Kinds, filled, row_questions, rows_in_words, shown
from ableapp.files.table import Table, column_names, rows_at
from kb.dictionary import Variable
from kb.doubts import Answer, Question
from kb.errors import Refusal

HEAD_ROWS = 100


@dataclass(frozen=True)
class Grid:
    cells: pd.DataFrame  # rows under their numbers in the file; columns 0, 1, 2...
    widths: pd.Series | None = None  # delimited text only: how many cells each row really had
    delimiter: str = ""
    ends_in_newline: bool = True


def find_table(grid: Grid, options: ReadOptions) -> Table:
    rows = _without(grid.cells, _blank_rows(grid.cells).union(list(options.skip_rows)))
    if rows.empty:
        raise Refusal("The file is empty.", "Check that it is the right file, or export it again.")
    table = Table(rows)
    header_row = _header_row(rows, options, table)
    header = pd.Series("", index=rows.columns, dtype="str")
    if header_row is not None:
        header = rows.loc[header_row]
        rows = _below_header(rows, header_row, table)
    units = pd.Series("", index=rows.columns, dtype="str")
    if options.units_row in rows.index:
        units, rows = rows.loc[options.units_row], _without(rows, pd.Index([options.units_row]))
    questions, doubted = row_questions(rows, options.keep_rows)
    table.questions += questions
    if grid.widths is not None:
        _check_widths(grid, grid.widths, _without(rows, doubted), header_row, options, table)
    used = [i for i in rows.columns if header[i].strip() or _has_content(rows[i])]
    if header_row is None and options.names and len(options.names) == len(rows.columns):
        used = list(rows.columns)
    if options.names and len(options.names) != len(used):
        raise Refusal(
            f"{len(options.names)} column names were given, but the table has {len(used)} columns.",
            "Give one name for each column.",
        )
    names = column_names(options.names or list(header[used]), table.notes)
    if options.names:
        table.headers = column_names(list(header[used]), [])
    table.cells = rows[used].set_axis(names, axis="columns").reset_index(drop=True)
    given = zip(
        names, units[used].str.strip().str.replace(r"^[(\[](.*)[)\]]$", r"\1", regex=True), strict=True
    )
    table.variables = {name: Variable(unit=unit) for name, unit in given if unit not in ("", "-")}
    return table


def _without(rows: pd.DataFrame, numbers: pd.Index) -> pd.DataFrame:
    unwanted = rows.index.isin(numbers)
    return rows_at(rows, np.flatnonzero(~unwanted)) if unwanted.any() else rows


def _has_content(cells: pd.Series) -> bool:
    return bool(filled(cells.iloc[:HEAD_ROWS]).any() or filled(cells).any())


def _rows_equal_to(rows: pd.DataFrame, texts: list[str]) -> pd.Index:
    """Narrows column by column, so that a large table costs little more than one column."""
    places = np.arange(len(rows))
    for column, text in zip(rows.columns, texts, strict=True):
        cells = rows[column] if len(places) == len(rows) else rows[column].iloc[places]
        places = places[(cells.str.strip().str.lstrip("\ufeff") == text.strip()).to_numpy()]
        if not len(places):
            break
    return rows.index[places]


def _blank_rows(rows: pd.DataFrame) -> pd.Index:
    return _rows_equal_to(rows, [""] * len(rows.columns))


def _header_row(rows: pd.DataFrame, options: ReadOptions, table: Table) -> int | None:
    if options.header is False:
        return None
    if options.header_row is not None:
        if options.header_row not in rows.index:
            raise Refusal(
                f"Row {options.header_row} is empty, so it cannot be the header.", "Choose another."
            )
        return options.header_row
    head = rows.iloc[:HEAD_ROWS]
    place, is_header = _likely_header(head)
    number = int(head.index[place])
    if is_header or options.header:
        return number
    if not options.names:
        answers = (
            Answer("it is a case", {"header": False}, "the columns then need their `names`"),
            Answer("it holds the names", {"header_row": number}),
        )
        text = f"The file seems to have no header: row {number} looks like a case, not like column names."
        table.questions.append(Question("header", text, answers, shown(head.iloc[[place]])))
    return None


def _likely_header(head: pd.DataFrame) -> tuple[int, bool]:
    """The place of the fullest row above the first case, or else that case's; and which of the two it is."""
    kinds = Kinds.of(head)
    counts = kinds.filled.sum(axis=1)
    substantial = counts > np.median(counts[len(counts) // 2 :]) / 2
    if kinds.measured.any():
        words, values = (part[:, kinds.measured].sum(axis=1) for part in (kinds.word, kinds.value))
        # A title such as "Exported, 2024-05-01" holds a value too, but a row of nothing but names follows it.
        all_names = (words == kinds.measured.sum()) & (kinds.value.sum(axis=1) == 0)
        outdone = np.array(
            [(all_names & (counts > count))[i : i + 5].any() for i, count in enumerate(counts)]
        )
        cases = substantial & (words <= values) & ~outdone
        first_case = int(cases.argmax()) if cases.any() else len(head)
        if not substantial[:first_case].any():
            return first_case, False
        return int(counts[:first_case].argmax()), True
    place = int((counts >= min(counts.max(), max(2, counts.max() - 1))).argmax())
    same = head.to_numpy() == head.to_numpy()[place]
    recurring = same[~same.all(axis=1)].any(axis=0) & kinds.filled[place]
    return place, 2 * recurring.sum() < counts[place]


def _below_header(rows: pd.DataFrame, header_row: int, table: Table) -> pd.DataFrame:
    place = rows.index.get_loc(header_row)
    if place:
        table.notes.append(f"Left out above the header: {rows_in_words(rows.index[:place])}.")
    below = rows.iloc[place + 1 :]
    repeats = _rows_equal_to(below, list(rows.iloc[place]))
    if len(repeats):
        table.notes.append(f"Left out as repeats of the header: {rows_in_words(repeats)}.")
    return _without(below, repeats)


def _check_widths(
    grid: Grid,
    widths: pd.Series,
    rows: pd.DataFrame,
    header_row: int | None,
    options: ReadOptions,
    table: Table,
) -> None:
    """A row with more or fewer cells than the header has its values under the wrong names."""
    if rows.empty:
        return
    found = widths.loc[rows.index]
    expected = len(options.names) or int(widths[header_row] if header_row else found.mode().max())
    if options.names and found.nunique() == 1:
        return
    beyond = rows.loc[found > expected].iloc[:, expected:]
    if len(long := beyond.index.difference(_blank_rows(beyond))):
        raise Refusal(
            f"Row {long[0]} has {found[long[0]]} cells where {expected} are expected.",
            f'A cell that contains "{grid.delimiter}" needs quotation marks round it, and each column needs '
            "a name. Correct that row.",
        )
    if header_row:
        named = int(np.flatnonzero(filled(grid.cells.loc[header_row]))[-1]) + 1
        expected = max(named, min(expected, int(found.mode().max())))
    short = found.index[found < expected]
    if len(short) == 0 or options.pad_short_rows:
        return
    if list(short) == [widths.index[-1]] and not grid.ends_in_newline:
        raise Refusal(
            f"The file ends in the middle of row {short[0]}, so it was probably cut short.",
            "Export or copy it again.",
        )
    answers = [Answer("the cells lacking at the end are blank", {"pad_short_rows": True})]
    if len(short) <= HEAD_ROWS:
        answers.append(Answer("leave out", {"skip_rows": short.tolist()}))
    text = f"There are fewer than {expected} cells in {rows_in_words(short)}, so values may have shifted."
    table.questions.append(Question("short_rows", text, tuple(answers), shown(rows.loc[short[:5]])))
