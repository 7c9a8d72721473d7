"""The eICU Collaborative Research Database: offsets in minutes, wide vital signs and charted rates."""

import re

import numpy as np
import pandas as pd

from kb.records import cells
from kb.records.columns import Tables
from kb.records.model import Dropped
from kb.records.native.database import Database, IdColumns, looked_up, renamed
from kb.records.settings import RecordSettings
from kb.records.vocabulary import listed_drug, plain

_STAY = "patientunitstayid"
_PATIENT = {
    _STAY: "stay",
    "uniquepid": "patient",
    "age": "age",
    "admissionweight": "weight_kg",
    "admissionheight": "height_cm",
    "unitdischargeoffset": "los_min",
    "unittype": "care_unit",
}
_MEASURED = {
    _STAY: "stay",
    "observationoffset": "time",
    "heartrate": "hr",
    "systemicsystolic": "art_sys",
    "systemicdiastolic": "art_dia",
    "systemicmean": "art_mean",
    "noninvasivesystolic": "nibp_sys",
    "noninvasivediastolic": "nibp_dia",
    "noninvasivemean": "nibp_mean",
    "pasystolic": "pap_sys",
    "padiastolic": "pap_dia",
    "pamean": "pap_mean",
    "paop": "pcwp",
    "cardiacoutput": "co",
} | {name: name for name in ("cvp", "svr", "sao2", "respiration", "temperature")}
_DOSES = {_STAY: "stay", "infusionoffset": "time", "drugname": "drug", "drugrate": "rate"}
_LAB = {_STAY: "stay", "labresultoffset": "time", "labname": "variable", "labresult": "value"}
_VOLUME = re.compile(r"^volume|ivf infused", re.IGNORECASE)


def _picked(table: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    return table[[column for column in names if column in table]].rename(columns=names)


def _rewrite(files: Tables, settings: RecordSettings, dropped: Dropped) -> dict[str, pd.DataFrame]:
    patient, infusions = files["patient"], files["infusionDrug"]
    apache = files["apachePredVar"]
    flags = apache.assign(electivesurgery=cells.names(apache["electivesurgery"]))  # a blank is "not elective"
    elective = looked_up(patient[_STAY], flags, _STAY, "electivesurgery")
    stays = _picked(patient, _PATIENT).assign(
        sex=cells.names(patient["gender"]).map({"Female": "F", "Male": "M"}),
        emergency=np.where(elective.notna(), cells.answers(elective) != 1, np.nan),
    )
    volume = renamed(infusions["drugname"], lambda name: name if _VOLUME.search(name) else None).notna()
    listed = renamed(infusions["drugname"], lambda name: listed_drug(name, settings.drugs)).notna()
    wanted = dropped.sift("doses", {"a volume, not a rate": volume, "not a listed drug": ~listed})
    asked = {plain(source) for name, own in settings.vitals.items() for source in (name, *own.sources)}
    measured = _MEASURED | {name: name for name in asked if name not in _MEASURED}
    return {
        "stays": stays,
        "vitals": _picked(files["vitalAperiodic"], measured),
        "monitor": _picked(files["vitalPeriodic"], measured),
        "laboratory": _picked(files["lab"], _LAB),
        "doses": _picked(infusions[wanted], _DOSES),
    }


EICU = Database(
    name="eICU",
    files={
        "patient": f"{_STAY} patienthealthsystemstayid uniquepid gender",
        "vitalAperiodic": f"{_STAY} observationoffset noninvasivemean",
        "vitalPeriodic": f"{_STAY} observationoffset heartrate",
        "infusionDrug": " ".join(_DOSES),
        "lab": " ".join(_LAB),
        "apachePredVar": f"{_STAY} electivesurgery",
    },
    ids=IdColumns(_STAY, "patienthealthsystemstayid", "uniquepid"),
    rewrite=_rewrite,
)
