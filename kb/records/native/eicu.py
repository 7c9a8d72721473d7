"""The eICU Collaborative Research Database: offsets in minutes, wide vital signs and charted rates."""

import re

import numpy as np
import pandas as pd

from kb.records import cells, units
from kb.records.columns import Tables
from kb.records.infusions import USUAL_HOLD
from kb.records.model import Dropped
from kb.records.native.database import Database, IdColumns, looked_up, renamed
from kb.records.settings import Columns, RecordSettings
from kb.records.vocabulary import plain
from kb.records.volumes import is_near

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
_MAYBE_VOLUME = r"(?i)\((?:ml/hr)?\)$"


def _picked(table: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    return table[[column for column in names if column in table]].rename(columns=names)


def _holds_volumes(doses: pd.DataFrame, patient: pd.DataFrame) -> np.ndarray:
    """Which entries marked "(ml/hr)" or "()" hold the volume since the last entry, and not a rate.

    Hospitals differ in this. An entry that is not an hour after the last one shows which it is, if it equals
    a neighbour only as a rate, or only as a volume. A series follows its own such entries, or else its
    hospital's. An entry that is hours from any other is a shift's total.
    """
    rows = pd.DataFrame(
        {
            "stay": cells.names(doses["stay"]),
            "drug": cells.names(doses["drug"]),
            "minute": cells.numbers(doses["time"]),
            "value": cells.numbers(doses["rate"]),
            "hospital": looked_up(doses["stay"], patient, _STAY, "hospitalid")
            if "hospitalid" in patient
            else "",
        }
    ).reset_index(drop=True)
    rows = rows[rows["drug"].str.contains(_MAYBE_VOLUME) & rows["value"].notna()].sort_values("minute")
    series = rows.groupby(["stay", "drug"]).ngroup()
    minutes = rows["minute"].groupby(series).diff()

    def equals_a_neighbour(rates: pd.Series) -> pd.Series:
        neighbours = rates.groupby(series)
        return is_near(rates, neighbours.shift()) | is_near(rates, neighbours.shift(-1))

    tells = (rows["value"] > 0) & ((minutes - 60).abs() > 3)
    as_volume = tells & equals_a_neighbour(rows["value"] * 60 / minutes)
    as_rate = tells & equals_a_neighbour(rows["value"])
    votes = as_volume.astype(int) - as_rate.astype(int)
    of_series = np.sign(votes.groupby(series).transform("sum"))
    of_hospital = (
        of_series.where(~series.duplicated(), 0).groupby(rows["hospital"].fillna("")).transform("sum")
    )
    is_volume = of_series.mask(of_series == 0, of_hospital) > 0
    is_alone = ~(minutes <= USUAL_HOLD) & ~(minutes.groupby(series).shift(-1) <= USUAL_HOLD)
    is_total = is_alone & (series.groupby(series).transform("size") > 1)
    return (is_volume | is_total).reindex(range(len(doses)), fill_value=False).to_numpy(bool)


def _rewrite(files: Tables, settings: RecordSettings, dropped: Dropped) -> dict[str, pd.DataFrame]:
    patient = files["patient"]
    infusions = files["infusionDrug"]
    apache = files["apachePredVar"]
    flags = apache.assign(electivesurgery=cells.names(apache["electivesurgery"]))  # a blank is "not elective"
    elective = looked_up(patient[_STAY], flags, _STAY, "electivesurgery")
    stays = _picked(patient, _PATIENT).assign(
        sex=cells.names(patient["gender"]).map({"Female": "F", "Male": "M"}),
        emergency=np.where(elective.notna(), cells.answers(elective) != 1, np.nan),
    )
    volume = renamed(infusions["drugname"], lambda name: name if _VOLUME.search(name) else None).notna()
    doses = _picked(infusions[dropped.sift("doses", {"a volume, not a rate": volume})], _DOSES)
    asked = {plain(source) for name, own in settings.vitals.items() for source in (name, *own.sources)}
    measured = _MEASURED | {name: name for name in asked if name not in _MEASURED}
    return {
        "stays": stays,
        "vitals": _picked(files["vitalAperiodic"], measured),
        "monitor": _picked(files["vitalPeriodic"], measured),
        "laboratory": _picked(files["lab"], _LAB),
        "doses": doses.assign(unit=np.where(_holds_volumes(doses, patient), units.VOLUME_GIVEN, "")),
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
    timed={
        "vitalAperiodic": Columns(stay=_STAY, time="observationoffset"),
        "vitalPeriodic": Columns(stay=_STAY, time="observationoffset"),
        "infusionDrug": Columns(stay=_STAY, time="infusionoffset", drug="drugname", rate="drugrate"),
        "lab": Columns(stay=_STAY, time="labresultoffset", variable="labname", value="labresult"),
    },
    rewrite=_rewrite,
)
