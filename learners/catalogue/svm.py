"""The cost-sensitive support vector machine of Morik, Brockhausen and Joachims."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kb.errors import Problem
from learners.catalogue.matrix.cases import Solver, TrainingMatrix
from learners.catalogue.matrix.learner import ADVICE, MISSING_VALUES, MatrixLearner, encoding_words
from learners.estimators.interior_point import solve_svm
from learners.estimators.kernel import KERNEL_CASES, KernelFit, default_gamma, solve_rbf
from learners.estimators.linear import LinearFit, dense
from learners.estimators.solution import Solution
from learners.estimators.weighting import Weighting
from learners.training.learner import Method
from learners.training.scorer import Tuned
from learners.training.settings import Settings

_KERNEL_WORDS = {
    "linear": "a linear kernel",
    "rbf": "a radial basis kernel",
    "tuned": "a linear or radial basis kernel, chosen on inner folds",
}


@dataclass(frozen=True)
class SVMSolver(Solver):
    gamma: float | None = None  # of the RBF kernel; unset, it follows the matrix's spread
    passes = 7
    grams = 0.6
    factors = 6

    def solve(self, matrix: TrainingMatrix, setting: Tuned, gap: float, near: Solution | None) -> Solution:
        """A column that the fit uses against its advised sign is silenced, and the rest is fitted again."""
        fit = near.fit if near else None
        while True:
            fit = self._solve(matrix, setting, gap, fit if isinstance(fit, LinearFit) else None)
            advised = np.setdiff1d(np.flatnonzero(matrix.signs), matrix.ignored).astype(int)
            against = advised[fit.slopes(advised) * matrix.signs[advised] < 0]
            if not len(against):
                return Solution(fit, silenced=matrix.ignored)
            matrix = matrix.ignoring(*against.tolist())

    def _solve(
        self, matrix: TrainingMatrix, setting: Tuned, gap: float, near: LinearFit | None
    ) -> LinearFit | KernelFit:
        if setting.kernel != "rbf":
            return solve_svm(matrix.signed(setting.C), gap, near)
        X = np.array(dense(matrix.X))
        X[:, list(matrix.ignored)] = 0
        fit = solve_rbf(
            X, matrix.y, setting.C * matrix.costs(), self.gamma or default_gamma(X, matrix.weight)
        )
        return fit._replace(ignored=matrix.ignored)

    def loss(self, signed_margins: np.ndarray) -> np.ndarray:
        return np.maximum(1 - signed_margins, 0)


class SVMLearner(MatrixLearner):
    name = "svm"
    title = "SVM"
    about = "Support vector machine (SVM): draws the widest boundary between the outcomes."
    margin_unit = "margin"
    solver = SVMSolver()

    def weighting(self, settings: Settings) -> Weighting:
        """Without costs it balances the classes, since it would otherwise collapse on rare events."""
        return Weighting(settings.weighting.ratio if settings.reweights else "balanced")

    def holds_directions(self, settings: Settings) -> bool:
        return not settings.reweights  # reweighted, it is the SVM of the paper

    def problems(self, cases: int, settings: Settings) -> Iterator[Problem]:
        if settings.kernel == "rbf" and cases > KERNEL_CASES:
            yield Problem(
                f"The curved (RBF) SVM takes at most {KERNEL_CASES:,} cases, and here are {cases:,}.",
                "Choose the linear kernel, or narrow the population.",
                "parameters.kernel",
            )

    def method(self, settings: Settings) -> Method:
        model = (
            f"The learner was a support vector machine with hinge loss and {_KERNEL_WORDS[settings.kernel]}."
        )
        direction = "Nor was its stated direction."
        if self.holds_directions(settings):
            direction = "Advice that would have been used against its stated direction was given no weight."
        return Method(
            model=f"{model} {encoding_words(settings)}",
            missing_values=MISSING_VALUES,
            advice=f"{ADVICE} {direction}",
            classes="The two classes had equal total weight in training.",
        )
