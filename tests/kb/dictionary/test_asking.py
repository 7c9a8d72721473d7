import pandas as pd
import pytest

from kb.dictionary import Variable, infer_dictionary
from kb.dictionary.asking import column_problems
from kb.doubts import merged, questions_in

AGES = list(range(30, 90))
HEIGHTS = list(range(155, 195))
DAYS = [f"2020-01-{day:02}" for day in range(1, 29)]


def asked(cells, name="x", **settings):
    table = pd.DataFrame({name: list(map(str, cells))}, dtype="str")
    stated = Variable(**settings)
    variable = infer_dictionary(table, {name: stated})[name]
    return questions_in(column_problems(table[name], stated, variable, name))


@pytest.mark.parametrize(
    ("kind", "cells"),
    [
        ("far_code", [*AGES, 999, 999]),
        ("far_code", [*AGES, -2, -2, -2]),
        ("far_code", [*AGES, 555, 555, 555]),
        ("far_code", [1, 2, 3, 4, 5, 9, 9]),
        ("far_code", [0, 1, 0, 1, -1]),
        ("far_code", [*DAYS, "9999-12-31", "9999-12-31"]),
        ("other_unit", [*HEIGHTS, 1.72, 1.65]),
        ("other_unit", [98.2, 98.6, 99.1, 100.4, 101, 37.2, 37.9]),
        ("units", ["70 kg", "72 kg", "150 lb"]),
        ("unreadable", ["negative"] * 30 + [12, 40]),
        ("unreadable", ["12 IU/mL", "48 IU/mL", "<10 IU/mL"]),
        ("unknown_level", ["mild", "severe", "-99"]),
        ("unknown_level", ["mild", "severe", "ASKU", "INV"]),
        ("pair", ["120/80 (93)", "135 / 85 mmHg"]),
        ("list", ["0", "1,2", "2", "3,1"]),
        ("list", ["copd and ckd", "copd", "ckd"]),
        ("list", ["copd\nckd", "copd", "gout"]),
        ("codes", ["250.01", "428.0", "486", "401.9"]),
        ("day_numbers", [44256, 44301, 44410]),
        ("century", ["13/04/45", "20/05/25", "14/01/60", "15/02/33"]),
    ],
)
def test_each_doubt_is_asked_and_any_answer_settles_it(kind, cells):
    [question] = asked(cells)
    assert question.kind == kind
    for answer in question.answers:
        sets = (answer if answer.proposal else answer.entered("2")).sets
        assert kind not in [one.kind for one in asked(cells, **merged({}, sets)["variables"]["x"])]


@pytest.mark.parametrize(
    "cells",
    [
        [*AGES, 99, 99],
        [*AGES, 999],
        [-3, -2, -1, 0, 1, 2] * 5,
        [5, 10, 20, 100] * 5,
        ["1,65", "1,80", "1,72"],
        ["0,5", "1", "1,5", "2"],
        ["1A", "2B", "3C", "2A"],
        ["1 vessel", "2 vessel", "3 vessel"],
        ["Male", "Female", "Unknown/Invalid"],
        ["13/04/98", "20/05/05", "14/01/12"],
    ],
)
def test_what_is_ordinary_is_not_asked_about(cells):
    assert asked(cells) == []
