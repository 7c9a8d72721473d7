"""Everything that is reported of the arms of one iteration."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from learners.metrics import curves
from learners.metrics.benefit import benefit_difference, net_benefit
from learners.metrics.calibration import calibration, calibration_bins
from learners.metrics.estimates import Codes, Flags, Floats, Report, estimate
from learners.metrics.fold_test import specificity_test
from learners.metrics.helped import advice_helped
from learners.metrics.patients import Patients
from learners.metrics.ranking import Area, Ranking, area, area_within_folds, auc_difference, auc_interval
from learners.metrics.rates import classification, rate_difference

BASELINE = "baseline"
PAIRS = (("data_rules", "data"), ("data_rules", "rules"), ("rules", "data"))


@dataclass(frozen=True)
class Arm:
    """One way of deciding. Current practice has decisions but no scores."""

    act: Flags
    ranking: Ranking | None = None
    area: Area | None = None

    @classmethod
    def of(cls, y: Flags, act: Flags, score: Floats | None) -> "Arm":
        act = np.asarray(act, dtype=bool)
        if score is None:
            return cls(act)
        ranking = Ranking(y, np.asarray(score, dtype=float))
        return cls(act, ranking, area(ranking))

    def figures(self, y: Flags, patients: Patients) -> Report:
        """The confusion matrix, its rates and the AUC, with their `intervals`."""
        found = classification(y, self.act, patients)
        found["intervals"]["auc"] = auc_interval(self.area, y, patients)
        return found | {"auc": found["intervals"]["auc"]["value"]}

    def gain_over(self, other: "Arm", y: Flags, patients: Patients, harm: float | None) -> Report:
        """Paired differences. `harm` is what a needless action costs, in missed events."""
        return {
            "auc": auc_difference(other.area, self.area, y, patients),
            "sensitivity": rate_difference(other.act, self.act, y, patients),
            "specificity": rate_difference(~other.act, ~self.act, ~y, patients),
            "net_benefit": benefit_difference(y, other.act, self.act, harm, patients) if harm else estimate(),
        }


def arms_report(
    y: Flags,
    scores: Mapping[str, Floats],
    acts: Mapping[str, Flags],
    fold: Codes | None,
    patient: Codes | None,
    *,
    is_risk: bool,
    threshold: float,
    cost_ratio: float | None = None,
) -> Report:
    """The `arms`, their paired `differences`, `advice_helped` and `curves`; see docs/methods/statistics.md.

    Each array has one entry a case. `acts` holds `baseline` and every arm in `scores`. `fold` is None
    when one model scored all cases. `cost_ratio` weighs net benefit; unset, the threshold implies it.
    """
    y = np.asarray(y, dtype=bool)
    patients = Patients(patient, len(y))
    fold = None if fold is None else np.unique(fold, return_inverse=True)[1]
    harm = 1 / cost_ratio if cost_ratio else threshold / (1 - threshold)
    arms = {name: Arm.of(y, act, scores.get(name)) for name, act in acts.items()}
    pairs = [*PAIRS, *((name, BASELINE) for name in scores)]
    differences = {
        f"{after}_vs_{before}": arms[after].gain_over(arms[before], y, patients, harm)
        for after, before in pairs
        if after in arms and before in arms
    }
    return {
        "arms": {
            name: _arm_report(y, arm, arms[BASELINE], fold, patients, is_risk=is_risk, harm=harm)
            for name, arm in arms.items()
        },
        "differences": differences,
        "advice_helped": _helped(y, scores, fold, patients, differences.get("data_rules_vs_data")),
        "curves": _curves(y, arms, patients, is_risk=is_risk, threshold=threshold, harm=harm),
    }


def _arm_report(
    y: Flags, arm: Arm, baseline: Arm, fold: Codes | None, patients: Patients, *, is_risk: bool, harm: float
) -> Report:
    found = arm.figures(y, patients)
    test = specificity_test(y, arm.act, baseline.act, fold) if arm.ranking and fold is not None else None
    found["intervals"]["net_benefit"] = net_benefit(y, arm.act, harm, patients)
    return found | {
        "net_benefit": found["intervals"]["net_benefit"]["value"],
        "p_value": test["p_value"] if test else None,
        "fold_test": test,
        "calibration": calibration(y, arm.ranking.score, patients) if arm.ranking and is_risk else None,
    }


def _helped(
    y: Flags, scores: Mapping[str, Floats], fold: Codes | None, patients: Patients, difference: Report | None
) -> Report | None:
    if difference is None:
        return None
    within = None
    if fold is not None:
        folds = [np.flatnonzero(fold == each) for each in range(fold.max() + 1)]
        before, after = (area_within_folds(y, np.asarray(scores[a]), folds) for a in ("data", "data_rules"))
        within = auc_difference(before, after, y, patients)
    return advice_helped(difference, within, min(patients.among(y), patients.among(~y)))


def _curves(
    y: Flags, arms: dict[str, Arm], patients: Patients, *, is_risk: bool, threshold: float, harm: float
) -> Report:
    rankings = {name: arm.ranking for name, arm in arms.items() if arm.ranking}
    risks = rankings if is_risk else {}
    acts = {name: arm.act for name, arm in arms.items()}
    return {
        "roc": {name: curves.roc_curve(ranking) for name, ranking in rankings.items()},
        "threshold": {name: curves.threshold_curve(ranking, threshold) for name, ranking in rankings.items()},
        "histogram": {name: curves.score_histogram(ranking) for name, ranking in rankings.items()},
        "calibration": {name: calibration_bins(ranking, patients) for name, ranking in risks.items()},
        "decision": curves.decision_curve(y, risks, acts, harm / (1 + harm)),
    }
