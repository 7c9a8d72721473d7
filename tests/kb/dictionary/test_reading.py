from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.dictionary import Variable, infer_dictionary, overlaid, read_column, typed_table
from kb.errors import Refusal


def table(cells):
    return pd.DataFrame({"x": cells}, index=range(10, 10 + 3 * len(cells), 3))


def values(cells, **settings):
    frame = table(cells)
    typed = typed_table(frame, infer_dictionary(frame, {"x": Variable(**settings)}))["x"]
    assert typed.index.equals(frame.index)
    return [None if pd.isna(value) else value for value in typed]


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        (["1.5", "", "?", "NA", " n/a", "-2e3", "−4"], {}, [1.5, None, None, None, None, -2000, -4]),
        (["1,5", "1.234,5", "2,75", "1,234"], {}, [1.5, 1234.5, 2.75, 1.234]),
        (["1,234", "1,234.5", "1 000.5", "1'000", "0.5"], {}, [1234, 1234.5, 1000.5, 1000, 0.5]),
        (["1.5", "2.5", "3,5"], {}, [1.5, 2.5, 3.5]),
        (["45 mL/min/1.73m2", "88 mL/min/1.73m2"], {}, [45, 88]),
        (["120 mm Hg", "95 mmHg", "101"], {}, [120, 95, 101]),
        (["4.5 x10^9/L", "11 x10^9/L H", "1.7 x10^9/L (L)"], {}, [4.5, 11, 1.7]),
        (["1.1", "13.5 H", "0.2L", "7*", "9 ↑"], {}, [1.1, 13.5, 0.2, 7, 9]),
        (["1.70 m", "1.82 m"], {}, [1.7, 1.82]),
        (["$12", "$1,200.50"], {}, [12, 1200.5]),
        (["1.1 mg/dL", "13.5 mg/L", "2"], {"unit": "mg/l"}, [11, 13.5, 2]),
        (["500 mL", "1.5 L"], {"unit": "mL"}, [500, 1500]),
        (["154 lb", "70 kg"], {"unit": "kg"}, [69.85322498, 70]),
        (["100.4 °F", "37 °C"], {"unit": "°C"}, [38, 37]),
        (["5000 /µL", "4 10^9/L"], {"unit": "10^9/L"}, [5, 4]),
        (["88 µmol/L", "1.2 mg/dL"], {"unit": "mg/dL", "factors": {"umol/l": 0.0125}}, [1.1, 1.2]),
        (["37", "100.4"], {"unit": "°C", "other_unit": {"above": 60, "unit": "°F"}}, [37, 38]),
        (["30:00:00", "06:30:00"], {}, [30, 6.5]),
        (["1 mild", "2 moderate", "3 severe"], {}, ["1 mild", "2 moderate", "3 severe"]),
        (["0", "1.0", "", "NA"], {}, ["no", "yes", None, None]),
        (["1", ""], {"blank": "absent"}, ["yes", "no"]),
        (["0", "1"], {"type": "number"}, [0, 1]),
        (["1", "9"], {"codes": {"1": "mild", "9": "Unknown"}, "missing": ["unknown"]}, ["mild", None]),
        (["44256", "25/01/2021"], {}, [datetime(2021, 3, 1), datetime(2021, 1, 25)]),
        (["13/04/25", "13/04/85"], {"latest_year": 2010}, [datetime(1925, 4, 13), datetime(1985, 4, 13)]),
        (["1,234"], {"decimal": ","}, [1.234]),
        (["1,234"], {"decimal": "."}, [1234]),
        (["1.015", "1.020"], {}, [1.015, 1.02]),
        (["70 kg", "81.5kg"], {}, [70, 81.5]),
        (["0", "0.0", "200", "nd"], {"missing": ["0", "ND"]}, [None, None, 200, None]),
        (["<0,01", "0,5"], {"replace": {"<0,01": "0.005"}}, [0.005, 0.5]),
        (["45", "455"], {"plausible": (0, 120)}, [45, None]),
        (["", "3", "NA"], {"blank": "absent"}, [0, 3, None]),
        (["", "?", "round"], {"blank": "absent"}, ["absent", "absent", "round"]),
        (["None", "NA", "mild", ""], {}, ["None", "NA", "mild", None]),
        (["Malignant", "malignant ", "malignant", "malignant.\u200b"], {}, ["malignant"] * 4),
        (["1.0", "2", "TRUE", "no"], {"codes": {"1": "yes", "2": "no"}}, ["yes", "no", "yes", "no"]),
        (["1.0", "1", "9.0"], {"type": "category", "missing": ["9"]}, ["1", "1", None]),
        (["250", "250.0", "250.01"], {"type": "category"}, ["250", "250.0", "250.01"]),
        (["007", "7", "12"], {}, ["007", "7", "12"]),
        (["123456789012345678", "123456789012345679"], {}, ["123456789012345678", "123456789012345679"]),
        (["3", "3", "5", "5", "4a", "4b", "4c"], {}, ["3", "3", "5", "5", "4a", "4b", "4c"]),
        (["1", "2", "3a", "3b", "4"], {}, ["1", "2", "3a", "3b", "4"]),
        (["03/04/2020", "13/04/20"], {}, [datetime(2020, 4, 3), datetime(2020, 4, 13)]),
        (["03/04/2020"], {"date_order": "mdy"}, [datetime(2020, 3, 4)]),
        (["3 March 1945", "03MAR45", "Sat, Mar 3rd, 1945"], {}, [datetime(1945, 3, 3)] * 3),
        (["2020-01-01T02:30+02:00", "1/1/2020 12:30 AM"], {}, [datetime(2020, 1, 1, 0, 30)] * 2),
        (["43831.5"], {"type": "date"}, [datetime(2020, 1, 1, 12)]),
        ([1.0, np.nan, 2.0], {"codes": {"1": "a", "2": "b"}}, ["a", None, "b"]),
        ([1.234, 5.0], {"decimal": ","}, [1.234, 5]),
        ([10**17 + 1, 2], {"type": "text"}, ["100000000000000001", "2"]),
    ],
)
def test_cells_are_read_as_meant(cells, settings, expected):
    assert values(cells, **settings) == expected


