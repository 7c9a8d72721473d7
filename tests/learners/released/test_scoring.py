import json
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.dictionary import Variable
from kb.errors import Refusal
from learners.released import freeze, read_model_file, score_patient, score_table, spelt, write_model_file

WELL = {"age": "50", "kg": "70", "m": "1.7", "crp": "12", "side": "left", "ward": "a", "seen": "2020-03-01"}
WELL |= {"born": "1970-01-01"}


def training(comma=False):
    """Simulated. One file spells as programs do, the other with decimal commas and the day first."""
    random, n = np.random.default_rng(0), 200
    seen = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 700, n), "D")
    born = seen - pd.to_timedelta(random.integers(9000, 30000, n), "D")
    numbers = {
        "age": random.integers(30, 91, n),
        "kg": random.uniform(50, 110, n).round(1),
        "m": random.uniform(1.5, 2, n).round(2),
        "crp": np.append(random.uniform(1, 2000, n - 1).round(1), 1),
    }
    table = pd.DataFrame(numbers).astype("str")
    spelling = "%d.%m.%Y" if comma else "%Y-%m-%d"
    return (table.replace(r"\.", ",", regex=True) if comma else table).assign(
        id=[f"H{number}" for number in range(n)],
        side=random.choice(["left", "right"], n),
        ward=random.choice(["a", "b", "c"], n),
        seen=seen.strftime(spelling),
        born=born.strftime(spelling),
        y=np.where(random.random(n) < numbers["crp"] / 2000, "ill", "well"),
    )


@cache
def model(learner="logistic", comma=False, required=("age",), population="ward is not c"):
    definition = {
        "variables": {
            "age": {"plausible": [0, 110], "unit": "years"},
            "side": {"levels": ["left", "right", "both"]},
            "bmi": {"formula": "kg / m ^ 2", "plausible": [12, 49]},
            "days": {"formula": "seen - born"},
        },
        "task": {
            "case_id": "id",
            "outcome": "y is ill",
            "population": population,
            "variables": ["age", "bmi", "crp", "side", "days"],
            "action": "a scan",
        },
        "advice": [{"name": "Inflamed", "when": "crp > 1000", "risk": "raises"}],
        "parameters": {"cost_ratio": 3, "learner": learner, "C": 1},
    }
    frozen = freeze(training(comma), definition, None, required)
    return read_model_file(write_model_file(frozen.to_data(), {}))[0]


def table(**columns):
    return pd.DataFrame(WELL | columns, dtype="str")


def test_a_well_patient_is_scored_and_explained():
    answer = score_patient(model(), WELL)
    assert (answer["recommendation"], answer["reasons"], answer["missing"]) == ("no scan", [], [])
    assert answer["rules"] == [{"name": "Inflamed", "holds": False}]
    assert answer["why"][0]["name"] == "crp" and answer["why"][0]["pull"] < 0
    assert score_patient(model(), WELL | {"crp": 1900})["recommendation"] == "scan"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"age": ""}, "“age” is required"),
        ({"age": None}, "“age” is required"),
        ({"age": "NA"}, "“age” is required"),
        ({"age": "111"}, "“age” is implausible: it should lie between 0 and 110 years"),
        ({"crp": "high"}, "cannot be read as a number"),
        ({"crp": "<5"}, "cannot be read as a number"),
        ({"crp": float("inf")}, "cannot be read as a number"),
        ({"crp": "9000"}, "“crp” is far outside"),
        ({"crp": "-1"}, "“crp” is far outside"),
        ({"crp": "0.012"}, "“crp” is far outside"),
        ({"m": "170"}, "“m” is far outside"),
        ({"kg": "115", "m": "1.45"}, "“bmi” is implausible"),
        ({"born": "2021-01-01"}, "“days” is far outside"),
        ({"side": "middle"}, "level that the model never saw"),
        ({"side": "both"}, "level that the model never saw"),
        ({"ward": "c"}, "outside the model's population"),
        ({"ward": ""}, "not known to be in"),
        ({"ward": "z"}, "not known to be in"),
        ({"crp": "1,250"}, "decimal mark or a thousands separator"),
        ({"seen": "03/04/2020"}, "day or the month first"),
    ],
)
def test_it_never_reassures_falsely(change, reason):
    answer = score_patient(model(), WELL | change)
    assert (answer["answer"], answer["risk"], answer["why"]) == ("current_practice", None, [])
    assert reason in " ".join(answer["reasons"])


def test_other_missing_values_are_named_and_nothing_known_is_no_patient():
    answer = score_patient(model(), {"age": 50, "ward": "a", "crp": "", "Side": "LEFT"})
    assert answer["risk"] and set(answer["missing"]) == {"crp", "kg", "m", "seen", "born"}
    assert score_patient(model(required=()), {"ward": "a"})["answer"] == "current_practice"
    with pytest.raises(Refusal, match='Did you mean "crp"'):
        score_patient(model(), {"age": 50, "crpp": 1900})


def test_a_new_patient_needs_neither_an_id_nor_an_outcome_to_be_in_the_population():
    released = model(population="y in (ill, well) and id is not H7 and age >= 31")
    assert released.population == "age >= 31"
    assert "H7" not in json.dumps(released.to_data())


