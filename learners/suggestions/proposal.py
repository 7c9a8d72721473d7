"""What a search proposes, before it is judged on unseen cases and put into words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from learners.patterns.evidence import Sample

ProposalKind = Literal["exception", "added_condition", "moved_cutoff", "new_rule", "missed", "needless"]


# A rule's page and the model's each spend half, so that noise suggests anything in under 5% of studies.
ALPHA = 0.025


@dataclass(frozen=True)
class Proposal:
    """The masks cover the whole cohort, whichever rows the search was shown."""

    kind: ProposalKind
    when: str  # the whole condition
    change: str  # the part of it that is new
    sign: int  # +1 if it raises the risk
    holds: np.ndarray
    group: np.ndarray  # the cases that the suggestion is about
    others: np.ndarray  # and those with which they are compared
    p_value: float

    @property
    def refines_rule(self) -> bool:
        return self.kind in ("exception", "added_condition", "moved_cutoff")


class Round(NamedTuple):
    """One search's proposals, best first. `before` is what predicts the outcome without them."""

    tested: int
    proposals: list[Proposal]
    before: np.ndarray


# One search, of the rows that a mask shows it.
Propose = Callable[[Sample, np.ndarray], Round]
