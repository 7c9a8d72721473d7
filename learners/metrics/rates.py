"""Rates, and paired differences of rates."""

import numpy as np
from scipy.special import betainc, betaincinv, ndtri

from learners.metrics.estimates import TAIL, Difference, Estimate, Flags
from learners.metrics.patients import Patients


class Rate(Estimate):
    """`count` cases out `of` so many."""

    count: int
    of: int


class RateDifference(Difference):
    """Of so many cases, those for which something newly holds, and those for which it no longer does."""

    gained: int
    lost: int
    of: int


def exact_rate(count: int, of: int, effective: float | None = None) -> Rate:
    """A proportion with its Clopper-Pearson interval, as wide as if it came from `effective` cases.

    >>> round(exact_rate(10, 10).low, 2)
    0.69
    """
    if of == 0:
        return Rate(value=None, low=None, high=None, count=0, of=0)
    scale = 1 if effective is None else effective / of
    hits = count * scale
    misses = (of - count) * scale
    return Rate(
        value=count / of,
        low=betaincinv(hits, misses + 1, TAIL) if hits else 0,
        high=betaincinv(hits + 1, misses, 1 - TAIL) if misses else 1,
        count=int(count),
        of=int(of),
    )


def rate(hit: Flags, cases: Flags, patients: Patients) -> Rate:
    """The share of `cases` for which `hit` holds."""
    count = int(np.count_nonzero(hit & cases))
    of = int(np.count_nonzero(cases))
    return exact_rate(count, of, patients.effective_size(hit, cases))


def rate_difference(before: Flags, after: Flags, cases: Flags, patients: Patients) -> RateDifference:
    """How much more often `after` holds than `before`, on the same `cases`.

    The interval is Bonett and Price's, which stays open when few cases or none differ. The p-value is
    McNemar's exact one, two-sided. Both count only as many cases as the patients are worth.
    """
    of = int(np.count_nonzero(cases))
    if of == 0:
        return RateDifference(value=None, low=None, high=None, p_value=None, gained=0, lost=0, of=0)
    gained = int(np.count_nonzero(cases & after & ~before))
    lost = int(np.count_nonzero(cases & before & ~after))
    size = patients.effective_size(np.subtract(after, before, dtype=float), cases)
    up = gained * size / of
    down = lost * size / of
    low, high = _bonett_price(up, down, size)
    return RateDifference(
        value=(gained - lost) / of,
        low=low,
        high=high,
        p_value=_mcnemar(up, down),
        gained=gained,
        lost=lost,
        of=of,
    )


def _bonett_price(up: float, down: float, size: float) -> tuple[float, float]:
    share_up = (up + 1) / (size + 2)
    share_down = (down + 1) / (size + 2)
    centre = share_up - share_down
    reach = ndtri(1 - TAIL) * np.sqrt((share_up + share_down - centre**2) / (size + 2))
    return max(centre - reach, -1), min(centre + reach, 1)


def _mcnemar(up: float, down: float) -> float:
    if up == down:
        return 1.0
    one_tail = float(betainc(max(up, down), min(up, down) + 1, 0.5))
    return min(1.0, 2 * one_tail)
