"""Which table holds what and which column is which, proposed from headers and values."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from kb.errors import Refusal
from kb.records.cells import is_time_of_day, names
from kb.records.settings import Columns, Role
from kb.records.vocabulary import plain

Tables = Mapping[str, pd.DataFrame]

_STAY = "stay stay_id icustay_id icu_stay encounter encounter_id admission_id case case_id"
_PATIENT = "patient patient_id subject_id subject mrn pid"
_TIME = "time minute minutes charttime timestamp datetime date_time time_min offset t date"
_DRUG = "drug drug_name drugname medication substance product fluid name label"
_UNIT = "unit units rate_unit rateuom dose_unit uom"
_HEADERS: dict[Role, dict[str, str]] = {
    "stays": {
        "patient": _PATIENT,
        "age": "age age_years",
        "sex": "sex gender",
        "weight_kg": "weight_kg weight weight_lb weight_lbs",
        "height_cm": "height_cm height height_m height_in",
        "emergency": "emergency",
        "los_min": "los_min",
        "admitted": "admitted intime admission admission_time admitted_at admit_time",
        "discharged": "discharged outtime discharge discharge_time discharged_at",
    },
    "vitals": {
        "time": _TIME,
        "variable": "variable vital vital_sign parameter measurement test item name label",
        "value": "value valuenum result reading",
    },
    "doses": {
        "time": f"start starttime start_time started from begin {_TIME}",
        "end": "end endtime end_time ended stop stop_time stopped until to",
        "end_known": "end_known",
        "drug": _DRUG,
        "rate": "rate dose_rate drugrate infusion_rate dose value",
        "action": "action mar_action",
        "amount": "amount",
        "unit": _UNIT,
    },
    "boluses": {"time": f"{_TIME} start", "drug": _DRUG, "amount": "amount volume dose value", "unit": _UNIT},
}
_NEEDED: dict[Role, dict[str, str]] = {
    "stays": {},
    "vitals": {"time": "the time of each reading"},
    "doses": {"time": "the time at which each rate began", "drug": "the drug", "rate": "the rate"},
    "boluses": {"time": "the time of each bolus", "drug": "the drug or fluid", "amount": "the amount"},
}


def _header(table: pd.DataFrame, spellings: str) -> str | None:
    headers = {plain(column): column for column in reversed(table.columns)}
    return next((headers[spelling] for spelling in spellings.split() if spelling in headers), None)


def _role(name: str, table: pd.DataFrame) -> Role:
    for role in _HEADERS:
        if plain(name) == role:
            return role
    if not _header(table, _HEADERS["doses"]["time"]):
        return "stays"
    if not _header(table, "drug drug_name drugname medication substance product fluid"):
        return "vitals"
    return "boluses" if _header(table, "amount volume") and not _header(table, "rate") else "doses"


def _stay_by_values(table: pd.DataFrame, ids: pd.Series) -> str | None:
    """The one column whose first cells are all ids of stays."""
    matches = [column for column in table if names(table[column].head(200)).isin(ids).all()]
    return matches[0] if len(matches) == 1 else None


def _complete(table: pd.DataFrame, role: Role, own: Columns, stay: str | None) -> Columns:
    found = {field: _header(table, spellings) for field, spellings in _HEADERS[role].items()}
    chosen = own.model_dump(exclude_none=True)
    time, date = own.time or found.get("time"), _header(table, "date datum start_date")
    says_minutes = re.search("min|offset", plain(time))
    if (
        role != "stays"
        and date
        and time != date
        and time in table
        and not says_minutes
        and is_time_of_day(table[time])
    ):
        found["date"] = date
    free = {field: column for field, column in found.items() if column not in own.named().values()}
    return Columns.model_validate(free | {"holds": role, "stay": stay} | chosen)


def propose_columns(tables: Tables, chosen: Mapping[str, Columns]) -> dict[str, Columns]:
    """Every table's columns: the study's choices, then proposals. Never raises."""
    own = {name: chosen.get(name, Columns()) for name in tables}
    roles = {name: own[name].holds or _role(name, table) for name, table in tables.items()}
    proposed: dict[str, Columns] = {}
    key, ids = "", pd.Series([], dtype="str")
    for name in sorted(tables, key=lambda name: roles[name] != "stays"):
        table = tables[name]
        stay = own[name].stay or _header(table, f"{plain(key)} {_STAY}")
        if roles[name] == "stays":
            stay = stay or _header(table, f"id {_PATIENT}")
            if stay in table:
                key, ids = str(stay), names(table[stay])
        proposed[name] = _complete(table, roles[name], own[name], stay or _stay_by_values(table, ids))
    return proposed


def _check(name: str, table: pd.DataFrame, columns: Columns) -> None:
    named = columns.named()
    has = "Its columns are " + ", ".join(map(str, table.columns[:30])) + "."
    for field, column in named.items():
        if column not in table:
            raise Refusal(
                f'The table "{name}" has no column "{column}".', has, where=f"columns.{name}.{field}"
            )
    needed = {"stay": "the stay that each row belongs to"} | _NEEDED[columns.holds or "stays"]
    if columns.variable or columns.value:
        needed |= {"variable": "what was measured", "value": "the measured value"}
    for field, meaning in needed.items():
        if field not in named:
            raise Refusal(
                f'It is not clear which column of the table "{name}" holds {meaning}.',
                f"Choose one. {has}",
                where=f"columns.{name}.{field}",
            )


class Layout(NamedTuple):
    stays: str  # the name of the table of stays
    columns: dict[str, Columns]  # of every table


def checked_columns(tables: Tables, chosen: Mapping[str, Columns]) -> Layout:
    """Which column is which, or a refusal if a table lacks one that it needs."""
    mapping = propose_columns(tables, chosen)
    stays = [name for name, columns in mapping.items() if columns.holds == "stays"]
    if not stays:
        raise Refusal("No table lists the stays.", "Add one with a row for each stay.", where="data.stays")
    if len(stays) > 1:
        raise Refusal(
            f'Both "{stays[0]}" and "{stays[1]}" look like the table of stays: no column of times was found.',
            "Say what each of them holds, and which column has the time.",
            where=f"columns.{stays[1]}.holds",
        )
    for name, columns in mapping.items():
        _check(name, tables[name], columns)
    return Layout(stays[0], mapping)