@pytest.mark.parametrize("comma", [False, True])
@pytest.mark.parametrize(
    ("column", "cells", "meant"),
    [
        ("crp", ["1.250", "12.5", "3.1", "4.2"], ["1.25", "12.5", "3.1", "4.2"]),
        ("crp", ["1.250", "12,5", "3,1", "4,2"], ["1250", "12.5", "3.1", "4.2"]),
        ("crp", ["1,250", "12,5", "3,1", "4,2"], ["1.25", "12.5", "3.1", "4.2"]),
        ("crp", ["1,250", "12.5", "3.1", "4.2"], ["1250", "12.5", "3.1", "4.2"]),
        ("crp", ["1,250", "12.5"], [None, "12.5"]),
        ("crp", ["1,250", "12"], [None, "12"]),
        ("crp", ["1.250", "12.5", "13,5"], [None, "12.5", "13.5"]),
        ("seen", ["03/04/2020", "13/04/2020"], ["2020-04-03", "2020-04-13"]),
        ("seen", ["03/04/2020", "04/13/2020"], ["2020-03-04", "2020-04-13"]),
        ("seen", ["03/04/2020", "04/04/2020"], [None, "2020-04-04"]),
        ("seen", ["03/04/2020", "04/13/2020", "14/04/2020"], [None, "2020-04-13", "2020-04-14"]),
    ],
)
def test_a_new_file_is_read_by_its_own_spelling_or_not_at_all(comma, column, cells, meant):
    released = model(comma=comma)
    expected = [score_patient(released, WELL | {column: text})["risk"] if text else np.nan for text in meant]
    found = score_table(released, table(**{column: cells})).table["risk"]
    assert found.tolist() == pytest.approx(expected, abs=1e-14, nan_ok=True)


def test_a_lone_point_is_in_doubt_where_points_separated_thousands():
    released, cells = model(comma=True), table(crp=["1.250"], m=["2"])
    assert score_patient(released, WELL | {"crp": "1.250"})["risk"] is None
    stated = score_table(released, cells, spelt(cells, {}, ",", None)).table["risk"][0]
    assert stated == pytest.approx(score_patient(released, WELL | {"crp": 1250, "m": 2})["risk"])
    assert score_patient(released, WELL | {"crp": 1.125})["answer"] == "do_not_act"


def test_a_files_own_codes_and_units_count():
    coded = score_table(model(), table(side=["1"]), {"side": Variable(codes={"1": "left"})})
    assert coded.table["risk"][0] == pytest.approx(score_patient(model(), WELL)["risk"])
    labelled = score_table(model(), table(age=["50", "98"]), {"age": Variable(labelled={"98": "Refused"})})
    assert labelled.table["risk"].isna().tolist() == [False, True]
    with pytest.raises(Refusal, match="in months"):
        score_table(model(), table(age=["50"]), {"age": Variable(unit="months")})


def test_a_table_keeps_its_cells_behind_the_ids_and_the_answers():
    scores = score_table(model(), table(id=["007", "008"], risk="own", age=["50", ""]).drop(columns="side"))
    assert list(scores.table)[:4] == ["id", "recommendation", "risk", "reason"]
    assert scores.table["risk (in the file)"].tolist() == ["own", "own"]
    assert scores.table["missing"].tolist() == ["side", "age, side"]
    assert scores.counts == {"act": 0, "do_not_act": 1, "current_practice": 1}
    assert '"side"' in scores.notes[0]


NUMBERS = st.one_of(
    st.sampled_from(["", "?", "x", "1e999"]),
    st.integers(-10, 150).map(str),
    st.floats(40, 120).map("{:.2f}".format),
)


@given(
    st.sampled_from(["naive_bayes", "svm", "logistic"]),
    st.lists(
        st.fixed_dictionaries(
            {"age": NUMBERS, "kg": NUMBERS, "crp": NUMBERS, "side": st.sampled_from(["left", "", "up"])}
        ),
        min_size=1,
        max_size=4,
    ),
)
def test_a_patient_gets_the_same_answer_alone_and_in_a_table(learner, changes):
    patients = [WELL | change for change in changes]
    rows = score_table(model(learner), pd.DataFrame(patients, dtype="str")).table.to_dict("records")
    for patient, row in zip(patients, rows, strict=True):
        alone = score_patient(model(learner), patient)
        assert (alone["recommendation"], " ".join(alone["reasons"])) == (row["recommendation"], row["reason"])
        assert row["risk"] == pytest.approx(alone["risk"] or np.nan, abs=1e-12, nan_ok=True)


def test_a_changed_or_foreign_model_file_is_refused():
    content = write_model_file(model().to_data(), {})
    for faulty, words in (
        (content.replace(b'"threshold": 0.25', b'"threshold": 0.75'), "has been changed"),
        (content[:500], "cut short"),
        (b"[1]", "not a model"),
        (write_model_file({"kind": "monitoring"}, {}), "ward board"),
    ):
        with pytest.raises(Refusal, match=words):
            read_model_file(faulty)


def test_an_unknown_value_is_not_taken_for_an_absent_one():
    task = {"outcome": "y is ill", "variables": ["crp"]}
    definition = {"variables": {"crp": {"blank": "absent", "unit": "mg/l"}}, "task": task}
    table = training().assign(crp=lambda table: table["crp"].mask(table.index < 20, ""))
    released = freeze(table, definition | {"parameters": {"cost_ratio": 2}}, required=("crp",))
    unknown, blank, zero = (score_patient(released, {"crp": value}) for value in (None, "", "0 mg/L"))
    assert unknown["answer"] == "current_practice"
    assert blank["risk"] == zero["risk"] is not None
    task["variables"].append("age")
    optional = freeze(table, definition | {"parameters": {"cost_ratio": 2}}, required=("age",))
    unknown, zero = (score_patient(optional, {"age": 50, "crp": value}) for value in ("NA", 0))
    assert [part["pull"] for part in unknown["why"] if part["name"] == "crp"] == [0]
    assert unknown["risk"] != zero["risk"]
