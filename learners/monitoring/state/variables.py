"""The variables of a patient's state: what they are called, and which of them a study uses."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kb.conditions import complete_formulas, sources
from kb.dictionary.variable import Variable
from kb.frozen import Frozen
from kb.levels.abstraction import vital_rows
from kb.records import DRUGS, VITALS, Records
from kb.records.vocabulary import complete_vitals, drug_label
from learners.definition.monitoring import (
    TITRATION,
    TITRATION_VITALS,
    History,
    MonitoringDraft,
    Target,
    TaskDraft,
)
from learners.monitoring.state.titration import Feature, WorkingRange, features_of, working_range

PRESSURE, HEART_RATE = "map", "hr"
CHANGE_MINUTES = 360  # an intervention longer ago than this is forgotten
SINCE_ANY_CHANGE = "minutes_since_change"
JUMP = "_jump"

_YES_OR_NO = {1.0: "yes", 0.0: "no"}


@dataclass(frozen=True)
class Wording:
    """How a numeric variable is shown. In a family of columns, {} is the subject's label, or its unit."""

    label: str
    unit: str = ""
    codes: Mapping[float, str] = field(default_factory=dict)  # what its values mean, if they are no amounts
    ceiling: float | None = None  # an amount that also stands for any larger one

    def of(self, label: str, unit: str = "") -> Self:
        return replace(self, label=self.label.format(label), unit=self.unit.format(unit))

    @property
    def variable(self) -> Variable:
        key = ", ".join(f"{code:g} {meaning}" for code, meaning in self.codes.items())
        return Variable(type="number", label=f"{self.label} ({key})" if key else self.label, unit=self.unit)


