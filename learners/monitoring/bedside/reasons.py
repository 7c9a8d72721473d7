"""Why a model answered as it did."""

from functools import cache, partial

import numpy as np
import pandas as pd

from kb.dictionary import Dictionary
from kb.frozen import Result
from learners.monitoring.state.findings import StateVariables, meaning, plain_label, pulls_by_finding
from learners.training.model import Model

MOST_REASONS = 5
_TRUTHS = {1: "holds", 0: "does not hold", -1: "cannot be told"}
_A_TREND = "is weighed"
Cell = float | str | None


class Finding(Result):
    """A variable's value, or whether a piece of advice holds."""

    name: str
    label: str
    value: Cell
    unit: str
    is_rule: bool
    statement: str = ""  # recommendations that format 1 kept have none


class Reason(Finding):
    pull: float
    towards: str  # up, down, "not up" or "not down"
    words: str


def plain(value: Cell) -> Cell:
    """A cell of the state as JSON holds it."""
    if isinstance(value, str):
        return value
    return float(value) if value is not None and np.isfinite(value) else None


def reasons(
    model: Model, state: pd.DataFrame, described: StateVariables, way: str, against: str
) -> list[list[Reason]]:
    """For each state, the findings that move the model most. A positive `pull` speaks for `way`."""
    explanation = model.explain(state)
    of_findings = pulls_by_finding(explanation.variables, described)
    pulls = np.hstack([of_findings, explanation.rules])
    names = [*of_findings, *explanation.rules]
    variables = len(of_findings.columns)
    values = state[names[:variables]].to_numpy(object)
    truths = model.truths(state).to_dict("list")
    of_variable = cache(partial(_of_variable, dictionary=described.dictionary))  # beds share many values
    found = []
    for row, pull in enumerate(pulls):
        strongest = np.argsort(-np.abs(pull), kind="stable")[: min(MOST_REASONS, np.count_nonzero(pull))]
        listed = []
        for at in strongest:
            name = str(names[at])
            if at < variables:
                finding = of_variable(name, plain(values[row, at]))
            else:
                finding = _of_advice(name, _TRUTHS[truths[name][row]] if name in truths else _A_TREND)
            listed.append(_reason(finding, float(pull[at]), way, against))
        found.append(listed)
    return found


def _of_variable(name: str, value: Cell, dictionary: Dictionary) -> Finding:
    label = dictionary[name].label or name
    unit = dictionary[name].unit
    if coded := meaning(name, value, dictionary):
        statement = f"{plain_label(name, dictionary)} ({coded})"
    elif value is None:
        statement = f"{label} is not known"
    elif isinstance(value, str):
        statement = f"{label} is {value}"
    else:
        statement = f"{label} is {value:.3g} {unit}".strip()
    return Finding(name=name, label=label, value=value, unit=unit, is_rule=False, statement=statement)


def _of_advice(name: str, value: str) -> Finding:
    statement = f'The advice "{name}" {value}'
    return Finding(name=name, label=name, value=value, unit="", is_rule=True, statement=statement)


def _reason(finding: Finding, pull: float, way: str, against: str) -> Reason:
    towards = way if pull > 0 else against
    side = f"against {way}" if towards == f"not {way}" else f"for {towards}"
    return Reason(**dict(finding), pull=pull, towards=towards, words=f"{finding.statement}: speaks {side}.")


def leading_question(
    sign: np.ndarray | int, up: np.ndarray, down: np.ndarray, running: np.ndarray
) -> np.ndarray:
    """Whose reasons to give: the model that fired or, for "keep", the one that came nearer."""
    leans_up = (sign > 0) | ((sign == 0) & (up >= down))
    return np.select([~running, leans_up], ["start", "up"], "down")
