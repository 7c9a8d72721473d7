import numpy as np
import pandas as pd
import pytest

from kb import limits
from kb.errors import Refusal
from kb.records import RecordSettings, load_records, load_stays, propose_mapping, stays_table, without_stays


def cells(*lines):
    header, *rows = (line.split("|") for line in lines)
    return pd.DataFrame(rows, columns=header, dtype="str")


def settings(**keys):
    return RecordSettings.model_validate(keys)


def readings(records):
    return records.vitals[["stay", "minute", "vital", "value"]].values.tolist()


def reasons(records):
    return dict(records.dropped[["reason", "count"]].values.tolist())


STAYS = cells("stay|patient|age|weight_kg", "007|p|> 89|80", "b|p|60|0.5", "c||3|14").set_axis([10, 4, 31])
LONG = cells("stay|time|variable|value", "007|0|HR|80", "007|0|art_mean|70", "b|5|Lactate|2.5")


def test_stays_keep_their_keys_and_ids_and_lose_impossible_weights():
    stays = load_stays({"stays": STAYS.assign(ward=["x", "y", "x"])})
    assert stays.index.tolist() == [10, 4, 31]
    assert stays[["stay_id", "patient", "age"]].values.tolist() == [
        ["007", "p", 90],
        ["b", "p", 60],
        ["c", "c", 3],
    ]
    assert stays["weight_kg"].fillna(-1).tolist() == [80, -1, 14]
    assert stays["ward"].tolist() == ["x", "y", "x"]


def test_long_and_wide_tables_give_the_same_readings():
    wide = cells("Stay|Minute|Heart rate (bpm)|MAP|lactate", "007|0|80|70|", "b|5|||2,5")
    expected = [[10, 0, "hr", 80], [10, 0, "map", 70], [4, 5, "lactate", 2.5]]
    assert readings(load_records({"stays": STAYS, "vitals": LONG})) == expected
    assert readings(load_records({"b.csv": wide, "a.csv": STAYS})) == expected


def test_typed_tables_match_ids_that_arrive_as_floats():
    vitals = pd.DataFrame({"stay": [1, None], "time": [3.9, 4], "hr": [80, 90]})
    assert readings(load_records({"stays": pd.DataFrame({"stay": [1]}), "vitals": vitals})) == [
        [0, 3, "hr", 80]
    ]


def test_timestamps_count_from_admission():
    stays = cells("stay|admitted|discharged", "a|2024-03-01 23:50|2024-03-02 01:50")
    records = load_records({"stays": stays, "vitals": cells("stay|time|hr", "a|2024-03-02 00:10:20|80")})
    assert readings(records) == [[0, 20, "hr", 80]]
    assert records.stays["los_min"].tolist() == [120]


def test_every_dropped_reading_is_counted_under_its_reason():
    rows = ["b|0|art_mean|70", "b|0|art_mean|72", "b|0|nibp_mean|90", "b|1|art_mean|801", "b|1|nibp_mean|88"]
    rows += ["b|2|art_mean|ERROR", "z|2|hr|80", "b||hr|80", "b|3||80"]
    records = load_records(
        {"stays": STAYS.loc[[4], ["stay"]], "vitals": cells("stay|time|variable|value", *rows)}
    )
    assert records.vitals[["value", "source"]].values.tolist() == [[72, "art_mean"], [88, "nibp_mean"]]
    assert reasons(records) == {
        "not in the table of stays": 1,
        "no readable time": 1,
        "no variable named": 1,
        "art_mean: not a number": 1,
        "map: implausible (outside 20 to 200)": 1,
        "map: duplicate": 1,
        "map: a preferred source has that minute": 1,
    }


def test_a_study_maps_its_own_columns_variables_and_drugs():
    tables = {
        "stays": cells("Fall|kg", "a|50"),
        "vitals": cells("Nr|Zeit|Puls", "a|1|80"),
        "doses": cells("Fall|Zeit|Mittel|Dosis", "a|2|NA|0.1"),
    }
    chosen = settings(
        vitals={"hr": {"from": ["puls"]}},
        drugs={"noradrenaline": {"from": ["NA"], "unit": "µg/kg/min"}},
        columns={
            "stays": {"stay": "Fall"},
            "vitals": {"time": "Zeit"},
            "doses": {"time": "Zeit", "drug": "Mittel", "rate": "Dosis"},
        },
    )
    records = load_records(tables, chosen)
    assert readings(records) == [[0, 1, "hr", 80]]
    assert records.doses[["drug", "rate", "comparable"]].values.tolist() == [["noradrenaline", 0.1, True]]


