"""The columns of the matrix: the encoded variables, followed by one for each piece of advice."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from learners.estimators.curves import Curve
from learners.estimators.encoding import Encoder
from learners.training.advice import AdviceColumn, amounts
from learners.training.cases import Cases, Findings


@dataclass(frozen=True)
class MatrixColumns:
    encoder: Encoder
    advice: tuple[Curve, ...]  # each piece's `AdviceColumn.curve`

    @classmethod
    def learn(cls, cases: Cases, *, scale: bool = True) -> Self:
        table = cases.table[list(cases.variables)]
        counted = table if cases.weights.all() else table[cases.weights > 0]
        advice = [
            AdviceColumn.learn(*pair).curve for pair in zip(cases.advice, cases.advice_values, strict=True)
        ]
        return cls(Encoder().fit(counted, scale=scale), tuple(advice))

    @property
    def first_of_advice(self) -> int:
        return len(self.encoder.sources)

    def matrix(self, findings: Findings) -> np.ndarray:
        of_advice = [
            curve.at(amounts(values)) for curve, values in zip(self.advice, findings.advice, strict=True)
        ]
        return np.column_stack([self.encoder.transform(findings.table), *of_advice])

    def keeping(self, variables: bool, advice: bool) -> "MatrixColumns":
        encoder = self.encoder if variables else Encoder()
        return MatrixColumns(encoder, self.advice if advice else ())

    def of_variables(self) -> dict[str, np.ndarray]:
        sources = np.array(self.encoder.sources, object)
        return {name: np.flatnonzero(sources == name) for name in self.encoder.names}

    def of_advice(self) -> list[np.ndarray]:
        return [np.array([self.first_of_advice + piece]) for piece in range(len(self.advice))]
