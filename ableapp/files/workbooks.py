"""Excel and OpenDocument workbooks."""

import pandas as pd

from ableapp.files.conventions import point_question, typed_decimal
from ableapp.files.isolation import read_natively
from ableapp.files.layout import Grid, find_table
from ableapp.files.native import Contents
from ableapp.files.options import ReadOptions
from ableapp.files.stray_rows import rows_in_words
from ableapp.files.table import Table, check_size, frame_of
from kb.dictionary import Variable, overlaid
from kb.doubts import Answer, Question
from kb.errors import Refusal


def read_workbook(data: bytes, unpacked: int, options: ReadOptions, max_rows: int) -> Table:
    found = read_natively("Excel", data, unpacked, max_rows, sheet=options.sheet)
    if found.get("locked"):
        raise Refusal("This workbook is locked with a password.", "Save a copy without the password.")
    if options.sheet is not None and options.sheet not in found["sheets"]:
        sheets = ", ".join(f'"{name}"' for name in found["sheets"])
        raise Refusal(f'The workbook has no sheet "{options.sheet}".', f"Its sheets are {sheets}.")
    if not found["filled"]:
        raise Refusal("The sheet is empty.", "Check that it is the right file and sheet.")
    several = len(found["filled"]) > 1
    try:
        table = _sheet_table(found, options, max_rows)
    except Refusal:
        if not several:
            raise
        table = Table.unread()
    table.sheets = found["sheets"]
    if several:  # any other question depends on which sheet is meant
        answers = tuple(Answer(name, {"sheet": name}) for name in found["filled"])
        table.questions = [
            Question("sheet", "The workbook has several sheets. Which holds the table?", answers)
        ]
    return table


def _sheet_table(found: Contents, options: ReadOptions, max_rows: int) -> Table:
    check_size(0, found["shape"][1], max_rows)
    cells = frame_of(found["columns"], range(len(found["columns"])))
    cells.index += found["first_row"]
    table = find_table(Grid(cells), options)
    table.notes += _hidden_notes(found)
    for name in table.cells:
        if found["marked_texts"] and table.cells[name].isin(found["marked_texts"]).any():
            _settle_texts(table, name, options)
        elif found["has_pointed_numbers"] and typed_decimal(table.cells[name]):
            table.variables = overlaid(table.variables, {name: Variable(decimal=".")})
    return table


def _settle_texts(table: Table, name: str, options: ReadOptions) -> None:
    """A column with numbers that are stored as text, whose points may separate thousands."""
    cells = table.cells[[name]]
    if asked := point_question(cells[~cells[name].str.fullmatch(r"-?\d+\.\d{3}0")]):
        if options.decimal:
            table.variables = overlaid(table.variables, {name: Variable(decimal=options.decimal)})
        elif not any(question.kind == "decimal" for question in table.questions):
            table.questions += asked


def _hidden_notes(found: Contents) -> list[str]:
    hidden = []
    if rows := found["hidden_rows"]:
        hidden.append(rows_in_words(pd.Index(rows)))
    if columns := found["hidden_columns"]:
        hidden.append(f"column{'s' if len(columns) > 1 else ''} {', '.join(columns)}")
    return [f"Hidden in the sheet, and read like the rest: {'; '.join(hidden)}."] if hidden else []
