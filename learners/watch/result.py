"""All that a watch has found. It holds figures, and no single case."""

from typing import Literal

from kb.frozen import Result
from learners.metrics.confusion import Classification
from learners.metrics.rates import Rate
from learners.prediction.shift import Shift
from learners.prediction.trial import Counted, Trial
from learners.words.study import StudyWords

Verdict = Literal["holds", "too_early", "drifted"]


class Drift(Result):
    kind: Literal["risks", "order", "variable", "missing", "refusals"]
    variable: str = ""
    since: str  # a month's name
    words: str  # a clause

    @property
    def is_of_outcomes(self) -> bool:
        return self.kind in ("risks", "order")


class Month(Result):
    name: str
    cases: int
    refused: int  # given no score
    known: int  # outcomes
    shifted: tuple[str, ...]  # the labels of the variables that stand out
    missing: tuple[str, ...]
    # These are None until its outcomes count.
    decisions: Classification | None = None
    observed: Rate | None = None  # among the scored cases
    predicted: float | None = None  # None also for a reweighted score


class Watch(Result):
    verdict: Verdict
    sentence: str
    words: StudyWords
    drifts: tuple[Drift, ...] = ()
    months: tuple[Month, ...] = ()
    total: Trial | None = None  # of the months whose outcomes count
    reasons: tuple[Counted, ...] = ()  # for giving no score, in all months
    shifts: tuple[Shift, ...] = ()  # of the cases since the drift began, or else of all
    dates: tuple[str, ...] = ()  # the columns that could give a case's month
    dated_by: str = ""  # the one that does; blank where its arrival does
    is_delayed: bool = False  # events and non-events were seen to arrive differently late
    gone: int = 0  # later cases that earlier exports had, and the last one lacks

    @property
    def cases(self) -> int:
        return sum(month.cases for month in self.months)

    @property
    def refused(self) -> int:
        return sum(month.refused for month in self.months)

    @property
    def known(self) -> int:
        return sum(month.known for month in self.months)

    @property
    def waiting(self) -> int:
        """The cases of the months whose outcomes do not count yet."""
        return sum(month.cases for month in self.months if not month.decisions)

    @property
    def since(self) -> str:
        """The month in which the first drift began; blank without one."""
        begun = {drift.since for drift in self.drifts}
        return next((month.name for month in self.months if month.name in begun), "")

    @property
    def doubts_the_data(self) -> bool:
        """Whether the findings have changed, which may be a fault of the export."""
        return not all(drift.is_of_outcomes for drift in self.drifts)