@pytest.mark.parametrize(
    ("cells", "settings", "cause"),
    [
        (["1,234", "2,500", "900"], {}, 'variables.x.decimal: .*"1,234"'),
        (["03/04/2020", "05/06/2020"], {}, 'variables.x.date_order: .*"03/04/2020"'),
        (["1,250", "2,500", "12,5"], {}, 'variables.x.decimal: .*"1,250"'),
        (["03/04/2020", "13/04/2020", "04/14/2020"], {}, "variables.x.date_order"),
        (["1", "ERROR", "2", "<0.01"], {}, r'(?s)"ERROR" \(data row 2\).*"<0.01" \(data row 4\)'),
        (["<0.01"] * 9 + ["0.3"], {}, "9 cells"),
        (["1", "2", "inf", "None", "3"], {}, '(?s)"inf" .* "None"'),
        (["1,250", "1,25"], {"decimal": "."}, '"1,25"'),
        (["70", "72", "150 lb"], {}, "In which unit"),
        (["1", "2", "3 or more"], {}, '"3 or more"'),
        (["88 µmol/L", "1.2 mg/dL"], {"unit": "mg/dL"}, "cannot convert"),
        (["2020-01-30", "2020-01-31", "2020-02-30"], {}, '"2020-02-30"'),
        (["left", "lfet"], {"levels": ["left", "right"]}, 'one of its levels: "lfet"'),
        (["1.23457E+17"], {"type": "text"}, "rounded"),
    ],
)
def test_nothing_is_guessed_or_dropped(cells, settings, cause):
    with pytest.raises(Refusal, match=cause):
        values(cells, **settings)


def test_odd_and_implausible_cells_are_listed_by_key():
    reading = read_column(table(["50", "ERROR", "455"])["x"], Variable(plausible=(0, 120)), "x")
    assert (reading.odd.to_dict(), reading.implausible.to_dict()) == ({13: "ERROR"}, {16: "455"})


