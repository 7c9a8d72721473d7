"""Sealed cases are kept from every page, export and run, so that they can test the final model honestly.

A seal remembers three things: the rule that chose its cases, those cases' keys, and their patients' ids.
After every change to the task or the data, it takes in each case that any of the three points to. So it
only grows, until an owner lifts it.

- `held` stores what each seal holds.
- `patients` says who each case's patient is.
- `reach` works out which cases of some tables belong in a seal.
- `previewing` counts what a rule would take.
- `seen` counts the sealed cases that somebody had already used, and refuses a seal of very few of those.
- `upkeep` makes and extends the seals when a study changes.
- `incoming` answers for tables that have been uploaded and not yet accepted.
"""

from ableapp.studies.sealing.held import files, keys, keys_of
from ableapp.studies.sealing.incoming import columns_read, of_sealed_patients, would_be_sealed
from ableapp.studies.sealing.patients import patients_of
from ableapp.studies.sealing.previewing import Preview, preview
from ableapp.studies.sealing.seen import READINGS, Reading, any_seen, count_seen
from ableapp.studies.sealing.upkeep import refresh

__all__ = [
    "READINGS",
    "Preview",
    "Reading",
    "any_seen",
    "columns_read",
    "count_seen",
    "files",
    "keys",
    "keys_of",
    "of_sealed_patients",
    "patients_of",
    "preview",
    "refresh",
    "would_be_sealed",
]
