"""Advice as the learners hear it, in either kind of study."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kb.conditions import Condition
from kb.dictionary import Dictionary


@dataclass(frozen=True)
class Piece:
    """One piece of advice."""

    name: str
    text: str  # its condition
    direction: int = 1  # +1 where it raises the risk, -1 where it lowers it

    def values(self, table: pd.DataFrame, dictionary: Dictionary) -> np.ndarray:
        """For each case: 1 where the rule holds, 0 where it does not, -1 where that is unknown."""
        return Condition.parse(self.text).truth(table, dictionary)

    def columns(self, available: Iterable[str]) -> list[str]:
        return Condition.parse(self.text).columns(available)


def advice_values(
    advice: Iterable[Piece], table: pd.DataFrame, dictionary: Dictionary
) -> tuple[np.ndarray, ...]:
    return tuple(piece.values(table, dictionary) for piece in advice)
