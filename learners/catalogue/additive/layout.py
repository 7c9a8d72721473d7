"""The columns of the additive model on some training cases, and the prior on their weights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from learners.catalogue.additive.terms import CategoryTerm, NumberTerm, most_bends
from learners.catalogue.additive.timed import TimedDesign
from learners.estimators.columns import Coded
from learners.estimators.curves import Curve
from learners.estimators.likelihood import Design, Quadratic
from learners.estimators.priors import Prior
from learners.training.advice import AdviceColumn, Piece
from learners.training.cases import Cases
from learners.training.timing import Timing

SINGLE_PRECISION_CELLS = 2 * 10**6  # from here on, the design is kept in half the memory
LIKENESS = 0.5  # the weights of two columns are expected to correlate this much as the columns do


@dataclass(frozen=True)
class CodedPiece:
    piece: Piece
    coded: Coded
    variable: str | None  # the one variable that it reads, if it reads nothing else
    order: int  # for a trend that only ranks the cases as its variable does, +1; in reverse, -1; else 0


class CodedCases:
    """Each column coded once, for any number of training folds."""

    def __init__(self, cases: Cases):
        self.cases = cases
        self.variables = {name: cases.coded(name) for name in cases.variables}
        self.advice = [self._coded(*pair) for pair in zip(cases.advice, cases.advice_values, strict=True)]
        numbers = sum(coded.is_number for coded in self.variables.values())
        self.most_bends = most_bends(numbers)

    def _coded(self, piece: Piece, values: np.ndarray) -> CodedPiece:
        coded = Coded.of_numbers(values) if piece.is_trend else Coded.from_codes(values, np.array([0.0, 1.0]))
        variable = piece.sole_variable(self.cases.variables, self.cases.dictionary)
        order = coded.order_against(self.variables[variable]) if variable and piece.is_trend else 0
        return CodedPiece(piece, coded, variable, order)


class Layout:
    """The variables' columns in their order, then those of the pieces of advice that need their own."""

    def __init__(self, coded: CodedCases, rows: np.ndarray, weight: np.ndarray):
        """Everything is learnt from these rows, each counting as much as its `weight`."""
        self.coded = coded
        self.terms: dict[str, NumberTerm | CategoryTerm] = {}
        self.places: dict[str, slice] = {}
        self.variable_columns = 0
        for name, column in coded.variables.items():
            counts = column.counts(rows, weight)
            if column.is_number:
                self.terms[name] = NumberTerm.learn(column, counts, coded.most_bends)
            else:
                self.terms[name] = CategoryTerm.learn(column, counts)
            self.places[name] = slice(self.variable_columns, self.variable_columns + len(self.terms[name]))
            self.variable_columns += len(self.terms[name])
        self.advice_columns = [
            AdviceColumn.from_counts(one.piece, one.coded.values, one.coded.counts(rows, weight)[:-1])
            for one in coded.advice
        ]
        self.design = Design(self.matrix(rows), coded.cases.y[rows], weight)
        follow_up = coded.cases.follow_up and coded.cases.follow_up.at(rows)
        if follow_up and follow_up.censoring:
            self.design = TimedDesign.of(self.design, Timing(follow_up), np.zeros(1))
        self.start = self.flat  # where Newton's method begins
        if isinstance(self.design, TimedDesign):
            prior = self.prior.without_advice() if self.terms else self.prior
            self.design, self.start = self.design.refined(prior, self.flat)

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        """Columns × these rows, with a last row of ones."""
        tables = [(term.by_code, self.coded.variables[name]) for name, term in self.terms.items()]
        for one, column in zip(self.coded.advice, self.advice_columns, strict=True):
            if not one.order:
                tables.append((column.curve.at(np.append(one.coded.values, np.nan))[None], one.coded))
        height = sum(len(by_code) for by_code, _ in tables) + 1
        dtype = np.float32 if height * len(rows) > SINGLE_PRECISION_CELLS else np.float64
        matrix = np.ones((height, len(rows)), dtype)
        first = 0
        for by_code, coded in tables:
            block = matrix[first : first + len(by_code)]
            by_code.astype(dtype).take(coded.codes[rows], axis=1, out=block, mode="clip")
            first += len(by_code)
        return matrix

    @cached_property
    def flat(self) -> Quadratic:
        return self.design.flat_quadratic()

    @cached_property
    def prior(self) -> Prior:
        stated, columns = [], []
        own_column = self.variable_columns
        for place, (one, column) in enumerate(zip(self.coded.advice, self.advice_columns, strict=True)):
            stated.append(one.piece.stated_log_odds(column.low, column.high) / self.rise(place))
            if one.variable and one.order:
                columns.append(self.places[one.variable].start)
            else:
                columns.append(own_column)
                own_column += 1
        return Prior(self._covariance(), np.array(stated, float), np.array(columns, int))

    def rise(self, place: int) -> float:
        """How far the column on which a piece of advice acts moves from the piece's low side to its high."""
        one = self.coded.advice[place]
        if not (one.variable and one.order):
            return 1.0
        term = self.terms[one.variable]
        assert isinstance(term, NumberTerm)
        at_lower, at_upper = Curve(term.ranks.knots, term.at_knots[0]).at(np.array(term.ranks.quartiles()))
        return one.order * float(at_upper - at_lower) or 1.0

    def _covariance(self) -> np.ndarray:
        """Findings that go together are expected to point the same way. Bends stay independent."""
        spreads = np.concatenate([np.empty(0), *(term.spreads for term in self.terms.values())])
        gram = self.flat.centred_hessian[: len(spreads), : len(spreads)]
        is_alike = (spreads == 1) & (gram.diagonal() > 1e-9 * self.flat.information)
        scale = is_alike / np.sqrt(np.where(is_alike, gram.diagonal(), 1))
        covariance = LIKENESS * gram * np.outer(scale, scale)
        np.fill_diagonal(covariance, spreads**2)
        return covariance
