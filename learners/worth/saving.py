"""The learning curves, read as the cases that the advice saves."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from kb.frozen import Result
from learners.metrics.estimates import TAIL, Codes, Estimate, Floats, estimate, symmetric
from learners.progress import Progress
from learners.training.cases import Cases
from learners.training.settings import Settings
from learners.words.numbers import count, fixed_range, signed
from learners.worth.curve import FEWEST_OF_AN_OUTCOME, MeasuredCurves, measure_curves

SMALL_STUDY = 60  # the size at which the saving is read, if the curve reaches well beyond it
NEGLIGIBLE_GAIN = 0.005  # of AUC
WORTHWHILE_GAIN = 0.02
SIMULATED_CURVES = 2_000

Answer = Literal["saves", "misleads", "no_difference", "unclear", "too_few"]
Unit = Literal["cases", "patients"]


class CurvePoint(Result):
    size: int  # patients trained on
    without_advice: float  # the AUC on other patients
    with_advice: float
    gain: Estimate


class LearningCurve(Result):
    answer: Answer
    sentence: str  # what the advice is worth to a small study
    outlook: str = ""  # whether the data alone catch up
    unit: Unit
    points: tuple[CurvePoint, ...] = ()
    draws: int = 0
    size: int | None = None  # with the advice
    # The size that does as well without it. Whatever lies outside the sizes that were tried is None.
    equivalent: Estimate | None = None
    caught_up_at: int | None = None


class _Equivalent(NamedTuple):
    """A size and its 95% interval. Each is 0 below the sizes that were tried, and infinite above them."""

    value: float
    low: float
    high: float


def learning_curve_of(cases: Cases, settings: Settings, progress: Progress) -> LearningCurve:
    """The cases must have advice. See docs/methods/worth.md."""
    unit: Unit = "patients" if np.bincount(cases.patient).max() > 1 else "cases"
    curves = measure_curves(cases, settings, progress)
    if curves is None:
        sentence = (
            f"There are too few {unit} for a learning curve, which needs at least "
            f"{FEWEST_OF_AN_OUTCOME} with each outcome, and more if one is rare."
        )
        return LearningCurve(answer="too_few", sentence=sentence, unit=unit)
    return read_curves(curves, unit)


def read_curves(curves: MeasuredCurves, unit: Unit) -> LearningCurve:
    points = _points(curves)
    sizes = curves.sizes
    place = max(int(np.searchsorted(sizes, min(SMALL_STUDY, sizes[-1] / 2), side="right")) - 1, 0)
    size = int(sizes[place])
    equivalent = _equivalent(curves, place)
    answer = _answer(points[place].gain)
    if answer in ("saves", "misleads") and equivalent.low <= size <= equivalent.high:
        answer = "unclear"
    elif answer in ("unclear", "no_difference"):  # the interval must not claim more than the gain does
        equivalent = _Equivalent(equivalent.value, min(equivalent.low, size), max(equivalent.high, size))
    caught_up_at = _caught_up_at([point for point in points if point.size >= equivalent.value])
    return LearningCurve(
        answer=answer,
        sentence=_sentence(answer, size, equivalent, sizes, unit),
        outlook=_outlook(answer, points[-1], caught_up_at, unit),
        unit=unit,
        points=points,
        draws=curves.draws,
        size=size,
        equivalent=estimate(*(other or None for other in equivalent)),
        caught_up_at=caught_up_at,
    )


def _points(curves: MeasuredCurves) -> tuple[CurvePoint, ...]:
    points = []
    for before, size in enumerate(curves.sizes.tolist()):
        after = before + len(curves.sizes)
        without_advice = float(curves.auc[before])
        with_advice = float(curves.auc[after])
        covariance = curves.covariance
        variance = covariance[before, before] + covariance[after, after] - 2 * covariance[before, after]
        gain = symmetric(with_advice - without_advice, max(float(variance), 0), curves.draws, bounds=(-1, 1))
        points.append(
            CurvePoint(size=size, without_advice=without_advice, with_advice=with_advice, gain=gain)
        )
    return tuple(points)


def _equivalent(curves: MeasuredCurves, place: int) -> _Equivalent:
    """With its 95% interval, from curves that other patients might have given."""
    random = np.random.default_rng(0)
    others = random.multivariate_normal(curves.auc, curves.covariance, SIMULATED_CURVES, check_valid="ignore")
    found = [_size_that_matches(curves.sizes, auc, place) for auc in others]
    low, high = np.quantile(found, [TAIL, 1 - TAIL], method="nearest")
    return _Equivalent(_size_that_matches(curves.sizes, curves.auc, place), float(low), float(high))


def _size_that_matches(sizes: Codes, auc: Floats, place: int) -> float:
    """Where the curve without advice reaches one point of the other. More cases are taken never to harm."""
    unadvised, advised = (isotonic_regression(curve).x for curve in np.split(auc, 2))
    return float(np.exp(np.interp(advised[place], unadvised, np.log(sizes), left=-np.inf, right=np.inf)))


def _answer(gain: Estimate) -> Answer:
    value = gain.value or 0
    if gain.lies_above(0) and value > NEGLIGIBLE_GAIN:
        return "saves"
    if gain.lies_below(0) and value < -NEGLIGIBLE_GAIN:
        return "misleads"
    is_small = gain.lies_above(-WORTHWHILE_GAIN) and gain.lies_below(WORTHWHILE_GAIN)
    return "no_difference" if is_small else "unclear"


def _caught_up_at(points: list[CurvePoint]) -> int | None:
    """The size from which on the advice gains next to nothing, and a worthwhile gain is ruled out."""
    size = None
    for point in reversed(points):
        if (point.gain.value or 0) > NEGLIGIBLE_GAIN or not point.gain.lies_below(WORTHWHILE_GAIN):
            break
        size = point.size
    return size


def _sentence(answer: Answer, size: int, equivalent: _Equivalent, sizes: Codes, unit: Unit) -> str:
    few = f"{size:,} {unit}"
    if answer == "no_difference":
        return f"The advice makes little difference: {few} do about as well without it."
    if equivalent.value == np.inf:
        reading = f"{few} do better than {sizes[-1]:,} without"
    elif equivalent.value == 0:
        reading = f"{few} do worse than {sizes[0]:,} without"
    else:
        only = "only " if answer == "misleads" else ""
        reading = f"{few} do {only}as well as about {_rounded(equivalent.value, sizes)} without"
    reading += _interval_words(equivalent, sizes)
    if answer == "misleads":
        return f"The advice misleads: with it, {reading}."
    doubt = " The difference could be chance." if answer == "unclear" else ""
    return f"With your advice, {reading}.{doubt}"


def _rounded(size: float, sizes: Codes) -> str:
    """To two digits, and never outside the sizes that were tried."""
    return count(float(np.clip(float(f"{size:.2g}"), sizes[0], sizes[-1])))


def _interval_words(equivalent: _Equivalent, sizes: Codes) -> str:
    low = _rounded(equivalent.low, sizes)
    high = _rounded(equivalent.high, sizes)
    if equivalent.low == equivalent.high or (equivalent.low == 0 and equivalent.high == np.inf):
        return ""
    if equivalent.high == np.inf:
        return f" (95% interval: worth {low} or more)"
    if equivalent.low == 0:
        return f" (95% interval: worth {high} at most)"
    return f" (95% interval: {low} to {high})"


def _outlook(answer: Answer, last: CurvePoint, caught_up_at: int | None, unit: Unit) -> str:
    change = f"changes the AUC by {signed(last.gain.value)} ({fixed_range(last.gain, 3)})"
    at_most = f"At {last.size:,} {unit}, the most that were tried,"
    match _answer(last.gain):
        case "misleads":
            return f"{at_most} the model does worse with the advice, which {change}."
        case "saves":
            return f"{at_most} the data alone have not caught up: the advice {change}."
        case "no_difference" if answer == "misleads":
            return f"{at_most} the data have overruled it: it {change}."
    if caught_up_at and answer in ("saves", "unclear"):
        return (
            f"By {caught_up_at:,} {unit} the data alone have caught up, and the advice adds next to nothing."
        )
    return f"{at_most} the advice {change}."
