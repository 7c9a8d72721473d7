"""What the reader takes for certain, what it asks, and what each answer does."""

import tomllib

import pandas as pd
import pytest

from ableapp.demo.ward import simulate_ward
from kb.doubts import questions_in
from kb.errors import Refusal
from kb.records import in_study_unit, interventions, load_feed, load_records, notes_on, survey
from tests.kb.records.answers import asked, confirmed, settings


def cells(*lines):
    header, *rows = (line.split("|") for line in lines)
    return pd.DataFrame(rows, columns=header, dtype="str")


STAYS = cells("stay|weight_kg|admitted|discharged", "a|80|2026-03-10 08:00|2026-03-10 12:00")


def doses(*lines):
    header, *rows = lines
    return {"stays": STAYS, "doses": cells(f"stay|{header}", *(f"a|{row}" for row in rows))}


def vitals(*lines):
    header, *rows = lines
    return {"stays": STAYS, "vitals": cells(f"stay|{header}", *(f"a|{row}" for row in rows))}


def changes(records):
    return [f"{row.minute} {row.change}" for row in interventions(records).itertuples()]


def values(records):
    return records.vitals.groupby("vital")["value"].agg(lambda own: own.round(1).tolist()).to_dict()


def test_the_simulated_ward_raises_no_question():
    assert asked(simulate_ward(12, 900)) == {}


def test_known_units_of_vital_signs_are_converted_unasked():
    records = load_records(vitals("minute|CVP (cmH2O)|MAP [kPa]|BP (mmHg)", "0|14|10|120/80"))
    assert values(records) == {"cvp": [10.3], "map": [75.0], "sap": [120], "dap": [80]}
    assert in_study_unit("CVP (cmH2O)", 14, settings()) == pytest.approx(10.298, abs=0.001)


def test_a_measurement_in_two_units_is_asked_about_and_never_merged():
    rows = ["0|Lactate|2|mmol/L", "1|Lactate|18|mg/dL", "0|Temp|37|", "1|Temp|100.4|", "2|Temp|38|°C"]
    tables = vitals("minute|variable|value|unit", *rows)
    assert asked(tables) == {"vitals.lactate.unit": "mmol/L", "vitals.temp.unit": "°C"}
    assert values(confirmed(tables)) == {"lactate": [2, 2], "temp": [37, 38, 38]}
    assert values(confirmed(tables, vitals={"temp": {"unit": "°F"}}))["temp"] == [98.6, 100.4, 100.4]


def test_a_missing_unit_is_asked_for_beside_a_foreign_one_or_where_the_values_do_not_fit():
    mixed = vitals("minute|variable|value|unit", "0|CVP|14|cmH2O", "1|CVP|14|")
    assert asked(mixed) == {"measurements.CVP.unit": None}
    in_kilopascals = vitals("minute|MAP", *(f"{minute}|10" for minute in range(10)))
    assert asked(in_kilopascals) == {"measurements.MAP.unit": "kPa"}


def test_a_cuff_yields_to_the_line_whatever_the_order_of_the_answers():
    tables = vitals("minute|A cuff MAP|Line MAP|Nurse", "0|90|70|JS", "1|91||JS")
    assert asked(tables) == {"measurements.A cuff MAP.is": "nibp_mean", "measurements.Line MAP.is": "map"}
    assert values(confirmed(tables)) == {"map": [70, 91]}
    assert values(confirmed(tables, measurements={"Line MAP": {"is": "ignore"}})) == {"map": [90, 91]}


@pytest.mark.parametrize(
    ("name", "proposed"),
    [
        ("Dopamine antagonist (metoclopramide)", "dopamine_antagonist_metoclopramide"),
        ("Adrenaline nebulised", "adrenaline_nebulised"),
        ("Adrenaline (neb/inh)", "adrenaline_neb_inh"),
        ("Noradrenaline peripheral", "noradrenaline"),
        ("Propofol 1%", "propofol"),
        ("NA-Perfusor", "na_perfusor"),
    ],
)
def test_a_name_with_words_of_its_own_is_asked_about(name, proposed):
    tables = doses("minute|drug|rate|unit", f"0|{name}|1|mg/h")
    assert asked(tables) == {f"products.{name}.is": proposed}
    assert load_feed(tables, settings()).doses["drug"].iloc[0] not in (
        "adrenaline",
        "noradrenaline",
        "dopamine",
    )


