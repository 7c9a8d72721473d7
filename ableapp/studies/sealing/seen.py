"""A case whose result somebody has seen is no independent test, even if it is sealed afterwards."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ableapp.studies import tables
from ableapp.studies.models import DataVersion, Study, Validation
from ableapp.studies.sealing.held import keys, keys_of
from ableapp.studies.sealing.patients import among, known, patients_of, unknown_patients
from kb.errors import Refusal
from learners.definition import Draft

NO_CASE = -1  # a key that no case of the study has
FEWEST_READ = 10  # the totals of fewer cases come close to telling each one's outcome


class Reading(NamedTuple):
    """A version of the data whose figures were shown, without the cases that were sealed then."""

    version: DataVersion
    seal_files: tuple[str, ...]


# What other apps have shown figures of, besides the iterations.
READINGS: list[Callable[[Study], Iterable[Reading]]] = []


def count_seen(study: Study, sealed: pd.Series, draft: Draft) -> int:
    """How many of these cases, given as their patients, an iteration, a watch or a validation has used."""
    was_used = np.zeros(len(sealed), dtype=bool)
    for used in _used_patients(study, draft):
        if known(sealed).empty:
            return len(sealed)  # without ids, any of them may be an earlier case under a new key
        was_used |= sealed.index.isin(used.index)
        was_used |= among(sealed, used).to_numpy()
    return int(was_used.sum())


def any_seen(study: Study) -> bool:
    """Whether the cases that are sealed now can be no independent test."""
    return study.seals.filter(seen__gt=0).exists()


def require_enough_to_hide(study: Study, added: pd.Index, draft: Draft) -> None:
    """Refuse to seal the `added` keys if a finished iteration would then count only a few sealed cases.

    Its totals stay on the page, beside those of the next run, which lack just these cases.
    """
    sealed = keys_of(study).union(added)
    for reading in _of_iterations(study):
        read = _patients_read(reading, draft).index
        count = int(read.isin(sealed).sum())
        if count < FEWEST_READ and read.isin(added).any():
            raise Refusal(
                f"This would seal only {count} of the cases that an iteration has read. Its totals beside "
                "those of the next run would give their outcomes away.",
                f"Seal at least {FEWEST_READ} of them, or only cases that came later. "
                "To leave a case out of the study, exclude it on its page.",
                where="task.sealed",
            )


def _of_iterations(study: Study) -> set[Reading]:
    finished = (
        study.iterations.exclude(seal_files=None).select_related("data").only("data", "seal_files", "study")
    )
    return {Reading(iteration.data, tuple(iteration.seal_files or ())) for iteration in finished}


def _patients_read(reading: Reading, draft: Draft) -> pd.Series:
    data = tables.load(reading.version.tables)
    patients = patients_of(data, draft)
    if patients is None:
        patients = unknown_patients(data, draft)
    return patients[~patients.index.isin(keys(reading.seal_files))]


def _used_patients(study: Study, draft: Draft) -> Iterator[pd.Series]:
    """The patients of each set of cases whose results somebody has seen."""
    readings = _of_iterations(study).union(*(readings_of(study) for readings_of in READINGS))
    for reading in readings:
        yield _patients_read(reading, draft)

    on_uploads = Validation.objects.filter(iteration__study=study, tables__isnull=False).exclude(
        same_ids=False
    )
    for validation in on_uploads.filter(headline__isnull=False).only("tables"):
        patients = patients_of(tables.load(validation.tables or {}), draft)
        if patients is not None:
            yield patients.set_axis(np.full(len(patients), NO_CASE))  # an upload's keys mean nothing here
