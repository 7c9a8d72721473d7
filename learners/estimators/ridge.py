"""A logistic model on some of a design's columns, whose weights have independent priors around zero."""

import numpy as np
from scipy.linalg import cho_solve

from learners.estimators.likelihood import Quadratic
from learners.estimators.linear import upper_factor


class RidgeSolution:
    """The likeliest coefficients, given one quadratic. The intercept is free, and other columns stay at 0."""

    def __init__(self, quadratic: Quadratic, columns: np.ndarray, variances: np.ndarray):
        free = np.append(-1, columns)
        precision = quadratic.hessian[free][:, free]
        precision[np.diag_indices(len(free))] += np.append(0, 1 / variances)
        factor = upper_factor(precision)
        self.mode = np.zeros(len(quadratic.point))
        self.mode[free] = cho_solve((factor, False), quadratic.linear[free], check_finite=False)
        self.last_standard_error = float(1 / factor[-1, -1])  # of the weight of the last of the `columns`
