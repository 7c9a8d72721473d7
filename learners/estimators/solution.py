"""What a solver returns, and takes as the start of a similar problem."""

from dataclasses import dataclass

import numpy as np

from learners.estimators.kernel import KernelFit
from learners.estimators.linear import LinearFit


@dataclass(frozen=True)
class Solution:
    fit: LinearFit | KernelFit
    curvature: np.ndarray | None = None  # of the logistic loss near the fit, for each unit of weight
    silenced: tuple[int, ...] = ()  # advised columns that the SVM left out

    @property
    def linear(self) -> LinearFit:
        assert isinstance(self.fit, LinearFit)
        return self.fit
