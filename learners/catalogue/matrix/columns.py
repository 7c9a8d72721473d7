"""The columns of the matrix: the encoded variables, followed by one for each piece of advice."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from learners.estimators.encoding import Encoder
from learners.training.cases import Cases, Findings


@dataclass(frozen=True)
class MatrixColumns:
    encoder: Encoder
    rule_rates: np.ndarray

    @classmethod
    def learn(cls, cases: Cases, *, scale: bool = True) -> Self:
        table = cases.table[list(cases.variables)]
        counted = table if cases.weights.all() else table[cases.weights > 0]
        rates = [(truth > 0).sum() / max((truth >= 0).sum(), 1) for truth in cases.advice_values]
        return cls(Encoder().fit(counted, scale=scale), np.array(rates, float))

    @property
    def first_of_advice(self) -> int:
        return len(self.encoder.sources)

    def matrix(self, findings: Findings) -> np.ndarray:
        """A rule's column is its truth less how often it holds, so unknown, at zero, leans neither way."""
        of_advice = [
            np.where(truth < 0, 0, truth - rate)
            for truth, rate in zip(findings.advice, self.rule_rates, strict=True)
        ]
        return np.column_stack([self.encoder.transform(findings.table), *of_advice])

    def keeping(self, variables: bool, advice: bool) -> "MatrixColumns":
        encoder = self.encoder if variables else Encoder()
        return MatrixColumns(encoder, self.rule_rates if advice else self.rule_rates[:0])

    def of_variables(self) -> dict[str, np.ndarray]:
        sources = np.array(self.encoder.sources, object)
        return {name: np.flatnonzero(sources == name) for name in self.encoder.names}

    def of_advice(self) -> list[np.ndarray]:
        return [np.array([self.first_of_advice + piece]) for piece in range(len(self.rule_rates))]
