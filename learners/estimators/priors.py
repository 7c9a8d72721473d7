"""What the additive learner expects of its weights before it has seen a case.

    variables' weights ~ N(0, τ² B)
    advice's weights   ~ N(trust · m,  diag((doubt · m)² + τ² · own) + shared² · m mᵀ)

m holds the stated log odds ratios, and `own` is 1 for a piece that has a column of its own.
τ runs over SPREADS, and (trust, doubt, shared) over the stances.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

SPREADS = (0.07, 0.2, 0.5, 1.2)


@dataclass(frozen=True)
class Stance:
    """One way to take the advice."""

    probability: float  # before any case is seen
    trust: float  # the share of its stated size that a piece is expected to have
    doubt: float  # how far one piece may be from that, as a share of its stated size
    shared: float  # how far all pieces together may be


STANCES = (
    Stance(probability=0.6, trust=0.9, doubt=0.3, shared=0.4),  # about right
    Stance(probability=0.25, trust=0.9, doubt=0.9, shared=0.4),  # right on the whole, but not every piece
    Stance(probability=0.15, trust=0.0, doubt=0.0, shared=0.0),  # ignored
)


@dataclass(frozen=True)
class Prior:
    covariance: np.ndarray  # B, over the variables' columns
    stated: np.ndarray  # m, for each piece of advice
    column: np.ndarray  # the column on which each piece acts: its own, or a variable's
    stances: tuple[Stance, ...] = STANCES
    spreads: tuple[float, ...] = SPREADS

    @cached_property
    def root(self) -> np.ndarray:
        return np.linalg.cholesky(self.covariance)

    @cached_property
    def grid(self) -> "Grid":
        stances = self.stances if len(self.stated) else self.stances[-1:]
        own = self.column >= len(self.covariance)
        pairs = [(stance, place) for stance in stances for place in range(len(self.spreads))]
        covariances = [
            np.diag((stance.doubt * self.stated) ** 2 + own * self.spreads[place] ** 2)
            + stance.shared**2 * np.outer(self.stated, self.stated)
            for stance, place in pairs
        ]
        return Grid(
            spread=np.array([place for _, place in pairs]),
            log_probability=np.log([stance.probability for stance, _ in pairs]),
            believes=np.array([stance.trust > 0 for stance, _ in pairs]),
            mean=np.array([stance.trust * self.stated for stance, _ in pairs]),
            covariance=np.array(covariances),
        )

    def without_advice(self) -> "Prior":
        return replace(self, stated=self.stated[:0], column=self.column[:0])


@dataclass(frozen=True)
class Grid:
    """Each stance with each spread. Every array has these on its first axis."""

    spread: np.ndarray  # the place among the spreads
    log_probability: np.ndarray
    believes: np.ndarray
    mean: np.ndarray  # of the advice's weights
    covariance: np.ndarray
