"""Cut-offs that a clinician would have chosen: 65, not 64.83."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from math import floor

import numpy as np

STRETCHES = 16
MOST_TICKS = 20
# The tails are cut more finely, as that is where clinical limits lie.
_SHARES = np.r_[0.01, 0.03, np.linspace(0.06, 0.94, STRETCHES - 3), 0.97, 0.99]


def round_cutoffs(values: np.ndarray) -> np.ndarray:
    """Ascending cut-offs that each divide the values differently.

    They are the roundest number in each stretch between quantiles, and the ticks of a ruler laid along them.

    >>> round_cutoffs(np.array([48.0, 53.0, 67.0, np.nan])).tolist()
    [50.0, 60.0]
    """
    known = np.sort(values[np.isfinite(values)])
    distinct, counts = np.unique(known, return_counts=True)
    edges = distinct
    if len(distinct) > STRETCHES + 1:
        quantiles = known[(_SHARES * (len(known) - 1)).round().astype(int)]
        places = np.searchsorted(distinct, quantiles)
        # A value that very many cases share, such as a count of zero, is cut off from its neighbours.
        heavy = np.flatnonzero(counts > 0.15 * len(known))
        edges = distinct[np.unique(np.r_[places, heavy - 1, heavy + 1].clip(0, len(distinct) - 1))]
    cutoffs = [roundest(low, high) for low, high in pairwise(edges.tolist())]
    if cutoffs:
        cutoffs += _ticks(float(edges[0]), float(edges[-1]))
    values_below = np.searchsorted(distinct, cutoffs)
    first_of_each_split = np.unique(values_below, return_index=True)[1]
    return np.array(cutoffs)[first_of_each_split]


def roundest(low: float, high: float) -> float:
    """The roundest number above `low` and at most `high`."""
    step, multiples = next((step, found) for step, found in _multiples(low, high) if found)
    return float(multiples[(len(multiples) - 1) // 2] * step)


def _ticks(low: float, high: float) -> list[float]:
    pairs = pairwise(_multiples(low, high))
    step, multiples = next(coarser for coarser, (_, finer) in pairs if len(finer) > MOST_TICKS)
    return [tick for multiple in multiples if low < (tick := float(multiple * step))]


def _multiples(low: float, high: float) -> Iterator[tuple[Decimal, range]]:
    """Ever finer steps (100, 50, 10, 5…), each with its multiples above `low` and at most `high`."""
    bottom = Decimal(repr(low))
    top = Decimal(repr(high))
    power = Decimal(10) ** (max(abs(bottom), abs(top)).adjusted() + 1)
    while True:
        for step in (power, power / 2):
            yield step, range(floor(bottom / step) + 1, floor(top / step) + 1)
        power /= 10