def test_the_proposed_mapping_loads_the_same_records_after_saving():
    doses = cells("stay|time|drug|rate", "007|0|Levophed (mcg/min)|8", "007|0|Propofol (mg/hr)|100")
    tables = {"one": STAYS, "two": LONG, "three": doses}
    proposed = RecordSettings.model_validate(propose_mapping(tables).model_dump(mode="json"))
    assert [proposed.columns[name].holds for name in tables] == ["stays", "vitals", "doses"]
    assert proposed.vitals["map"].sources == ("art_mean",)
    assert proposed.drugs["noradrenaline"].sources == ("Levophed (mcg/min)",)
    for part in ("vitals", "doses"):
        pd.testing.assert_frame_equal(
            getattr(load_records(tables, proposed), part), getattr(load_records(tables), part)
        )


def test_a_proposal_leaves_open_what_it_cannot_tell():
    assert propose_mapping({"stays": STAYS, "vitals": cells("stay|Zeit|hr")}).columns["vitals"].time is None


def test_boluses_and_fluids_are_kept_apart_from_infusions():
    records = load_records(
        {"stays": STAYS, "given": cells("stay|time|fluid|volume|unit", "b|7|Saline|500|mL")}
    )
    assert records.boluses.values.tolist() == [[4, 7, "saline", 500, "ml"]]
    assert records.doses.empty


@pytest.mark.parametrize(
    ("tables", "keys", "words"),
    [
        ({"vitals": LONG}, {}, "No table lists the stays"),
        ({"stays": STAYS[:0]}, {}, "lists no stay"),
        ({"stays": cells("stay|age", "a|1", "a|2")}, {}, "several different rows"),
        ({"stays": STAYS, "x": cells("stay|Zeit|hr")}, {}, "no column of times"),
        ({"stays": STAYS, "vitals": cells("stay|Zeit|hr")}, {}, "the time of each reading"),
        ({"stays": STAYS, "vitals": cells("stay|time|hr", "S7|0|80")}, {}, "same ids"),
        ({"stays": STAYS, "vitals": cells("stay|time|hr", "b|noon|80")}, {}, "can be read as a time"),
        ({"stays": STAYS, "vitals": cells("stay|time|hr", "b|2024-03-01 10:00|80")}, {}, "time of admission"),
        ({"stays": STAYS}, {"columns": {"stays": {"age": "Alter"}}}, 'no column "Alter"'),
        ({"stays": STAYS}, {"vitals": {"hr": {"from": ["x"]}, "map": {"from": ["X"]}}}, "both hr and map"),
        (
            {"stays": STAYS, "doses": cells("stay|time|drug|rate", "b|0|dopamine|2")},
            {"drugs": {"dopamine": {"unit": "ml/h"}}},
            "cannot be converted",
        ),
    ],
)
def test_unusable_tables_are_refused_with_the_cause(tables, keys, words):
    with pytest.raises(Refusal, match=words):
        load_records(tables, settings(**keys))


def test_too_many_readings_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "READINGS", 2)
    with pytest.raises(Refusal, match="3 readings"):
        load_records({"stays": STAYS, "vitals": LONG})


def test_removing_a_stay_removes_its_rows_from_every_table():
    tables = {"a": STAYS, "b": LONG}
    assert stays_table(tables) == ("a", "stay", "patient")
    left = without_stays(tables, np.array([10]))
    assert left["a"].index.tolist() == [4, 31]
    assert readings(load_records(left)) == [[4, 5, "lactate", 2.5]]


