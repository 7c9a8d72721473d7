"""Which table holds what and which column is which, as far as their headers say so."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from kb.doubts import Answer, Question, ask
from kb.errors import Refusal
from kb.records import units
from kb.records.cells import is_time_of_day, names
from kb.records.settings import Columns, Role
from kb.records.vocabulary import plain

Tables = Mapping[str, pd.DataFrame]

_STAY = "stay stay_id icustay_id icu_stay encounter encounter_id admission_id case case_id"
_ENCOUNTER = "encounter_no encounter_number csn visit_id visit_no visit_number case_no case_number"
_PATIENT = "patient patient_id subject_id subject mrn pid"
_TIME = (
    "time minute minutes charttime timestamp datetime date_time time_min offset t "
    "recorded_time administration_time date"
)
_DRUG = "drug drug_name drugname medication substance product fluid"
_UNIT = "unit units rate_unit rateuom dose_unit uom"
HEADERS: dict[Role, dict[str, str]] = {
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
        "variable": "variable vital vital_sign parameter measurement test item name label flowsheet_row",
        "value": "value valuenum result reading",
        "unit": "unit units uom valueuom",
    },
    "doses": {
        "time": f"start starttime start_time started from begin {_TIME}",
        "end": "end endtime end_time ended stop stop_time stopped until to",
        "end_known": "end_known",
        "drug": f"{_DRUG} name label",
        "rate": "rate dose_rate drugrate infusion_rate dose value",
        "action": "action mar_action status",
        "concentration": "concentration conc strength",
        "route": "route administration_route",
        "amount": "amount",
        "unit": _UNIT,
    },
    "boluses": {
        "time": f"{_TIME} start",
        "drug": f"{_DRUG} name label",
        "amount": "amount volume dose value",
        "unit": _UNIT,
    },
}
_NEEDED: dict[Role, dict[str, str]] = {
    "stays": {},
    "vitals": {"time": "the time of each reading"},
    "doses": {"time": "the time at which each rate began", "drug": "the drug", "rate": "the rate"},
    "boluses": {"time": "the time of each bolus", "drug": "the drug or fluid", "amount": "the amount"},
}
_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")


class Layout(NamedTuple):
    stays: str  # the name of the table of stays
    columns: dict[str, Columns]  # of every table


def unit_in_header(header: object) -> str:
    """ "mL/h" from "Rate (mL/h)"."""
    found = _BRACKETS.search(str(header))
    return found[1] if found else ""


def _header(table: pd.DataFrame, spellings: str) -> str | None:
    """The column with the first of these names. A unit of time or of dose may follow it in brackets."""
    headers = {}
    for column in reversed(table.columns):
        unit = unit_in_header(column)
        if "/" in unit or unit in ("min", "months", "weeks") or units.in_name(unit, units.MINUTES):
            headers[plain(_BRACKETS.sub("", column))] = column
    headers |= {plain(column): column for column in reversed(table.columns)}
    return next((headers[spelling] for spelling in spellings.split() if spelling in headers), None)


def hinting_at(headers: list[str], spellings: str) -> list[str]:
    """The headers that have one of these names among their words."""
    hints = {word for word in spellings.split() if len(word) > 2}
    return [header for header in headers if hints & set(plain(header).split("_"))]


def _role(name: str, table: pd.DataFrame) -> Role:
    for role in HEADERS:
        if plain(name) == role:
            return role
    if not _header(table, HEADERS["doses"]["time"]):
        return "stays"
    if not _header(table, _DRUG):
        return "vitals"
    return "boluses" if _header(table, "amount volume") and not _header(table, "rate") else "doses"


def _id_of_stays(table: pd.DataFrame, tables: Tables) -> str | None:
    """The column that names the stays in their own table. An encounter's number must be in every table."""
    encounter = _header(table, _ENCOUNTER)
    if encounter and not all(_header(other, plain(encounter)) for other in tables.values()):
        encounter = None
    return _header(table, _STAY) or encounter or _header(table, f"id {_PATIENT}")


def _stay_by_values(table: pd.DataFrame, ids: pd.Series) -> str | None:
    """The one column whose first cells are all ids of stays."""
    matches = [column for column in table if names(table[column].head(200)).isin(ids).all()]
    return matches[0] if len(matches) == 1 else None


