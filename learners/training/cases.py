"""What a learner sees: typed variables, the value of each piece of advice, outcomes and patients."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kb.dictionary import Dictionary
from learners.estimators.columns import Coded
from learners.metrics.follow_up import FollowUp
from learners.metrics.patients import Patients
from learners.training.advice import Piece, sides


@dataclass(frozen=True)
class Findings:
    """What is known of some cases before their outcomes are: all that a model scores them from."""

    table: pd.DataFrame  # typed; it may hold more columns than a model reads
    advice: tuple[np.ndarray, ...] = ()  # `Piece.values`, for each piece

    def __len__(self) -> int:
        return len(self.table)

    def at(self, rows: np.ndarray) -> "Findings":
        return Findings(self.table.iloc[rows], tuple(values[rows] for values in self.advice))


@dataclass(frozen=True, kw_only=True)
class Cases:
    """Cases to learn from, in either kind of study. Every array follows the rows of `table`."""

    table: pd.DataFrame  # typed; it may hold more columns than `variables`
    variables: tuple[str, ...]
    y: np.ndarray  # bool; with follow-up, its `event`
    patient: np.ndarray  # codes from `kb.patients.patient_codes`; a case on its own is its own patient
    advice: tuple[Piece, ...] = ()
    advice_values: tuple[np.ndarray, ...] = ()  # `Piece.values`, for each piece
    weight: np.ndarray | None = None
    are_counts: bool = False  # a weight of 3 stands for three cases, and not for one that matters more
    dictionary: Dictionary = field(default_factory=dict)
    follow_up: FollowUp | None = None
    codings: Mapping[str, Coded] = field(default_factory=dict)  # of the variables, if they are at hand

    def __len__(self) -> int:
        return len(self.y)

    @property
    def findings(self) -> Findings:
        return Findings(self.table, self.advice_values)

    @property
    def weights(self) -> np.ndarray:
        return np.ones(len(self)) if self.weight is None else self.weight

    @property
    def known(self) -> np.ndarray:
        """Which cases were followed long enough for `y` to be their outcome."""
        return self.follow_up.known if self.follow_up else np.ones(len(self), bool)

    @cached_property
    def as_patients(self) -> Patients:
        """What the metrics need to allow for repeated patients and for censoring."""
        return Patients(self.patient, len(self), self.follow_up)

    @property
    def event_rate(self) -> float:
        return self.follow_up.risk if self.follow_up else float(self.y.mean())

    @cached_property
    def truths(self) -> np.ndarray:
        """Cases × pieces: the side of each piece that each case is on, as `advice.sides` gives it."""
        columns = [sides(*pair) for pair in zip(self.advice, self.advice_values, strict=True)]
        return np.array(columns, np.int8).reshape(len(self.advice), len(self)).T

    @property
    def rules(self) -> dict[str, str]:
        return {piece.name: piece.text for piece in self.advice}

    @property
    def directions(self) -> tuple[int, ...]:
        return tuple(piece.direction for piece in self.advice)

    @cached_property
    def columns(self) -> dict[str, pd.Series]:
        """The variables' columns. To take one from a table costs more than most uses of it."""
        return {name: self.table[name] for name in self.variables}

    def coded(self, name: str) -> Coded:
        return self.codings.get(name) or Coded.of(self.columns[name])

    def at(self, rows: np.ndarray) -> "Cases":
        return Cases(
            table=self.table[list(self.variables)].iloc[rows],
            variables=self.variables,
            y=self.y[rows],
            patient=self.patient[rows],
            advice=self.advice,
            advice_values=tuple(values[rows] for values in self.advice_values),
            weight=None if self.weight is None else self.weight[rows],
            are_counts=self.are_counts,
            dictionary=self.dictionary,
            follow_up=self.follow_up.at(rows) if self.follow_up else None,
            codings={name: Coded(one.values, one.codes[rows]) for name, one in self.codings.items()},
        )

    def keeping(self, variables: bool, advice: bool) -> "Cases":
        """The same cases with or without their variables, and with or without their advice."""
        kept = self if variables else replace(self, variables=())
        return kept if advice else replace(kept, advice=(), advice_values=())

    def without_piece(self, place: int) -> "Cases":
        advice = self.advice[:place] + self.advice[place + 1 :]
        values = self.advice_values[:place] + self.advice_values[place + 1 :]
        return replace(self, advice=advice, advice_values=values)
