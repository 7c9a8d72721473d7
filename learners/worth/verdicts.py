"""A fair verdict on each piece of advice: one that allows for the variables which the piece does not read."""

from collections.abc import Sequence
from math import log
from typing import Literal

import numpy as np

from kb.conditions import Calculation
from kb.frozen import Result
from learners.metrics.estimates import Estimate
from learners.metrics.rates import event_rate
from learners.training.advice import ODDS_RATIOS, Piece
from learners.training.cases import Cases
from learners.verdicts import AdviceVerdict, Verdict, advice_report, contradicts, verdict_on
from learners.worth.effects import PieceEffect

SLIGHT = ODDS_RATIOS["slight"]
NEGLIGIBLE = 1.25  # an odds ratio nearer to 1 than this is under half-way to a slight one
# From the crude odds ratio to the adjusted one, as a factor. The smaller counts if it changes the verdict.
NOTABLE_SHIFT = 1.5
SMALLEST_SHIFT = 1.15

Standing = Literal["supported", "contradicted", "little_effect", "too_few"]
_STANDING_WORDS = {"little_effect": "little or no effect", "too_few": "too few cases"}


class TrendEnds(Result):
    """A trend's low end runs up to `low`, and its high end from `high`. A date is its ISO text."""

    low: float | str
    high: float | str


class FairVerdict(AdviceVerdict):
    """A trend "holds" at its high end, and "does not hold" at its low end.

    A verdict that an earlier version stored was not adjusted, and has none of these fields.
    """

    adjusted_odds_ratio: Estimate | None = None  # None if these cases cannot test the piece
    adjusted_for: int = 0  # how many variables
    stated_odds_ratio: float | None = None
    little_effect: bool = False  # it is `inconclusive`, and not for want of cases
    crude_sentence: str = ""  # where the crude figure tells another story
    ends: TrendEnds | None = None

    @property
    def standing(self) -> Standing:
        if self.verdict != "inconclusive":
            return self.verdict
        return "little_effect" if self.little_effect else "too_few"

    @property
    def standing_words(self) -> str:
        return _STANDING_WORDS.get(self.standing, self.standing)


def fair_verdicts(cases: Cases, effects: Sequence[PieceEffect] | None) -> list[FairVerdict]:
    """One for each piece. There are no `effects` if all the cases have the same outcome."""
    is_trend = np.array([piece.is_trend for piece in cases.advice], bool)
    crude = advice_report(
        cases.y, cases.truths, cases.directions, list(cases.rules), cases.patient, is_trend, cases.follow_up
    )
    verdicts = []
    for place, piece in enumerate(cases.advice):
        verdict = FairVerdict(**dict(crude[place]))
        if piece.is_trend:
            verdict = _as_trend(verdict, cases, place)
        if effects and verdict.rate_with.of and verdict.rate_without.of:
            verdict = _adjusted(verdict, piece, effects[place])
        verdicts.append(verdict)
    return verdicts


def _as_trend(verdict: FairVerdict, cases: Cases, place: int) -> FairVerdict:
    """The cases between a trend's ends take no side, but they are not unknown."""
    unknown = np.isnan(cases.advice_values[place])
    against = contradicts(cases.y, cases.truths[:, place], cases.directions[place], is_trend=True)
    changes = {
        "unknown": int(np.count_nonzero(unknown)),
        "rate_unknown": event_rate(cases.y, unknown, cases.as_patients),
        "contradictions": int(np.count_nonzero(against & cases.known)),
    }
    if verdict.rate_with.of and verdict.rate_without.of:
        return verdict.model_copy(update=changes | {"ends": _ends(cases, place)})
    sentence = "This does not vary among these cases, so they cannot test it; no reason to drop it."
    return verdict.model_copy(update=changes | {"sentence": sentence})


def _ends(cases: Cases, place: int) -> TrendEnds:
    amounts = cases.advice_values[place]
    side = cases.truths[:, place]
    low = float(amounts[side == 0].max())
    high = float(amounts[side == 1].min())
    calculation = Calculation.parse(cases.advice[place].text)
    if calculation.values_for(cases.table.iloc[:1], cases.dictionary).dtype.kind == "M":
        return TrendEnds(low=str(np.datetime64(int(low), "D")), high=str(np.datetime64(int(high), "D")))
    return TrendEnds(low=low, high=high)


