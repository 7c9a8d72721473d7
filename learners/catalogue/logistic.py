"""Ridge logistic regression in which advice keeps the direction that its author stated."""

import numpy as np

from learners.catalogue.matrix.cases import Solver, TrainingMatrix
from learners.catalogue.matrix.learner import (
    ADVICE,
    MISSING_VALUES,
    MatrixLearner,
    MatrixTrainer,
    encoding_words,
)
from learners.estimators.newton import solve_logistic
from learners.estimators.solution import Solution
from learners.training.cases import Cases
from learners.training.learner import Method
from learners.training.scorer import Tuned
from learners.training.settings import Settings
from learners.training.trainer import Tick


class LogisticSolver(Solver):
    passes = 3
    grams = 0.08
    factors = 0.6

    def solve(self, matrix: TrainingMatrix, setting: Tuned, gap: float, near: Solution | None) -> Solution:
        # A gain is the square of a distance, so it must be far smaller than the SVM's gap for as good a fit.
        return solve_logistic(
            matrix.signed(), C=setting.C, signs=matrix.signs, near=near, last_gain=gap / 1e3
        )

    def loss(self, signed_margins: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, -signed_margins)


class LogisticLearner(MatrixLearner):
    name = "logistic"
    title = "advised logistic regression"
    about = "Advised logistic regression: advice can only push the way you said, or not at all."
    solver = LogisticSolver()

    def trainer(self, cases: Cases, settings: Settings, tick: Tick) -> MatrixTrainer:
        return super().trainer(cases, settings.model_copy(update={"kernel": "linear"}), tick)

    def method(self, settings: Settings) -> Method:
        return Method(
            model=f"The learner was ridge logistic regression. {encoding_words(settings)}",
            missing_values=MISSING_VALUES,
            advice=f"{ADVICE} It had to take the direction that its author stated, or have no weight.",
        )
