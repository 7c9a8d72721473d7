"""What a learner sees: typed variables, outcomes, patients, and the truth of each rule."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kb.conditions import Condition
from kb.dictionary import Dictionary


@dataclass(frozen=True, kw_only=True)
class Cases:
    """Cases to learn from, in either kind of study. Every array follows the rows of `table`."""

    table: pd.DataFrame  # typed; it may hold more columns than `variables`
    variables: tuple[str, ...]
    y: np.ndarray  # bool
    patient: np.ndarray  # codes from `kb.patients.patient_codes`; a case on its own is its own patient
    truths: np.ndarray  # cases × rules, from `rule_truths`
    rules: dict[str, str] = field(default_factory=dict)  # name -> condition, in the order of `truths`
    directions: tuple[int, ...] = ()  # +1 where a rule raises the risk, -1 where it lowers it
    weight: np.ndarray | None = None
    dictionary: Dictionary = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.y)

    def weights_of(self, rows: np.ndarray) -> np.ndarray:
        return np.ones(len(rows)) if self.weight is None else self.weight[rows]


def rule_truths(table: pd.DataFrame, conditions: Iterable[str], dictionary: Dictionary) -> np.ndarray:
    """Cases × conditions: 1 where it holds, 0 where it does not, -1 where that is unknown."""
    columns = [Condition.parse(text).truth(table, dictionary) for text in conditions]
    return np.array(columns, np.int8).reshape(len(columns), len(table)).T
