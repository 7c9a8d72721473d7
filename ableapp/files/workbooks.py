"""Excel and OpenDocument workbooks."""

from typing import Any

from ableapp.files.conventions import point_question
from ableapp.files.isolation import read_natively
from ableapp.files.layout import Grid, find_table
from ableapp.files.options import ReadOptions
from ableapp.files.table import Table, check_size, frame_of
from kb.dictionary import Variable, overlaid
from kb.doubts import Answer, Question
from kb.errors import Refusal


def read_workbook(data: bytes, unpacked: int, options: ReadOptions, max_rows: int) -> Table:
    found = read_natively("Excel", data, unpacked, sheet=options.sheet)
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


def _sheet_table(found: dict[str, Any], options: ReadOptions, max_rows: int) -> Table:
    check_size(0, found["shape"][1], max_rows)
    cells = frame_of(found["columns"], range(len(found["columns"])))
    cells.index += found["first_row"]
    table = find_table(Grid(cells), options)
    for name in table.cells if found["pointed_texts"] else ():
        if table.cells[name].isin(found["pointed_texts"]).any() and (
            asked := point_question(table.cells[[name]])
        ):
            if options.decimal is None:
                table.questions += asked
                break
            table.variables = overlaid(table.variables, {name: Variable(decimal=options.decimal)})
    return table
