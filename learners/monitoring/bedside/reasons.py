"""Why a model answered as it did, and what the knowledge base expects of the answer."""

from typing import Any

import numpy as np
import pandas as pd

from kb.dictionary import Dictionary
from kb.effects import Reasoner
from learners.metrics.estimates import Report, number
from learners.monitoring.state.findings import meaning, plain_label
from learners.monitoring.state.variables import StateSpec
from learners.training.model import Model

MOST_REASONS = 5
_TRUTHS = {1: "holds", 0: "does not hold", -1: "cannot be told"}


def plain(value: Any) -> float | str | None:
    """A cell of the state as JSON holds it."""
    return None if pd.isna(value) else value if isinstance(value, str) else number(value)


def reasons(model: Model, state: pd.DataFrame, way: str, against: str) -> list[list[Report]]:
    """For each state, the findings that move the model most. A positive `pull` speaks for `way`."""
    explanation, truths = model.explain(state), model.truths(state).to_numpy()
    pulls = np.hstack([explanation.variables, explanation.rules])
    values = state[list(model.variables)].to_numpy(object)
    names, variables, found = [*model.variables, *model.rules], len(model.variables), []
    for row, pull in enumerate(pulls):
        listed = []
        for at in np.argsort(-np.abs(pull), kind="stable")[: min(MOST_REASONS, np.count_nonzero(pull))]:
            finding = (
                _finding(names[at], plain(values[row, at]), model.dictionary)
                if at < variables
                else _rule(names[at], int(truths[row, at - variables]))
            )
            towards = way if pull[at] > 0 else against
            side = f"against {way}" if towards == f"not {way}" else f"for {towards}"
            words = f"{finding['words']}: speaks {side}."
            listed.append(finding | {"pull": float(pull[at]), "towards": towards, "words": words})
        found.append(listed)
    return found


def _finding(name: str, value: float | str | None, dictionary: Dictionary) -> Report:
    label, unit = dictionary[name].label or name, dictionary[name].unit
    shown = (
        "not known" if value is None else value if isinstance(value, str) else f"{value:.3g} {unit}".strip()
    )
    words = f"{label} is {shown}"
    if coded := meaning(name, value, dictionary):
        words = f"{plain_label(name, dictionary)} ({coded})"
    return {"name": name, "label": label, "value": value, "unit": unit, "is_rule": False, "words": words}


def _rule(name: str, truth: int) -> Report:
    words = f'The advice "{name}" {_TRUTHS[truth]}'
    return {"name": name, "label": name, "value": _TRUTHS[truth], "unit": "", "is_rule": True, "words": words}


def leading_way(sign: Any, up: Any, down: Any, running: Any) -> np.ndarray:
    """Whose reasons to give: the model that fired or, for "keep", the one that came nearer."""
    return np.where((sign > 0) | ((sign == 0) & ((up >= down) | ~running)), "up", "down")


def described(judged: pd.DataFrame, spec: StateSpec, reasoner: Reasoner | None) -> list[Report]:
    """Effects as plain data; with their proofs if the reasoner is given."""
    found = []
    for effect in judged.to_dict("records"):
        name = effect["name"]
        entry = {"vital": name, "label": spec.dictionary[name].label if name in spec.dictionary else name}
        entry |= {key: effect[key] for key in ("direction", "rule", "conflict")}
        entry |= {key: number(effect[key]) for key in ("value", "low", "high")}
        found.append(entry | ({"proof": reasoner.proof(effect).to_data()} if reasoner else {}))
    return found
