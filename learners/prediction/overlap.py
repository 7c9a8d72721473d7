"""Which rows of a prediction study's new table are patients of an earlier one."""

import numpy as np
import pandas as pd

from kb.dictionary import read_column
from learners.cohort.naming import with_headers
from learners.cohort.roles import Roles
from learners.cohort.sealing import read_ids
from learners.definition.prediction import PredictionDefinition
from learners.overlap.evidence import IdEvidence
from learners.overlap.matching import Overlap, fingerprints


def overlap_of(old: pd.DataFrame, new: pd.DataFrame, definition: PredictionDefinition) -> Overlap:
    """Of two tables of cells, under a completed definition. No outcome is read."""
    task = definition.task
    column = task.patient_id or task.case_id or ""
    names = Roles(definition, old.columns).behind(task.variables)
    new = with_headers(new, [*names, *filter(None, [column])])
    names = [name for name in names if name in old and name in new]
    findings = _findings(pd.concat([old[names], new[names]], ignore_index=True), definition)
    if column not in old or column not in new:
        return _without_ids(findings, len(old))
    return Overlap.of(
        old_ids=read_ids(old, column, definition),
        new_ids=read_ids(new, column, definition),
        findings=findings,
        labels={name: definition.variables[name].label or name for name in names},
        column=column,
        of_cases=not task.patient_id,
    )


def _findings(cells: pd.DataFrame, definition: PredictionDefinition) -> pd.DataFrame:
    """A cell that cannot be read is missing."""
    values = {name: read_column(cells[name], definition.variables[name], name).values for name in cells}
    return pd.DataFrame(values, cells.index)


def _without_ids(findings: pd.DataFrame, old_size: int) -> Overlap:
    """Findings alone count only if the whole table repeats them."""
    prints = fingerprints(findings)
    repeats = np.array_equal(np.sort(prints[:old_size]), np.sort(prints[old_size:]))
    everyone = np.full(len(findings) - old_size, repeats)
    return Overlap(everyone, everyone, IdEvidence(column="", shared=0, identical=0), repeats or None)
