"""Which cases are sealed. A seal remembers its rule, cases and patients, and applies all three anew."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

import numpy as np
import pandas as pd

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.files import to_parquet
from ableapp.studies import draft, storage, tables
from ableapp.studies.kinds import Kind, Mapping
from ableapp.studies.models import DataVersion, Seal, Study, Validation
from ableapp.studies.tables import Tables
from kb.conditions import Condition
from kb.dictionary.levels import fold
from kb.dictionary.versions import new_values
from kb.errors import Refusal
from kb.patients import recognisable

RULE_KEYS = ("sealed", "sealed_share")


def rule_of(mapping: Mapping) -> Mapping:
    return {key: mapping["task"][key] for key in RULE_KEYS if mapping["task"].get(key)}


def without_rule(mapping: Mapping) -> Mapping:
    """What a run gets: the door has removed the sealed cases, and the rule must not take any more."""
    return mapping | {"task": {key: entry for key, entry in mapping["task"].items() if key not in RULE_KEYS}}


def files(study: Study) -> tuple[str, ...]:
    return tuple(study.seals.exclude(file="").order_by("pk").values_list("file", flat=True))


@lru_cache(maxsize=16)
def keys(seal_files: tuple[str, ...]) -> pd.Index:
    """The sealed keys of all versions."""
    found = pd.Index([], dtype="int64")
    for file in seal_files:
        found = found.union(tables.read(file).index)
    return found


def keys_of(study: Study) -> pd.Index:
    """The cases that are sealed now."""
    return keys(files(study))


def patients(kind: Kind, everything: Tables, mapping: Mapping) -> pd.Series | None:
    """Each case's patient, by key; None when the table has no column that says."""
    cells = everything[kind.main_table(everything, mapping)]
    case_id, patient_id = kind.id_columns(everything, mapping)
    column = patient_id or case_id
    return recognisable(cells[column]) if column in cells else None


def _nameless(kind: Kind, everything: Tables, mapping: Mapping) -> pd.Series:
    return pd.Series("", everything[kind.main_table(everything, mapping)].index, "str")


def reading(seal: Seal, now: Mapping) -> Mapping:
    """The seal's own rule and ids, on tables that are read as the draft reads them now."""
    return now | {"task": seal.mapping["task"], "advice": []}


def _held(seal: Seal) -> pd.Series:
    """Its patients' ids, by case key."""
    return tables.read(seal.file)["patient"] if seal.file else pd.Series([], pd.Index([], "int64"), "str")


def _known(seal: Seal, everything: Tables, now: Mapping, chosen: pd.Index) -> pd.Series:
    """The patients' ids of the chosen cases, of those already held, and of their patients' other cases."""
    kind, held = seal.study.kind, _held(seal)
    owners = patients(kind, everything, reading(seal, now))
    if owners is None:  # keys alone will do, for as long as no new cases come
        owners = _nameless(kind, everything, now)
        if seal.file and (owners.index.max() > seal.last_key or (held != "").any()):
            raise Refusal(
                "The sealed cases cannot be recognised in these data: that takes the case id or patient id "
                "that the task named when they were sealed.",
                "Keep that column in every export, or unseal the cases first.",
                where="task.sealed",
            )
    sealed = owners.index.isin(chosen.union(held.index)) | owners.isin(held[held != ""])
    for ids in (owners, patients(kind, everything, now)):
        if ids is not None:
            sealed |= ids.isin(ids[sealed & (ids != "")])
    return owners[sealed]


def _found(seal: Seal, everything: Tables, now: Mapping, before: DataVersion | None) -> pd.Series:
    """As `_known`, with those that the rule chooses. `before` is the version on which it was last tried.

    Only for cases that were not in that version must the rule still fit the data.
    """
    kind, read = seal.study.kind, reading(seal, now)
    if not (seal.file and before):
        return _known(seal, everything, now, kind.sealed_keys(everything, read))
    old, cells = (one[kind.main_table(one, now)] for one in (tables.load(before.tables), everything))
    tried = cells.index.isin(old.index)
    try:
        chosen = kind.sealed_keys(everything, read)
    except Refusal as refusal:
        if not tried.all():
            what = f"The rule that seals cases does not fit these data. {refusal.problems[0].message}"
            raise Refusal(what) from None
        chosen = _held(seal).index
    if not (condition := seal.mapping["task"].get("sealed")):
        # Each patient is drawn once, or ids in another form would draw the same people again.
        if (owners := patients(kind, everything, read)) is not None:
            chosen = chosen.difference(cells.index[owners.isin(owners[tried])])
    elif chosen.empty and not tried.all():
        _refuse_respelt(condition, old, cells[cells.index.isin(_held(seal).index)])
    return _known(seal, everything, now, chosen)


