"""What releasing needs of a monitoring study: see ableapp/releases/parts.py."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from ableapp.studies.cases import Cases
from ableapp.studies.kinds import Mapping, Progress
from ableapp.studies.models import Iteration
from learners.monitoring.evaluation.run import fit_final
from learners.monitoring.learning.policy import Policy

SCORES_PATIENTS = False
REQUIRED_HINT = (
    "A bed that lacks a recent value of one of these gets no recommendation. "
    "The vital signs that doctors nearly always had when they acted are required in any case."
)


def arms(iteration: Iteration) -> dict[str, str]:
    return ({"data_rules": "Data + advice"} if iteration.definition.rules else {}) | {"data": "Data"}


def requirable(iteration: Iteration) -> dict[str, tuple[str, bool]]:
    task, dictionary = iteration.definition.task, iteration.summary["state"]["dictionary"]
    return {
        name: (dictionary[name].get("label") or name, False)
        for name in task.variables
        if name in dictionary and name not in task.drugs
    }


def result(summary: Mapping, arm: str) -> str | None:
    """Only the main arm is tried at the bedside."""
    return summary["headline"] if arm == summary["arm"] else None


def freeze(cases: Cases, definition: Any, arm: str, required: Collection[str], progress: Progress) -> Policy:
    policy = fit_final(cases.tables, definition, arm, progress=progress)
    return replace(policy, required=tuple(dict.fromkeys([*policy.required, *required])))


def load(data: Mapping) -> Policy:
    return Policy.from_data(data)
