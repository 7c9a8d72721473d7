"""The fitted learners, from a typed table and its rules' truths (cases × rules) to a margin and its parts."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from learners.estimators.encoding import Encoder
from learners.estimators.kernel import KernelFit
from learners.estimators.linear import LinearFit
from learners.estimators.naive_bayes_evidence import Evidence, evidence_from_data, evidence_to_data

_CASES_FOR_KERNEL_WEIGHTS = 200


@dataclass(frozen=True)
class BayesScorer:
    prior: float
    evidence: dict[str, Evidence]
    rule_evidence: np.ndarray  # rules × (false, true)

    converged = True
    is_kernel = False

    @property
    def settings(self) -> dict[str, Any]:
        return {}

    def margin(self, table: pd.DataFrame, truths: np.ndarray) -> np.ndarray:
        variables = sum((evidence.of(table[name]) for name, evidence in self.evidence.items()), 0.0)
        return self.prior + variables + sum(self._rule_parts(truths), np.zeros(len(table)))

    def parts(
        self, table: pd.DataFrame, truths: np.ndarray, variables: tuple[str, ...]
    ) -> tuple[float, list]:
        """Where every case starts, and what each variable and then each rule adds."""
        added = [self.evidence[name].of(table[name]) for name in variables]
        return self.prior, added + self._rule_parts(truths)

    def rule_weights(self) -> np.ndarray:
        return self.rule_evidence[:, 1] - self.rule_evidence[:, 0]

    def _rule_parts(self, truths: np.ndarray) -> list[np.ndarray]:
        return [np.append(sides, 0)[truth] for sides, truth in zip(self.rule_evidence, truths.T, strict=True)]

    def to_data(self) -> dict[str, Any]:
        evidence = {name: evidence_to_data(one) for name, one in self.evidence.items()}
        return {
            "form": "bayes",
            "prior": self.prior,
            "evidence": evidence,
            "rules": self.rule_evidence.tolist(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        evidence = {name: evidence_from_data(one) for name, one in data["evidence"].items()}
        return cls(data["prior"], evidence, np.array(data["rules"], float).reshape(-1, 2))


def rule_columns(truths: np.ndarray, rates: np.ndarray) -> np.ndarray:
    """Truths less how often each rule holds, so that an unknown rule, at zero, leans neither way."""
    return np.where(truths < 0, 0, truths - rates)


@dataclass(frozen=True)
class MatrixScorer:
    """An SVM or a logistic regression on the encoded variables, followed by one column per rule."""

    encoder: Encoder
    rule_rates: np.ndarray
    typical: np.ndarray  # the training cases' mean of each column
    fit: LinearFit | KernelFit
    settings: dict[str, Any]  # C and the kernel, as given or as tuned

    @property
    def converged(self) -> bool:
        return bool(self.fit.converged)

    @property
    def is_kernel(self) -> bool:
        return isinstance(self.fit, KernelFit)

    def margin(self, table: pd.DataFrame, truths: np.ndarray) -> np.ndarray:
        return self.fit.decision(self._matrix(table, truths))

    def parts(
        self, table: pd.DataFrame, truths: np.ndarray, variables: tuple[str, ...]
    ) -> tuple[float, list]:
        """A typical case's margin, and how far each variable and then each rule moves a case from it."""
        X, sources = self._matrix(table, truths), np.array(self.encoder.sources, object)
        groups = [np.flatnonzero(sources == name) for name in variables] + self._rule_groups()
        parts = [self._change(X, columns, self.typical[columns]) for columns in groups]
        return float(self.fit.decision(self.typical[None])[0]), parts

    def rule_weights(self) -> np.ndarray:
        """The margin with each rule true less that with it false; for a kernel, the mean over its cases."""
        X = self.typical[None]
        if isinstance(self.fit, KernelFit):
            X = self.fit.support[:: 1 + len(self.fit.support) // _CASES_FOR_KERNEL_WEIGHTS]
        return np.array(
            [
                (self._change(X, column, -rate) - self._change(X, column, 1 - rate)).mean()
                for column, rate in zip(self._rule_groups(), self.rule_rates, strict=True)
            ]
        )

    def _rule_groups(self) -> list[np.ndarray]:
        return list(np.arange(len(self.typical) - len(self.rule_rates), len(self.typical))[:, None])

    def _change(self, X: np.ndarray, columns: np.ndarray, others: np.ndarray) -> np.ndarray:
        """The margin less what it would be with other values in these columns."""
        if isinstance(self.fit, LinearFit):
            return (X[:, columns] - others) @ self.fit.coef[columns]
        altered = X.copy()
        altered[:, columns] = others
        return self.fit.decision(X) - self.fit.decision(altered)

    def _matrix(self, table: pd.DataFrame, truths: np.ndarray) -> np.ndarray:
        return np.hstack([self.encoder.transform(table), rule_columns(truths, self.rule_rates)])

    def to_data(self) -> dict[str, Any]:
        return {
            "form": "kernel" if self.is_kernel else "linear",
            "encoder": self.encoder.to_data(),
            "rule_rates": self.rule_rates.tolist(),
            "typical": self.typical.tolist(),
            "fit": {name: np.asarray(value).tolist() for name, value in self.fit._asdict().items()},
            "settings": self.settings,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        fit: Any = {key: np.array(v, float) if isinstance(v, list) else v for key, v in data["fit"].items()}
        return cls(
            Encoder.from_data(data["encoder"]),
            np.array(data["rule_rates"], float),
            np.array(data["typical"], float),
            (KernelFit if data["form"] == "kernel" else LinearFit)(**fit),
            data["settings"],
        )


Scorer = BayesScorer | MatrixScorer


def scorer_from_data(data: dict[str, Any]) -> Scorer:
    return (BayesScorer if data["form"] == "bayes" else MatrixScorer).from_data(data)
