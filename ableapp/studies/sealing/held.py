"""What a seal holds: a file with the key of each sealed case, and the id of its patient.

A seal that grows gets a new file and the old one stays, so an iteration can name exactly what it was denied.
"""

from functools import lru_cache

import pandas as pd

from ableapp.files import to_parquet
from ableapp.studies import storage, tables
from ableapp.studies.models import Seal, Study


def files(study: Study) -> tuple[str, ...]:
    """The files of the seals that are in force."""
    return tuple(study.seals.exclude(file="").order_by("pk").values_list("file", flat=True))


@lru_cache(maxsize=16)
def keys(seal_files: tuple[str, ...]) -> pd.Index:
    """The keys of the cases in these files, whichever version of the data they belong to."""
    found = pd.Index([], dtype="int64")
    for file in seal_files:
        found = found.union(tables.read(file).index)
    return found


def keys_of(study: Study) -> pd.Index:
    """The keys of the cases that are sealed now."""
    return keys(files(study))


def held_by(seal: Seal) -> pd.Series:
    """The patient of each case that the seal holds, by the case's key."""
    if not seal.file:
        return pd.Series([], index=pd.Index([], dtype="int64"), dtype="str")
    return tables.read(seal.file)["patient"]


def hold(seal: Seal, patients: pd.Series) -> bool:
    """Add these cases to the seal, which the caller then saves. Returns whether any was new to it."""
    held = held_by(seal)
    added = patients[~patients.index.isin(held.index)]
    if added.empty:
        return False
    everyone = pd.concat([held, added]).to_frame("patient")
    with storage.new_folder(seal.study_id, "seals") as folder:
        seal.file = storage.write(folder, "keys.parquet", to_parquet(everyone))
    return True
