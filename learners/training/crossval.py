"""Cross-validation of any learner on any `Cases`. All learning happens inside a training fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from learners.estimators.one_thread import on_one_thread
from learners.metrics.overruling import Overruling
from learners.progress import Progress, silent
from learners.training import registry
from learners.training.calibration import Calibration, calibrate, threshold_for
from learners.training.cases import Cases
from learners.training.censored import CompletingTrainer, needs_completing
from learners.training.folds import shuffled_rows
from learners.training.model import Model
from learners.training.settings import Settings
from learners.training.trainer import ARMS, Trained, TrainingFold

MANY_SCORES = 10**7  # of the models without a piece of advice; more are kept in half the memory


@dataclass(frozen=True)
class HeldOut:
    """Each case's results from the models that never saw its patient."""

    fold: np.ndarray
    scores: dict[str, np.ndarray]  # by arm
    at_sensitivity: dict[str, np.ndarray]  # by arm: whether it acts at the target sensitivity's threshold
    without: np.ndarray  # pieces × cases: the scores of `data_rules` without that piece of advice; or no rows
    models: dict[int, dict[str, Model]]  # by fold and arm
    threshold: float
    overruling: Overruling | None = None

    def acts(self, arm: str) -> np.ndarray:
        return self.acts_on(self.scores[arm])

    def acts_on(self, scores: np.ndarray) -> np.ndarray:
        acts = scores >= self.threshold
        return self.overruling.applied(acts) if self.overruling else acts

    def obeying(self, overruling: Overruling) -> "HeldOut":
        """The same scores, with every decision subject to the safeguards."""
        at_sensitivity = {arm: overruling.applied(acts) for arm, acts in self.at_sensitivity.items()}
        return replace(self, at_sensitivity=at_sensitivity, overruling=overruling)


def arms_of(cases: Cases) -> tuple[str, ...]:
    return tuple(ARMS) if cases.advice else ("data",)


class CrossValidation:
    """Prepares the cases once, for any number of ways to fold them.

    `arms` are in the order of `ARMS`; by default, all that the advice allows.
    """

    def __init__(self, cases: Cases, settings: Settings, arms: Sequence[str] | None = None):
        self.cases = cases
        self.settings = settings
        self.arms = tuple(arms or arms_of(cases))
        self.threshold = settings.decision_threshold(prevalence=cases.event_rate)
        self._order = shuffled_rows(cases.patient, settings.seed)
        self._progress: Progress = silent
        self._stage = (0.0, "")
        learner = registry.named(settings.learner)
        prepare = partial(learner.trainer, settings=settings, tick=self._tick)
        self._trainer = (
            CompletingTrainer(prepare, cases) if needs_completing(cases, settings) else prepare(cases)
        )

    def run(
        self, fold: np.ndarray, *, without_rules: bool = False, progress: Progress | None = None
    ) -> HeldOut:
        """`fold` numbers each case's fold. Every fold must leave both classes to train on."""
        pieces = len(self.cases.advice) if without_rules else 0
        scores = np.empty((len(self.arms), len(fold)))
        without = np.empty((pieces, len(fold)), np.float32 if pieces * len(fold) > MANY_SCORES else float)
        sensitive = {arm: np.empty(len(fold), bool) for arm in self.arms}
        labels = np.unique(fold).tolist()
        fold_in_order = fold[self._order]
        models = {}
        for done, label in enumerate(labels):
            self._begin(progress, done / len(labels), f"Training fold {done + 1} of {len(labels)}")
            held = np.flatnonzero(fold == label)
            train = self._order[fold_in_order != label]
            models[label], held_scores = self._train(TrainingFold(train, held, self.arms, pieces > 0))
            scores[:, held], without[:, held] = np.split(held_scores, [len(self.arms)])
            for arm, score in zip(self.arms, held_scores, strict=False):
                sensitive[arm][held] = score >= models[label][arm].sensitivity_threshold
        by_arm = dict(zip(self.arms, scores, strict=True))
        if pieces == 1 and "data" in by_arm:  # without its only piece of advice, it is the data's model
            without = by_arm["data"][None]
        return HeldOut(fold, by_arm, sensitive, without, models, self.threshold)

    def fit_all(self, progress: Progress | None = None) -> dict[str, Model]:
        """Each arm's model, trained on all the cases."""
        self._begin(progress, 0, "Training on all cases")
        models, _ = self._train(TrainingFold(self._order, self._order[:0], self.arms, False))
        return models

    def _begin(self, progress: Progress | None, fraction: float, words: str) -> None:
        self._progress = progress or silent
        self._stage = (fraction, words)
        self._tick()

    def _tick(self) -> None:
        self._progress(*self._stage)

    @on_one_thread()
    def _train(self, fold: TrainingFold) -> tuple[dict[str, Model], np.ndarray]:
        """Each arm's model, and the held-out cases' scores in the rows of `Trained.held`."""
        trained = self._trainer.train(fold)
        calibrations = self._calibrations(trained)
        models = {arm: self._model(arm, trained, row, calibrations[row]) for row, arm in enumerate(self.arms)}
        scores = [line.score(margins) for line, margins in zip(calibrations, trained.held, strict=True)]
        return models, np.array(scores)

    def _calibrations(self, trained: Trained) -> list[Calibration]:
        if self.settings.reweights or trained.are_log_odds:
            return [Calibration()] * len(trained.held)
        fitted = calibrate(trained.inner, trained.inner_y, trained.inner_weight)
        return fitted + fitted[-1:] * (len(trained.held) - len(fitted))

    def _model(self, arm: str, trained: Trained, row: int, calibration: Calibration) -> Model:
        cases = self.cases.keeping(*ARMS[arm])
        target = self.settings.target_sensitivity
        # Where scores take few values, the inner models' version of one can lie just above the final
        # model's, and a threshold there would lose all its events. The lower of the two cannot.
        weight = None if trained.inner_weight is None else trained.inner_weight[trained.inner_y]
        by_inner_models = threshold_for(
            target, calibration.score(trained.inner[row, trained.inner_y]), weight
        )
        by_final_model = threshold_for(target, calibration.score(trained.own[row]) * (1 - 1e-12), weight)
        return Model(
            learner=self.settings.learner,
            variables=cases.variables,
            advice=cases.advice,
            dictionary=cases.dictionary,
            scorer=trained.scorers[row],
            calibration=calibration,
            is_risk=not self.settings.reweights,
            threshold=self.threshold,
            sensitivity_threshold=min(by_inner_models, by_final_model),
        )