def test_a_unit_that_may_be_a_thousandth_or_a_million_is_asked_about():
    assert asked(doses("minute|drug|rate|unit", "0|Vasopressin|40|mU/min")) == {}
    tables = doses("minute|drug|rate|unit", "0|Vasopressin|40|MU/min")
    assert asked(tables) == {"products.Vasopressin.units.MU/min": None}
    records = confirmed(tables, products={"Vasopressin": {"units": {"MU/min": "milliunits/min"}}})
    assert records.doses["rate"].tolist() == pytest.approx([0.04])


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["0|5|Started", "60|5|Completed"], ["0 start", "60 stop"]),
        (["0|5|Started", "60|5|MAR Hold", "90||MAR Unhold"], ["0 start", "60 stop", "90 start"]),
        (
            ["0|5|Started", "60|5|Stopped", "60|5|New Bag", "90|6|New Bag", "90||Stopped"],
            ["0 start", "90 up"],
        ),
        (["0|5|Started", "0|5|Stopped"], []),
        (["0|5|Started", "60|9|Entered in error", "70|20|Bolus"], ["0 start"]),
        (["0|5|", "60|titrate|", "90|off|"], ["0 start", "90 stop"]),
    ],
)
def test_action_words(rows, expected):
    tables = doses("drug|minute|Rate (mcg/kg/min)|Status", *(f"Dopamine|{row}" for row in rows))
    assert changes(confirmed(tables)) == expected


def test_no_charted_rate_outlasts_the_stay():
    records = load_records(
        doses("minute|drug|rate", "200|Dopamine|5 mcg/kg/min", "300|Dopamine|6 mcg/kg/min")
    )
    assert records.doses[["start", "end", "rate", "end_known"]].values.tolist() == [[200, 240, 5, False]]


def test_a_stronger_syringe_at_fewer_millilitres_is_a_rise():
    rows = ["0|Noradrenaline|0.08|12", "60|Noradrenaline|0.16|8", "90|Noradrenaline||6"]
    records = load_records(doses("minute|drug|Conc (mg/mL)|Rate (mL/h)", *rows))
    assert records.doses["rate"].tolist() == pytest.approx([0.2, 8 / 30, 0.2])


def test_volumes_since_the_last_entry_become_rates():
    volumes = {0: 2, 30: 5, 60: 5, 120: 10, 150: 7, 180: 10, 210: 10}
    tables = doses("minute|drug|rate|unit", *(f"{minute}|Dopamine|{ml}|mL" for minute, ml in volumes.items()))
    assert asked(tables) == {"products.Dopamine.units.mL": None}
    records = confirmed(tables, products={"Dopamine": {"units": {"mL": "ml since the last entry"}}})
    assert records.doses[["start", "rate"]].values.tolist() == [[30, 10], [180, 20]]


def test_times_of_day_are_no_minutes():
    tables = vitals("time|hr", "0830|80", "1115|90")
    assert asked(tables) == {"charting.vitals.time_unit": "clock"}
    assert confirmed(tables).vitals["minute"].tolist() == [30, 195]
    tables["stays"] = STAYS.assign(discharged="2026-03-12 12:00")
    with pytest.raises(Refusal, match="may span days"):
        confirmed(tables)


@pytest.mark.parametrize("stays", [STAYS, STAYS[["stay"]]])
def test_hours_under_a_bare_header_are_asked_about(stays):
    tables = vitals("time|hr", *(f"{quarter / 4}|80" for quarter in range(16))) | {"stays": stays}
    assert asked(tables) == {"charting.vitals.time_unit": "hours"}
    assert confirmed(tables).vitals["minute"].tolist() == list(range(0, 240, 15))


