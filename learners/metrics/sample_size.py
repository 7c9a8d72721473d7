"""Are there enough patients to develop a model? Riley's three criteria for a binary outcome."""

from collections.abc import Mapping
from math import ceil, exp, log, sqrt

import numpy as np
import pandas as pd
from scipy.special import log_expit, ndtri, roots_hermitenorm

from kb.frozen import Result
from learners.metrics.follow_up import FollowUp
from learners.metrics.groups import is_measured
from learners.metrics.patients import Patients

SHRINKAGE = 0.9
OPTIMISM = 0.05
RISK_MARGIN = 0.05
# An AUC measured on few cases may be 0.5 or 1 by luck, which would ask for endless patients or hardly any.
PLAUSIBLE_AUC = (0.6, 0.9)


class RileyCriteria(Result):
    """The patients needed for little `shrinkage`, little `optimism` in R², and a precise `overall_risk`."""

    shrinkage: int
    optimism: int
    overall_risk: int


class SampleSize(Result):
    patients: int
    needed: int
    enough: bool
    criteria: RileyCriteria
    parameters: int
    events_per_parameter: float | None
    assumed_auc: float
    r_squared: float


def count_parameters(table: Mapping[str, pd.Series]) -> int:
    """One for each number that varies, and one for each level of a category beyond its first."""
    distinct = {name: max(table[name].nunique() - 1, 0) for name in table}
    return sum(min(count, 1) if is_measured(table[name]) else count for name, count in distinct.items())


def worth_of_a_case(follow_up: FollowUp | None) -> float:
    """What censoring leaves of a case's information on the risk by the horizon, from 0 to 1."""
    if not (follow_up and follow_up.censoring):
        return 1
    everyone = np.ones(len(follow_up.time), bool)
    return Patients(None, len(everyone), follow_up).effective_size(follow_up.event, everyone) / len(everyone)


def sample_size(
    patients: int, event_rate: float, parameters: int, auc: float | None, worth: float = 1
) -> SampleSize | None:
    """The patients `needed` for a model as strong as `auc`. None unless both outcomes occur.

    With censoring, a patient is `worth` less than one whose outcome is sure to be known.
    """
    if auc is None or not 0 < event_rate < 1:
        return None
    assumed = float(np.clip(auc, *PLAUSIBLE_AUC))
    r_squared = cox_snell(assumed, event_rate)
    if_all_known = riley_criteria(event_rate, parameters, r_squared)
    criteria = RileyCriteria(**{name: ceil(count / worth) for name, count in if_all_known})
    needed = max(criteria.shrinkage, criteria.optimism, criteria.overall_risk)
    return SampleSize(
        patients=patients,
        needed=needed,
        enough=patients >= needed,
        criteria=criteria,
        parameters=parameters,
        events_per_parameter=worth * patients * event_rate / parameters if parameters else None,
        assumed_auc=assumed,
        r_squared=r_squared,
    )


def riley_criteria(event_rate: float, parameters: int, r_squared: float) -> RileyCriteria:
    def for_shrinkage(factor: float) -> int:
        return ceil(parameters / ((factor - 1) * log(1 - r_squared / factor)))

    highest = 1 - exp(-2 * _entropy(event_rate))
    return RileyCriteria(
        shrinkage=for_shrinkage(SHRINKAGE),
        optimism=for_shrinkage(r_squared / (r_squared + OPTIMISM * highest)),
        overall_risk=ceil((1.96 / RISK_MARGIN) ** 2 * event_rate * (1 - event_rate)),
    )


def cox_snell(auc: float, event_rate: float) -> float:
    """The R² of a model with this AUC, if its log-odds are normal with one spread in both outcomes."""
    nodes, weights = roots_hermitenorm(40)
    distance = sqrt(2) * ndtri(auc)
    evidence = distance**2 / 2 + distance * nodes
    prior = log(event_rate / (1 - event_rate))
    fit = event_rate * log_expit(evidence + prior) + (1 - event_rate) * log_expit(evidence - prior)
    return 1 - exp(-2 * (_entropy(event_rate) + fit @ weights / weights.sum()))


def _entropy(rate: float) -> float:
    return -rate * log(rate) - (1 - rate) * log(1 - rate)
