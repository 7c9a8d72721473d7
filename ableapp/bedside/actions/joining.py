"""Adding a ward's discharged stays to the study's data."""

import numpy as np
import pandas as pd
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from ableapp.access.models import User
from ableapp.bedside.charted import as_records, as_text, charted, timed_tables
from ableapp.bedside.entries import PERSON
from ableapp.bedside.models import FOR_EVER, Stay, StayQuerySet, Ward, time_of
from ableapp.bedside.queries import policy_of
from ableapp.monitoring.doors import DOORS
from ableapp.studies import storage, tables
from ableapp.studies.actions.versions import adopt_version, next_key
from ableapp.studies.models import DataVersion
from ableapp.studies.permissions import Can, begin_change, require
from ableapp.studies.tables import Tables
from kb.errors import Refusal
from kb.records import Columns, RecordSettings, load_stays, native, vital_of
from kb.records.columns import checked_columns
from kb.records.vocabulary import complete_vitals
from learners.monitoring.learning.policy import Policy

_BEFORE_ADMISSION = 10_080  # minutes from which entries are taken
_SLACK = {"los_min": 60}  # a length from two local times is an hour off when the clocks change


def joinable(ward: Ward) -> StayQuerySet:
    return ward.stays.filter(discharged__gte=F("admitted"), key=None).defer("picture")


def _stay_id(stay: Stay) -> str:
    """A readmission under the same id is told apart by the time of its admission."""
    if stay.since == -FOR_EVER:
        return stay.hospital_id
    return f"{stay.hospital_id} {time_of(stay.origin):%Y-%m-%dT%H:%MZ}"


def join_study(*, ward: Ward, by: User) -> DataVersion:
    """A new data version: the current one, and every discharged stay that is not yet in it."""
    study = ward.study
    require(by, Can.EDIT, study)
    study.refresh_from_db()
    waiting = list(joinable(ward).order_by("admitted", "pk"))
    parent = study.data
    if not waiting or parent is None:
        raise Refusal("No discharged stay is waiting to join the study.")
    old, settings = tables.load(parent.tables), DOORS.draft(study)
    if database := native.recognise(old):
        raise Refusal(
            f"The study's data are {database.name}'s own files, to which other stays cannot be added.",
            "A study with tables of stays, vital signs and doses can take them.",
        )
    main, columns = checked_columns(old, settings.columns)
    taken = set(old[main][columns[main].stay].str.strip())
    stays = [stay for stay in waiting if _stay_id(stay) not in taken]
    if not stays:
        raise Refusal("The study already has a stay with each of these ids, so none was added.")
    for key, stay in enumerate(stays, next_key(study)):
        stay.key = key
    new = {main: _with_stays(old[main], columns[main], stays)}
    for name, table in _timed(stays, policy_of(ward), settings).items():
        new[name] = pd.concat([old.get(name), table], ignore_index=True)
    _refuse_misread(old | new, settings, stays)
    note = f"Discharged stays added from ward {ward.number}: {len(stays):,}."
    if left := len(waiting) - len(stays):
        note += f" Left out, since the study has their ids: {left:,}."
    with storage.new_folder(study.pk, "data") as folder:
        stored = parent.tables | tables.store(folder, new)
        with transaction.atomic():
            begin_change(by, Can.EDIT, study)
            Stay.objects.bulk_update(stays, ["key"])
            return adopt_version(study=study, stored=stored, parent=parent, note=note, by=by)


def _length(stay: Stay) -> int:
    return (stay.discharged or 0) - stay.origin


def _with_stays(cells: pd.DataFrame, columns: Columns, stays: list[Stay]) -> pd.DataFrame:
    named = columns.named()
    # A date is written only where the column's own dates are written in the same way.
    dated = [
        field
        for field in ("admitted", "discharged")
        if field in named and cells[named[field]].str.match(r"\d{4}-\d\d-\d\d[ T][\d:]+$|$").all()
    ]
    rows = []
    for stay in stays:
        fields = {name: stay.findings.get(name) for name in PERSON} | {"los_min": _length(stay)}
        fields |= {
            name: f"{timezone.localtime(time_of(getattr(stay, name))):%Y-%m-%d %H:%M:%S}" for name in dated
        }
        fields |= {"patient": stay.patient or stay.hospital_id, "stay": _stay_id(stay)}
        row = stay.findings | {named[field]: value for field, value in fields.items() if field in named}
        rows.append({column: as_text(row.get(column)) for column in cells})
    return pd.concat([cells, pd.DataFrame(rows, index=[stay.key for stay in stays], dtype="str")])


def _timed(stays: list[Stay], policy: Policy, settings: RecordSettings) -> Tables:
    """Tables of their own, since the study's may count time and name things in any way."""
    known = {
        at: charted(stay, policy, -_BEFORE_ADMISSION, _length(stay) + 1) for at, stay in enumerate(stays)
    }
    found = timed_tables(known)
    if "vitals" in found:
        variable = found["vitals"]["variable"]
        found["vitals"]["variable"] = variable.map(
            {name: _source(name, policy.feed_settings, settings) for name in variable.unique()}
        )
    if "doses" in found:
        doses = as_records(policy, known).doses
        lengths = np.array([_length(stay) for stay in stays])
        doses = doses.assign(end=doses["end"].clip(upper=lengths[doses["stay"]]))
        found["doses"] = doses.drop(columns="comparable").astype({"end_known": int})
    ids = np.array([_stay_id(stay) for stay in stays], object)
    return {
        f"bedside {name}": table.assign(stay=ids[table["stay"]]).astype("str")
        for name, table in found.items()
    }


def _source(name: str, fed: RecordSettings, settings: RecordSettings) -> str:
    """A name under which the study reads the measurement as the bedside did."""
    vital, _ = vital_of(name, fed)
    known = complete_vitals(settings.vitals)
    if vital_of(name, settings).vital == vital or vital not in known:
        return name
    return known[vital].sources[0]


def _refuse_misread(everything: Tables, settings: RecordSettings, stays: list[Stay]) -> None:
    read = load_stays(everything, settings)
    for stay in stays:
        given = stay.findings | {"los_min": _length(stay)}
        for name in ("age", "weight_kg", "height_cm", "los_min"):
            if abs(read.at[stay.key, name] - given.get(name, np.nan)) > _SLACK.get(name, 1e-6):
                raise Refusal(
                    f'The table of stays writes "{name}" in another way, so new stays would be misread.',
                    "Upload it in kg, cm and minutes, with decimal points and no thousands separators.",
                )
