"""What training would take, reckoned beforehand from the size of a study."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from kb import limits
from learners.estimators.columns import is_ordered
from learners.estimators.encoding import MOST_LEVELS
from learners.training.cases import Cases

# On one ordinary core. `benchmarks/growth.py` sets the estimates beside what it measures.
SECONDS_FOR_A_CELL = 3e-9  # in a pass over a matrix
SECONDS_FOR_A_PRODUCT = 2e-11  # inside a product or factorisation of matrices
CENSORED_SLOWER = 2  # times; see the benchmark of follow-up


@dataclass(frozen=True)
class Size:
    cases: int
    numbers: int
    categories: int
    levels: int  # of all the categories, as far as each gets a column
    pieces: int  # of advice
    folds: int
    repeats: int
    is_censored: bool = False  # some cases were not followed long enough

    @classmethod
    def of(cls, cases: Cases, folds: int, repeats: int) -> Self:
        columns = [cases.table[name] for name in cases.variables]
        levels = [_levels(column) for column in columns if not is_ordered(column)]
        numbers = len(columns) - len(levels)
        pieces = len(cases.advice)
        is_censored = not cases.known.all()
        return cls(len(cases), numbers, len(levels), sum(levels), pieces, folds, repeats, is_censored)

    @property
    def variables(self) -> int:
        return self.numbers + self.categories

    @property
    def shared_seconds(self) -> float:
        """For reading the cells and working out the figures, whichever the learner."""
        return 0.2 + 100 * SECONDS_FOR_A_CELL * self.cases * (self.variables + self.pieces / 4)

    @property
    def shared_bytes(self) -> float:
        """For the table and the held-out scores, whichever the learner."""
        return self.cases * (400 + 30 * self.variables + 10 * self.pieces + 30 * self.repeats)


def _levels(column: pd.Series) -> int:
    is_category = isinstance(column.dtype, pd.CategoricalDtype)
    return min(len(column.dtype.categories) if is_category else column.nunique(), MOST_LEVELS) + 1


@dataclass(frozen=True)
class Demands:
    seconds: float
    bytes: float

    @property
    def are_met(self) -> bool:
        return self.seconds <= limits.RUN_HOURS * 3600 and self.bytes <= limits.RUN_BYTES

    @property
    def excess(self) -> str:
        if self.bytes > limits.RUN_BYTES:
            most = limits.RUN_BYTES / 2**30
            return f"about {self.bytes / 2**30:,.0f} GiB of memory, and a run may take {most:.0f} GiB"
        return f"about {self.seconds / 3600:,.0f} hours, and a run may take {limits.RUN_HOURS}"
