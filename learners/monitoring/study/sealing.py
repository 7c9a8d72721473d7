"""Which stays are set aside for validation. A patient's stays go together."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kb.conditions import Condition
from kb.dictionary import Dictionary, infer_dictionary
from kb.dictionary.variable import without_levels
from kb.errors import Refusal, placed, refusing_at
from kb.patients import patient_codes
from kb.records import Records
from learners.cohort.sealing import in_share
from learners.definition.monitoring import MonitoringDraft


def stays_dictionary(stays: pd.DataFrame) -> Dictionary:
    return infer_dictionary(stays, ids=("stay_id", "patient"))


def sealed_stays(stays: pd.DataFrame, definition: MonitoringDraft) -> np.ndarray:
    """A mask over `Records.stays`."""
    task = definition.task
    sealed = in_share(stays["patient"], task.sealed_share or 0)
    if task.sealed:
        with refusing_at("task.sealed"):
            condition = Condition.parse(task.sealed)
        # Once the sealed stays are taken out, the level that marks them may be in no row.
        unlevelled = without_levels(stays_dictionary(stays))
        Refusal.raise_if_any(placed(condition.check(unlevelled), "task.sealed"))
        sealed |= condition.truth(stays, unlevelled) == 1
    patient = patient_codes(stays["patient"])
    return np.isin(patient, patient[sealed])


def only(records: Records, kept: np.ndarray) -> Records:
    """The records of the stays in this mask."""
    if kept.all():
        return records
    keys = records.stays.index[kept]
    timed = {name: getattr(records, name) for name in ("vitals", "doses", "boluses", "implausible")}
    rows = {name: table[table["stay"].isin(keys)].reset_index(drop=True) for name, table in timed.items()}
    return replace(records, stays=records.stays[kept], **rows)
