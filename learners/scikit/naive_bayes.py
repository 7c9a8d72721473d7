"""Naive Bayes for mixed types and missing values, as a scikit-learn estimator."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logit

from learners.catalogue.bayes.learner import NaiveBayesLearner
from learners.estimators.weighting import CostRatio
from learners.scikit.base import CostSensitiveClassifier, probabilities
from learners.training.cases import Cases
from learners.training.scorer import Scorer
from learners.training.settings import Settings


class NaiveBayes(CostSensitiveClassifier):
    """Takes numbers, and a DataFrame's categories. Missing values and unknown levels add no evidence.

    With `cost_method="threshold"`, numbers are cut at quantiles, rare levels are pooled, and `predict`
    acts at a probability of 1 / (1 + `cost_ratio`). With "reweight", an event counts `cost_ratio` times,
    the arithmetic is Weka's, and `predict` acts at 0.5. A `threshold` overrules either. The probabilities
    are not calibrated; `learners.evaluate` calibrates them, as `CalibratedClassifierCV` would.

    >>> NaiveBayes().fit([[1.0], [2.0], [8.0], [9.0]], [0, 0, 1, 1]).predict([[0.0], [7.0]]).tolist()
    [0, 1]
    """

    def __init__(
        self,
        cost_ratio: CostRatio = 1.0,
        cost_method: Literal["threshold", "reweight"] = "threshold",
        threshold: float | None = None,
    ):
        self.cost_ratio = cost_ratio
        self.cost_method = cost_method
        self.threshold = threshold

    def _learn(self, cases: Cases) -> Scorer:
        if self.cost_method not in ("threshold", "reweight"):
            raise ValueError(f'cost_method must be "threshold" or "reweight", not {self.cost_method!r}.')
        if self.threshold is not None and not 0 < self.threshold < 1:
            raise ValueError(f"threshold must lie between 0 and 1, not {self.threshold!r}.")
        settings = Settings(
            cost_method=self.cost_method, cost_ratio=self.cost_ratio_, threshold=self.threshold
        )
        self.threshold_ = settings.decision_threshold(prevalence=float(cases.y.mean()))
        return NaiveBayesLearner().fit(cases, settings)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """How far the log-odds lie above the threshold's."""
        return self._margin(X) - logit(self.threshold_)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return probabilities(self._margin(X))