def _date_beside(table: pd.DataFrame, time: str | None) -> str | None:
    """The column of dates, if `time` holds only the time of day."""
    date = _header(table, "date datum start_date")
    if not date or time == date or time not in table or re.search("(^|_)min|offset", plain(time)):
        return None
    return date if is_time_of_day(table[time]) else None


def _complete(table: pd.DataFrame, role: Role, own: Columns, stay: str | None) -> Columns:
    found = {field: _header(table, spellings) for field, spellings in HEADERS[role].items()}
    if role != "stays":
        found["date"] = _date_beside(table, own.time or found["time"])
    if role == "vitals" and not (found["variable"] if own.variable is None else own.variable):
        del found["unit"]  # in a wide table it is the care unit
    free = {field: column for field, column in found.items() if column not in own.named().values()}
    return Columns.model_validate(free | {"holds": role, "stay": stay} | own.model_dump(exclude_none=True))


def propose_columns(tables: Tables, chosen: Mapping[str, Columns]) -> dict[str, Columns]:
    """Every table's columns: the study's choices, then what the headers say. Never raises."""
    own = {name: chosen.get(name, Columns()) for name in tables}
    roles = {name: own[name].holds or _role(name, table) for name, table in tables.items()}
    proposed: dict[str, Columns] = {}
    id_header = ""
    ids = pd.Series([], dtype="str")
    for name in sorted(tables, key=lambda name: roles[name] != "stays"):
        table = tables[name]
        stay = own[name].stay or _header(table, f"{plain(id_header)} {_STAY}")
        if roles[name] == "stays":
            stay = stay or _id_of_stays(table, tables)
            if stay in table:
                id_header = str(stay)
                ids = names(table[stay])
        proposed[name] = _complete(table, roles[name], own[name], stay or _stay_by_values(table, ids))
    return proposed


def _refuse_absent(name: str, table: pd.DataFrame, columns: Columns) -> None:
    for field, column in columns.named().items():
        if column not in table:
            raise Refusal(
                f'The table "{name}" has no column "{column}".',
                "Its columns are " + ", ".join(map(str, table.columns[:30])) + ".",
                where=f"columns.{name}.{field}",
            )


def _unnamed(name: str, table: pd.DataFrame, columns: Columns) -> Iterator[Question]:
    """A question for each column that the table needs, and that its headers do not name."""
    role = columns.holds or "stays"
    needed = {"stay": "the stay that each row belongs to"} | _NEEDED[role]
    if columns.variable or columns.value:
        needed |= {"variable": "what was measured", "value": "the measured value"}
    named = columns.named()
    free = [str(column) for column in table if column not in named.values()] or list(map(str, table))
    for field, meaning in needed.items():
        if field not in named:
            hinted = hinting_at(free, HEADERS[role].get(field, _STAY))
            yield Question(
                "table",
                f'It is not clear which column of the table "{name}" holds {meaning}.',
                tuple(Answer(column, {field: column}) for column in free),
                likely=free.index(hinted[0]) if len(hinted) == 1 else None,
                where=field,
            ).under("columns", name)


def _one_table_of_stays(mapping: Mapping[str, Columns]) -> str:
    stays = [name for name, columns in mapping.items() if columns.holds == "stays"]
    if not stays:
        raise Refusal("No table lists the stays.", "Add one with a row for each stay.", where="data.stays")
    if len(stays) > 1:
        raise Refusal(
            f'Both "{stays[0]}" and "{stays[1]}" look like the table of stays: no column of times was found.',
            "Say what each of them holds, and which column has the time.",
            where=f"columns.{stays[1]}.holds",
        )
    return stays[0]


def checked_columns(tables: Tables, chosen: Mapping[str, Columns]) -> Layout:
    """Which column is which, or a refusal if a table lacks one that it needs."""
    mapping = propose_columns(tables, chosen)
    stays = _one_table_of_stays(mapping)
    for name, columns in mapping.items():
        _refuse_absent(name, tables[name], columns)
    ask(question for name, columns in mapping.items() for question in _unnamed(name, tables[name], columns))
    return Layout(stays, mapping)
