"""Lists of an iteration's held-out cases, joined with their values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ableapp.prediction import matrices
from ableapp.prediction.doors import PredictionHeldOut
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import Mapping, kind_of
from ableapp.studies.models import Iteration
from kb.conditions import Condition
from kb.errors import Refusal
from learners import contradictions
from learners.definition.prediction import PredictionDefinition
from learners.prediction.scores import arm_scores, rule_column

SHOWN_VARIABLES = 6
LISTS = {
    "all": "All cases",
    "missed": "Missed: {event}, and no {action} advised",
    "needless": "Needless {action}: {non_event}, but advised",
    "found": "Found: {event}, and {action} advised",
    "spared": "Spared: {non_event}, and no {action} advised",
    "disagree": "Cases where rules disagree",
    "uncaught": "Cases of {event} that no rule catches",
    "unstable": "Cases that change side between repeats",
}


@dataclass(frozen=True)
class CaseLists:
    held_out: PredictionHeldOut

    @property
    def iteration(self) -> Iteration:
        return self.held_out.iteration

    @property
    def cases(self) -> Cases[PredictionDefinition]:
        return self.held_out.cases

    @property
    def scores(self) -> pd.DataFrame:
        return self.held_out.scores

    @property
    def variables(self) -> list[str]:
        return self.iteration.mapping["task"]["variables"]

    def typed(self, names: list[str], keys: Any = None) -> pd.DataFrame:
        return self.cases.typed(names).loc[self.scores.index if keys is None else keys]

    def truth(self, rule: str) -> np.ndarray:
        return self.scores[rule_column(rule)].to_numpy()

    def frame(self, arm: str | None = None, threshold: float | None = None) -> pd.DataFrame:
        """`event`, `score`, `act`, `patient` and `case_id`. Current practice shows the model's score."""
        arm = arm or self.iteration.summary["arm"]
        frame = arm_scores(self.scores, None if arm == "baseline" else arm)
        return frame.assign(act=matrices.acts(self.scores, arm, threshold), case_id=self.scores["case_id"])

    def lists(self) -> dict[str, str]:
        absent = set() if "changes_side" in self.scores else {"unstable"}
        absent |= set() if self.iteration.summary["advice"] else {"disagree", "uncaught"}
        return {
            name: title.format(**self.iteration.summary["words"])
            for name, title in LISTS.items()
            if name not in absent
        }

    def listed(self, frame: pd.DataFrame, show: str) -> pd.Index:
        """The keys of one of the `LISTS`, the most instructive first."""
        if show in ("disagree", "uncaught"):
            rules = self.held_out.definition.rules
            truths = np.column_stack([self.truth(rule.name) for rule in rules])
            find = contradictions.disagreements if show == "disagree" else contradictions.uncaught_events
            return find(frame, truths, [rule.direction for rule in rules])
        if show == "all":
            return frame.index
        if show == "unstable":
            return frame.index[self.scores["changes_side"]]
        chosen = (frame["event"] == (show in ("missed", "found"))) & (
            frame["act"] == (show in ("needless", "found"))
        )
        return frame["score"][chosen].sort_values(ascending=show in ("missed", "found")).index

    def filtered(self, keys: pd.Index, where: str) -> pd.Index:
        condition, dictionary = Condition.parse(where), self.cases.dictionary
        Refusal.raise_if_any(condition.check(dictionary))
        return keys[condition.truth(self.typed(condition.columns(dictionary), keys), dictionary) == 1]

    def rows(self, frame: pd.DataFrame, keys: Any, names: list[str] | None = None) -> Mapping:
        """The context of templates/prediction/case_rows.html."""
        names, keys = names or self.variables[:SHOWN_VARIABLES], list(keys)
        values = self.typed(names, keys).to_numpy(object).tolist()
        study = self.iteration.study
        rows = [
            row
            | {"key": key, "values": shown, "url": kind_of(study).links.case_url(study, key, self.iteration)}
            for key, row, shown in zip(keys, frame.loc[keys].to_dict("records"), values, strict=True)
        ]
        return {
            "rows": rows,
            "columns": [(name, self.cases.dictionary[name].label or name) for name in names],
        }
