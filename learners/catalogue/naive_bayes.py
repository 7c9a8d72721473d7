"""Naive Bayes. Its log-odds are a sum over columns, so one pass gives every arm and every inner model."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from learners.estimators.naive_bayes_counts import Counted, Fold
from learners.estimators.naive_bayes_evidence import Evidence, evidence_from_data, evidence_to_data
from learners.training.cases import Cases, Findings
from learners.training.folds import inner_split
from learners.training.learner import Learner, Method
from learners.training.scorer import Parts, Scorer, Stored
from learners.training.settings import Settings
from learners.training.trainer import ARMS, CALIBRATION_CASES, Tick, Trained, TrainingFold

INNER_FOLDS = 5
_TRUTHS = np.array(["false", "true"], object)


class NaiveBayesLearner(Learner):
    name = "naive_bayes"
    title = "Naive Bayes"
    about = "Naive Bayes: adds up the evidence of each finding, as if they were unrelated."

    def fit(self, cases: Cases, settings: Settings) -> Scorer:
        trainer = BayesTrainer(cases, settings)
        return trainer.learn(Fold(cases.y, cases.weight, trainer.weighting)).scorer

    def trainer(self, cases: Cases, settings: Settings, tick: Tick) -> "BayesTrainer":
        return BayesTrainer(cases, settings)

    def read_scorer(self, data: Stored) -> Scorer:
        return BayesScorer.from_data(data)

    def method(self, settings: Settings, *, has_advice: bool) -> Method:
        how = "numbers cut at the training fold's quantiles and rare levels pooled"
        if settings.reweights:
            how = "a normal curve for each number and one added to each count"
        return Method(
            model=f"The learner was Naive Bayes, with {how}.",
            missing_values="A missing predictor added no evidence; nothing was imputed.",
        )


@dataclass(frozen=True)
class BayesScorer(Scorer):
    prior: float
    evidence: dict[str, Evidence]
    rule_evidence: np.ndarray  # rules × (false, true)

    def margin(self, findings: Findings) -> np.ndarray:
        parts = self.parts(findings)
        of_advice = sum(parts.advice, np.zeros(len(findings)))
        return parts.start + sum(parts.variables.values(), 0.0) + of_advice

    def parts(self, findings: Findings) -> Parts:
        variables = {name: evidence.of(findings.table[name]) for name, evidence in self.evidence.items()}
        advice = [
            np.append(sides, 0)[truth]
            for sides, truth in zip(self.rule_evidence, findings.advice, strict=True)
        ]
        return Parts(self.prior, variables, advice)

    def advice_weights(self) -> np.ndarray:
        return self.rule_evidence[:, 1] - self.rule_evidence[:, 0]

    def to_data(self) -> Stored:
        return {
            "form": "bayes",
            "prior": self.prior,
            "evidence": {name: evidence_to_data(one) for name, one in self.evidence.items()},
            "rules": self.rule_evidence.tolist(),
        }

    @classmethod
    def from_data(cls, data: Stored) -> Self:
        evidence = {name: evidence_from_data(one) for name, one in data["evidence"].items()}
        return cls(data["prior"], evidence, np.array(data["rules"], float).reshape(-1, 2))


@dataclass(frozen=True)
class LearntFold:
    """A fold's full model, and the terms of the log-odds of each case that the fold asked about."""

    scorer: BayesScorer
    prior: np.ndarray
    from_variables: np.ndarray
    from_advice: np.ndarray  # pieces × cases


class BayesTrainer:
    """Counts each column once, for all folds."""

    def __init__(self, cases: Cases, settings: Settings):
        self.cases = cases
        self.weighting = settings.weighting if settings.reweights else None
        y, weight = cases.y, cases.weight
        self.variables = {name: Counted.of(cases.table[name], y, weight) for name in cases.variables}
        self.rules = [
            Counted.from_codes(truth.astype(np.intp), _TRUTHS, y, weight) for truth in cases.advice_values
        ]

    def train(self, fold: TrainingFold) -> Trained:
        cases = self.cases
        is_calibrated = self.weighting is None
        enough = CALIBRATION_CASES if is_calibrated else 0
        inner = inner_split(fold.train, cases.y, cases.patient, INNER_FOLDS, enough)
        # Without calibration, inner scores serve only to pick the threshold for a sensitivity.
        scored = np.flatnonzero(cases.y[inner.rows] | is_calibrated)
        learnt = self.learn(
            Fold(cases.y, cases.weight, self.weighting, fold.held, inner.rows, inner.part, scored)
        )

        full = learnt.scorer
        from_all_advice = learnt.from_advice.sum(axis=0)
        scorers: list[Scorer] = []
        margins = []
        for arm in fold.arms:
            variables, advice = ARMS[arm]
            rule_evidence = full.rule_evidence if advice else full.rule_evidence[:0]
            scorers.append(BayesScorer(full.prior, full.evidence if variables else {}, rule_evidence))
            margins.append(learnt.prior + variables * learnt.from_variables + advice * from_all_advice)
        if fold.without_each_piece:
            margins += list(learnt.prior + learnt.from_variables + _sums_without_each(learnt.from_advice))
        ends = [len(fold.held), len(fold.held) + len(scored)]
        of_held, of_inner, own = np.split(np.array(margins), ends, axis=1)
        return Trained(scorers, of_held, of_inner, cases.y[inner.rows[scored]], own)

    def learn(self, fold: Fold) -> LearntFold:
        evidence = {}
        from_variables = np.zeros(len(fold.asked))
        for name, column in self.variables.items():
            evidence[name], added = fold.learn(column)
            from_variables += added
        rule_evidence = np.empty((len(self.rules), 2))
        from_advice = np.zeros((len(self.rules), len(fold.asked)))
        for place, column in enumerate(self.rules):
            by_truth, from_advice[place] = fold.learn(column)
            rule_evidence[place] = by_truth.log_ratio  # type: ignore[union-attr]
        priors = fold.prior()
        scorer = BayesScorer(float(priors[0]), evidence, rule_evidence)
        return LearntFold(scorer, priors[fold.asked_model], from_variables, from_advice)


def _sums_without_each(rows: np.ndarray) -> np.ndarray:
    """Subtracting a row from the total would leave its rounding behind, to break ties between equal cases."""
    sums = np.zeros_like(rows)
    sums[1:] = np.cumsum(rows[:-1], axis=0)
    sums[:-1] += np.cumsum(rows[:0:-1], axis=0)[::-1]
    return sums
