"""What a release really does on cases with known outcomes: with its refusals, its safeguards and its arm."""

import numpy as np
import pandas as pd

from kb.dictionary import Variable
from kb.frozen import Result
from learners.cohort import Cohort
from learners.metrics.benefit import benefit_difference
from learners.metrics.calibration import CalibrationBin, CalibrationFigures, calibration, calibration_bins
from learners.metrics.confusion import Classification, classification
from learners.metrics.estimates import Estimate
from learners.metrics.ranking import Ranking, area, auc_interval
from learners.metrics.rates import Rate, event_rate
from learners.prediction.costs import cost_ratio
from learners.prediction.new_cases import NewCases
from learners.released import ReleasedModel
from learners.released.deciding import ANSWERS
from learners.released.scoring import TableAnswers, answer_table
from learners.released.screening import Flagged
from learners.words.numbers import fixed, fixed_range, percent, percent_range
from learners.words.study import StudyWords

ENOUGH_SCORED = 50  # cases that test a release even where it turns most of the others away
NAMED_REASONS = 3


class Counted(Result):
    words: str
    cases: int

    @property
    def sentence(self) -> str:
        return f"{self.words.removesuffix('.')} ({self.cases:,} {'case' if self.cases == 1 else 'cases'})."


class RiskFigures(Result):
    """Whether the risks that a release gave came true."""

    predicted: float  # their mean
    observed: Rate
    calibration: CalibrationFigures
    bins: tuple[CalibrationBin, ...]

    @property
    def sentence(self) -> str:
        slope = self.calibration.slope
        if not (slope.lies_below(1) or slope.lies_above(1)):
            return self._on_average
        spread = "too far apart" if slope.lies_below(1) else "too close together"
        return (
            f"{self._on_average} Its risks lay {spread} (slope {fixed(slope.value)}, {fixed_range(slope)})."
        )

    @property
    def _on_average(self) -> str:
        observed = self.observed
        if observed.value is None:
            return (
                f"Its mean risk was {percent(self.predicted)}; too few were followed long enough to check it."
            )
        said = (
            f"Its mean risk was {percent(self.predicted)}, and the observed rate "
            f"{percent(observed.value)} ({percent_range(observed)})"
        )
        if observed.lies_above(self.predicted):
            return f"{said}: its risks were too low."
        return f"{said}: its risks were too high." if observed.lies_below(self.predicted) else f"{said}."


class Trial(Result):
    cases: int
    scored: int
    answered: int  # by the score or by a safeguard; the rest were left to current practice
    reasons: tuple[Counted, ...]  # for giving no score or no answer, the commonest first
    cautions: tuple[Counted, ...]
    headline: str  # of the `decisions`
    decisions: Classification  # of all the cases: where it gave no answer, current practice decided
    auc: Estimate | None  # among the scored cases, as are the `risks`; None without both outcomes
    risks: RiskFigures | None  # None also for a reweighted score
    gain: Estimate | None = None  # in net benefit, of its decisions over current practice

    @property
    def is_a_test(self) -> bool:
        """Whether it scored enough of the cases, and of both outcomes, to have been tested by them."""
        return self.auc is not None and self.scored >= min(self.cases / 2, ENOUGH_SCORED)

    @property
    def refusals(self) -> str:
        """Whom it turned away, and why; blank if nobody."""
        if self.scored == self.answered == self.cases:
            return ""
        said = f"It scored {f'{self.scored:,}' if self.scored else 'none'} of the {self.cases:,} cases"
        if left := self.cases - self.answered:
            said += f", and left {left:,} to current practice"
        if self.answered > self.scored:
            said += f"; a safeguard decided the other {self.answered - self.scored:,}"
        reasons = (one.sentence for one in self.reasons[:NAMED_REASONS])
        return " ".join([f"{said}.", *reasons])

    @property
    def results(self) -> str:
        """Blank if it answered for nobody."""
        if not self.answered:
            return ""
        lead = "Where it gave no answer, current practice decided. " if self.answered < self.cases else ""
        ranking = f"Its AUC was {fixed(self.auc.value)} ({fixed_range(self.auc)})." if self.auc else ""
        return " ".join(
            filter(None, [lead + self.headline, ranking, self.risks.sentence if self.risks else ""])
        )

    @property
    def sentence(self) -> str:
        return f"{self.refusals} {self.results}".strip()


def try_release(released: ReleasedModel, cases: NewCases) -> Trial:
    """The cases go the way that a file of patients does. Get them from `read_new_cases`."""
    return trial_of(released, cases.cohort, answers_for(released, cases.cells))


def answers_for(released: ReleasedModel, cells: pd.DataFrame) -> TableAnswers:
    """The cells are spelt as the study's are."""
    spelling = {
        name: Variable(decimal=variable.decimal or ".", date_order=variable.date_order)
        for name, variable in released.dictionary.items()
    }
    return answer_table(released, cells, spelling)


def acted_on(chosen: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """Where the release gives no answer, current practice decides."""
    return np.where(chosen == ANSWERS.index("current_practice"), baseline, chosen == ANSWERS.index("act"))


def trial_of(released: ReleasedModel, cohort: Cohort, found: TableAnswers) -> Trial:
    chosen = found.answers.chosen
    answered = chosen != ANSWERS.index("current_practice")
    acts = acted_on(chosen, cohort.baseline)
    decisions = classification(cohort.y, acts, cohort.as_patients)
    baseline = classification(cohort.y, cohort.baseline, cohort.as_patients)
    scored = np.flatnonzero(found.screening.scored)
    auc, risks = _of_scores(cohort, scored, found.score[scored], is_risk=released.model.is_risk)
    words = StudyWords.of(cohort.definition.task)
    return Trial(
        cases=len(cohort),
        scored=len(scored),
        answered=int(answered.sum()),
        reasons=counted_rows([*found.screening.faults, *found.answers.doubts]),
        cautions=counted_rows(found.screening.cautions),
        headline=words.headline(decisions, decisions.intervals.sensitivity, baseline),
        decisions=decisions,
        auc=auc,
        risks=risks,
        gain=_gain(cohort, acts, released.model.threshold),
    )


def _gain(cohort: Cohort, acts: np.ndarray, threshold: float) -> Estimate | None:
    ratio = cost_ratio(cohort, threshold)
    if not ratio:
        return None
    return benefit_difference(cohort.y, cohort.baseline, acts, 1 / ratio, cohort.as_patients)


def _of_scores(
    cohort: Cohort, rows: np.ndarray, score: np.ndarray, *, is_risk: bool
) -> tuple[Estimate | None, RiskFigures | None]:
    if not len(rows):
        return None, None
    y = cohort.y[rows]
    patients = cohort.as_patients.at(rows)
    ranking = Ranking(y, score, patients.weight)
    interval = auc_interval(area(ranking), y, patients)
    auc = None if interval.value is None else interval
    if not is_risk:
        return auc, None
    return auc, RiskFigures(
        predicted=float(score.mean()),
        observed=event_rate(y, np.ones_like(y), patients),
        calibration=calibration(y, score, patients),
        bins=calibration_bins(ranking, patients),
    )


def counted_rows(flagged: Flagged) -> tuple[Counted, ...]:
    counted = [Counted(words=words, cases=int(rows.sum())) for words, rows in flagged]
    return tuple(sorted(counted, key=lambda one: -one.cases))
