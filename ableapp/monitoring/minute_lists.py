"""Lists of an iteration's held-out minutes and effects, with their places on the timeline."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from ableapp.monitoring import words
from ableapp.monitoring.doors import MonitoringHeldOut
from ableapp.monitoring.links import timeline_url
from kb.conflicts.figures import Verdict
from kb.records.vocabulary import drug_label

SHOWN_VARIABLES = 4


@dataclass(frozen=True)
class DoseChange:
    """What templates/monitoring/change.html shows."""

    minute: int
    drug: str
    verb: str  # started, raised, lowered or stopped
    before: float
    after: float
    unit: str

    @property
    def label(self) -> str:
        return drug_label(self.drug)


@dataclass(frozen=True)
class ObservedEffect:
    """What was expected of a vital sign, and what it did: see templates/monitoring/outcome.html."""

    vital: str
    label: str
    direction: str
    observed: str
    level: float  # before the change
    verdict: Verdict


@dataclass(frozen=True)
class ListedEffect:
    stay: int
    url: str
    change: DoseChange
    effect: ObservedEffect


@dataclass(frozen=True)
class Column:
    label: str
    unit: str


@dataclass(frozen=True)
class ListedMinute:
    key: int
    stay: int
    minute: int
    url: str
    change: DoseChange | None  # in a list of interventions
    values: list[float | str]


@dataclass(frozen=True)
class MinuteList:
    """What templates/monitoring/minute_rows.html shows."""

    columns: list[Column]
    rows: list[ListedMinute]


def dose_change(row: pd.Series) -> DoseChange:
    """From a row of the interventions."""
    verb = words.CHANGES[row["change"]]
    return DoseChange(row["minute"], row["drug"], verb, row["before"], row["after"], row["unit"])


def observed_effect(row: pd.Series, labels: Mapping[str, str]) -> ObservedEffect:
    """From a row of the effects."""
    label = labels.get(row["vital"]) or row["vital"]
    return ObservedEffect(
        row["vital"], label, row["direction"], row["observed"], row["level"], row["verdict"]
    )


def minutes(
    held_out: MonitoringHeldOut, rows: pd.DataFrame, variables: Iterable[str], task: str | None = None
) -> MinuteList:
    """`rows` are scores or interventions, by moment. The first few of the `variables` are shown."""
    state = held_out.table("state")
    dictionary = held_out.summary.state.dictionary
    names = [name for name in dict.fromkeys(variables) if name in state][:SHOWN_VARIABLES]
    values = state.loc[rows.index, names].round(3).to_numpy(object).tolist()
    listed = []
    for key, (_, row), shown in zip(rows.index.tolist(), rows.iterrows(), values, strict=True):
        change = dose_change(row) if "change" in rows else None
        url = _url(held_out, row, task=task)
        listed.append(ListedMinute(key, row["stay"], row["minute"], url, change, shown))
    columns = [Column(dictionary[name].label or name, dictionary[name].unit) for name in names]
    return MinuteList(columns, listed)


def effects(held_out: MonitoringHeldOut, rows: pd.DataFrame) -> list[ListedEffect]:
    """`rows` are of the table of effects."""
    doses = held_out.table("interventions")[["before", "after", "unit"]]
    labels = words.vital_labels(held_out.definition)
    listed = []
    for _, row in rows.join(doses, on="intervention").iterrows():
        url = _url(held_out, row, vital=row["vital"])
        listed.append(ListedEffect(row["stay"], url, dose_change(row), observed_effect(row, labels)))
    return listed


def _url(held_out: MonitoringHeldOut, row: pd.Series, **asked: str | None) -> str:
    iteration = held_out.iteration
    return timeline_url(
        iteration.study_id, row["stay"], iteration, at=row["minute"], drug=row["drug"], **asked
    )
