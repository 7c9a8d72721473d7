"""A variable's columns in the additive model, and the effect that their weights make."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from learners.estimators.columns import Coded, as_levels
from learners.estimators.curves import Curve, Ranks
from learners.estimators.encoding import MOST_LEVELS

MOST_BENDS = 4
MOST_BENT_NUMBERS = 100  # with more numbers than this, each has a straight part alone
BEND_SPREAD = 0.5  # of a bend's weight, against the straight part's
BLANK_SIZE = 0.5  # of the column for a missing value, which shrinks its weight


@dataclass(frozen=True)
class LevelEffect:
    """A level that training never saw adds nothing."""

    heights: dict[str, float]
    if_missing: float = 0.0

    def at(self, column: pd.Series) -> np.ndarray:
        codes, levels = as_levels(column)
        return np.array([*(self.heights.get(level, 0.0) for level in levels), self.if_missing])[codes]


@dataclass(frozen=True)
class Term:
    """Every column is centred on the training cases, so that their average adds nothing."""

    by_code: np.ndarray  # columns × (the variable's distinct values, and then missing)
    spreads: np.ndarray  # of each column's weight in the prior, relative to the others

    def __len__(self) -> int:
        return len(self.by_code)


@dataclass(frozen=True)
class NumberTerm(Term):
    """The normal score of the rank, halved; smooth bends; and a column for blanks if training had any."""

    ranks: Ranks
    at_knots: np.ndarray  # columns × knots

    @classmethod
    def learn(cls, coded: Coded, counts: np.ndarray, allowed_bends: int) -> Self:
        ranks = Ranks.of(coded.values, counts[:-1])
        bends = min(allowed_bends, max(len(ranks.knots) - 2, 0))
        shapes = [ranks.normal_scores() / 2, *_bends(ranks)[:bends]]
        at_knots = np.column_stack([shapes, np.zeros(len(shapes))])
        at_knots = _with_blank_column(at_knots, counts, is_seen=np.ones(len(ranks.knots), bool))
        known = [np.interp(coded.values, ranks.knots, heights[:-1]) for heights in at_knots]
        spreads = np.ones(len(at_knots))
        spreads[1 : len(shapes)] = BEND_SPREAD
        return cls(np.column_stack([known, at_knots[:, -1]]), spreads, ranks, at_knots[:, :-1])

    def effect(self, weights: np.ndarray) -> Curve:
        return Curve(self.ranks.knots, weights @ self.at_knots, float(weights @ self.by_code[:, -1]))


@dataclass(frozen=True)
class CategoryTerm(Term):
    """A column for each of the commonest levels, one for the others, and one for any blanks."""

    levels: np.ndarray
    is_seen: np.ndarray

    @classmethod
    def learn(cls, coded: Coded, counts: np.ndarray) -> Self:
        known = counts[:-1]
        is_seen = known > 0
        commonest_first = np.argsort(np.argsort(-known, kind="stable"))
        column_of_level = np.minimum(commonest_first, MOST_LEVELS)
        indicators = np.unique(column_of_level[is_seen])[:, None] == column_of_level
        shares = indicators @ known / (known.sum() or 1)
        centred = (indicators - shares[:, None]) * is_seen / np.sqrt(2)
        by_code = _with_blank_column(np.column_stack([centred, np.zeros(len(centred))]), counts, is_seen)
        return cls(by_code, np.ones(len(by_code)), coded.values, is_seen)

    def effect(self, weights: np.ndarray) -> LevelEffect:
        heights = weights @ self.by_code
        by_level = zip(self.levels[self.is_seen], heights[:-1][self.is_seen].tolist(), strict=True)
        return LevelEffect(dict(by_level), float(heights[-1]))


def most_bends(numbers: int) -> int:
    """For each of so many variables that are numbers."""
    return MOST_BENDS if numbers <= MOST_BENT_NUMBERS else 0


def width(coded: Coded, bends: int) -> int:
    """About how many columns a variable takes."""
    return min(len(coded.values), 1 + (bends if coded.is_number else MOST_LEVELS))


def _bends(ranks: Ranks) -> list[np.ndarray]:
    """A parabola of the normal score, which reaches into the tails, and then ever finer waves of the rank."""
    waves = [np.cos((order + 1) * np.pi * ranks.ranks) / (2 * order) for order in (1, 2, 3)]
    return [ranks.centred(shape) for shape in (ranks.normal_scores() ** 2 / 6, *waves)]


def _with_blank_column(columns: np.ndarray, counts: np.ndarray, is_seen: np.ndarray) -> np.ndarray:
    """`columns` ends, like `counts`, with its entry for a missing value."""
    share = counts[-1] / counts.sum()
    if not 0 < share < 1:
        return columns
    return np.vstack([columns, BLANK_SIZE * np.append(-share * is_seen, 1 - share)])
