"""Making and extending a study's seals."""

from contextlib import suppress

import pandas as pd

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.studies import draft, tables
from ableapp.studies.layout import layout_of
from ableapp.studies.models import DataVersion, Seal, Study
from ableapp.studies.sealing.held import hold, keys_of
from ableapp.studies.sealing.reach import as_sealed, reached, recognised
from ableapp.studies.sealing.seen import count_seen, require_enough_to_hide
from kb.errors import Refusal
from learners.definition import Draft


def refresh(study: Study, *, by: User, before: DataVersion | None = None) -> None:
    """Bring the seals up to date with the draft and the data.

    Call it in the transaction that changes either, so that no page can show a case in between. `before` is
    the version that the study's data have just replaced.
    """
    if study.data is None:
        return
    drafted = draft.of(study)
    seals = list(study.seals.all())
    rules_in_force = [seal.task.seal_rule for seal in seals]
    sealed_before = keys_of(study)
    has_new_rule = drafted.task.seals_cases and drafted.task.seal_rule not in rules_in_force
    if has_new_rule:
        seal = Seal.by_rule_of(study, drafted)
        seal.author = by
        seal.save()
        seals.append(seal)
        audit.record("sealed cases", by=by, study=study, target=f"seal {seal.pk}")
    if not seals:
        return

    data = tables.load(study.data.tables)
    for seal in seals:
        patients = reached(seal, data, drafted, before or study.data)
        _extend(seal, patients, drafted, study.data)
    if layout_of(study).cells(data, drafted).index.isin(keys_of(study)).all():
        raise Refusal("This would seal every case.", "Leave some to learn from.", where="task.sealed")
    if has_new_rule:
        require_enough_to_hide(study, keys_of(study).difference(sealed_before), drafted)


def _extend(seal: Seal, patients: pd.Series, drafted: Draft, current: DataVersion) -> None:
    """Make the seal hold these cases of the current version."""
    if not seal.file and patients.empty:
        raise Refusal("This seals no case.", "Check the condition or the share.", where="task.sealed")
    seal.cases = len(patients)
    seal.last_key = current.last_key
    has_grown = hold(seal, patients)
    if has_grown:
        # A watch keeps only its latest look, which by now may leave out cases that it had shown.
        seal.seen = max(seal.seen, count_seen(seal.study, patients, as_sealed(seal, drafted)))
        _reach_back(seal, patients.index, drafted, current)
    seal.save()


def _reach_back(seal: Seal, keys: pd.Index, drafted: Draft, current: DataVersion) -> None:
    """Earlier iterations show earlier versions of the data, where the same patients may have other keys."""
    study = seal.study
    shown_versions = study.versions.filter(pk__in=study.iterations.values("data"))
    for version in shown_versions.exclude(pk=current.pk):
        with suppress(Refusal):  # a version without the ids shares nothing but keys with the current one
            hold(seal, recognised(seal, tables.load(version.tables), drafted, keys))
