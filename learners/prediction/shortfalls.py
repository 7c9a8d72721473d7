"""Where a model fell short on sealed or new cases: wherever a summary's plain answer would be a bad one."""

from collections.abc import Iterator

from learners.metrics.arms import Arm
from learners.metrics.calibration import CalibrationBin, CalibrationFigures
from learners.metrics.estimates import Estimate
from learners.prediction.findings import judge_risks, judge_separation
from learners.prediction.summary import PredictionSummary
from learners.prediction.trial import Trial


def of_trial(trial: Trial) -> tuple[str, ...]:
    """A sentence for each shortfall of a release."""
    risks = trial.risks
    calibration = risks.calibration if risks else None
    return tuple(_shortfalls(trial.auc, calibration, risks.bins if risks else (), trial.gain))


def of_arm(summary: PredictionSummary, arm: Arm) -> tuple[str, ...]:
    """A sentence for each shortfall of a model that scored every case."""
    result = summary.evaluated[arm]
    bins = summary.curves.calibration.get(arm, ())
    gains = summary.gains.get((arm, "baseline"))
    gain = gains.net_benefit if gains else None
    return tuple(_shortfalls(result.intervals.auc, result.calibration, bins, gain))


def _shortfalls(
    auc: Estimate | None,
    calibration: CalibrationFigures | None,
    bins: tuple[CalibrationBin, ...],
    gain: Estimate | None,
) -> Iterator[str]:
    if auc and auc.value is not None and judge_separation(auc).tone == "bad":
        is_shown = auc.lies_above(0.5)
        yield "It separated the outcomes poorly." if is_shown else "It was not shown to beat chance."
    if calibration and bins and judge_risks(calibration, bins).tone == "bad":
        yield "Its risks could not be taken at their word."
    if gain and gain.lies_below(0):
        yield "At the chosen costs, it did worse than current practice."
