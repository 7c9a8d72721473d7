"""What the seals mean for uploaded tables, whose preview must already hide the sealed patients."""

from collections.abc import Collection

import numpy as np

from ableapp.studies.layout import layout_of
from ableapp.studies.models import Seal, Study
from ableapp.studies.sealing.held import held_by
from ableapp.studies.sealing.patients import among, patients_of
from ableapp.studies.sealing.reach import as_sealed, columns_in, reached
from ableapp.studies.tables import Tables
from kb.conditions.derived import sources, with_parts
from kb.dictionary import Variable
from learners.definition import Draft


def would_be_sealed(study: Study, data: Tables, draft: Draft) -> np.ndarray:
    """For each case, whether it would be sealed if these tables became the study's data."""
    seals = list(study.seals.all())
    if not seals and draft.task.seals_cases:
        seals = [Seal.by_rule_of(study, draft)]  # the rule was written before there were data
    keys = layout_of(study).cells(data, draft).index
    sealed = np.zeros(len(keys), dtype=bool)
    for seal in seals:
        sealed |= keys.isin(reached(seal, data, draft, study.data).index)
    return sealed


def of_sealed_patients(study: Study, data: Tables, draft: Draft) -> np.ndarray:
    """For each case, whether its patient is one whom the study has sealed. No rule is applied."""
    sealed = np.zeros(len(layout_of(study).cells(data, draft)), dtype=bool)
    for seal in study.seals.exclude(file=""):
        patients = patients_of(data, as_sealed(seal, draft))
        if patients is not None:
            sealed |= among(patients, held_by(seal)).to_numpy()
    return sealed


def columns_read(study: Study, columns: Collection[str], draft: Draft) -> set[str]:
    """Those of the columns on which the condition of some seal rests, also through a derived variable."""
    conditions = [seal.task.sealed for seal in study.seals.all() if seal.task.sealed]
    dictionary = with_parts({**dict.fromkeys(columns, Variable()), **draft.stated_variables})
    named = [name for condition in conditions for name in columns_in(condition, dictionary)]
    return set(sources(named, dictionary)).intersection(columns)