# A column is named after its vital sign or drug and the ending here.
VITAL_COLUMNS = {
    "": Wording("{}", "{}"),
    "_previous": Wording("{}, the reading before", "{}"),
    "_earlier": Wording("{}, two readings before", "{}"),
    "_average": Wording("{}, average", "{}"),
    "_trend": Wording("{}, trend", "{} an hour"),
    "_age": Wording("{}, time since the last reading", "min"),
    JUMP: Wording("{}, jump from the last few minutes", "{}"),
    "_at_last_change": Wording("{} at the previous intervention", "{}"),
}
DRUG_COLUMNS = {
    "": Wording("{} dose", "{}"),
    "_running": Wording("{} running", codes=_YES_OR_NO),
    "_last_change": Wording("{}, last change", codes={1.0: "up", -1.0: "down", 0.0: "none lately"}),
    "_minutes_since_change": Wording("{}, time since its last change", "min", ceiling=CHANGE_MINUTES),
}
GENERAL = {
    "age": Wording("Age", "years"),
    "weight_kg": Wording("Weight", "kg"),
    "height_cm": Wording("Height", "cm"),
    "emergency": Wording("Emergency admission", codes=_YES_OR_NO),
    "bsa": Wording("Body surface area", "m²"),
    "broca": Wording("Broca index"),
    "hours_since_admission": Wording("Time since admission", "h"),
    SINCE_ANY_CHANGE: Wording("Time since the previous intervention", "min", ceiling=CHANGE_MINUTES),
}
# The endings that each kind of history adds.
_HISTORY_OF_VITALS: dict[History, tuple[str, ...]] = {
    "recent": ("_previous", "_earlier"),
    "averages": ("_average",),
    "trends": ("_trend",),
    "previous_intervention": ("_at_last_change",),
}
_HISTORY_OF_DRUGS = ("_last_change", "_minutes_since_change")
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
    # For the titration state, and empty without it.
    titrated_to: dict[str, str] = {}  # each of the task's drugs, and its vital sign
    working_ranges: dict[str, WorkingRange] = {}  # by vital sign

    @classmethod
    def of(cls, definition: MonitoringDraft, records: Records) -> Self:
        vitals = _vitals(definition, records)
        drugs = {name: drug for name, drug in _drugs(definition, records).items() if name not in vitals}
        dictionary = _of_stays(records.stays)
        dictionary |= {name: wording.variable for name, wording in GENERAL.items()}
        dictionary |= _family(drugs, DRUG_COLUMNS)
        dictionary |= _family(vitals, VITAL_COLUMNS)
        titrated_to, ranges = _titration(definition, vitals, drugs)
        for feature in _computed(titrated_to, ranges).values():
            label = f"{dictionary[feature.reads[0]].label}, {feature.detail}"
            dictionary[feature.name] = Variable(type="number", label=label)
        return cls(
            vitals=tuple(vitals),
            drugs=tuple(drugs),
            dictionary=complete_formulas(dictionary | definition.derived),
            max_age_minutes=definition.task.max_age_minutes,
            history_minutes=definition.task.history_minutes or _history_minutes(records),
            titrated_to=titrated_to,
            working_ranges=ranges,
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

    @property
    def possible_signs(self) -> tuple[str, ...]:
        """The vital signs that a drug may turn out to follow."""
        return tuple(VITALS) if self.titrated_to else ()

    @cached_property
    def computed(self) -> dict[str, Feature]:
        """The titration state's variables that are worked out from measured ones."""
        return _computed(self.titrated_to, self.working_ranges)

    @property
    def computed_from(self) -> dict[str, tuple[str, ...]]:
        return {name: feature.reads for name, feature in self.computed.items()}

    def measured(self, names: Iterable[str]) -> list[str]:
        """The variables, read straight from the records, on which these rest."""
        found: list[str] = []
        for name in sources(names, self.dictionary):
            found += self.computed[name].reads if name in self.computed else [name]
        return list(dict.fromkeys(found))

    def inputs(self, task: TaskDraft, drug: str) -> tuple[str, ...]:
        """What the models of this drug see."""
        listed = [name for name in task.variables if name != TITRATION]
        if drug not in self.titrated_to:
            return self.features(listed, task.history)
        sign = self.titrated_to[drug]
        own = [
            one if isinstance(one, str) else one.name for one in features_of(drug, sign, self.working_ranges)
        ]
        vitals = [sign, *TITRATION_VITALS]
        history = [name for name in self.features(vitals, task.history) if name not in vitals]
        return tuple(dict.fromkeys([*own, *history, *self.features(listed, task.history)]))

    def features(self, variables: Iterable[str], history: Collection[History]) -> tuple[str, ...]:
        """The chosen variables with their history. A dose brings whether the drug runs at all, since a rate
        that cannot be converted is missing."""
        variables = list(variables)
        vitals = [name for name in variables if name in self.vitals]
        drugs = [name for name in variables if name in self.drugs]
        names = variables + [f"{drug}_running" for drug in drugs]
        for kind, endings in _HISTORY_OF_VITALS.items():
            if kind in history:
                names += [vital + ending for vital in vitals for ending in endings]
        if "previous_intervention" in history:
            names += [drug + ending for drug in drugs for ending in _HISTORY_OF_DRUGS]
            names.append(SINCE_ANY_CHANGE)
        return tuple(dict.fromkeys(names))


def _vitals(definition: MonitoringDraft, records: Records) -> dict[str, Wording]:
    signs = dict(records.signs)
    for name, sign in complete_vitals(definition.vitals).items():
        signs.setdefault(name, sign)
    return {name: Wording(sign.label, sign.unit) for name, sign in signs.items()}


def _drugs(definition: MonitoringDraft, records: Records) -> dict[str, Wording]:
    units = {name: settings.unit for name, settings in DRUGS.items()}
    units |= {name: own.unit or units.get(name, "") for name, own in definition.drugs.items()}
    for drug, comparable, unit in records.doses[["drug", "comparable", "unit"]].drop_duplicates().values:
        units[drug] = unit if comparable else units.get(drug, "")
    return {name: Wording(drug_label(name), unit) for name, unit in units.items()}


def _titration(
    definition: MonitoringDraft, vitals: Collection[str], drugs: Collection[str]
) -> tuple[dict[str, str], dict[str, WorkingRange]]:
    """Each drug's sign and each sign's range. A drug that cannot have them is left to the study's check."""
    task = definition.task
    if TITRATION not in task.variables:
        return {}, {}
    ranges = {}
    for vital in (*TITRATION_VITALS, *task.titrated_to.values()):
        if vital in vitals and (found := working_range(vital, definition.all_targets.get(vital, Target()))):
            ranges[vital] = found
    usable = [drug for drug in task.drugs if drug in drugs and task.sign_of(drug) in ranges]
    return {drug: task.sign_of(drug) for drug in usable}, ranges


def _computed(titrated_to: Mapping[str, str], ranges: Mapping[str, WorkingRange]) -> dict[str, Feature]:
    features = [one for drug, sign in titrated_to.items() for one in features_of(drug, sign, ranges)]
    return {one.name: one for one in features if isinstance(one, Feature)}


def _family(subjects: Mapping[str, Wording], columns: Mapping[str, Wording]) -> dict[str, Variable]:
    return {
        name + ending: column.of(subject.label, subject.unit).variable
        for name, subject in subjects.items()
        for ending, column in columns.items()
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
    by_vital = vital_rows(records.vitals).values()
    rows = max(by_vital, key=lambda rows: rows.stop - rows.start, default=slice(0))
    gaps = np.diff(records.vitals["minute"].to_numpy()[rows])
    gaps = gaps[gaps > 0]
    return int(np.clip(4 * np.median(gaps), 60, 1440)) if len(gaps) else 60
