"""What a file types, declares or hides is read as it is meant."""

from datetime import date, datetime, timedelta

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from ableapp.files import ReadOptions, read_table
from kb.dictionary import Variable, infer_dictionary, overlaid, typed_table
from kb.dictionary.asking import column_problems
from kb.doubts import questions_in


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


def sheet_of(cells):
    book = openpyxl.Workbook()
    for row in [("id", "x"), *enumerate(cells, 1)]:
        book.active.append(row)
    return book


def values(table, name="x"):
    return typed_table(table.cells, infer_dictionary(table.cells, table.variables), [name])[name].tolist()


@pytest.mark.parametrize(
    ("cells", "decimal", "expected"),
    [
        (["1,73", 1.125, "1,31", 0.875, "2,2", 2.11], None, [1.73, 1.125, 1.31, 0.875, 2.2, 2.11]),
        (["1,73", 1.125, "1,31"], ",", [1.73, 1.125, 1.31]),
        ([1.125, 2.375, 3], ",", [1.125, 2.375, 3]),
        (["150.000", "2.500", 300], ",", [150_000, 2500, 300]),
        ([timedelta(hours=30), timedelta(hours=6, minutes=30), timedelta(hours=1)], None, [30, 6.5, 1]),
    ],
)
def test_a_typed_cell_is_never_read_again_as_text(path, cells, decimal, expected):
    sheet_of(cells).save(path)
    table = read_table(path, options=ReadOptions(decimal=decimal, header=True))
    assert (table.questions, values(table)) == ([], expected)


def test_dates_that_a_spreadsheet_swapped_are_asked_about_and_swapped_back(path):
    sheet_of([date(2021, 3, 7), "25/01/2021", date(2021, 2, 9), "14/02/2021"]).save(path)
    [question] = read_table(path).questions
    swap, keep = (read_table(path, options=ReadOptions().answered(answer)) for answer in question.answers)
    assert values(swap)[:3] == [datetime(2021, 7, 3), datetime(2021, 1, 25), datetime(2021, 9, 2)]
    assert (keep.questions, values(keep)[0]) == ([], datetime(2021, 3, 7))
    sheet_of([date(2021, 3, 7), "25/01/2021", date(2021, 2, 19)]).save(path)
    sound = read_table(path, options=ReadOptions(swapped_dates={"x": True}))
    assert (sound.questions, values(sound)[0]) == ([], datetime(2021, 3, 7))


def test_hidden_rows_and_columns_are_mentioned(path):
    book = sheet_of([5, 6, 7])
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["B"].hidden = True
    book.save(path)
    assert read_table(path).notes == ["Hidden in the sheet, and read like the rest: row 3; column B."]


@pytest.mark.parametrize(
    ("write", "display", "number", "expected"),
    [
        (pyreadstat.write_sav, "TIME8", 30 * 3600, 30),
        (pyreadstat.write_sav, "DTIME12", 30 * 3600, 30),
        (pyreadstat.write_sav, "EDATE10", 13_797_216_000, datetime(2020, 1, 1)),
        (pyreadstat.write_dta, "%tdDD/NN/CCYY", 21_915, datetime(2020, 1, 1)),
        (pyreadstat.write_dta, "%tcDDmonCCYY_HH:MM", 3_600_000, datetime(1960, 1, 1, 1)),
        (pyreadstat.write_dta, "%tm", 721, datetime(2020, 2, 1)),
    ],
)
def test_dates_and_durations_of_spss_and_stata(path, write, display, number, expected):
    write(pd.DataFrame({"x": [float(number), None]}), path, variable_format={"x": display})
    assert values(read_table(path))[0] == expected


def test_only_what_a_file_declares_is_missing_and_its_labels_are_asked_about(path):
    scale = pd.DataFrame({"x": [1.0, 2, 3, 4, 5, 6, 7, 8, 99]})
    labels = {"x": {1: "Not at all", 8: "Refused"}}
    pyreadstat.write_sav(scale, path, variable_value_labels=labels, missing_ranges={"x": [99]})
    table = read_table(path)
    assert values(table)[:8] == list(range(1, 9)) and pd.isna(values(table)[8])

    def asked(answers):
        stated = overlaid(table.variables, {"x": Variable(**answers)})
        variable = infer_dictionary(table.cells, stated)["x"]
        return questions_in(column_problems(table.cells["x"], stated["x"], variable, "x"))

    assert [one.answers[one.likely].sets["variables"]["x"] for one in asked({})] == [
        {"accept": ["1"]},
        {"missing": ["8"]},
    ]
    assert asked({"accept": ["1"], "missing": ["8"]}) == []


def test_the_boxes_of_a_form_that_nobody_opened_are_missing(path):
    path.write_text(
        "record_id,age,intake_complete,pain,sign___1,sign___2,visit_complete\n"
        "1,50,2,,0,0,0\n2,51,2,,0,0,2\n3,52,2,4,0,0,0\n4,53,0,,1,0,0\n"
    )
    assert read_table(path).cells["sign___2"].tolist() == ["", "0", "0", "0"]


def test_a_stray_nul_is_dropped_with_a_note(path):
    path.write_bytes(b"id,x\nA,50\0\nB,51\nC,52\n")
    table = read_table(path)
    assert values(table) == [50, 51, 52] and "line 2" in table.notes[0]
