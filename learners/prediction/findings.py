"""What a physician asks of a result, answered in plain words; see docs/methods/statistics.md."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from learners.metrics.arms import Arm
from learners.metrics.calibration import CalibrationBin, CalibrationFigures
from learners.metrics.estimates import Estimate
from learners.prediction.summary import PredictionSummary
from learners.words.grammar import counted_cases
from learners.words.numbers import fixed, fixed_range, more_or_fewer, percent

Tone = Literal["good", "warn", "bad"]
SEPARATION: tuple[tuple[float, str, Tone], ...] = (
    (0.9, "Very well", "good"),
    (0.8, "Well", "good"),
    (0.7, "Moderately", "warn"),
    (0.0, "Poorly", "bad"),
)
# A calibration figure is off if it lies beyond the first range and its interval excludes the ideal.
# It is sound if its whole interval lies within the second.
SLOPE_OFF, SLOPE_SOUND = (0.8, 1.25), (2 / 3, 1.5)
INTERCEPT_OFF, INTERCEPT_SOUND = (-0.2, 0.2), (-0.5, 0.5)
BIN_OFF = 0.05  # of risk, beyond the interval of a bin's observed rate
ENOUGH_TO_VALIDATE = 100  # cases of each outcome
NAMED_GIVEAWAYS = 5


@dataclass(frozen=True)
class Finding:
    question: str
    answer: str  # in a few words
    tone: Tone
    reason: str


class Judgement(NamedTuple):
    """A finding without its question."""

    answer: str
    tone: Tone
    reason: str = ""


def findings(summary: PredictionSummary) -> list[Finding]:
    """A giveaway comes first, since it would make all the others worthless."""
    found = (answer(summary) for answer in (_giveaways, _separation, _calibration, _benefit, _sample_size))
    return list(filter(None, found))


def _giveaways(summary: PredictionSummary) -> Finding | None:
    if not summary.giveaways:
        return None
    said = [giveaway.sentence for giveaway in summary.giveaways[:NAMED_GIVEAWAYS]]
    if unnamed := len(summary.giveaways) - len(said):
        said.append(f"The same goes for {unnamed:,} more.")
    said.append("If not, none of these figures will hold in practice.")
    return Finding("Is it too good to be true?", "Perhaps", "bad", " ".join(said))


def _separation(summary: PredictionSummary) -> Finding | None:
    auc = summary.main.intervals.auc
    if auc.value is None:
        return None
    interval = "" if auc.low is None else f", 95% interval {fixed_range(auc)}"
    words = summary.words
    reason = (
        f"Given one {words.event_case}{words.by_horizon} and one of the others, it ranks the first higher "
        f"{percent(auc.value)} of the time (AUC {fixed(auc.value)}{interval}). A coin would manage 50%."
    )
    judged = judge_separation(auc)
    return Finding("How well does it separate the outcomes?", judged.answer, judged.tone, reason)


def judge_separation(auc: Estimate) -> Judgement:
    assert auc.value is not None
    if auc.value < 1 and not auc.lies_above(0.5):
        return Judgement("Not shown to beat chance", "bad")
    return next(Judgement(answer, tone) for least, answer, tone in SEPARATION if round(auc.value, 2) >= least)


def _calibration(summary: PredictionSummary) -> Finding | None:
    question = "Can its risks be taken at their word?"
    if not summary.is_risk:
        return Finding(question, "No", "bad", "Its scores only rank the cases. They are not risks.")
    return calibration_finding(summary, summary.arm, question)


def calibration_finding(summary: PredictionSummary, arm: Arm, question: str) -> Finding | None:
    """None unless the arm gives risks."""
    figures = summary.evaluated[arm].calibration
    bins = summary.curves.calibration.get(arm)
    return Finding(question, *judge_risks(figures, bins)) if figures and bins else None


def judge_risks(figures: CalibrationFigures, bins: tuple[CalibrationBin, ...]) -> Judgement:
    stray = max(bins, key=_beyond_interval)
    ends = f"Where it said {_came_true(bins[0])}"
    ends += f"; where it said {_came_true(bins[-1])}." if len(bins) > 1 else "."
    if fault := _fault(figures):
        return Judgement("No", "bad", f"{fault} {ends}")
    if _beyond_interval(stray) > BIN_OFF:
        return Judgement("Not everywhere", "bad", f"Where it said {_came_true(stray)}.")
    if _lies_within(figures.slope, *SLOPE_SOUND) and _lies_within(figures.intercept, *INTERCEPT_SOUND):
        return Judgement("Yes, in these patients", "good", ends)
    return Judgement("Too few cases to be sure", "warn", ends)


def _came_true(group: CalibrationBin) -> str:
    said = percent(group.predicted)
    about = "" if said[0] in "<>" else "about "
    counts = "" if group.not_followed else f" ({group.count:,} of {group.of:,})"
    return f"{about}{said}, the rate was {percent(group.value)}{counts}"


def _beyond_interval(group: CalibrationBin) -> float:
    if group.low is None or group.high is None:
        return 0
    return max(group.low - group.predicted, group.predicted - group.high)


def _lies_within(figure: Estimate, low: float, high: float) -> bool:
    return figure.lies_above(low) and figure.lies_below(high)


def _fault(figures: CalibrationFigures) -> str:
    intercept = figures.intercept
    slope = figures.slope
    faults = []
    if intercept.value is not None:
        if intercept.lies_below(0) and intercept.value < INTERCEPT_OFF[0]:
            faults.append("They are too high.")
        if intercept.lies_above(0) and intercept.value > INTERCEPT_OFF[1]:
            faults.append("They are too low.")
    if slope.value is not None:
        if slope.lies_below(1) and slope.value < SLOPE_OFF[0]:
            faults.append("They lie further apart than the real ones.")
        if slope.lies_above(1) and slope.value > SLOPE_OFF[1]:
            faults.append("They lie closer together than the real ones.")
    return " ".join(faults)


def _benefit(summary: PredictionSummary) -> Finding | None:
    gains = summary.gains.get((summary.arm, "baseline"))
    if not gains or gains.net_benefit.value is None or summary.cost_ratio is None:
        return None
    main = summary.main
    baseline = summary.baseline
    question = f"Is it better than {summary.rival}?"
    price = summary.words.needless(float(f"{summary.cost_ratio:.3g}"))
    missed = more_or_fewer(main.fn - baseline.fn)
    spared = more_or_fewer(main.tn - baseline.tn)
    reason = f"It misses {missed} and spares {spared}. At the chosen costs, one miss is as bad as {price}."
    if gains.net_benefit.lies_below(0):
        return Finding(question, "No, it is worse", "bad", reason)
    if not gains.net_benefit.lies_above(0):
        balance = "any gain could be chance"
        if gains.net_benefit.value < 0:
            balance = "it did worse, though that could be chance"
        return Finding(question, "Not shown", "warn", f"{reason} On balance, {balance}.")
    if not main.intervals.net_benefit.lies_above(0):
        return Finding(question, "Yes, but acting on no one may do as well", "warn", reason)
    return Finding(question, "Yes", "good", reason)


def _sample_size(summary: PredictionSummary) -> Finding | None:
    question = "Were there enough cases?"
    if summary.source:
        is_enough = min(summary.events, summary.non_events) >= ENOUGH_TO_VALIDATE
        reason = (
            f"A firm test takes about {ENOUGH_TO_VALIDATE} cases of each outcome. This one has "
            f"{counted_cases(summary.events, summary.words.event)} and {summary.non_events:,} others."
        )
    elif size := summary.sample_size:
        is_enough = size.enough
        reason = f"Riley's criteria ask for {size.needed:,} patients, and there were {size.patients:,}."
        if not is_enough:
            reason += " Other patients could give a rather different model, so test it on new ones."
    else:
        return None
    return Finding(question, "Yes" if is_enough else "No", "good" if is_enough else "warn", reason)
