"""MIMIC-IV: timestamps, and events named by item numbers."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kb.records import cells
from kb.records.columns import Tables
from kb.records.model import Dropped
from kb.records.native.database import Database, IdColumns, looked_up, renamed
from kb.records.settings import Columns, DrugSettings, RecordSettings, VitalSettings
from kb.records.vocabulary import plain


def _by_item(items: dict[str, str]) -> dict[str, str]:
    return {item: name for name, numbers in items.items() for item in numbers.split()}


_MEASURED = _by_item(
    {
        "hr": "220045",
        "art_sys": "220050 225309",
        "art_dia": "220051 225310",
        "art_mean": "220052 225312",
        "nibp_sys": "220179",
        "nibp_dia": "220180",
        "nibp_mean": "220181",
        "pap_sys": "220059",
        "pap_dia": "220060",
        "pap_mean": "220061",
        "cvp": "220074",
        "pcwp": "223771",
        "co": "220088 224842 228178 228369",
    }
)
_DRUGS = _by_item(
    {
        "noradrenaline": "221906",
        "adrenaline": "221289 229617",
        "dobutamine": "221653",
        "dopamine": "221662",
        "nitroglycerin": "222056",
        "phenylephrine": "221749 229630 229631 229632 229789",
        "vasopressin": "222315",
        "milrinone": "221986",
        "esmolol": "221429",
        "nitroprusside": "222051",
        "isoproterenol": "227692",
        "nicardipine": "222042 229624",
        "clevidipine": "229234",
        "diltiazem": "221468",
        "labetalol": "225153",
    }
)
_FLUIDS = _by_item(
    {
        "saline": "225158",
        "ringer_lactate": "225828",
        "albumin": "220862 220864",
        "red_cells": "225168 226368 227070",
    }
)
_WEIGHT_KG = "226512"
_HEIGHT_CM = "226730"
_PLANNED = ("ELECTIVE", "SURGICAL SAME DAY ADMISSION")


def _asked_for(chosen: Mapping[str, VitalSettings | DrugSettings], items: pd.DataFrame) -> dict[str, str]:
    """The items that the study names, by number or by their label in d_items."""
    sources = {plain(source): source for name, own in chosen.items() for source in own.sources or (name,)}
    labels = zip(cells.names(items["itemid"]), cells.names(items["label"]), strict=True)
    by_label = {item: sources[plain(label)] for item, label in labels if plain(label) in sources}
    return by_label | {source: source for source in sources if source.isdigit()}


def _first(stays: pd.Series, events: pd.DataFrame, time: str, value: str) -> np.ndarray:
    """Each stay's earliest value."""
    events = events.iloc[np.argsort(cells.times(events[time]), kind="stable")]
    return cells.numbers(looked_up(stays, events, "stay_id", value))


def _stays(files: Tables) -> pd.DataFrame:
    stays = files["icustays"]
    chart = files["chartevents"]
    ids = stays["stay_id"]
    admitted = pd.Series(cells.times(stays["intime"]), index=stays.index)

    def of_patient(column: str) -> pd.Series:
        return looked_up(stays["subject_id"], files["patients"], "subject_id", column)

    body = renamed(chart["itemid"], {_WEIGHT_KG: "weight", _HEIGHT_CM: "height"}.get)
    weight = _first(ids, chart[body == "weight"], "charttime", "valuenum")
    dosing_weight = _first(ids, files["inputevents"], "starttime", "patientweight")
    admission = looked_up(stays["hadm_id"], files["admissions"], "hadm_id", "admission_type")
    years_on = pd.to_datetime(admitted).dt.year - cells.numbers(of_patient("anchor_year"))
    columns = {
        "stay": ids,
        "patient": stays["subject_id"],
        "age": np.minimum(cells.numbers(of_patient("anchor_age")) + years_on, 90),  # the oldest are masked
        "sex": of_patient("gender"),
        "weight_kg": np.where(np.isnan(weight), dosing_weight, weight),
        "height_cm": _first(ids, chart[body == "height"], "charttime", "valuenum"),
        "emergency": np.where(admission.notna(), ~admission.isin(_PLANNED), np.nan),
        "care_unit": stays["first_careunit"],
        "admitted": admitted,
        "discharged": stays["outtime"],
    }
    return pd.DataFrame(columns)


