"""Which cases of a new table a model was trained on, so that they cannot validate it."""

import numpy as np
import pandas as pd

from kb.patients import recognisable
from learners.cohort import Cohort
from learners.cohort.sealing import read_ids


def already_trained_on(
    development: pd.DataFrame, trained: Cohort, new: pd.DataFrame, cohort: Cohort
) -> np.ndarray:
    """A mask of the `cohort` of the `new` table: the cases whose patient is in the `trained` one.

    Two tables may each number their cases from 1, so a case id counts only with the same findings.
    Without any id, findings alone count only when the whole table repeats them.
    """
    definition = trained.definition
    task = definition.task
    if task.patient_id:
        trained_ids = read_ids(development, task.patient_id, definition).iloc[trained.rows]
        new_ids = read_ids(new, task.patient_id, definition).iloc[cohort.rows]
        return recognisable(new_ids).isin(recognisable(trained_ids)).to_numpy()
    trained_prints = _fingerprints(trained)
    new_prints = _fingerprints(cohort)
    if task.case_id:
        return new_prints.isin(trained_prints).to_numpy()
    is_same_table = np.array_equal(np.sort(new_prints), np.sort(trained_prints))
    return np.full(len(cohort), is_same_table)


def _fingerprints(cohort: Cohort) -> pd.Series:
    """A hash of each case's findings, and of its id if the task names one."""
    task = cohort.definition.task
    findings = cohort.table[list(task.variables)].set_axis(recognisable(cohort.case_id).array)
    return pd.util.hash_pandas_object(findings, index=bool(task.case_id))
