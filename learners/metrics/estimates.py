"""A figure with its 95% interval, and the arrays from which figures are worked out."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from kb.frozen import Result

Flags = NDArray[np.bool_]
Floats = NDArray[np.floating]
Codes = NDArray[np.integer]

TAIL = 0.025  # left outside each end of a 95% interval


class Estimate(Result):
    """A figure and the ends of its 95% interval. Each is None where it is undefined or infinite."""

    value: float | None
    low: float | None
    high: float | None

    def lies_above(self, bound: float) -> bool:
        """Whether the whole interval does."""
        return self.low is not None and self.low > bound

    def lies_below(self, bound: float) -> bool:
        """Whether the whole interval does."""
        return self.high is not None and self.high < bound


class Difference(Estimate):
    """One figure minus another on the same cases, with a two-sided test."""

    p_value: float | None


def number(value: float | None) -> float | None:
    """JSON has no NaN or infinity."""
    return None if value is None or not np.isfinite(value) else float(value)


def estimate(value: float | None = None, low: float | None = None, high: float | None = None) -> Estimate:
    return Estimate(value=number(value), low=number(low), high=number(high))


def margin(variance: float, patients: int) -> float:
    """Half the width of a 95% interval; NaN for a single patient, who shows nothing of how patients vary."""
    return float(stdtrit(patients - 1, 1 - TAIL) * np.sqrt(variance)) if patients > 1 else np.nan


def symmetric(
    value: float, variance: float, patients: int, bounds: tuple[float, float] = (-np.inf, np.inf)
) -> Estimate:
    reach = margin(variance, patients)
    low, high = np.clip([value - reach, value + reach], *bounds)
    return estimate(value, low, high)


def difference_of_shares(value: float, variance: float, patients: int) -> Difference:
    """A difference that lies between -1 and 1, with its t-test."""
    interval = symmetric(value, variance, patients, (-1, 1))
    return Difference(**dict(interval), p_value=_two_sided_p(value, variance, patients))


def _two_sided_p(value: float, variance: float, patients: int) -> float | None:
    if patients < 2 or variance <= 0:
        return None
    return float(2 * stdtr(patients - 1, -abs(value) / np.sqrt(variance)))
