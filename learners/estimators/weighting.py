"""How much each case counts in training, given what a missed event costs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

CostRatio = float | Literal["balanced"]


@dataclass(frozen=True)
class Weighting:
    """An event counts `ratio` times as much as a non-event; "balanced" gives both classes the same total.

    With `keeps_total`, the weights are then scaled so that all cases together weigh what they did.

    >>> Weighting(3.0).of_cases(np.array([True, False]), np.ones(2)).tolist()
    [3.0, 1.0]
    >>> Weighting(3.0, keeps_total=True).of_cases(np.array([True, False]), np.ones(2)).tolist()
    [1.5, 0.5]
    """

    ratio: CostRatio = 1.0
    keeps_total: bool = False

    def of_classes(self, totals: np.ndarray) -> np.ndarray:
        """The weights of (a non-event, an event), given their totals on the last axis."""
        weights = np.ones(totals.shape)
        if self.ratio == "balanced":
            np.divide(totals[..., 0], totals[..., 1], out=weights[..., 1], where=totals.min(-1) > 0)
        else:
            weights[..., 1] = self.ratio
        if not self.keeps_total:
            return weights
        total_before = totals.sum(-1, keepdims=True)
        total_after = (weights * totals).sum(-1, keepdims=True)
        return weights * total_before / np.where(total_after > 0, total_after, 1)

    def of_cases(self, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
        by_class = self.of_classes(np.bincount(y, weight, 2))
        return weight * by_class[y.astype(np.intp)]
