"""The cases of a monitoring study as clean records, worked out once for each way of reading them."""

from collections.abc import Iterable

import pandas as pd

from ableapp.studies.cases import Cases
from ableapp.studies.kinds import Mapping
from ableapp.studies.tables import Tables
from kb.dictionary import Variable
from kb.records import Records, RecordSettings, interventions, load_records, native
from kb.records.columns import propose_columns
from learners.definition import parse_part
from learners.definition.monitoring import WAYS, MonitoringDefinition
from learners.monitoring.state.values import state_at
from learners.monitoring.state.variables import StateSpec


def reading(mapping: Mapping) -> Mapping:
    return {key: mapping[key] for key in RecordSettings.model_fields if key in mapping}


def settings_of(mapping: Mapping) -> RecordSettings:
    return parse_part(RecordSettings, reading(mapping))


def drafted(mapping: Mapping) -> MonitoringDefinition:
    """What a draft says so far, without its advice."""
    return parse_part(MonitoringDefinition, mapping | {"task": {"drugs": []} | mapping["task"], "advice": []})


def stays_columns(tables: Tables, mapping: Mapping) -> tuple[str, str | None, str | None]:
    """The table of stays, and its stay and patient ids. It answers before the other columns are mapped."""
    if database := native.recognise(tables):
        name = database.stays_name(tables)
        headers = native.headers(tables[name])
        return name, headers[database.ids[0]], headers[database.ids[-1]]
    columns = propose_columns(tables, settings_of(mapping).columns)
    name = min(tables, key=lambda name: (columns[name].holds != "stays", len(tables[name])))
    return name, columns[name].stay or None, columns[name].patient or None


def records_of(cases: Cases) -> Records:
    return cases.remember(
        "records",
        reading(cases.mapping),
        lambda: load_records(cases.tables, settings_of(cases.mapping)),
        keep=2,
    )


def interventions_of(cases: Cases) -> pd.DataFrame:
    return cases.remember("interventions", reading(cases.mapping), lambda: interventions(records_of(cases)))


def spec_of(cases: Cases) -> StateSpec:
    rests_on = [reading(cases.mapping), cases.mapping["task"], cases.mapping["derived"]]
    return cases.remember("state", rests_on, lambda: StateSpec.of(drafted(cases.mapping), records_of(cases)))


def counts(cases: Cases) -> tuple[dict[str, int], dict[str, int]]:
    """The readings of each measurement and the infusion entries of each drug, the most first."""

    def work() -> tuple[dict[str, int], dict[str, int]]:
        records = records_of(cases)
        vitals, drugs = records.vitals["vital"].value_counts(), records.doses["drug"].value_counts()
        return vitals[vitals > 0].to_dict(), drugs[drugs > 0].to_dict()

    return cases.remember("counts", reading(cases.mapping), work)


def recorded_variables(cases: Cases) -> dict[str, Variable]:
    """The state's variables, but for those of vital signs and drugs that neither records nor task name."""
    spec, task = spec_of(cases), drafted(cases.mapping).task
    vitals, drugs = counts(cases)
    present, columns = {*vitals, *drugs, *task.drugs, *task.variables}, spec.vital_columns | spec.drug_columns
    names = [name for name in spec.dictionary if name not in columns or columns[name].subject in present]
    first = sorted(names, key=lambda name: (name not in task.variables, name not in spec.vitals))
    return {name: spec.dictionary[name] for name in first}


def at_dose_changes(
    cases: Cases, drugs: Iterable[str], names: Iterable[str]
) -> tuple[pd.DataFrame, pd.Series]:
    """The state before each change of these running infusions, and which way the dose then went."""
    changes = interventions_of(cases)
    changes = changes[changes["drug"].isin(list(drugs)) & changes["change"].isin(list(WAYS))]
    state = state_at(records_of(cases), spec_of(cases), changes["stay"], changes["minute"], names)
    return state.reset_index(drop=True), changes["change"].reset_index(drop=True)
