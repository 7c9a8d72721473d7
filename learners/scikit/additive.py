"""The additive model as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit

from kb.errors import Refusal
from learners.catalogue.additive.learner import AdditiveLearner
from learners.definition.base import advice_problems
from learners.definition.parts import parse_part
from learners.definition.prediction import Advice
from learners.estimators.weighting import CostRatio
from learners.scikit.base import CostSensitiveClassifier, probabilities
from learners.training.advice import advice_values
from learners.training.cases import Cases, Findings
from learners.training.scorer import Scorer
from learners.training.settings import Settings


class AdvisedAdditive(CostSensitiveClassifier):
    """A Bayesian logistic model, additive in log-odds, that starts from a physician's advice.

    `advice` lists rules and trends with the keys of a study file's [[advice]]; a name is optional. They name
    a DataFrame's columns, or an array's as x0, x1 and so on. `predict` acts at a risk of 1 / (1 +
    `cost_ratio`). Missing values and categories need no preparation.

    >>> cases = pd.DataFrame({"bilirubin": [0.6, 1.1, 2.0, 3.5, 7.0, 14.0]})
    >>> advice = [{"trend": "bilirubin", "risk": "raises", "strength": "strong"}]
    >>> model = AdvisedAdditive(advice).fit(cases, [0, 0, 1, 0, 1, 1])
    >>> model.predict(pd.DataFrame({"bilirubin": [0.8, 12.0]})).tolist()
    [0, 1]
    """

    def __init__(
        self, advice: Sequence[Mapping[str, str | float]] | None = None, cost_ratio: CostRatio = 1.0
    ):
        self.advice = advice
        self.cost_ratio = cost_ratio

    def _learn(self, cases: Cases) -> Scorer:
        given = [
            parse_part(Advice, {"name": str(place), **entry}, f"advice.{place}")
            for place, entry in enumerate(self.advice or ())
        ]
        Refusal.raise_if_any(advice_problems(given))
        self.advice_ = tuple(one.piece(one.direction) for one in given if one.enabled)
        advised = replace(cases, advice=self.advice_, advice_values=self._findings(cases.table).advice)
        return AdditiveLearner().fit(advised, Settings())

    def _findings(self, table: pd.DataFrame) -> Findings:
        return Findings(table, advice_values(self.advice_, table, {}))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """How far the log-odds lie above the threshold's."""
        return self._margin(X) - logit(1 / (1 + self.cost_ratio_))

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return probabilities(self._margin(X))
