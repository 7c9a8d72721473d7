"""A drug whose changes plainly follow another vital sign than mean pressure, unknown to the study.

Its models then see that sign too, and it is pooled only with drugs that follow the same.
The training stays alone decide.
"""

import numpy as np

from learners.metrics.ranking import Ranking, area
from learners.monitoring.learning.examples import Examples

_USUALLY_KNOWN = 0.8  # of the drug's changes
_PLAIN_AUC = 0.75
_PLAIN_LEAD = 0.1  # in AUC
_STANDARD_ERRORS = 3


def followed_signs(examples: Examples, train: np.ndarray) -> dict[str, str]:
    """By drug. There are none without the titration state."""
    unstated = [
        drug for drug in examples.spec.titrated_to if drug not in examples.definition.task.titrated_to
    ]
    return {drug: sign for drug in unstated if (sign := _followed_sign(examples, drug, train))}


def _followed_sign(examples: Examples, drug: str, train: np.ndarray) -> str | None:
    moves = examples.moves[drug]
    rows = moves.titrated & train
    went_up = moves.sign[rows] > 0
    if went_up.all() or not went_up.any():
        return None
    state = examples.state[rows]
    areas = {vital: _separation(went_up, state[vital].to_numpy()) for vital in examples.spec.possible_signs}
    best = max(areas, key=areas.__getitem__)
    lead = areas[best] - areas.get(examples.spec.titrated_to[drug], 0.5)
    standard_error = np.sqrt((1 / went_up.sum() + 1 / (~went_up).sum()) / 12)  # of an AUC by chance
    is_plain = areas[best] >= _PLAIN_AUC and lead >= max(_PLAIN_LEAD, _STANDARD_ERRORS * standard_error)
    return best if is_plain else None


def _separation(went_up: np.ndarray, values: np.ndarray) -> float:
    """The AUC of a vital sign alone, whichever way it points."""
    known = ~np.isnan(values)
    found = area(Ranking(went_up[known], values[known])) if known.mean() >= _USUALLY_KNOWN else None
    return max(found.value, 1 - found.value) if found else 0.5
