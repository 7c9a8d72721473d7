"""Views of a stored evaluation's held-out rows."""

import numpy as np
import pandas as pd

from kb.records.model import moment
from learners.definition.monitoring import WAYS, Advice, MonitoringDefinition
from learners.evaluation import Evaluation
from learners.monitoring.summary import MonitoringSummary

_EXPORTED = ["minute", "drug", "task", "fold", "actual", "recommended", "score", "score_up", "score_down"]


def rows_of(scores: pd.DataFrame, drug: str, task: str) -> pd.DataFrame:
    """One drug's rows for "direction" or "intervention", under a key that is stable across iterations."""
    return scores[(scores["drug"] == drug) & (scores["task"] == task)]


def paired_frame(scores: pd.DataFrame, drug: str, question: str = "direction") -> pd.DataFrame:
    """`event`, `score`, `act`, `patient` and `fold`, as `learners.compare.paired` takes them.

    `question` is "direction" (the event is up), or "up" or "down" against the rest.
    """
    is_direction = question == "direction"
    rows = rows_of(scores, drug, "direction" if is_direction else "intervention")
    way = "up" if is_direction else question
    score = "score" if is_direction else f"score_{question}"
    return rows[["patient", "fold"]].assign(
        event=rows["actual"] == way, score=rows[score], act=rows["recommended"] == way
    )


def contradictions(interventions: pd.DataFrame, truths: pd.DataFrame, rule: Advice) -> pd.DataFrame:
    """The changes of a running infusion at which the rule held and the doctor went the other way."""
    other_way = interventions["change"].isin(set(WAYS) - {rule.dose})
    against = interventions[(interventions["drug"] == rule.drug) & other_way]
    against = against.set_axis(pd.Index(moment(against["stay"], against["minute"]), name="moment"))
    return against[truths.loc[against.index, rule.name].to_numpy(np.int8) == 1]


def export(evaluation: Evaluation[MonitoringDefinition, MonitoringSummary]) -> pd.DataFrame:
    scores = evaluation.scores
    stay_id = evaluation.tables["stays"]["stay_id"].reindex(scores["stay"]).to_numpy()
    return scores.assign(stay=stay_id)[["stay", *_EXPORTED]].reset_index(drop=True)
