"""What was read from a study's tables, in counts."""

from dataclasses import dataclass, replace

import pandas as pd

from ableapp.monitoring import records, words
from ableapp.monitoring.records import MonitoringCases
from kb.patients import patient_codes
from kb.records import Records, VitalSettings, notes_on
from kb.records.vocabulary import drug_label
from learners.monitoring.state.variables import PRESSURE
from learners.monitoring.summary.study import DroppedRows


@dataclass(frozen=True)
class Measurement:
    name: str
    settings: VitalSettings
    readings: int
    stays: int
    median: float


@dataclass(frozen=True)
class Infusion:
    drug: str
    changes: int
    stays: int
    entries: int
    converted: int  # the entries whose rate is known in `unit`
    unit: str


@dataclass(frozen=True)
class Overview:
    stays: int
    patients: int
    readings: int
    changes: int
    boluses: int
    vitals: list[Measurement]  # the known vital signs first
    drugs: list[Infusion]  # the most changed first
    dropped: list[DroppedRows]
    notes: list[str]
    questions: int  # that are open; the counts assume their likely answers

    @property
    def has_pressure(self) -> bool:
        return any(vital.name == PRESSURE for vital in self.vitals)


def overview_of(cases: MonitoringCases) -> Overview:
    return cases.remember("overview", records.settings_of(cases.draft), lambda: _overview(cases))


def _overview(cases: MonitoringCases) -> Overview:
    loaded = records.records_of(cases)
    changes = records.interventions_of(cases)
    dropped = map(DroppedRows.model_validate, loaded.dropped.to_dict("records"))
    return Overview(
        stays=len(loaded.stays),
        patients=len(set(patient_codes(loaded.stays["patient"]))),
        readings=len(loaded.vitals),
        changes=len(changes),
        boluses=len(loaded.boluses),
        vitals=_measurements(loaded),
        drugs=_infusions(loaded, changes),
        dropped=words.dropped_in_words(dropped, {name: sign.label for name, sign in loaded.signs.items()}),
        notes=notes_on(replace(loaded, hides_ids=True)),
        questions=sum(term.is_open for term in loaded.terms),
    )


def _measurements(loaded: Records) -> list[Measurement]:
    return [
        Measurement(name, loaded.signs[name], len(own), own["stay"].nunique(), own["value"].median())
        for name, own in loaded.vitals.groupby("vital", observed=True)
    ]


def _infusions(loaded: Records, changes: pd.DataFrame) -> list[Infusion]:
    changes_of = changes["drug"].value_counts()
    found = []
    for drug, doses in loaded.doses.groupby("drug", observed=True):
        units = doses["unit"][doses["comparable"]]
        infusion = Infusion(
            drug=drug_label(str(drug)),
            changes=int(changes_of.get(drug, 0)),
            stays=doses["stay"].nunique(),
            entries=len(doses),
            converted=len(units),
            unit=next(iter(units), ""),
        )
        found.append(infusion)
    return sorted(found, key=lambda one: -one.changes)
