"""Which cases of some tables belong in a seal. Nothing is stored here."""

from collections.abc import Iterable

import pandas as pd

from ableapp.studies import tables
from ableapp.studies.layout import layout_named
from ableapp.studies.models import DataVersion, Seal
from ableapp.studies.sealing.held import held_by
from ableapp.studies.sealing.patients import among, known, patients_of, unknown_patients
from ableapp.studies.tables import Tables
from kb.conditions import Condition
from kb.dictionary.levels import fold
from kb.errors import Refusal
from kb.patients import is_among
from kb.versions.comparison import new_values
from learners.definition import Draft


def as_sealed(seal: Seal, draft: Draft) -> Draft:
    """Today's way of reading the tables, with the rule and the id columns of the day of sealing."""
    return draft.model_copy(update={"task": seal.task, "advice": ()})


def reached(seal: Seal, data: Tables, draft: Draft, last_tried_on: DataVersion | None) -> pd.Series:
    """The patients of all the cases in `data` that belong in the seal.

    `last_tried_on` is the version of the data to which the seal's rule was last applied.
    """
    if seal.file and last_tried_on:
        chosen = _chosen_again(seal, data, draft, tables.load(last_tried_on.tables))
    else:
        chosen = layout_named(draft.kind).sealed_keys(data, as_sealed(seal, draft))
    return recognised(seal, data, draft, chosen)


def recognised(seal: Seal, data: Tables, draft: Draft, chosen: pd.Index) -> pd.Series:
    """The patients of the `chosen` cases, of those that the seal holds, and of their other cases."""
    held = held_by(seal)
    patients = patients_of(data, as_sealed(seal, draft))
    if patients is None:
        patients = unknown_patients(data, draft)
        _require_that_keys_suffice(seal, patients.index)

    sealed = patients.index.isin(chosen.union(held.index)) | among(patients, held)
    sealed |= among(patients, patients[sealed])

    # Today's task may name another column as the patient's id. A patient by either column is kept whole.
    todays_patients = patients_of(data, draft)
    if todays_patients is not None:
        sealed |= among(todays_patients, todays_patients[sealed])
    return patients[sealed]


def _require_that_keys_suffice(seal: Seal, keys: pd.Index) -> None:
    """Without ids, a new case could be a sealed patient's, and nobody could tell."""
    if not seal.file:
        return
    has_new_cases = keys.max() > seal.last_key
    was_sealed_by_id = not known(held_by(seal)).empty
    if has_new_cases or was_sealed_by_id:
        raise Refusal(
            "The sealed cases cannot be recognised in these data: that takes the case id or patient id "
            "that the task named when they were sealed.",
            "Keep that column in every export, or unseal the cases first.",
            where="task.sealed",
        )


def _chosen_again(seal: Seal, data: Tables, draft: Draft, earlier_data: Tables) -> pd.Index:
    """The cases that the rule chooses in `data`, given that it has already been applied to `earlier_data`."""
    layout = layout_named(draft.kind)
    cells = layout.cells(data, draft)
    earlier_cells = layout.cells(earlier_data, draft)
    is_old = cells.index.isin(earlier_cells.index)
    has_new_cases = not is_old.all()
    held_keys = held_by(seal).index

    try:
        chosen = layout.sealed_keys(data, as_sealed(seal, draft))
    except Refusal as refusal:
        if has_new_cases:
            what = f"The rule that seals cases does not fit these data. {refusal.problems[0].message}"
            raise Refusal(what) from None
        chosen = held_keys  # the rule has decided on every case here, so it need no longer fit

    if condition := seal.task.sealed:
        if chosen.empty and has_new_cases:
            _refuse_respelt(condition, earlier_cells, cells[cells.index.isin(held_keys)])
        return chosen

    # A random share draws each patient once. Otherwise ids in a new form would give everyone a second draw.
    patients = patients_of(data, as_sealed(seal, draft))
    if patients is None:
        return chosen
    already_drawn = cells.index[is_among(patients, patients[is_old])]
    return chosen.difference(already_drawn)


def _refuse_respelt(condition: str, earlier_cells: pd.DataFrame, sealed_cells: pd.DataFrame) -> None:
    """If "south" has become "South Wing", `hospital is south` would let that hospital's new cases through."""
    for name in columns_in(condition, earlier_cells.columns.intersection(sealed_cells.columns)):
        if new_values(earlier_cells[name], sealed_cells[name]):
            raise Refusal(
                f'The sealed cases have a new value of "{name}", for which the rule that seals cases does '
                "not hold. New cases like them would not be sealed.",
                "Spell it as before, or first say in its variable what to read instead.",
            )


def columns_in(condition: str, columns: Iterable[str]) -> set[str]:
    """Those of the columns that a condition reads."""
    names = {fold(name) for name in Condition.parse(condition).names}
    return {column for column in columns if fold(column) in names}
