"""Whether the advice raised the AUC on all the cases: the model with it against the model without."""

from typing import Literal

from kb.frozen import Result
from learners.metrics.decisions import Gains
from learners.metrics.estimates import Difference

WORTHWHILE_GAIN = 0.02
FEWEST_PATIENTS = 5  # of each outcome; below this the intervals themselves are guesses
# With fewer, a model may learn nothing from good advice by bad luck, and so match the other arm closely.
FEWEST_TO_RULE_OUT = 30

Answer = Literal["yes", "no", "too_few"]


class AdviceHelped(Result):
    answer: Answer
    sentence: str
    auc: Difference
    auc_within_folds: Difference | None
    more_missed: int
    more_spared: int


def advice_helped(gains: Gains, within_folds: Difference | None, fewest_patients: int) -> AdviceHelped:
    """`yes`: a gain is shown. `no`: a worthwhile gain is ruled out. `too_few`: neither.

    Pooling the folds also ranks cases that different models scored, so an arm can gain or lose merely
    because its folds' scales agree better or worse. An answer must therefore hold within the folds too.
    """
    auc_gains = [gains.auc]
    if within_folds and within_folds.low is not None:
        auc_gains.append(within_folds)
    answer = _answer(auc_gains, fewest_patients)
    return AdviceHelped(
        answer=answer,
        sentence=_sentence(answer, gains.auc),
        auc=gains.auc,
        auc_within_folds=within_folds,
        more_missed=gains.sensitivity.lost - gains.sensitivity.gained,
        more_spared=gains.specificity.gained - gains.specificity.lost,
    )


def _answer(auc_gains: list[Difference], fewest_patients: int) -> Answer:
    if fewest_patients >= FEWEST_PATIENTS and all(gain.lies_above(0) for gain in auc_gains):
        return "yes"
    if fewest_patients >= FEWEST_TO_RULE_OUT and all(gain.lies_below(WORTHWHILE_GAIN) for gain in auc_gains):
        return "no"
    return "too_few"


def _sentence(answer: Answer, gain: Difference) -> str:
    if answer == "too_few" or gain.value is None:
        return "Too few cases to tell: the advice may help, or may not."
    if answer == "yes":
        lead = "Yes, a little" if gain.value < WORTHWHILE_GAIN else "Yes"
        return f"{lead}: with the advice, the model tells the cases apart better than chance would explain."
    if gain.lies_below(0):
        return "No: with the advice, the model tells the cases apart less well."
    return "No: the model tells the cases apart about as well without the advice."
