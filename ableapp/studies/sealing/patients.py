"""Who each case's patient is. Here "patients" is always a series of ids, indexed by the cases' keys."""

import pandas as pd

from ableapp.studies.layout import layout_named
from ableapp.studies.tables import Tables
from kb.patients import is_among, recognisable
from learners.definition import Draft

UNKNOWN = ""  # in place of an id. Two unknown patients are never taken for the same one.


def patients_of(tables: Tables, draft: Draft) -> pd.Series | None:
    """Each case's patient, or None if the table has no column of ids.

    Where the task names only a case id, each case is a patient of its own.
    """
    layout = layout_named(draft.kind)
    cells = layout.cells(tables, draft)
    case_id, patient_id = layout.id_columns(tables, draft)
    column = patient_id or case_id
    return recognisable(cells[column]) if column in cells else None


def unknown_patients(tables: Tables, draft: Draft) -> pd.Series:
    """Stands in for `patients_of` where the table has no ids."""
    keys = layout_named(draft.kind).cells(tables, draft).index
    return pd.Series(UNKNOWN, index=keys, dtype="str")


def known(patients: pd.Series) -> pd.Series:
    return patients[patients != UNKNOWN]


def among(patients: pd.Series, others: pd.Series) -> pd.Series:
    """For each case, whether its patient is one of `others`."""
    return is_among(patients, known(others))
