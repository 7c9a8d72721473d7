"""The latest export, sorted into what a release has seen and what is new, and into months."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from kb.dictionary import Dictionary, infer_dictionary
from kb.errors import Refusal, nearest
from learners.cohort.roles import Roles
from learners.definition.prediction import PredictionDefinition
from learners.prediction.new_cases import with_the_studys_columns
from learners.prediction.overlap import overlap_of
from learners.prediction.trial import answers_for
from learners.released import ReleasedModel
from learners.watch.answered import Answered
from learners.watch.history import History, observed_delay
from learners.watch.judging import Judge
from learners.watch.months import Calendar, Export, date_of_cases, days_in
from learners.watch.reading import Outcomes, as_written_today, for_outcomes, with_inputs
from learners.watch.ripeness import Ripeness
from learners.words.study import StudyWords

FEWEST_OLD = 50  # cases, to tell how many outcomes become known in the end


@dataclass(frozen=True)
class Intake:
    """The arguments of `watch`. Each mask follows the rows of the latest export."""

    released: ReleasedModel
    definition: PredictionDefinition
    development: pd.DataFrame
    exports: Sequence[Export]
    today: Dictionary | None = None
    date_column: str | None = None
    wait_days: float | None = None
    recalibrated_on: pd.DataFrame | None = None
    seen: np.ndarray | None = None

    @cached_property
    def reading(self) -> PredictionDefinition:
        return for_outcomes(self.definition, self.today or {})

    @cached_property
    def cells(self) -> pd.DataFrame:
        return with_inputs(with_the_studys_columns(self.exports[-1].cells, self.reading), self.released)

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes.of(self.cells, self.reading)

    @cached_property
    def is_new(self) -> np.ndarray:
        """Patients whose outcome was unknown in training are old too: theirs are the slow outcomes."""
        task = self.definition.task
        if task.patient_id or task.case_id:
            is_old = overlap_of(self.development, self.cells, self.reading).by_id
        else:
            is_old = self.cells.index.isin(self.development.index)
        return self.outcomes.inside & ~is_old & (True if self.seen is None else ~self.seen)

    @cached_property
    def _dictionary(self) -> Dictionary:
        return self.today or infer_dictionary(self.exports[-1].cells, self.definition.variables)

    @cached_property
    def dates(self) -> tuple[str, ...]:
        """The columns of dates that do not depend on the outcome, as far as the task tells."""
        roles = Roles(self.reading, self.cells.columns)
        later = {*roles.outcome, *roles.ends_of_follow_up()}
        dates = (name for name, variable in self._dictionary.items() if variable.type == "date")
        return tuple(name for name in dates if name in self.cells and name not in later)

    @cached_property
    def _history(self) -> History:
        history = History.of(self.development, self.exports, self.reading)
        return replace(history, arrival=np.maximum(history.arrival, self.is_new))

    def _days_of_old_cases(self, name: str) -> np.ndarray:
        """From the training table, if the latest export no longer holds them."""
        is_old = self._history.arrival == 0
        if is_old.any() or name not in self.development:
            return days_in(self.cells, name, self._dictionary)[is_old]
        return days_in(self.development, name, self._dictionary)

    @cached_property
    def gone(self) -> int:
        """The later cases that only earlier exports had. Without a case id, a changed row would be one."""
        if not self.definition.task.case_id:
            return 0
        ever = reduce(pd.Index.union, (export.cells.index for export in self.exports))
        return len(ever.difference(self.development.index).difference(self.cells.index))

    @cached_property
    def dated_by(self) -> str:
        name = self.date_column
        if name is None:
            old = {name: self._days_of_old_cases(name) for name in self.dates}
            new = {name: days_in(self.cells, name, self._dictionary)[self.is_new] for name in self.dates}
            return date_of_cases(old, new)
        if name and name not in self.dates:
            raise Refusal(
                f'The data have no column of dates "{name}".', nearest(name, self.dates), where="dated_by"
            )
        return name

    @cached_property
    def _trained(self) -> Answered:
        cells = self.development if self.recalibrated_on is None else self.recalibrated_on
        outcomes = Outcomes.of(cells, for_outcomes(self.definition, {}))
        if not outcomes.cohort:
            raise Refusal("None of the cases that the release learnt from is left to compare with.")
        rows = outcomes.cohort.rows
        flat_risk = None if self.released.model.is_risk else outcomes.cohort.event_rate
        return Answered(outcomes, rows, answers_for(self.released, cells.iloc[rows]), flat_risk)

    @cached_property
    def ripeness(self) -> Ripeness:
        outcomes = self.outcomes
        history = self._history
        days = days_in(self.cells, self.dated_by, self._dictionary) if self.dated_by else None
        calendar = Calendar.of(history.arrival, self.exports, days)
        then = self._trained.outcomes
        usual = then.known[then.inside].mean()
        matured = outcomes.known[outcomes.inside & (history.arrival == 0)]  # they have had more time since
        if len(matured) >= FEWEST_OLD:
            usual = max(usual, matured.mean())
        delay = observed_delay(history, calendar, outcomes)
        return Ripeness(outcomes, history, calendar, usual, delay, self.wait_days)

    def judge(self) -> Judge:
        """There must be a new case."""
        rows = np.flatnonzero(self.is_new)
        month, names = self.ripeness.calendar.months(rows)
        maturity = self.ripeness.of_months([rows[month == at] for at in range(len(names))])
        dictionary = as_written_today(self.released.dictionary, self.today or {})
        released = replace(self.released, dictionary=dictionary)
        answers = answers_for(released, self.cells.iloc[rows])
        new = Answered(self.outcomes, rows, answers, self._trained.flat_risk)
        return Judge(
            released, StudyWords.of(self.definition.task), self._trained, new, month, names, maturity
        )
