"""Which cases are set aside for validation. Their outcomes play no part in the choice."""

from hashlib import blake2b

import numpy as np
import pandas as pd

from kb.conditions import Condition, with_derived
from kb.dictionary import Variable, typed_table
from kb.patients import is_among, recognisable
from learners.definition.prediction import PredictionDefinition


def read_ids(table: pd.DataFrame, name: str, definition: PredictionDefinition) -> pd.Series:
    """A column of ids as text, missing where blank, whatever type the dictionary gives it."""
    declared = definition.variables.get(name, Variable())
    as_text = Variable(type="text", missing=declared.missing, replace=declared.replace)
    return typed_table(table, {name: as_text})[name]


def sealed_cases(typed: pd.DataFrame, definition: PredictionDefinition) -> np.ndarray:
    """A mask of the cases that the task seals, and of their patients' other cases.

    `typed` needs only the ids and the columns behind the sealing condition.
    """
    task, dictionary = definition.task, definition.variables
    sealed = np.zeros(len(typed), bool)
    if task.sealed:
        condition = Condition.parse(task.sealed)
        table = with_derived(typed, dictionary, condition.columns(dictionary))
        sealed |= condition.truth(table, dictionary) == 1
    owner = task.patient_id or task.case_id
    if owner and (task.sealed_share or sealed.any()):
        ids = read_ids(typed, owner, definition)
        if task.sealed_share:
            sealed |= in_share(ids, task.sealed_share)
        sealed |= (is_among(ids, ids[sealed]) & ids.notna()).to_numpy()
    return sealed


def in_share(ids: pd.Series, share: float) -> np.ndarray:
    """A random share of patients that rests on each id alone, so that new rows or seeds never move anyone."""
    codes, distinct = pd.factorize(recognisable(ids).where(ids.notna()))
    digests = b"".join(blake2b(str(one).encode(), digest_size=8).digest() for one in distinct.tolist())
    return np.append(np.frombuffer(digests, ">u8") / 2**64 < share, False)[codes]
