"""The minutes of the records that are learned from and judged, each with the patient's state."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from kb.conditions import Condition
from kb.dictionary import Dictionary
from kb.patients import patient_codes
from kb.records import Records, interventions
from kb.records.model import moment
from learners.definition.monitoring import WAYS, MonitoringDefinition
from learners.monitoring.state.values import signs, state_at
from learners.monitoring.state.variables import JUMP, PRESSURE, StateSpec
from learners.training.advice import sides
from learners.training.folds import patient_folds

LOOK_MINUTES = 60  # the bedside is judged on one look an hour, by what the doctors did in the hour after it


def timing_features(spec: StateSpec, definition: MonitoringDefinition, drug: str) -> tuple[str, ...]:
    """What tells whether now is a time to act: the task's variables, and the drug's own recent past."""
    own = spec.features([drug], ["previous_intervention"])
    return tuple(dict.fromkeys(spec.inputs(definition.task, drug) + own))


def state_names(spec: StateSpec, definition: MonitoringDefinition, further: Iterable[str]) -> list[str]:
    """Every variable that the study's models, rules and checks read, with some further ones."""
    names = [name for drug in definition.task.drugs for name in timing_features(spec, definition, drug)]
    names += [
        name for rule in definition.rules for name in rule.piece(rule.direction).columns(spec.dictionary)
    ]
    names += [PRESSURE, f"{PRESSURE}_age", "age", *definition.all_targets, *further]
    names += spec.measured(name for name in names if name in spec.computed)
    read = [spec.vital_columns[name].subject for name in spec.measured(names) if name in spec.vital_columns]
    return list(dict.fromkeys(names + [vital + JUMP for vital in read]))


@dataclass(frozen=True)
class Moves:
    """What the doctors did with one drug, for each row of the examples."""

    sign: np.ndarray  # in that minute: 1 up or started, -1 down or stopped, 0 kept
    titrated: np.ndarray  # whether it was a change of a running infusion
    coming: dict[str, np.ndarray]  # by way: how many changes the following hour brought


@dataclass(frozen=True, eq=False)
class Examples:
    records: Records
    definition: MonitoringDefinition
    spec: StateSpec
    changes: pd.DataFrame  # the interventions of all drugs
    moments: pd.DataFrame  # stay, minute, patient, attended (some drug was changed), look (a full hour)
    state: pd.DataFrame  # row for row with `moments`

    @classmethod
    def of(cls, records: Records, definition: MonitoringDefinition, spec: StateSpec) -> Self:
        changes = interventions(records)
        attended = changes[["stay", "minute"]].assign(attended=True, look=False)
        looks = _looks(records).assign(attended=False, look=True)
        moments = pd.concat([attended, looks]).groupby(["stay", "minute"], as_index=False).any()
        moments["patient"] = _patients(records).reindex(moments["stay"]).to_numpy()
        names = state_names(spec, definition, spec.possible_signs)
        for protocol in definition.protocols.values():
            for condition in filter(None, (protocol.up, protocol.down)):
                names += Condition.parse(condition).columns(spec.dictionary)
        state = state_at(records, spec, moments["stay"], moments["minute"], names)
        return cls(records, definition, spec, changes, moments.set_axis(state.index), state)

    def __getitem__(self, column: str) -> np.ndarray:
        return self.moments[column].to_numpy()

    @cached_property
    def dictionary(self) -> Dictionary:
        """The entries of the state's columns."""
        return {name: self.spec.dictionary[name] for name in self.state}

    @cached_property
    def truths(self) -> pd.DataFrame:
        """A column per rule: 1 where it holds, 0 where it does not, -1 where that is unknown.

        A trend holds in its highest quarter among its drug's changes, and does not in its lowest.
        """
        truths = {}
        for rule in self.definition.rules:
            piece = rule.piece(rule.direction)
            values = piece.values(self.state, self.dictionary)
            truths[rule.name] = sides(piece, values, among=self.moves[rule.drug].titrated)
        return pd.DataFrame(truths, self.state.index)

    @cached_property
    def moves(self) -> dict[str, Moves]:
        return {drug: self._moves(drug) for drug in self.definition.task.drugs}

    def _moves(self, drug: str) -> Moves:
        now = self.state.index.to_numpy()
        changes = self.changes[self.changes["drug"] == drug]
        when = moment(changes["stay"], changes["minute"])
        sign_of_change = signs(changes)
        rows = np.searchsorted(now, when)
        sign = np.zeros(len(now), np.int8)
        sign[rows] = sign_of_change
        titrated = np.zeros(len(now), bool)
        titrated[rows] = changes["change"].isin(list(WAYS))
        coming = {}
        for way, sign_of_way in WAYS.items():
            that_way = when[sign_of_change == sign_of_way]
            coming[way] = np.searchsorted(that_way, now + LOOK_MINUTES) - np.searchsorted(that_way, now)
        return Moves(sign, titrated, coming)

    def stay_folds(self) -> pd.Series:
        """Each stay's fold. Patients are dealt by their interventions of any drug, whatever the task."""
        parameters = self.definition.parameters
        of_stays = _patients(self.records)
        # A row for each stay, so that every patient is dealt, and then one for each intervention.
        patient = np.concatenate([of_stays, of_stays.reindex(self.changes["stay"])])
        is_intervention = np.arange(len(patient)) >= len(of_stays)
        fold = patient_folds(is_intervention, patient, parameters.folds, parameters.seed)
        return pd.Series(fold[: len(of_stays)], of_stays.index)


def _patients(records: Records) -> pd.Series:
    return pd.Series(patient_codes(records.stays["patient"]), records.stays.index)


def _looks(records: Records) -> pd.DataFrame:
    """Every full hour of each stay that follows its first reading and does not outlast its readings."""
    span = records.vitals.groupby("stay")["minute"].agg(["min", "max"])
    end = np.fmin(span["max"] + LOOK_MINUTES, records.stays["los_min"].reindex(span.index) - 1)
    first = (span["min"].clip(lower=0) // LOOK_MINUTES + 1).to_numpy(np.int64)
    counts = np.maximum(end.to_numpy(np.int64) // LOOK_MINUTES + 1 - first, 0)
    hour = np.arange(counts.sum()) + np.repeat(first + counts - counts.cumsum(), counts)
    return pd.DataFrame(
        {"stay": np.repeat(span.index, counts), "minute": (hour * LOOK_MINUTES).astype(np.int32)}
    )
