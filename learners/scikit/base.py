"""What the learners share as scikit-learn estimators."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from learners.estimators.linear import require_both_outcomes
from learners.estimators.one_thread import on_one_thread
from learners.estimators.weighting import CostRatio, Weighting
from learners.training.cases import Cases, Findings
from learners.training.scorer import Scorer


def probabilities(log_odds: np.ndarray) -> np.ndarray:
    """Cases × (non-event, event), as `predict_proba` gives them."""
    return expit(np.column_stack([-log_odds, log_odds]))


class CostSensitiveClassifier(ClassifierMixin, BaseEstimator):
    """Two classes, the second of `classes_` being the event. `scorer_` is what a study would store."""

    cost_ratio: CostRatio

    def _learn(self, cases: Cases) -> Scorer:
        raise NotImplementedError

    @on_one_thread()
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        cases = self._cases(X, y, sample_weight)
        self.cost_ratio_ = self._ratio(cases)
        self.scorer_ = self._learn(cases)
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self._margin(X)

    def predict(self, X: ArrayLike) -> np.ndarray:
        acts = self.decision_function(X) >= 0
        return self.classes_[acts.astype(int)]

    def _margin(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return self.scorer_.margin(self._findings(self._table(X, reset=False)))

    def _findings(self, table: pd.DataFrame) -> Findings:
        return Findings(table)

    def _cases(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Cases:
        """The checked input. Sets `classes_`."""
        table = self._table(X, reset=True)
        y = column_or_1d(y, warn=True)
        check_consistent_length(table, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(np.asarray(y), return_inverse=True)
        if len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported: an event and its absence.")
        event = codes == 1
        weight = _check_sample_weight(sample_weight, event, dtype=np.float64, ensure_non_negative=True)
        require_both_outcomes(event[weight > 0])
        return Cases(
            table=table,
            variables=tuple(table),
            y=event,
            patient=np.arange(len(event)),
            weight=weight,
            are_counts=True,
        )

    def _ratio(self, cases: Cases) -> float:
        is_number = not isinstance(self.cost_ratio, str) and 0 < self.cost_ratio < np.inf
        if not (is_number or self.cost_ratio == "balanced"):
            raise ValueError(f'cost_ratio must be a positive number or "balanced", not {self.cost_ratio!r}.')
        totals = np.bincount(cases.y, cases.weights, 2)
        return float(Weighting(self.cost_ratio).of_classes(totals)[1])

    def _table(self, X: ArrayLike, *, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame) and not X.empty:
            table = validate_data(self, X, reset=reset, skip_check_array=True).infer_objects()
        else:
            table = pd.DataFrame(validate_data(self, X, reset=reset, ensure_all_finite="allow-nan"))
        return table.set_axis(self._names(), axis=1)

    def _names(self) -> list[str]:
        return list(getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)]))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags
