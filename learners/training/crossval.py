"""Cross-validation of any learner on any `Cases`. All learning happens inside a training fold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from learners.definition.prediction import Parameters
from learners.progress import Progress
from learners.training.bayes import BayesTrainer
from learners.training.cases import Cases
from learners.training.costs import Calibration, calibrate, decision_threshold, threshold_for
from learners.training.folds import shuffled_rows
from learners.training.model import Model
from learners.training.solvers import SolverTrainer
from learners.training.trained import ARMS


@dataclass(frozen=True)
class HeldOut:
    """Each case's results from the models that never saw its patient."""

    fold: np.ndarray
    scores: dict[str, np.ndarray]  # by arm
    at_sensitivity: dict[str, np.ndarray]  # by arm: whether it acts at the target sensitivity's threshold
    without: np.ndarray  # rules × cases: the scores of `data_rules` trained without that rule; or no rows
    models: dict[int, dict[str, Model]]  # by fold and arm
    threshold: float

    def acts(self, arm: str) -> np.ndarray:
        return self.scores[arm] >= self.threshold


def arms_of(cases: Cases) -> tuple[str, ...]:
    return tuple(ARMS) if cases.rules else ("data",)


class CrossValidation:
    """Prepares the cases once, for any number of ways to fold them.

    `arms` are in the order of `ARMS`; by default, all that the advice allows.
    """

    def __init__(self, cases: Cases, parameters: Parameters, arms: Sequence[str] | None = None):
        self.cases, self.parameters, self.arms = cases, parameters, tuple(arms or arms_of(cases))
        self.threshold = decision_threshold(parameters, cases.y)
        self._order = shuffled_rows(cases.patient, parameters.seed)
        self._tick: Callable[[], Any] = lambda: None
        self._trainer = (
            BayesTrainer(cases, parameters)
            if parameters.learner == "naive_bayes"
            else SolverTrainer(cases, parameters, lambda: self._tick())
        )

    def run(
        self, fold: np.ndarray, *, without_rules: bool = False, progress: Progress | None = None
    ) -> HeldOut:
        """`fold` numbers each case's fold. Every fold must leave both classes to train on."""
        rules = len(self.cases.rules) if without_rules else 0
        scores = np.empty((len(self.arms) + rules, len(fold)))
        sensitive = np.empty((len(self.arms), len(fold)), bool)
        labels, in_order, models = np.unique(fold).tolist(), fold[self._order], {}
        for done, label in enumerate(labels):
            self._report(progress, done / len(labels), f"Training fold {done + 1} of {len(labels)}")
            held = np.flatnonzero(fold == label)
            models[label], found = self._train(self._order[in_order != label], held, rules > 0)
            scores[:, held] = found
            for row, model in enumerate(models[label].values()):
                sensitive[row, held] = found[row] >= model.sensitivity_threshold
        by_arm = dict(zip(self.arms, scores, strict=False))
        without = by_arm["data"][None] if rules == 1 and "data" in by_arm else scores[len(self.arms) :]
        return HeldOut(
            fold, by_arm, dict(zip(self.arms, sensitive, strict=True)), without, models, self.threshold
        )

    def fit_all(self, progress: Progress | None = None) -> dict[str, Model]:
        """Each arm's model, trained on all the cases."""
        self._report(progress, 0, "Training on all cases")
        return self._train(self._order, self._order[:0], False)[0]

    def _report(self, progress: Progress | None, fraction: float, words: str) -> None:
        self._tick = lambda: progress and progress(fraction, words)
        self._tick()

    def _train(
        self, train: np.ndarray, held: np.ndarray, without_rules: bool
    ) -> tuple[dict[str, Model], np.ndarray]:
        cases, parameters = self.cases, self.parameters
        trained = self._trainer.train(train, held, self.arms, without_rules)
        is_risk = parameters.cost_method == "threshold"
        lines = calibrate(trained.inner, trained.inner_y) if is_risk else [Calibration()]
        lines += lines[-1:] * (len(trained.held) - len(lines))
        models = {}
        for row, arm in enumerate(self.arms):
            (data, rules), line = ARMS[arm], lines[row]
            # Where scores take few values, the inner models' version of one can lie just above the final
            # model's, and a threshold there would lose all its events. The lower of the two cannot.
            events = (
                line.score(trained.inner[row, trained.inner_y]),
                line.score(trained.own[row]) * (1 - 1e-12),
            )
            models[arm] = Model(
                learner=parameters.learner,
                variables=cases.variables if data else (),
                rules=cases.rules if rules else {},
                dictionary=cases.dictionary,
                scorer=trained.scorers[row],
                calibration=line,
                is_risk=is_risk,
                threshold=self.threshold,
                sensitivity_threshold=min(
                    threshold_for(parameters.target_sensitivity, one) for one in events
                ),
            )
        return models, np.array([line.score(row) for line, row in zip(lines, trained.held, strict=True)])
