"""Which of a validation's cases are not new: sealed patients, and those of earlier validations."""

import numpy as np
import pandas as pd

from ableapp.studies import sealing, tables
from ableapp.studies.kinds import kind_of
from ableapp.studies.layout import layout_of
from ableapp.studies.models import Iteration, Validation
from ableapp.studies.tables import Tables
from ableapp.studies.validation_cases import sealed_tables
from kb.patients import is_among
from learners.overlap.evidence import IdEvidence, IdsInDoubt
from learners.overlap.matching import Overlap


def _overlap(iteration: Iteration, old: Tables, new: Tables) -> Overlap:
    return kind_of(iteration.study).results.overlap(old, new, iteration.definition)


def has_the_studys_ids(validation: Validation, learned: Tables, new: Tables) -> bool | None:
    """As answered, or as the findings prove; None if no id coincides. Otherwise it raises `IdsInDoubt`."""
    iteration = validation.iteration
    if validation.same_ids is not None:
        return validation.same_ids
    overlap = _overlap(iteration, learned, new)
    if overlap.by_id.any():
        if overlap.same_ids is None:
            raise IdsInDoubt(overlap.evidence)
        return overlap.same_ids
    sealed = sealing.of_sealed_patients(iteration.study, new, iteration.written)
    if not sealed.any():
        return None
    with_sealed = _overlap(iteration, sealed_tables(iteration), new)
    if with_sealed.same_ids:
        return True
    # Nothing is said of the sealed patients' findings.
    raise IdsInDoubt(IdEvidence(column=with_sealed.evidence.column, shared=int(sealed.sum()), identical=0))


def of_sealed_patients(validation: Validation, new: Tables) -> np.ndarray:
    """They are taken out of an upload, which would otherwise open the seal with no record of it."""
    iteration = validation.iteration
    by_id = sealing.of_sealed_patients(iteration.study, new, iteration.written)
    if validation.same_ids is False and by_id.any():
        return _overlap(iteration, sealed_tables(iteration), new).copies
    return by_id


def count_used(validation: Validation, learned: Tables, new: Tables) -> int:
    """How many of the uploaded cases have validated another iteration, or have been read one by one."""
    iteration = validation.iteration
    earlier = Validation.objects.filter(iteration__study=iteration.study, pk__lt=validation.pk).standing()
    was_used = np.zeros(len(layout_of(iteration.study).cells(new, iteration.written)), dtype=bool)
    for other in earlier.exclude(iteration=iteration, spent_at=None).defer("summary"):
        if other.tables:
            was_used |= also_in(
                iteration, tables.load(other.tables), new, same_ids=share_ids(validation, other)
            )
    if was_used.any():  # those that the model learned from are left out of the validation, so do not count
        was_used &= ~also_in(iteration, learned, new, same_ids=validation.same_ids is not False)
    return int(was_used.sum())


def share_ids(one: Validation, other: Validation) -> bool:
    """Ids are taken for the study's own unless they are known to be another hospital's."""
    return False not in (one.same_ids, other.same_ids)


def also_in(iteration: Iteration, old: Tables, new: Tables, *, same_ids: bool) -> np.ndarray:
    """A mask of the new cases whose patients the old tables have. Without `same_ids`, findings decide."""
    overlap = None if same_ids else _overlap(iteration, old, new)
    if overlap and not (overlap.same_ids or overlap.evidence.are_alike):
        return overlap.copies
    return is_among(_identities(iteration, new), _identities(iteration, old)).to_numpy()


def _identities(iteration: Iteration, data: Tables) -> pd.Series:
    """For each case, its patient's id or, without one, a digest of its whole row."""
    cells = layout_of(iteration.study).cells(data, iteration.written)
    digests = pd.util.hash_pandas_object(cells[sorted(cells)], index=False).astype("str")
    patients = sealing.patients_of(data, iteration.written)
    return digests if patients is None else patients.mask(patients == "", digests)
