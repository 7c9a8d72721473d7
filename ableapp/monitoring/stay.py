"""Everything about one stay that its timeline shows."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

import pandas as pd
from django.utils.formats import date_format

from ableapp.monitoring import records, words
from ableapp.monitoring.doors import MonitoringHeldOut
from ableapp.monitoring.minute_lists import DoseChange, ObservedEffect, dose_change, observed_effect
from ableapp.monitoring.records import MonitoringCases
from ableapp.studies.models import Iteration
from kb.effects.reasoner import Reasoner
from kb.levels import abstract
from kb.logic import Proof
from kb.records import Records, interventions
from learners.definition.monitoring import MonitoringDraft
from learners.monitoring.bedside.effects import CheckedEffect
from learners.monitoring.bedside.reasons import Reason
from learners.monitoring.evaluation.heldout import in_words
from learners.monitoring.reasons import effects_at, reasons_at
from learners.monitoring.state.values import state_at
from learners.monitoring.study.sealing import only

_EFFECT_COLUMNS = ["intervention", "minute", "drug", "change", "vital", "direction", "observed", "verdict"]


@dataclass(frozen=True)
class Intervention:
    when: str
    change: DoseChange
    effects: list[ObservedEffect]


@dataclass(frozen=True)
class Stay:
    """As an iteration judged it or, without one, as the draft would abstract it."""

    key: int
    cases: MonitoringCases
    held_out: MonitoringHeldOut | None

    @property
    def iteration(self) -> Iteration | None:
        return self.held_out.iteration if self.held_out else None

    @property
    def definition(self) -> MonitoringDraft:
        return self.held_out.definition if self.held_out else self.cases.draft

    @cached_property
    def records(self) -> Records:
        everyone = records.records_of(self.cases)
        return only(everyone, everyone.stays.index == self.key)

    @cached_property
    def measurements(self) -> dict[str, str]:
        """The label of each that this stay has, the usual vital signs first."""
        return {name: self.records.signs[name].label for name in self.records.vitals["vital"].unique()}

    @cached_property
    def admitted(self) -> datetime | None:
        admitted = self.records.stays.iloc[0].get("admitted")
        return admitted.to_pydatetime() if isinstance(admitted, pd.Timestamp) else None

    def when(self, minute: int) -> str:
        """The date and the clock time, as the chart has them, or else the minute since admission."""
        if self.admitted is None:
            return f"minute {minute}"
        return date_format(self.admitted + timedelta(minutes=int(minute)), "j M Y, H:i")

    @cached_property
    def labels(self) -> dict[str, str]:
        return words.vital_labels(self.definition)

    def _stored(self, name: str) -> pd.DataFrame:
        assert self.held_out
        table = self.held_out.table(name)
        return table[table["stay"] == self.key]

    @cached_property
    def levels(self) -> dict[str, pd.DataFrame]:
        """Its `level_changes`, `stable` intervals and `outliers`."""
        if self.held_out:
            return {name: self._stored(name) for name in ("level_changes", "stable", "outliers")}
        found = abstract(self.records, self.definition)
        outliers = found.readings[found.readings["outlier"]]
        return {"level_changes": found.changes, "stable": found.stable, "outliers": outliers}

    @cached_property
    def interventions(self) -> pd.DataFrame:
        return self._stored("interventions") if self.held_out else interventions(self.records)

    @cached_property
    def effects(self) -> pd.DataFrame:
        return self._stored("effects") if self.held_out else pd.DataFrame(columns=_EFFECT_COLUMNS)

    def with_effects(self, changes: pd.DataFrame) -> list[Intervention]:
        """Some of its interventions, each with what was expected of it and what was observed."""
        listed = {
            label: Intervention(self.when(row["minute"]), dose_change(row), [])
            for label, row in changes.iterrows()
        }
        for _, effect in self.effects[self.effects["intervention"].isin(changes.index)].iterrows():
            listed[effect["intervention"]].effects.append(observed_effect(effect, self.labels))
        return list(listed.values())

    def proofs(self, minute: int, drug: str, vital: str) -> list[Proof]:
        effects = self.effects
        asked = effects[
            (effects["minute"] == minute) & (effects["drug"] == drug) & (effects["vital"] == vital)
        ]
        about = (self.interventions, self.records.stays, self.records, self.levels["level_changes"])
        with Reasoner(self.definition.knowledge, *about) as reasoner:
            proofs = [reasoner.proof(effect) for _, effect in asked.iterrows()]
        return [words.proof_in_words(proof, self.labels) for proof in proofs]

    def answers(self, minute: int) -> pd.DataFrame:
        """The held-out answers for that minute: a row for each drug and task, the changed drugs first."""
        assert self.held_out
        scores = self.held_out.scores
        answers = scores[(scores["stay"] == self.key) & (scores["minute"] == minute)]
        return answers.sort_values("actual", key=lambda actual: actual == "keep", kind="stable")

    def reasons(self, answer: pd.Series) -> list[Reason]:
        assert self.held_out
        models = self.held_out.models(int(answer["fold"]))
        return reasons_at(models, answer, self.held_out.table("state"), self.held_out.summary.state)

    def held_back(self, minute: int) -> pd.DataFrame:
        """The changes that the model would have advised at this full hour, but for a target."""
        looks = self._stored("looks")
        looks = looks[looks["conflict"] & (looks["minute"] == minute)]
        return looks.assign(recommended=in_words(looks["sign"].to_numpy()))

    def _state_at(self, answer: pd.Series) -> pd.DataFrame:
        """An iteration stores the state only of the minutes with an intervention."""
        assert self.held_out
        stored = self.held_out.table("state")
        if answer.name in stored.index:
            return stored
        spec = records.spec_of(self.cases)
        names = [name for name in stored.columns if name in spec.dictionary]
        state = state_at(self.records, spec, [self.key], [answer["minute"]], names)
        return state.set_axis([answer.name])

    def expected_of(self, answer: pd.Series) -> list[CheckedEffect]:
        """For a row of `answers` or of `held_back`."""
        assert self.held_out
        effects = effects_at(self.held_out.definition, self.records, answer, self._state_at(answer))
        return [
            effect.model_copy(update={"proof": words.proof_in_words(effect.proof, self.labels)})
            for effect in effects
            if effect.proof
        ]
