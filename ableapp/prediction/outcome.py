"""A draft's outcome, applied to cases. The draft may be unfinished, or no longer fit the data."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ableapp.studies.cases import Cases
from kb.conditions import Condition
from kb.dictionary import Dictionary
from kb.errors import Refusal
from learners.cohort import outcomes
from learners.definition.prediction import PredictionDraft, TaskDraft


@dataclass(frozen=True)
class Outcome:
    """The conditions that say which cases had the event, and which are left out."""

    event_when: Condition
    non_event_when: Condition | None
    population: Condition | None

    @classmethod
    def of(cls, task: TaskDraft, *, within_population: bool = False) -> Self | None:
        """None if the task has no outcome yet, or one that cannot be parsed."""
        if not task.outcome:
            return None
        try:
            population = _parsed(task.population) if within_population else None
            return cls(Condition.parse(task.outcome), _parsed(task.non_event_when), population)
        except Refusal:
            return None

    @property
    def _conditions(self) -> list[Condition]:
        return list(filter(None, [self.population, self.event_when, self.non_event_when]))

    def fits(self, dictionary: Dictionary) -> bool:
        return not any(condition.check(dictionary) for condition in self._conditions)

    def columns(self, dictionary: Dictionary) -> list[str]:
        names = (name for condition in self._conditions for name in condition.columns(dictionary))
        return list(dict.fromkeys(names))

    def events(self, typed: pd.DataFrame, dictionary: Dictionary) -> pd.Series:
        """Whether each row had the event; missing for those that are left out."""
        event, kept = outcomes(
            self.event_when.truth(typed, dictionary),
            self.non_event_when.truth(typed, dictionary) if self.non_event_when else None,
            self.population.truth(typed, dictionary) if self.population else np.ones(len(typed)),
        )
        return pd.Series(pd.arrays.BooleanArray(event, ~kept), typed.index)


def _parsed(text: str | None) -> Condition | None:
    return Condition.parse(text) if text else None


def events(cases: Cases[PredictionDraft]) -> pd.Series | None:
    """`Outcome.events` within the population; None until the task has an outcome that fits the data."""

    def work() -> pd.Series | None:
        outcome = Outcome.of(cases.draft.task, within_population=True)
        if not outcome or not outcome.fits(cases.dictionary):
            return None
        return outcome.events(cases.typed(outcome.columns(cases.dictionary)), cases.dictionary)

    return cases.remember("events", [cases.draft.task, cases.draft.variables], work)
