"""What a blind comparison of the model with an expert needs of each kind of study."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, NamedTuple

import pandas as pd

from ableapp.studies.parts.base import F, S
from ableapp.studies.results import HeldOutCases, Results


class LabelWords(NamedTuple):
    as_answer: str  # "Raise"
    as_outcome: str  # "Raised"


@dataclass(frozen=True)
class BlindQuestion:
    title: str
    ask: str
    hint: str
    labels: dict[str, LabelWords]


class Finding(NamedTuple):
    name: str
    value: str


class BlindPart(ABC, Generic[F, S]):
    @abstractmethod
    def questions(self, results: Results[F, S]) -> dict[str, BlindQuestion]:
        """By a short name."""

    @abstractmethod
    def answers(self, held_out: HeldOutCases[F, S], question: str) -> pd.DataFrame:
        """By key: the `case` and `patient`, and the labels `model` and `actual`."""

    @abstractmethod
    def seen(self, held_out: HeldOutCases[F, S], question: str, key: int) -> list[Finding]:
        """Everything that the model was given, and nothing else."""
