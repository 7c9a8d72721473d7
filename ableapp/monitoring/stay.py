"""Everything about one stay that its timeline shows."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from ableapp.monitoring import records, words
from ableapp.monitoring.doors import MonitoringHeldOut
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Iteration
from kb.effects.reasoner import Reasoner
from kb.levels import abstract
from kb.records import Records, interventions
from kb.records.vocabulary import complete_vitals
from learners.definition.monitoring import MonitoringDefinition
from learners.monitoring import reasons
from learners.monitoring.study.sealing import only


@dataclass(frozen=True)
class Stay:
    """As an iteration judged it or, without one, as the draft would abstract it."""

    key: int
    cases: Cases
    held_out: MonitoringHeldOut | None

    @property
    def iteration(self) -> Iteration | None:
        return self.held_out.iteration if self.held_out else None

    @cached_property
    def definition(self) -> MonitoringDefinition:
        return self.held_out.definition if self.held_out else records.drafted(self.cases.mapping)

    @cached_property
    def records(self) -> Records:
        everyone = records.records_of(self.cases)
        return only(everyone, everyone.stays.index == self.key)

    @cached_property
    def measurements(self) -> dict[str, tuple[str, str]]:
        """The label and unit of each that this stay has, the usual vital signs first."""
        known, own = complete_vitals(self.definition.vitals), list(self.records.vitals["vital"].unique())
        usual = {name: (vital.label, vital.unit) for name, vital in known.items() if name in own}
        return usual | {name: (name, "") for name in own if name not in known}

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
        if self.iteration:
            return {name: self._stored(name) for name in ("level_changes", "stable", "outliers")}
        found = abstract(self.records, self.definition)
        outliers = found.readings[found.readings["outlier"]]
        return {"level_changes": found.changes, "stable": found.stable, "outliers": outliers}

    @cached_property
    def interventions(self) -> pd.DataFrame:
        return self._stored("interventions") if self.iteration else interventions(self.records)

    @cached_property
    def effects(self) -> pd.DataFrame:
        none = pd.DataFrame(
            columns=["intervention", "minute", "drug", "change", "vital", "direction", "verdict"]
        )
        return self._stored("effects") if self.iteration else none

    def with_effects(self, changes: pd.DataFrame) -> list[Mapping]:
        """Interventions, each with what was expected of it and what was observed."""
        own = self.effects
        listed = {label: row | {"effects": []} for label, row in changes.to_dict("index").items()}
        for effect in own[own["intervention"].isin(changes.index)].to_dict("records"):
            label = self.labels.get(effect["vital"]) or effect["vital"]
            listed[effect["intervention"]]["effects"].append(effect | {"label": label})
        return list(listed.values())

    def proofs(self, minute: int, drug: str, vital: str) -> list[Mapping]:
        own = self.effects
        asked = own[(own["minute"] == minute) & (own["drug"] == drug) & (own["vital"] == vital)]
        about = (self.interventions, self.records.stays, self.records, self.levels["level_changes"])
        with Reasoner(self.definition.knowledge, *about) as reasoner:
            proofs = [reasoner.proof(effect).to_data() for _, effect in asked.iterrows()]
        return [words.proof_in_words(proof, self.labels) for proof in proofs]

    def answers(self, minute: int) -> pd.DataFrame:
        """The held-out answers for that minute: a row for each drug and task."""
        assert self.held_out
        scores = self.held_out.scores
        return scores[(scores["stay"] == self.key) & (scores["minute"] == minute)]

    def reasons(self, answer: pd.Series) -> list[Mapping]:
        assert self.held_out
        models = self.held_out.models(int(answer["fold"]))
        return [one.to_data() for one in reasons.reasons_at(models, answer, self.held_out.table("state"))]

    def expected_of(self, answer: pd.Series) -> list[Mapping]:
        assert self.held_out
        state = self.held_out.table("state")
        return [
            effect.to_data() | {"proof": words.proof_in_words(effect.proof.to_data(), self.labels)}
            for effect in reasons.effects_at(self.definition, self.records, answer, state)
            if effect.proof
        ]
