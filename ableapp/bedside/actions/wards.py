"""Opening a ward, its settings, and deleting the data that it no longer keeps."""

from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.bedside.inference import infer
from ableapp.bedside.models import Mark, StayQuerySet, Ward, minute_of
from ableapp.bedside.queries import policy_in_use
from ableapp.releases.models import Release
from ableapp.releases.queries import require_in_use
from ableapp.studies.models import Study
from ableapp.studies.permissions import Can, begin_change
from kb.errors import Refusal, nearest

LONGEST_INTERVAL = 1440  # minutes
MOST_DAYS = 36_500
_STAYS_A_SWEEP = 20  # so that a feed never waits long for the deletion


def new_ward(release: Release, name: str, by: User, *, interval: int = 1, is_replay: bool = False) -> Ward:
    study = release.study
    number = study.wards.count() + 1
    audit.record("opened a ward", by=by, study=study, target=f"ward {number} on {release}")
    return study.wards.create(
        number=number, name=name, release=release, interval=interval, is_replay=is_replay, author=by
    )


@transaction.atomic
def open_ward(*, release: Release, name: str, by: User, interval: int = 1) -> Ward:
    """A ward for a monitor to feed. The same request, sent again, gives the same ward."""
    begin_change(by, Can.EDIT, release.study)
    require_in_use(release)
    existing = release.wards.filter(name=name, is_replay=False).first()
    return existing or new_ward(release, name, by, interval=interval)


def set_sampling(*, ward: Ward, interval: int, sign_intervals: Mapping[str, int], by: User) -> Ward:
    """How many minutes lie between the ward's readings, and between those of some vital signs."""
    with transaction.atomic():
        begin_change(by, Can.EDIT, ward.study)
        if ward.is_replay:
            raise Refusal("A replay takes its intervals from the recorded stays.")
        known = policy_in_use(ward).spec.vitals
        for name in sign_intervals:
            if name not in known:
                where = f"sign_intervals.{name}"
                raise Refusal(f'There is no vital sign called "{name}".', nearest(name, known), where=where)
        ward.interval = interval
        ward.sign_intervals = dict(sign_intervals)
        ward.save(update_fields=["interval", "sign_intervals"])
        ward.stays.present().update(revision=F("revision") + 1)
        audit.record("set a ward's sampling interval", by=by, study=ward.study, target=f"ward {ward.number}")
    infer(ward)
    return ward


@transaction.atomic
def set_retention(*, ward: Ward, keep_days: int | None, by: User) -> Ward:
    begin_change(by, Can.MANAGE, ward.study)
    ward.keep_days = keep_days
    ward.save(update_fields=["keep_days"])
    target = f"ward {ward.number}: {f'{keep_days} days' if keep_days else 'for good'}"
    audit.record("set how long a ward's data are kept", by=by, study=ward.study, target=target)
    return ward


def expired(ward: Ward) -> StayQuerySet:
    """The stays that ended too long ago. One that was never discharged ends with its last entry."""
    if ward.keep_days is None:
        return ward.stays.none()
    limit = timezone.now() - timedelta(days=ward.keep_days)
    if ward.is_replay:  # whose minutes are not the clock's
        return ward.stays.filter(waiting_since__lt=limit)
    ends = (Coalesce(field, 0) for field in ("admitted", "latest", "discharged"))
    return ward.stays.alias(ended=Greatest(*ends)).filter(ended__lt=minute_of(limit))


def delete_expired() -> None:
    """Entries and recommendations go with their stay. Marks, and stays that joined the study, remain."""
    for ward in Ward.objects.exclude(keep_days=None):
        if expired(ward).exists():
            _delete_some(ward)


@transaction.atomic
def _delete_some(ward: Ward) -> None:
    study = Study.objects.select_for_update(no_key=True).get(pk=ward.study_id)
    ward.refresh_from_db(fields=["keep_days"])
    stays = list(expired(ward).order_by("since", "pk").only("key", "ward")[:_STAYS_A_SWEEP])
    for stay in stays:
        Mark.objects.filter(recommendation__stay=stay).update(case=stay.key)
        stay.delete()
    target = f"ward {ward.number}, stays: {len(stays)}"
    audit.record("deleted a ward's expired stays", by=None, study=study, target=target)
