"""What releasing needs of a prediction study: see ableapp/releases/parts.py."""

from collections.abc import Collection
from typing import Any

from ableapp.prediction.words import ARMS
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import Mapping, Progress
from ableapp.studies.models import Iteration
from kb.conditions import sources
from learners import released
from learners.prediction.summary import PredictionSummary

SCORES_PATIENTS = True
REQUIRED_HINT = (
    "A patient who lacks one of these gets no score, only “follow current practice”. "
    "Ticked at first are those recorded for at least four in five of the study's cases."
)
USUALLY_KNOWN = 0.8


def arms(iteration: Iteration) -> dict[str, str]:
    return {arm: ARMS[arm] for arm in ("data_rules", "data", "rules") if iteration.summary["arms"][arm]}


def requirable(iteration: Iteration) -> dict[str, tuple[str, bool]]:
    dictionary, summary = iteration.definition.variables, iteration.summary
    usual = [
        one["variable"]
        for one in summary["cohort"]
        if one["all"]["known"] >= USUALLY_KNOWN * summary["cases"]
    ]
    by_default = set(sources(usual, dictionary))
    return {
        name: (dictionary[name].label or name, name in by_default)
        for name in sources(iteration.definition.task.variables, dictionary)
    }


def result(summary: Mapping, arm: Any) -> str | None:
    return PredictionSummary.model_validate(summary).headline_of(arm)


def freeze(
    cases: Cases, definition: Any, arm: str, required: Collection[str], progress: Progress
) -> released.ReleasedModel:
    return released.freeze(cases.cells, definition, arm, required, progress=progress)


def load(data: Mapping) -> released.ReleasedModel:
    return released.ReleasedModel.from_data(data)