def test_an_end_that_is_a_time_of_day_belongs_to_the_rows_date():
    tables = doses("date|start|end|drug|rate|unit", "2026-03-10|2330|0015|Dopamine|5|mcg/kg/min")
    assert load_records(tables).doses[["start", "end"]].values.tolist() == [[930, 975]]


def mislabelled(rate):
    stays = pd.DataFrame({"stay": list("abcdef")})
    given = stays.assign(start=0, end=60, drug="noradrenaline", rate=[0.05] * 5 + [rate], unit="mcg/kg/min")
    return {"stays": stays, "doses": given}


def test_an_impossible_rate_runs_but_its_size_is_not_used():
    records = load_records(mislabelled(8))
    assert records.doses["comparable"].tolist() == [True] * 5 + [False]
    assert "implausibly high in stay f: up to 8 mcg/kg/min" in notes_on(records)[0]
    assert (
        load_records(mislabelled(8), settings(drugs={"noradrenaline": {"highest": 10}}))
        .doses["comparable"]
        .all()
    )


def test_a_stay_that_is_possible_but_far_above_the_others_is_asked_about():
    assert asked(mislabelled(2)) == {"drugs.noradrenaline.highest": None}
    assert asked(mislabelled(0.5)) == {}


def test_the_printed_lines_answer_the_question():
    tables = doses("minute|drug|rate|Aktion", "0|NORAD 4|0.1|los", "60|NORAD 4|0.1|beendet")
    study_file = '[products."NORAD 4"]\nis = "noradrenaline"\n'
    with pytest.raises(Refusal) as refusal:
        load_records(tables, settings(**tomllib.loads(study_file)))
    printed = str(refusal.value)
    assert 'Under [products."NORAD 4"], write `unit = "mcg/kg/min"`' in printed
    assert 'Under [columns.doses], write `action = "Aktion"`' in printed
    assert 'Under [charting.doses], write `actions.beendet = "stop"`' in printed


def test_a_column_that_is_needed_and_the_order_of_dates_are_questions_too():
    [column] = questions_in(survey(vitals("Chart Time|hr", "0|80")).problems)
    assert column.answers[column.likely].sets == {"columns": {"vitals": {"time": "Chart Time"}}}
    [order] = questions_in(survey(vitals("time|hr", "10/03/2026 09:00|80")).problems)
    assert {"date_order": "dmy"} in [answer.sets for answer in order.answers]


@pytest.mark.parametrize("answers", [{"unit": "drops"}, {"unit": "ml/h", "concentration": "strong"}])
def test_an_answer_that_cannot_be_read_is_refused(answers):
    with pytest.raises(Refusal, match=r"drops|strong"):
        load_records(doses("minute|drug|rate", "0|Dopamine|5"), settings(products={"Dopamine": answers}))


def test_a_unit_in_the_cell_itself_is_read():
    assert values(load_records(vitals("minute|CVP", "0|14 cmH2O", "5|10 mmHg"))) == {"cvp": [10.3, 10]}


def test_another_route_than_the_vein_is_asked_about():
    tables = doses("minute|drug|rate|unit|Route", "0|Adrenaline|5|mg/h|Nebulised", "0|Adrenaline|1|mg/h|IV")
    assert asked(tables) == {"products.Adrenaline, Nebulised.is": "adrenaline_nebulised"}


def test_the_pumps_rate_is_not_read_in_the_doses_unit():
    tables = doses("minute|drug|Rate (mL/h)|Dose|Dose unit", "0|Noradrenaline|2|0.1|mcg/kg/min")
    assert asked(tables) == {"columns.doses.rate": "Dose"}
    assert confirmed(tables).doses["rate"].tolist() == [0.1]


def test_an_infants_age_in_months_and_weight_in_grams():
    stays = confirmed({"stays": cells("stay|Age (months)|Weight (g)", "a|6|3500")}).stays
    assert stays[["age", "weight_kg"]].values.tolist() == [[0.5, 3.5]]


def test_a_spreadsheets_day_numbers_are_dates():
    assert load_records(vitals("time|hr", "46091.35417|80", "46091.5|90")).vitals["minute"].tolist() == [
        30,
        240,
    ]
