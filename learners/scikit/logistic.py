from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from learners.catalogue.logistic import LogisticSolver
from learners.estimators.weighting import CostRatio
from learners.scikit.base import probabilities
from learners.scikit.matrix import MatrixClassifier
from learners.training.cases import Cases
from learners.training.scorer import Scorer


class AdvisedLogistic(MatrixClassifier):
    """Ridge logistic regression whose advised coefficients keep the direction that a physician stated.

    `signs` gives +1 (raises the risk), -1 (lowers it) or 0 (no advice): one for each column, or a mapping
    from column names. The data can shrink wrong advice to nothing, but never turn it round.

    >>> AdvisedLogistic(signs=[1, 0]).fit([[1, 0], [0, 1]], [0, 1]).coef_.round(2).tolist()
    [[0.0, 0.44]]
    """

    def __init__(
        self,
        C: float = 1.0,
        cost_ratio: CostRatio = 1.0,
        signs: Sequence[int] | Mapping[str, int] | None = None,
    ):
        self.C = C
        self.cost_ratio = cost_ratio
        self.signs = signs

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return probabilities(self._margin(X))

    def _learn(self, cases: Cases) -> Scorer:
        return self._solve(cases, LogisticSolver(), "linear", self._signs_by_name())

    def _signs_by_name(self) -> dict[str, int]:
        if self.signs is None:
            return {}
        if isinstance(self.signs, Mapping):
            stated = dict(self.signs)
        elif len(self.signs) == self.n_features_in_:
            stated = dict(zip(self._names(), self.signs, strict=True))
        else:
            raise ValueError(f"signs has {len(self.signs)} entries for {self.n_features_in_} columns.")
        if not set(stated.values()) <= {-1, 0, 1}:
            raise ValueError("signs may hold only -1, 0 and +1.")
        return stated
