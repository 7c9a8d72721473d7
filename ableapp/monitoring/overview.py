"""What was read from a study's tables, in counts."""

from dataclasses import dataclass

import pandas as pd

from ableapp.monitoring import records, words
from ableapp.monitoring.records import MonitoringCases
from kb.patients import patient_codes
from kb.records import Records, VitalSettings
from kb.records.vocabulary import complete_vitals
from learners.monitoring.state.variables import PRESSURE
from learners.monitoring.summary.study import DroppedRows


@dataclass(frozen=True)
class Measurement:
    name: str
    settings: VitalSettings | None  # of a known vital sign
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
        vitals=_measurements(loaded, complete_vitals(cases.draft.vitals)),
        drugs=_infusions(loaded, changes),
        dropped=words.dropped_in_words(dropped, words.vital_labels(cases.draft)),
    )


def _measurements(loaded: Records, known: dict[str, VitalSettings]) -> list[Measurement]:
    found = [
        Measurement(str(name), known.get(str(name)), len(own), own["stay"].nunique(), own["value"].median())
        for name, own in loaded.vitals.groupby("vital", observed=True)
    ]
    places = {name: place for place, name in enumerate(known)}
    return sorted(found, key=lambda one: places.get(one.name, len(places)))


def _infusions(loaded: Records, changes: pd.DataFrame) -> list[Infusion]:
    changes_of = changes["drug"].value_counts()
    found = []
    for drug, doses in loaded.doses.groupby("drug", observed=True):
        units = doses["unit"][doses["comparable"]]
        infusion = Infusion(
            drug=str(drug),
            changes=int(changes_of.get(drug, 0)),
            stays=doses["stay"].nunique(),
            entries=len(doses),
            converted=len(units),
            unit=next(iter(units), ""),
        )
        found.append(infusion)
    return sorted(found, key=lambda one: -one.changes)