def _adjusted(verdict: FairVerdict, piece: Piece, effect: PieceEffect) -> FairVerdict:
    # A rule's crude interval is exact, and so is kept wherever there is nothing to adjust for.
    crude = effect.crude or verdict.odds_ratio
    adjusted = effect.adjusted if effect.adjusted_for else crude
    standing = standing_of(adjusted, effect.stated, piece.direction)
    crude_standing = standing_of(crude, effect.stated, piece.direction)
    named: Verdict = standing if standing in ("supported", "contradicted") else "inconclusive"
    changes = {
        "verdict": named,
        "little_effect": standing == "little_effect",
        "sentence": _sentence(standing, piece, adjusted, effect.stated),
        "odds_ratio": crude,
        "adjusted_odds_ratio": adjusted,
        "adjusted_for": effect.adjusted_for,
        "stated_odds_ratio": effect.stated,
        "crude_sentence": _crude_sentence(crude, adjusted, crude_standing, standing),
    }
    return verdict.model_copy(update=changes)


def standing_of(ratio: Estimate, stated: float, direction: int) -> Standing:
    """What an odds ratio says of a piece whose author `stated` another.

    >>> standing_of(Estimate(value=0.9, low=0.82, high=0.99), stated=2.2, direction=1)
    'little_effect'
    """
    verdict = verdict_on(ratio, direction)
    if verdict == "supported" and not _is_weaker(ratio, stated, direction):
        return verdict  # also where the stated effect is itself a small one
    if ratio.lies_above(1 / SLIGHT) and ratio.lies_below(SLIGHT):
        is_negligible = 1 / NEGLIGIBLE < (ratio.value or 1) < NEGLIGIBLE
        if is_negligible or verdict == "inconclusive":
            return "little_effect"
    return "too_few" if verdict == "inconclusive" else verdict


def _is_weaker(ratio: Estimate, stated: float, direction: int) -> bool:
    return ratio.lies_below(stated) if direction > 0 else ratio.lies_above(stated)


def _sentence(standing: Standing, piece: Piece, ratio: Estimate, stated: float) -> str:
    noun = "trend" if piece.is_trend else "rule"
    is_weaker = _is_weaker(ratio, stated, piece.direction)
    match standing:
        case "supported" if is_weaker:
            return f"The cases support this {noun}, though its effect is weaker than stated."
        case "supported" if _is_weaker(ratio, stated, -piece.direction):
            return f"The cases support this {noun}, and its effect is stronger than stated."
        case "supported":
            return f"The cases support this {noun}."
        case "contradicted":
            return "The cases point the other way."
        case "little_effect":
            return "It has little or no effect here: there are enough cases to rule out even a slight one."
        case "too_few" if is_weaker:
            return "Too few cases to tell which way it goes, but any effect is weaker than stated."
        case "too_few":
            return "Too few cases to tell; no reason to drop it."


def _crude_sentence(crude: Estimate, adjusted: Estimate, crude_standing: Standing, standing: Standing) -> str:
    """Nothing, unless allowing for the other variables changed the verdict or much changed the figure."""
    if not (crude.value and adjusted.value):
        return ""
    shift = abs(log(crude.value / adjusted.value))
    is_shifted = shift > log(NOTABLE_SHIFT)
    changes_verdict = crude_standing != standing and shift > log(SMALLEST_SHIFT)
    if not (changes_verdict or (is_shifted and standing != "too_few")):
        return ""
    is_reversed = (crude.value > 1) != (adjusted.value > 1) and abs(log(crude.value)) > log(SMALLEST_SHIFT)
    if is_reversed and (is_shifted or crude_standing == "contradicted"):
        way = "raise" if crude.value > 1 else "lower"
        return f"Taken alone it seems to {way} the risk, because these cases also differ in other variables."
    if is_reversed or abs(log(crude.value)) > abs(log(adjusted.value)):
        return "Taken alone it looks stronger than it is: the other variables account for some of that."
    return "Taken alone it looks weaker than it is: the other variables hide some of its effect."