def named_by(condition: str, columns: Iterable[str]) -> set[str]:
    """The columns that a seal's condition reads."""
    names = set(map(fold, Condition.parse(condition).names))
    return {column for column in columns if fold(column) in names}


def _refuse_respelt(condition: str, old: pd.DataFrame, held: pd.DataFrame) -> None:
    for name in named_by(condition, old.columns.intersection(held.columns)):
        if new_values(old[name], held[name]):
            raise Refusal(
                f'The sealed cases have a new value of "{name}", for which the rule that seals cases does '
                "not hold. New cases like them would not be sealed.",
                "Spell it as before, or first say in its variable what to read instead.",
            )


def covered(seal: Seal, everything: Tables, now: Mapping) -> np.ndarray:
    """A mask of the main table's rows that the seal would hold if these tables became the data."""
    cells = everything[seal.study.kind.main_table(everything, now)]
    return cells.index.isin(_found(seal, everything, now, seal.study.data).index)


def _looked_at(study: Study, now: Mapping) -> Iterator[pd.Series]:
    """The patients of each set of cases whose results somebody has seen."""
    runs = study.iterations.exclude(seal_files=None).values_list("data_id", "seal_files", "data__tables")
    for (_, sealed), stored in {(data, tuple(seals or ())): stored for data, seals, stored in runs}.items():
        everything = tables.load(stored)
        owners = patients(study.kind, everything, now)
        if owners is None:
            owners = _nameless(study.kind, everything, now)
        yield owners[~owners.index.isin(keys(sealed))]
    for validation in (
        Validation.objects.filter(iteration__study=study, tables__isnull=False).standing().only("tables")
    ):
        if (owners := patients(study.kind, tables.load(validation.tables or {}), now)) is not None:
            yield owners.set_axis(np.full(len(owners), -1))  # its keys are no cases of the study


def seen(study: Study, sealed: pd.Series, mapping: Mapping) -> int:
    """How many of these cases, given as `patients`, an iteration or a validation has used."""
    used = np.zeros(len(sealed), bool)
    for owners in _looked_at(study, mapping):
        if (sealed == "").all():  # without ids, any case may be an earlier one under a new key
            return len(sealed)
        used |= sealed.index.isin(owners.index) | sealed.isin(owners[owners != ""]).to_numpy()
    return int(used.sum())


def refresh(study: Study, *, by: User, before: DataVersion | None = None) -> None:
    """Call in the transaction of any change to the draft or the data, so that no page comes in between.

    `before` is the version that the study's data have just replaced.
    """
    now, seals = draft.mapping(study), list(study.seals.all())
    if study.data is None or not (seals or rule_of(now)):
        return
    if rule_of(now) and all(rule_of(seal.mapping) != rule_of(now) for seal in seals):
        seals.append(Seal.objects.create(study=study, mapping={"task": now["task"]}, author=by))
        audit.record("sealed cases", by=by, study=study, target=f"seal {seals[-1].pk}")
    everything = tables.load(study.data.tables)
    for seal in seals:
        _extend(seal, _found(seal, everything, now, before or study.data), now, study.data.last_key)
    if everything[study.kind.main_table(everything, now)].index.isin(keys_of(study)).all():
        raise Refusal("This would seal every case.", "Leave some to learn from.", where="task.sealed")


def _extend(seal: Seal, found: pd.Series, now: Mapping, last_key: int) -> None:
    study = seal.study
    if not seal.file and found.empty:
        raise Refusal("This seals no case.", "Check the condition or the share.", where="task.sealed")
    seal.cases, seal.last_key = len(found), last_key
    if _hold(seal, found):
        seal.seen = seen(study, found, reading(seal, now))
        # The same patients may have other keys in the versions that earlier iterations show.
        for version in study.versions.filter(pk__in=study.iterations.values("data")).exclude(
            pk=study.data_id or 0
        ):
            with suppress(Refusal):  # a version without the ids shares nothing but keys with this one
                _hold(seal, _known(seal, tables.load(version.tables), now, found.index))
    seal.save()


def _hold(seal: Seal, found: pd.Series) -> bool:
    before = _held(seal)
    added = found[~found.index.isin(before.index)]
    if len(added):
        with storage.new_folder(seal.study_id, "seals") as folder:
            everyone = pd.concat([before, added]).to_frame("patient")
            seal.file = storage.write(folder, "keys.parquet", to_parquet(everyone))
    return bool(len(added))