def test_an_id_that_lost_its_zeros_is_read_and_removed_with_its_stay():
    tables = {"stays": STAYS, "vitals": cells("stay|time|hr", "7|0|80", "b|0|90")}
    assert readings(load_records(tables)) == [[4, 0, "hr", 90], [10, 0, "hr", 80]]
    assert without_stays(tables, [10])["vitals"]["stay"].tolist() == ["b"]
    tables["stays"] = cells("stay", "007", "7", "b")
    assert readings(load_records(tables))[0] == [1, 0, "hr", 80]
    assert without_stays(tables, [0])["stays"]["stay"].tolist() == ["7", "b"]


def test_the_study_says_which_way_its_dates_go():
    stays = cells(
        "stay|admitted|emergency|height", "a|04.03.2026 18:00|ja|1,80", "b|05.03.2026 08:00|vielleicht|172"
    )
    tables = {"stays": stays, "vitals": cells("stay|time|hr", "a|05.03.2026 18:00|80")}
    with pytest.raises(Refusal, match="date_order"):
        load_records(tables)
    records = load_records(tables, settings(date_order="dmy"))
    assert readings(records) == [[0, 1440, "hr", 80]]
    assert (records.stays["height_cm"].tolist(), records.stays.at[0, "emergency"]) == ([180, 172], 1)
    assert reasons(records)["unreadable emergency, left blank"] == 1


def test_pounds_and_inches_are_converted_or_asked_about():
    rows = [f"{stay}|220|70" for stay in "abcde"]
    stays = load_stays({"stays": cells("stay|Weight (lb)|Height", *rows)})
    assert stays[["weight_kg", "height_cm"]].iloc[0].tolist() == pytest.approx([99.79, 177.8], abs=0.01)
    with pytest.raises(Refusal, match="may be in pounds"):
        load_stays({"stays": cells("stay|Weight|Height", *rows)})


@pytest.mark.parametrize(
    ("lines", "keys"),
    [
        (["stay|Date|Time|hr", "a|2026-03-14|1854|80", "a|2026-03-15|15|90"], {}),
        (["stay|Date|Time|hr", "a|3/14/2026|6:54 PM|80", "a|3/15/2026|12:15 AM|90"], {}),
        (["stay|Time (h)|hr", "a|0.9|80", "a|6.25|90"], {"columns": {"vitals": {"time": "Time (h)"}}}),
    ],
)
def test_times_in_two_columns_or_in_hours(lines, keys):
    tables = {"stays": cells("stay|admitted", "a|2026-03-14 18:00"), "vitals": cells(*lines)}
    assert readings(load_records(tables, settings(**keys))) == [[0, 54, "hr", 80], [0, 375, "hr", 90]]


def test_pressures_in_one_cell_and_marked_results_are_read():
    wide = cells("stay|time|BP|Lactate", "b|0|120/80 (93)|>15", "b|5|110/70|4,1 H", "b|9||hemolyzed")
    long = wide.melt(["stay", "time"]).query("value != ''")
    expected = {"map": [93], "sap": [120, 110], "dap": [80, 70], "lactate": [15, 4.1]}
    for vitals in (wide, long):
        tables = {"stays": STAYS, "vitals": vitals}
        records = load_records(tables, propose_mapping(tables))
        assert records.vitals.groupby("vital")["value"].agg(list).to_dict() == expected
        assert reasons(records)["Lactate: not a number"] == 1
        assert propose_mapping(tables).vitals["sap"].sources == ("BP sys",)


def test_what_only_looks_like_a_clock_a_unit_or_a_pressure_is_left_alone():
    stays = cells("stay|admitted|Height on check-in", "a|2026-03-14 10:00|170")
    vitals = cells("stay|date|minute|gcs|crp", "a|2026-03-14|130|15/15|1,250.5", "a|2026-03-14|240||>5000")
    keys = settings(columns={"stays": {"height_cm": "Height on check-in"}})
    records = load_records({"stays": stays, "vitals": vitals}, keys)
    assert readings(records) == [[0, 130, "crp", 1250.5], [0, 240, "crp", 5000]]
    assert records.stays["height_cm"].tolist() == [170]
    assert propose_mapping({"stays": STAYS, "vitals": pd.concat([LONG, LONG])}).vitals["hr"].sources == (
        "HR",
    )