def _events(rows: pd.DataFrame, **columns: str) -> pd.DataFrame:
    return pd.DataFrame({"stay": rows["stay_id"]} | {name: rows[column] for name, column in columns.items()})


def _measured_items(settings: RecordSettings, items: pd.DataFrame) -> dict[str, str]:
    """The name of each item of the chart that is read."""
    return _MEASURED | _asked_for(settings.vitals, items)


def chart_items(settings: RecordSettings, items: pd.DataFrame) -> set[str]:
    """Every item of the chart on which the records rest."""
    return {*_measured_items(settings, items), _WEIGHT_KG, _HEIGHT_CM}


def _drug_names(inputs: pd.DataFrame, items: pd.DataFrame, drugs: dict[str, str]) -> pd.Series:
    """Each row's drug or fluid. Any other drug that runs at a dose rate goes by its label, to be listed."""
    item = cells.names(inputs["itemid"])
    label = looked_up(item, items, "itemid", "label").fillna("Item " + item)
    is_dosed = ~cells.blank(inputs["rate"]) & ~cells.names(inputs["rateuom"]).str.lower().str.startswith("ml")
    return item.map(_FLUIDS | drugs).fillna(label.where(is_dosed))


def _rewrite(files: Tables, settings: RecordSettings, dropped: Dropped) -> dict[str, pd.DataFrame]:
    items = files["d_items"]
    chart = files["chartevents"]
    chart = chart.assign(name=renamed(chart["itemid"], _measured_items(settings, items).get))
    chart = chart[dropped.sift("vitals", {"not a listed measurement": chart["name"].isna()})]

    inputs = files["inputevents"]
    drugs = _DRUGS | _asked_for(settings.drugs, items)
    has_rate = ~cells.blank(inputs["rate"])
    inputs = inputs.assign(
        name=_drug_names(inputs, items, drugs),
        # A running fluid's volume is known only once it has run, so that is when it is dated.
        given=inputs["endtime"].where(has_rate, inputs["starttime"]),
    )
    is_fluid = cells.names(inputs["itemid"]).isin(_FLUIDS.keys() - drugs.keys())
    in_drug_order = cells.names(inputs["ordercategorydescription"]).isin(["Continuous Med", "Drug Push"])
    faults = {
        "not a listed drug or fluid": inputs["name"].isna(),
        "the carrier of another drug": is_fluid & in_drug_order,
    }
    wanted = dropped.sift("doses", faults)
    is_infusion = has_rate & ~is_fluid
    infused = inputs[wanted & is_infusion]
    pushed = inputs[wanted & ~is_infusion]
    return {
        "stays": _stays(files),
        "vitals": _events(chart, time="charttime", variable="name", value="valuenum"),
        "doses": _events(infused, start="starttime", end="endtime", drug="name", rate="rate", unit="rateuom"),
        "boluses": _events(pushed, time="given", drug="name", amount="amount", unit="amountuom"),
    }


MIMIC = Database(
    name="MIMIC-IV",
    files={
        "icustays": "subject_id hadm_id stay_id first_careunit intime outtime",
        "chartevents": "stay_id charttime itemid valuenum",
        "inputevents": "stay_id starttime endtime itemid amount amountuom rate rateuom patientweight "
        "ordercategorydescription",
        "d_items": "itemid label linksto",
        "patients": "subject_id gender anchor_age anchor_year",
        "admissions": "subject_id hadm_id admission_type",
    },
    ids=IdColumns("stay_id", "hadm_id", "subject_id"),
    timed={
        "chartevents": Columns(stay="stay_id", time="charttime", variable="itemid", value="valuenum"),
        "inputevents": Columns(
            stay="stay_id",
            time="starttime",
            end="endtime",
            drug="itemid",
            rate="rate",
            unit="rateuom",
            amount="amount",
        ),
    },
    rewrite=_rewrite,
)
