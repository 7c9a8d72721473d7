"""One look at a release. It starts afresh from the data as they stand, so a correction leaves no trace."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kb.dictionary import Dictionary
from learners.definition.prediction import PredictionDefinition
from learners.prediction.new_cases import read_new_cases
from learners.prediction.trial import counted_rows, try_release
from learners.released import ReleasedModel
from learners.watch.intake import Intake
from learners.watch.months import Export
from learners.watch.result import Watch
from learners.watch.wording import NOBODY_NEW
from learners.words.study import StudyWords


@dataclass(frozen=True)
class Look:
    result: Watch
    to_recalibrate_on: pd.Index  # the cases whose outcomes count, since its risks drifted


def watch(
    released: ReleasedModel,
    definition: PredictionDefinition,
    development: pd.DataFrame,
    exports: Sequence[Export],
    *,
    today: Dictionary | None = None,
    dated_by: str | None = None,
    wait_days: float | None = None,
    recalibrated_on: pd.DataFrame | None = None,
    seen: np.ndarray | None = None,
) -> Look:
    """Judge a release by those patients of the last export who are not in its `development` table.

    The `definition` is a completed one, as an evaluation gives it. Earlier exports only tell when cases and
    outcomes arrived. `today` says how the last one is written. `dated_by` names the column of the cases'
    dates: None looks for one, and "" goes by their arrival. Every outcome is final after `wait_days`.
    `seen` is a mask of further rows that are not new to the release.
    """
    released = replace(released, uncertainty=None)  # no patient's interval is wanted
    intake = Intake(
        released, definition, development, exports, today, dated_by, wait_days, recalibrated_on, seen
    )
    cells = intake.cells
    words = StudyWords.of(definition.task)
    if not intake.is_new.any():
        nobody = Watch(
            verdict="too_early", sentence=NOBODY_NEW, words=words, dates=intake.dates, gone=intake.gone
        )
        return Look(nobody, cells.index[:0])

    judge = intake.judge()
    verdict, sentence = judge.verdict()
    new = judge.new
    counted = judge.counted & new.in_cohort
    total = None
    if counted.any():
        total = try_release(judge.released, read_new_cases(cells.iloc[new.rows[counted]], intake.reading))
    began = {drift: judge.names.index(drift.since) for drift in judge.drifts}
    result = Watch(
        verdict=verdict,
        sentence=sentence,
        words=words,
        drifts=judge.drifts,
        months=judge.months,
        total=total,
        reasons=counted_rows(new.answers.screening.faults),
        shifts=judge.shifts_since(min(began.values(), default=0)),
        dates=intake.dates,
        dated_by=intake.dated_by,
        is_delayed=intake.ripeness.delay is not None,
        gone=intake.gone,
    )
    off = [month for drift, month in began.items() if drift.is_of_outcomes and released.model.is_risk]
    since = judge.month >= min(off, default=len(judge.names))
    return Look(result, cells.index[new.rows[counted & since]])
