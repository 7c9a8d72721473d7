"""Downloads of simulated cases, opened with another library than the one that wrote them."""

import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from ableapp.files import workbook_export, write_csv, write_workbook
from kb.errors import Refusal
from tests import factories
from tests.ableapp.api.helpers import script_of
from tests.ableapp.datasets.helpers import text, url

TEXTS = ["=1+1", "<r>&</r>", "{=A1}", "mailto:someone"]


@pytest.fixture
def continental(owner):
    columns = {
        "number": ["0064", "0065", "0107", "1200"],
        "excess": ["-2,7", "1,2", "−0,5", "999"],
        "seen": ["31.01.2024", "01.02.2024 08:30", "", "17.05.1899"],
        "grade": ["1", "2", "", "1"],
        "rf": ["12", "<10", "40", "7"],
        "=note": TEXTS,
    }
    variables = {
        "excess": {"missing": ["999"]},
        "grade": {"codes": {"1": "low", "2": "high"}},
        "rf": {"type": "number"},
        "double": {"formula": "excess * 2"},
    }
    return factories.prediction_study(owner, pd.DataFrame(columns, dtype="str"), {"variables": variables})


def columns_of(response):
    sheet = openpyxl.load_workbook(io.BytesIO(response.getvalue())).active
    assert not any(cell.data_type == "f" for row in sheet.rows for cell in row)
    return {header.value: [cell.value for cell in cells] for header, *cells in sheet.columns}


def test_a_workbook_has_typed_cells_and_text_stays_text(client, continental):
    assert columns_of(client.get(url("export", continental) + "?workbook")) == {
        "number": ["0064", "0065", "0107", "1200"],
        "excess": [-2.7, 1.2, -0.5, "999"],
        "seen": [datetime(2024, 1, 31), datetime(2024, 2, 1, 8, 30), None, "1899-05-17"],
        "grade": [1, 2, None, 1],
        "rf": [12, "<10", 40, 7],
        "=note": TEXTS,
    }


def test_a_decoded_workbook_has_words_and_derived_variables(client, continental):
    columns = columns_of(client.get(url("export", continental) + "?workbook&decoded"))
    assert columns["Case in ABLe"] == [1, 2, 3, 4]
    assert columns["number"][0] == "0064"
    assert columns["grade"] == ["low", "high", None, "low"]
    assert columns["double"] == [-5.4, 2.4, -1, None]
    assert columns["rf"] == [12, "<10", 40, 7]


def test_the_api_gives_the_same_workbook_without_sealed_cases(client, sealed):
    from_page = columns_of(client.get(url("export", sealed) + "?workbook"))
    assert set(from_page["hospital"]) == {"north"}
    assert columns_of(script_of(sealed.author).get(f"/api/v1/studies/{sealed.pk}/cases.xlsx")) == from_page


def test_a_table_beyond_a_sheets_limits_is_refused(client, continental, monkeypatch):
    with pytest.raises(Refusal, match="one in “note” has 32,768"):
        write_workbook(pd.DataFrame({"note": ["x" * 32_768]}))
    with pytest.raises(Refusal, match="this table has 1,048,576"):
        write_workbook(pd.DataFrame({"age": range(1_048_576)}))
    with pytest.raises(Refusal, match="this table has 16,385"):
        write_workbook(pd.DataFrame([range(16_385)]))
    monkeypatch.setattr(workbook_export, "SHEET_ROWS", 4)
    page = text(client.get(url("export", continental) + "?workbook", follow=True))
    assert "Export the table as CSV instead" in page


def test_csv_does_not_make_text_of_a_negative_number_with_a_comma():
    content = write_csv(pd.DataFrame({"excess": ["-2,7", "2,7", "-2,7+A1"]}, dtype="str"))
    assert content.decode("utf-8-sig").split() == ["excess", '"-2,7"', '"2,7"', '"\'-2,7+A1"']
