"""Training the additive model on a fold: no inner folds are needed, since its margins are risks already."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from learners.catalogue.additive.fitting import tabulate
from learners.catalogue.additive.layout import CodedCases, Layout
from learners.catalogue.additive.scorer import AdditiveScorer
from learners.catalogue.additive.terms import most_bends
from learners.catalogue.additive.timed import TimedDesign
from learners.estimators.likelihood import intercept_for
from learners.estimators.posterior import Posterior, fit_posterior
from learners.training.cases import Cases
from learners.training.demands import SECONDS_FOR_A_CELL, SECONDS_FOR_A_PRODUCT, Demands, Size
from learners.training.learner import Learner, Method
from learners.training.scorer import Scorer, Stored
from learners.training.settings import Settings
from learners.training.trainer import Tick, Trained, TrainingFold


class AdditiveLearner(Learner):
    name = "additive"
    title = "additive model"
    reads_follow_up = True
    about = (
        "Additive model: starts from your advice, and lets the cases correct it. It needs the fewest cases."
    )

    def fit(self, cases: Cases, settings: Settings) -> Scorer:
        rows = np.arange(len(cases))
        fold = TrainingFold(rows, held=rows[:0], arms=("data_rules",), without_each_piece=False)
        return AdditiveTrainer(cases, settings).train(fold).scorers[0]

    def trainer(self, cases: Cases, settings: Settings, tick: Tick) -> "AdditiveTrainer":
        return AdditiveTrainer(cases, settings)

    def read_scorer(self, data: Stored) -> Scorer:
        return AdditiveScorer.from_data(data)

    def demands(self, size: Size) -> Demands:
        columns = size.numbers * (2 + most_bends(size.numbers)) + size.levels + size.pieces
        cells = size.cases * columns
        products = 2 * cells * columns + 60 * columns**3
        fold = 4 * SECONDS_FOR_A_CELL * cells + SECONDS_FOR_A_PRODUCT * products
        seconds = size.shared_seconds + size.folds * size.repeats * fold
        return Demands(seconds, size.shared_bytes + 4 * cells + 150 * columns**2)

    def method(self, settings: Settings) -> Method:
        model = (
            "The learner was a Bayesian logistic model, additive in log-odds. A number entered as the normal "
            "score of its rank with up to four smooth departures, and a category as one indicator for each "
            "level. The weights had normal priors, and were averaged over four degrees of shrinkage by their "
            "Laplace evidence."
        )
        advice = (
            "The advice entered as a prior: its stated odds ratios set the means of the weights' priors. "
            "The fit weighed the advice as about right, as right on the whole, or as ignored, by the "
            "evidence for each, so the cases could overrule it."
        )
        return Method(
            model=model,
            advice=advice,
            missing_values="A missing value had a shrunk weight of its own where training had any; "
            "otherwise it counted as the average training case. Nothing was imputed.",
            calibration="The risks were the model's own, moderated by their posterior variance.",
        )


@dataclass(frozen=True)
class FittedArm:
    scorer: AdditiveScorer
    held: np.ndarray  # margins
    training: np.ndarray
    unseen: np.ndarray  # about what each training case's margin would be had it been held out


class AdditiveTrainer:
    def __init__(self, cases: Cases, settings: Settings):
        self.cases = cases
        self.settings = settings
        self.everything = CodedCases(cases)
        self.advice_alone = CodedCases(cases.keeping(variables=False, advice=True))

    def train(self, fold: TrainingFold) -> Trained:
        weight = evidence_weights(self.cases, fold.train, self.settings)
        # First, so that the two designs are never in memory together.
        fitted = {"rules": self._of_advice_alone(fold, weight)} if "rules" in fold.arms else {}
        layout = Layout(self.everything, fold.train, weight)
        full = fit_posterior(layout.design, layout.prior, layout.start)
        if "data" in fold.arms:
            unadvised = full
            if self.cases.advice:
                unadvised = fit_posterior(layout.design, layout.prior.without_advice(), full.quadratic)
            fitted["data"] = self._arm(layout, unadvised, fold, with_advice=False)
        if "data_rules" in fold.arms:
            fitted["data_rules"] = self._arm(layout, full, fold, with_advice=True)
        arms = [fitted[arm] for arm in fold.arms]
        held = [arm.held for arm in arms]
        if fold.without_each_piece:
            held += list(held[-1] + full.changes_without_each_piece() @ layout.matrix(fold.held))
        y = self.cases.y[fold.train]
        return Trained(
            scorers=[arm.scorer for arm in arms],
            held=np.array(held),
            inner=np.array([arm.unseen for arm in arms]),
            inner_y=y,
            inner_weight=layout.design.timing.follow_up.weight
            if isinstance(layout.design, TimedDesign)
            else None,
            own=np.array([arm.training[y] for arm in arms]),
            are_log_odds=True,
        )

    def _of_advice_alone(self, fold: TrainingFold, weight: np.ndarray) -> FittedArm:
        layout = Layout(self.advice_alone, fold.train, weight)
        return self._arm(layout, fit_posterior(layout.design, layout.prior, layout.start), fold, True)

    def _arm(self, layout: Layout, posterior: Posterior, fold: TrainingFold, with_advice: bool) -> FittedArm:
        design = layout.design
        if isinstance(design, TimedDesign):
            # Effects often fade with time, so the fit over time only supplies the unknown outcomes.
            design = design.completed(posterior.mode)
            posterior = fit_posterior(design, posterior.prior, design.quadratic(posterior.mode))
        scorer, weights = tabulate(layout, posterior, with_advice=with_advice)
        training = design.log_odds(np.append(weights, 0)).astype(float)
        # A risk must hold for the patients in the table, however much some of them counted in training.
        counted = (
            design.weight if self.settings.reweights or self.cases.are_counts else np.ones(len(training))
        )
        intercept = intercept_for(training, design.y, counted, start=posterior.mode[-1])
        scorer = replace(scorer, intercept=intercept)
        training += intercept
        own_pull = posterior.probabilities @ posterior.case_variances * (design.y - expit(training))
        held = self.cases.keeping(variables=True, advice=with_advice).findings.at(fold.held)
        return FittedArm(scorer, scorer.margin(held), training, training - own_pull)


def evidence_weights(cases: Cases, rows: np.ndarray, settings: Settings) -> np.ndarray:
    """How much each of these cases counts. Together they count as the independent cases that they are worth.

    Weights and a patient's repeated cases move the estimate; they must not make it surer than it is.
    """
    y = cases.y[rows]
    weight = settings.weighting.of_cases(y, cases.weights[rows])
    if cases.are_counts:
        return weight
    residuals = y - np.average(y, weights=weight)
    by_patient = np.bincount(cases.patient[rows], weight * residuals)
    design_effect = max(by_patient @ by_patient, weight**2 @ residuals**2) / (weight @ residuals**2)
    return weight / design_effect
