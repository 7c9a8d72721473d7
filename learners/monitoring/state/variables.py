"""The variables of a patient's state: what they are called, and which of them a study uses."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kb.conditions import Condition, complete_formulas
from kb.dictionary.variable import Variable
from kb.frozen import Frozen
from kb.levels.abstraction import vital_rows
from kb.records import DRUGS, Records
from kb.records.vocabulary import complete_vitals
from learners.definition.monitoring import History, MonitoringDefinition

PRESSURE, HEART_RATE = "map", "hr"
CHANGE_MINUTES = 360  # an intervention longer ago than this is forgotten
SINCE_ANY_CHANGE = "minutes_since_change"
JUMP = "_jump"

# A column is named after its vital sign or drug and the ending here: (its label, its unit).
VITAL_COLUMNS = {
    "": ("{}", "{}"),
    "_previous": ("{}, the reading before", "{}"),
    "_earlier": ("{}, two readings before", "{}"),
    "_average": ("{}, average", "{}"),
    "_trend": ("{}, trend", "{} an hour"),
    "_age": ("{}, time since the last reading", "min"),
    JUMP: ("{}, jump from the last few minutes", "{}"),
    "_at_last_change": ("{} at the previous intervention", "{}"),
}
YES_OR_NO = " (1 yes, 0 no)"
DRUG_COLUMNS = {
    "": ("{} dose", "{}"),
    "_running": ("{} running" + YES_OR_NO, ""),
    "_last_change": ("{}, last change (1 up, -1 down, 0 none lately)", ""),
    "_minutes_since_change": ("{}, time since its last change", "min"),
}
_HISTORY: dict[History, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "recent": (("_previous", "_earlier"), ()),
    "averages": (("_average",), ()),
    "trends": (("_trend",), ()),
    "previous_intervention": (("_at_last_change",), ("_last_change", "_minutes_since_change")),
}
_GENERAL = {
    "age": ("Age", "years"),
    "weight_kg": ("Weight", "kg"),
    "height_cm": ("Height", "cm"),
    "emergency": ("Emergency admission" + YES_OR_NO, ""),
    "bsa": ("Body surface area", "m²"),
    "broca": ("Broca index", ""),
    "hours_since_admission": ("Time since admission", "h"),
    SINCE_ANY_CHANGE: ("Time since the previous intervention", "min"),
}
NOT_VARIABLES = ("stay_id", "patient", "los_min")  # the length of a stay is known only afterwards


class Column(NamedTuple):
    subject: str  # a vital sign or a drug
    ending: str


class StateSpec(Frozen):
    """All that is needed to compute a state in the same way from any records."""

    vitals: tuple[str, ...]
    drugs: tuple[str, ...]
    dictionary: dict[str, Variable]  # every variable that can be asked for
    max_age_minutes: int
    history_minutes: int

    @classmethod
    def of(cls, definition: MonitoringDefinition, records: Records) -> Self:
        usual = complete_vitals(definition.vitals)
        vitals = {name: (name, "") for name in records.vitals["vital"].cat.categories}
        vitals |= {name: (settings.label, settings.unit) for name, settings in usual.items()}
        units = {name: settings.unit for name, settings in DRUGS.items()}
        units |= {name: own.unit or units.get(name, "") for name, own in definition.drugs.items()}
        for drug, comparable, unit in records.doses[["drug", "comparable", "unit"]].drop_duplicates().values:
            units[drug] = unit if comparable else units.get(drug, "")
        drugs = {name: (name.capitalize(), unit) for name, unit in units.items() if name not in vitals}
        dictionary = _of_stays(records.stays) | {name: _number(*words) for name, words in _GENERAL.items()}
        dictionary |= _family(drugs, DRUG_COLUMNS) | _family(vitals, VITAL_COLUMNS)
        return cls(
            vitals=tuple(vitals),
            drugs=tuple(drugs),
            dictionary=complete_formulas(dictionary | definition.derived),
            max_age_minutes=definition.task.max_age_minutes,
            history_minutes=definition.task.history_minutes or _history_minutes(records),
        )

    @cached_property
    def vital_columns(self) -> dict[str, Column]:
        return {
            vital + ending: Column(vital, ending)
            for ending in reversed(VITAL_COLUMNS)
            for vital in self.vitals
        }

    @cached_property
    def drug_columns(self) -> dict[str, Column]:
        return {
            drug + ending: Column(drug, ending) for ending in reversed(DRUG_COLUMNS) for drug in self.drugs
        }

    def features(self, variables: Iterable[str], history: Iterable[History]) -> tuple[str, ...]:
        """The chosen variables with their history. A dose brings whether the drug runs at all, since a rate
        that cannot be converted is missing."""
        variables, chosen = list(variables), [kind for kind in _HISTORY if kind in history]
        names = variables + [f"{name}_running" for name in variables if name in self.drugs]
        for of_vitals, of_drugs in map(_HISTORY.__getitem__, chosen):
            names += [name + ending for name in variables if name in self.vitals for ending in of_vitals]
            names += [name + ending for name in variables if name in self.drugs for ending in of_drugs]
        return tuple(dict.fromkeys(names + [SINCE_ANY_CHANGE] * ("previous_intervention" in chosen)))

    def named_in(self, conditions: Iterable[str]) -> list[str]:
        return [name for text in conditions for name in Condition.parse(text).columns(self.dictionary)]


def _number(label: str, unit: str) -> Variable:
    return Variable(type="number", label=label, unit=unit)


def _family(subjects: dict[str, tuple[str, str]], columns: dict[str, tuple[str, str]]) -> dict[str, Variable]:
    return {
        name + ending: _number(words[0].format(label), words[1].format(unit) if unit or ending else "")
        for name, (label, unit) in subjects.items()
        for ending, words in columns.items()
    }


def _of_stays(stays: pd.DataFrame) -> dict[str, Variable]:
    found = {}
    for name, column in stays.drop(columns=list(NOT_VARIABLES)).items():
        label = str(name).replace("_", " ")
        if isinstance(column.dtype, pd.CategoricalDtype):
            levels = tuple(map(str, column.cat.categories))
            found[str(name)] = Variable(type="category", label=label, levels=levels)
        elif column.dtype.kind == "f":
            found[str(name)] = Variable(type="number", label=label)
    return found


def _history_minutes(records: Records) -> int:
    """An hour, or enough for four readings of the measurement that is charted most."""
    rows = max(vital_rows(records.vitals).values(), key=lambda rows: rows.stop - rows.start, default=slice(0))
    gaps = np.diff(records.vitals["minute"].to_numpy()[rows])
    gaps = gaps[gaps > 0]
    return int(np.clip(4 * np.median(gaps), 60, 1440)) if len(gaps) else 60
