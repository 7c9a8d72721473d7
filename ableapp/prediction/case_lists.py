"""Lists of an iteration's held-out cases, joined with their values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ableapp.prediction.decision import Decision
from ableapp.prediction.doors import PredictionHeldOut
from ableapp.studies.kinds import kind_of
from kb.conditions import Condition
from kb.errors import Refusal
from learners import contradictions
from learners.metrics.arms import AS_THEY_STAND, Arm
from learners.metrics.follow_up import known_in
from learners.prediction.scores import arm_acts, arm_scores, decided_by, rule_column
from learners.prediction.summary import AdviceResult

SHOWN_VARIABLES = 6
ListName = Literal[
    "all", "missed", "needless", "found", "spared", "not_followed", "disagree", "uncaught", "unstable"
]


@dataclass(frozen=True)
class ListedCase(Decision):
    key: int
    case_id: str  # the hospital's own; empty if the task names none
    url: str
    values: list[object]  # one for each of the listing's columns
    similar: bool | None = None  # on a rule's page: False for a case against it, True for one like that
    differ: Sequence[int] = ()  # the columns in which a similar case differs


@dataclass(frozen=True)
class Listing:
    """For templates/prediction/case_rows.html."""

    columns: dict[str, str]  # each variable's label, by its name
    rows: list[ListedCase]


@dataclass(frozen=True)
class CaseLists:
    """The cases as one arm decides them: by default the main arm, at the threshold in use."""

    held_out: PredictionHeldOut
    arm: Arm | None = None
    threshold: float | None = None

    @property
    def variables(self) -> tuple[str, ...]:
        return self.held_out.definition.task.variables

    @cached_property
    def _scores(self) -> pd.DataFrame:
        return decided_by(self.held_out.scores, self.arm or self.held_out.summary.arm)

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """`event`, `score`, `act` and `patient`, by case key. An arm without a risk shows the model's."""
        scores = self._scores
        main = self.held_out.summary.arm
        arm = self.arm or main
        scored_by = main if arm in AS_THEY_STAND else arm
        return arm_scores(scores, scored_by).assign(act=arm_acts(scores, arm, self.threshold))

    def typed(self, names: Iterable[str], keys: Sequence[int] | pd.Index) -> pd.DataFrame:
        return self.held_out.cases.typed(names).loc[keys]

    def truth(self, rule_name: str) -> np.ndarray:
        return self._scores[rule_column(rule_name)].to_numpy()

    def titles(self) -> dict[ListName, str]:
        """The lists that this iteration has."""
        summary = self.held_out.summary
        words = summary.words
        titles: dict[ListName, str] = {
            "all": "All cases",
            "missed": f"Missed: {words.event}, and no {words.action} advised",
            "needless": f"Needless {words.action}: {words.non_event}, but advised",
            "found": f"Found: {words.event}, and {words.action} advised",
            "spared": f"Spared: {words.non_event}, and no {words.action} advised",
        }
        if summary.main.not_followed:
            titles["not_followed"] = f"Not followed long enough: the outcome{words.by_horizon} is not known"
        if not all(piece.is_trend for piece in summary.advice):
            titles["disagree"] = "Cases where rules disagree"
        if summary.advice:
            titles["uncaught"] = f"The {words.event_cases} that no advice catches"
        if summary.repeats and self.arm in (None, summary.arm):  # only its changes of side are kept
            titles["unstable"] = "Cases that change side between repeats"
        return titles

    def keys(self, name: ListName) -> pd.Index:
        """The cases of one list, the most instructive first."""
        match name:
            case "all":
                return self.decisions.index
            case "missed" | "found":
                return self._cell(event=True, act=name == "found")
            case "needless" | "spared":
                return self._cell(event=False, act=name == "needless")
            case "not_followed":
                return self.decisions["score"][~known_in(self.decisions)].sort_values(ascending=False).index
            case "disagree":
                rules = [piece for piece in self.held_out.summary.advice if not piece.is_trend]
                return contradictions.disagreements(self.decisions, *self._as_rules(rules))
            case "uncaught":
                advice = self.held_out.summary.advice
                return contradictions.uncaught_events(self.decisions, *self._as_rules(advice))
            case "unstable":
                return self.decisions.index[self._scores["changes_side"]]

    def against(self, rule: AdviceResult) -> pd.Index:
        """The cases that contradict a rule, the most instructive first."""
        return contradictions.contradictory_cases(
            self.decisions, self.truth(rule.name), rule.direction, is_trend=rule.is_trend
        )

    def filtered(self, keys: pd.Index, condition: Condition) -> pd.Index:
        dictionary = self.held_out.cases.dictionary
        Refusal.raise_if_any(condition.check(dictionary))
        return keys[condition.truth(self.typed(condition.columns(dictionary), keys), dictionary) == 1]

    def listing(self, keys: Iterable[int], names: Iterable[str] | None = None) -> Listing:
        """These cases, with their values of the named variables, or else of the task's first few."""
        keys = [int(key) for key in keys]
        names = list(dict.fromkeys(names or self.variables[:SHOWN_VARIABLES]))
        iteration = self.held_out.iteration
        has_ids = bool(self.held_out.definition.task.case_id)
        decisions = [
            Decision.of(row, self.held_out.summary) for _, row in self.decisions.loc[keys].iterrows()
        ]
        values = self.typed(names, keys).to_numpy(object).tolist()
        rows = [
            ListedCase(
                **vars(decision),
                key=key,
                case_id=self.held_out.scores.at[key, "case_id"] if has_ids else "",
                url=kind_of(iteration.study).links.case_url(iteration.study, key, iteration),
                values=own_values,
            )
            for key, decision, own_values in zip(keys, decisions, values, strict=True)
        ]
        dictionary = self.held_out.cases.dictionary
        return Listing({name: dictionary[name].label or name for name in names}, rows)

    def _cell(self, *, event: bool, act: bool) -> pd.Index:
        """Events from the lowest score up, and non-events from the highest down."""
        decisions = self.decisions
        in_cell = (decisions["event"] == event) & (decisions["act"] == act) & known_in(decisions)
        return decisions["score"][in_cell].sort_values(ascending=event).index

    def _as_rules(self, advice: Sequence[AdviceResult]) -> tuple[np.ndarray, list[int]]:
        """Truths and directions. A trend is a rule that raises the risk at its riskier end."""
        truths = []
        for piece in advice:
            truth = self.truth(piece.name)
            truths.append(truth == 0 if piece.is_trend and piece.direction < 0 else truth == 1)
        return np.column_stack(truths), [1 if piece.is_trend else piece.direction for piece in advice]