def test_only_the_columns_asked_for_can_refuse():
    cells = pd.DataFrame({"good": ["1", "2", "3"], "bad": ["1", "2", "ERROR"]})
    dictionary = infer_dictionary(cells, {"twice": Variable(formula="good * 2")})
    assert list(typed_table(cells, dictionary, ["good", "twice"])) == ["good"]
    assert dictionary["twice"].formula == "good * 2"


def test_levels_are_in_natural_order_whatever_their_frequency():
    cells = table(["[100-110)"] * 5 + ["[20-30)", "[0-10)"])
    assert infer_dictionary(cells)["x"].levels == ("[0-10)", "[20-30)", "[100-110)")


def test_hundreds_of_codes_are_a_category_but_free_text_and_ids_are_not():
    codes = [f"V{i}" if i < 20 else str(i) for i in range(400)] * 5
    cells = pd.DataFrame({"code": codes, "note": [f"seen {i}" for i in range(2000)], "id": range(2000)})
    assert [v.type for v in infer_dictionary(cells, ids=["id"]).values()] == ["category", "text", "text"]


def test_typing_a_typed_table_changes_nothing():
    cells = pd.DataFrame({"a": ["1", "2"], "b": ["1,5", ""], "c": ["13/01/2020", ""], "d": ["007", ""]})
    dictionary = infer_dictionary(cells, {"a": Variable(codes={"1": "2", "2": "3"})}, ids=["d"])
    typed = typed_table(cells, dictionary)
    pd.testing.assert_frame_equal(typed_table(typed, dictionary), typed)


def test_the_users_settings_are_laid_over_the_files():
    merged = overlaid({"x": Variable(label="Side", codes={"1": "left"})}, {"x": Variable(blank="absent")})
    assert merged == {"x": Variable(label="Side", codes={"1": "left"}, blank="absent")}


@given(st.lists(st.floats(-1e9, 1e9), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_numbers_agree_with_python(numbers, signs):
    cells = [f"{number:,.2f}".translate(str.maketrans(",.", signs)) for number in numbers]
    assert values(cells) == [float(f"{number:.2f}") for number in numbers]


@given(
    st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)), max_size=5),
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M %p", "%d %b %Y", "%A, %B %d, %Y", "%Y.%m.%d"]),
)
def test_dates_agree_with_python(moments, spelling):
    cells = [moment.strftime(spelling) for moment in (*moments, datetime(2020, 1, 31))]
    assert values(cells) == [datetime.strptime(cell, spelling) for cell in cells]


def test_lettered_grades_are_listed_among_the_numbers():
    grades = pd.DataFrame({"grade": ["5", "4b", "10", "3", "4a", "4"]})
    assert infer_dictionary(grades)["grade"].levels == ("3", "4", "4a", "4b", "5", "10")


@pytest.mark.parametrize(
    ("cells", "settings", "expected"),
    [
        (["Y", "Y", "Yes", "n", "No", "FALSE", "No"], {}, ["Yes"] * 3 + ["No"] * 4),
        (["M", "male", "F", "Female"], {}, ["male", "male", "Female", "Female"]),
        (["Y", "N", "unknown"], {}, ["Y", "N", "unknown"]),
        (["N", "N", "No", "Normal"], {}, ["N", "N", "No", "Normal"]),
        (["N", "No", "n/a", "Not asked"], {}, ["No", "No", "n/a", "Not asked"]),
        (["TRUE", "false", "1"], {"codes": {"1": "No", "2": "Yes"}}, ["Yes", "No", "No"]),
        (["TRUE", "false"], {"codes": {"1": "No", "0": "Yes"}}, ["Yes", "No"]),
        (["N", "No", "Never smoked"], {}, ["N", "No", "Never smoked"]),
        (["TRUE", "FALSE"], {"codes": {"0": "absent", "1": "present", "9": "?"}}, ["present", "absent"]),
        (["L", "Left", "Low"], {}, ["L", "Left", "Low"]),
        (["y", "FALSE"], {"levels": ("No", "Yes")}, ["Yes", "No"]),
        (["1", "Y"], {"codes": {"1": "Yes"}}, ["Yes", "Yes"]),
    ],
)
def test_spellings_of_one_word_are_one_level(cells, settings, expected):
    assert values(cells, **settings) == expected
