"""Naive Bayes's log-odds are a sum over features, so one pass gives all arms and models without a rule."""

import numpy as np

from learners.definition.prediction import Parameters
from learners.estimators.naive_bayes_counts import Counted, Fold
from learners.training.cases import Cases
from learners.training.folds import inner_split
from learners.training.scorers import BayesScorer, Scorer
from learners.training.trained import ARMS, CALIBRATION_CASES, Trained

INNER_FOLDS = 5
_TRUTHS = np.array(["false", "true"], object)


class BayesTrainer:
    def __init__(self, cases: Cases, parameters: Parameters):
        self.cases = cases
        self.ratio = parameters.cost_ratio if parameters.cost_method == "reweight" else None
        y, weight = cases.y, cases.weight
        self.variables = {name: Counted.of(cases.table[name], y, weight) for name in cases.variables}
        self.rules = [
            Counted.from_codes(truth.astype(np.intp), _TRUTHS, y, weight) for truth in cases.truths.T
        ]

    def train(
        self, train: np.ndarray, held: np.ndarray, arms: tuple[str, ...], without_rules: bool
    ) -> Trained:
        y, calibrated = self.cases.y, self.ratio is None
        inner = inner_split(train, y, self.cases.patient, INNER_FOLDS, CALIBRATION_CASES if calibrated else 0)
        # Without calibration, inner scores serve only to pick the threshold for a sensitivity.
        scored = np.flatnonzero(y[inner.rows] | calibrated)
        fold = Fold(y, self.cases.weight, self.ratio, held, inner.rows, inner.part, scored)

        evidence, from_data = {}, np.zeros(len(fold.asked))
        for name, column in self.variables.items():
            evidence[name], added = fold.learn(column)
            from_data += added
        rule_evidence = np.empty((len(self.rules), 2))
        from_rules = np.zeros((len(self.rules), len(fold.asked)))
        for position, column in enumerate(self.rules):
            by_truth, from_rules[position] = fold.learn(column)
            rule_evidence[position] = by_truth.log_ratio  # type: ignore[union-attr]

        priors = fold.prior()
        prior, all_rules = priors[fold.asked_model], from_rules.sum(axis=0)
        scorers: list[Scorer] = []
        margins = []
        for data, rules in map(ARMS.__getitem__, arms):
            used = rule_evidence if rules else rule_evidence[:0]
            scorers.append(BayesScorer(float(priors[0]), evidence if data else {}, used))
            margins.append(prior + data * from_data + rules * all_rules)
        if without_rules:
            margins += list(prior + from_data + _sums_without_each(from_rules))
        of_held, of_inner, own = np.split(np.array(margins), [len(held), len(held) + len(scored)], axis=1)
        return Trained(scorers, of_held, of_inner, y[inner.rows[scored]], own)


def _sums_without_each(rows: np.ndarray) -> np.ndarray:
    """Subtracting a row from the total would leave its rounding behind, to break ties between equal cases."""
    sums = np.zeros_like(rows)
    sums[1:] = np.cumsum(rows[:-1], axis=0)
    sums[:-1] += np.cumsum(rows[:0:-1], axis=0)[::-1]
    return sums
