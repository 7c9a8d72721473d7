"""The databases' own files against the tidy files, which were derived from them independently."""

from functools import cache

import pandas as pd
import pytest

from kb.errors import Refusal
from kb.levels import abstract, observed
from kb.records import (
    RecordSettings,
    interventions,
    load_records,
    notes_on,
    propose_mapping,
    stays_table,
    without_stays,
)
from tests.kb.records.answers import asked, confirmed


@cache
def files(folder):
    paths = sorted(folder.rglob("*.csv*"))
    return {
        f"file {n}": pd.read_csv(path, dtype="str", keep_default_na=False) for n, path in enumerate(paths)
    }


@cache
def loaded(folder):
    return confirmed(files(folder))


def by_id(records, table, columns):
    named = table.assign(stay=table["stay"].map(records.stays["stay_id"]))
    return named[["stay", *columns]].astype({key: "str" for key in columns if named[key].dtype == "category"})


@pytest.fixture
def icu(shared):
    return shared / "data" / "icu"


@pytest.mark.parametrize("database", ["mimic-iv-demo", "eicu-demo"])
def test_native_files_agree_with_the_tidy_ones(icu, database):
    native, tidy = loaded(icu / database / "native"), loaded(icu / database / "tidy")
    columns = ["patient", "age", "sex", "weight_kg", "height_cm", "emergency"]
    expected = tidy.stays.set_index("stay_id")[columns]
    actual = native.stays.set_index("stay_id").loc[expected.index, columns]
    pd.testing.assert_frame_equal(actual, expected, check_categorical=False, atol=0.051)
    lengths = [r.stays.set_index("stay_id").loc[expected.index, "los_min"] for r in (native, tidy)]
    assert (lengths[0] - lengths[1]).abs().max() <= 1  # the tidy files count the seconds too

    charted = tidy.vitals[~tidy.vitals["source"].str.endswith("_hourly")]
    keys = ["minute", "vital", "source"]
    both = by_id(tidy, charted, [*keys, "value"]).merge(
        by_id(native, native.vitals, [*keys, "value"]), on=["stay", *keys]
    )
    assert len(both) == len(charted)
    assert (both["value_x"] == both["value_y"]).mean() > 0.995  # duplicates come in another order

    # The tidy eICU files take volumes for rates, so only doses with a true unit can agree.
    ours, theirs = steps(native, "comparable"), steps(tidy, "comparable and minute <= los_min")
    assert len(ours ^ theirs) < 0.01 * len(theirs)


def steps(records, chosen):
    changes = interventions(records).join(records.stays["los_min"], on="stay")
    changes = changes.query(f"change in ('up', 'down') and {chosen}")
    return set(by_id(records, changes, ["minute", "drug", "change"]).itertuples(False))


@pytest.mark.parametrize("folder", ["mimic-iv-demo/native", "mimic-iv-demo/tidy", "eicu-demo/native"])
def test_the_demos_raise_no_question(icu, folder):
    assert asked(files(icu / folder)) == {}


def test_eicu_volumes_invent_no_changes_and_idle_monitors_no_outputs(icu):
    native, tidy = loaded(icu / "eicu-demo" / "native"), loaded(icu / "eicu-demo" / "tidy")
    doses = by_id(native, native.doses, ["drug", "rate"]).query("stay == '1998890'")
    assert doses[["drug", "rate"]].values.tolist() == [["milrinone", 10.45]]
    assert len(steps(tidy, "not comparable") - steps(native, "not comparable")) >= 250
    assert native.vitals.query("vital == 'co'")["value"].min() > 0
    assert native.doses.query("drug == 'adrenaline' and comparable")["rate"].max() <= 3


def test_mimic_reads_every_item_of_a_drug_and_lists_the_other_infusions(icu):
    tables = dict(files(icu / "mimic-iv-demo" / "native"))
    name = next(name for name, table in tables.items() if "rateuom" in table)
    before = loaded(icu / "mimic-iv-demo" / "native")
    tables[name] = tables[name].replace({"itemid": {"222042": "229624", "225168": "227070", "222168": "9"}})
    after = load_records(tables)
    pd.testing.assert_frame_equal(after.doses, before.doses)
    pd.testing.assert_frame_equal(after.boluses, before.boluses)
    assert "Propofol (624)" in notes_on(before)[-1]
    assert "Item 9 (624)" in notes_on(after)[-1]


def test_mimic_has_the_published_number_of_noradrenaline_changes(icu):
    found = interventions(loaded(icu / "mimic-iv-demo" / "tidy")).query("drug == 'noradrenaline'")
    assert found["change"].value_counts()[["up", "down"]].tolist() == pytest.approx([278, 480], abs=3)


def test_most_effects_on_mean_pressure_are_assessable_in_hourly_records(icu):
    records = loaded(icu / "mimic-iv-demo" / "tidy")
    found = interventions(records).query("drug in ('noradrenaline', 'phenylephrine', 'nitroglycerin')")
    seen = observed(abstract(records), found["stay"], found["minute"], "map")["observed"]
    assert (seen != "not_assessable").mean() >= 0.8


def test_mimic_gives_fluids_and_any_item_that_the_study_names(icu):
    tables = files(icu / "mimic-iv-demo" / "native")
    chosen = {"vitals": {"weight": {"from": ["Daily Weight"]}}, "drugs": {"propofol": {}}}
    records = load_records(tables, RecordSettings.model_validate(chosen))
    assert (records.vitals["vital"] == "weight").sum() > 400
    assert "propofol" in records.doses["drug"].cat.categories
    assert {"saline", "labetalol"} <= set(records.boluses["drug"])
    assert propose_mapping(tables).vitals["map"].sources == ("art_mean", "nibp_mean")


def test_removing_a_patient_leaves_no_row_of_theirs_in_any_native_file(icu):
    folder = icu / "mimic-iv-demo" / "native"
    tables, stays = files(folder), loaded(folder).stays
    assert stays_table(tables)[1:] == ("stay_id", "subject_id")
    patient = stays["patient"].iloc[0]
    left = without_stays(tables, stays.index[stays["patient"] == patient])
    assert not any((table["subject_id"] == patient).any() for table in left.values() if "subject_id" in table)
    assert load_records(left).stays.index.equals(stays.index[stays["patient"] != patient])


def test_native_files_without_their_stays_are_refused_by_name(icu):
    tables = {
        name: table
        for name, table in files(icu / "mimic-iv-demo" / "native").items()
        if "intime" not in table
    }
    with pytest.raises(Refusal, match="icustays"):
        load_records(tables)


def test_the_eicu_monitor_table_outranks_the_cuff():
    ids = {"patientUnitStayID": [1]}
    reading = ids | {"observationoffset": [5]}
    tables = {
        "a": ids | {"patienthealthsystemstayid": [2], "uniquepid": ["p"], "gender": ["Male"]},
        "b": reading | {"heartrate": [80], "systemicmean": [70]},
        "c": reading | {"noninvasivemean": [90]},
    }
    vitals = load_records({name: pd.DataFrame(columns) for name, columns in tables.items()}).vitals
    assert vitals[["vital", "value"]].values.tolist() == [["hr", 80], ["map", 70]]
