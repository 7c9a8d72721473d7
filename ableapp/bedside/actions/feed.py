"""Opening a ward, and taking in what its monitor posts."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.bedside import inbox
from ableapp.bedside.entries import FeedBatch, read_batch
from ableapp.bedside.inference import infer
from ableapp.bedside.models import Stay, Ward, minute_of, time_of
from ableapp.bedside.queries import policy_in_use
from ableapp.releases.models import Release
from ableapp.releases.queries import require_in_use
from ableapp.studies.kinds import Mapping
from ableapp.studies.permissions import Can, begin_change, require
from kb.errors import Problem, Refusal
from kb.records.vocabulary import drug_of, vital_of
from learners.monitoring.learning.policy import Policy

CLOCKS_DIFFER = timedelta(minutes=2)
MOST_STAYS = 200  # in a batch


def new_ward(release: Release, name: str, by: User, *, is_replay: bool = False) -> Ward:
    study = release.study
    number = study.wards.count() + 1
    audit.record("opened a ward", by=by, study=study, target=f"ward {number} on {release}")
    return study.wards.create(number=number, name=name, release=release, is_replay=is_replay, author=by)


@transaction.atomic
def open_ward(*, release: Release, name: str, by: User) -> Ward:
    """A ward for a monitor to feed. The same request, sent again, gives the same ward."""
    begin_change(by, Can.EDIT, release.study)
    require_in_use(release)
    return release.wards.filter(name=name, is_replay=False).first() or new_ward(release, name, by)


def post_batch(*, ward: Ward, batch: FeedBatch, by: User) -> Mapping:
    """Store all of it or none, then infer once. Once this returns, the batch is on the disk."""
    require(by, Can.EDIT, ward.study)
    if ward.is_replay:
        raise Refusal("This ward holds replays, and takes no real patients.", "Open a ward for the monitor.")
    if len({entry.stay for _, entry in batch.entries()}) > MOST_STAYS:
        raise Refusal(f"This batch is about more than {MOST_STAYS} stays.", "Send it in smaller parts.")
    latest = timezone.now() + CLOCKS_DIFFER
    Refusal.raise_if_any(
        Problem("This time lies in the future.", "Check the monitor's clock and time zone.", f"{place}.time")
        for place, entry in batch.entries()
        if entry.time > latest
    )
    policy = store_batch(ward=ward, batch=batch, by=by)
    return {
        "entries": sum(1 for _ in batch.entries()),
        "beds_updated": infer(ward),
        "notes": _notes(ward, batch, policy),
    }


@transaction.atomic
def store_batch(*, ward: Ward, batch: FeedBatch, by: User) -> Policy:
    begin_change(by, Can.EDIT, ward.study)
    policy = policy_in_use(ward)
    inbox.store(ward, batch, policy.feed_settings)
    audit.record_view("fed a ward", by=by, study=ward.study, target=f"ward {ward.number}")
    return policy


@transaction.atomic
def discharge(*, stay: Stay, by: User) -> None:
    """For a patient whose discharge the monitor never sent."""
    entry = {"stay": stay.hospital_id, "time": time_of(stay.origin + stay.now)}
    store_batch(ward=stay.ward, batch=read_batch({"discharges": [entry]}), by=by)
    audit.record(
        "discharged a stay", by=by, study=stay.ward.study, target=f"ward {stay.ward.number}, stay {stay.pk}"
    )


def _notes(ward: Ward, batch: FeedBatch, policy: Policy) -> list[str]:
    """What was stored and has no bearing yet: usually a slip in setting up the monitor."""
    settings, spec = policy.feed_settings, policy.spec
    measured = {name for entry in batch.readings for name in entry.values}
    unknown = [name for name in measured if vital_of(name, settings.vitals)[0] not in spec.vitals]
    unknown += [
        name
        for name in {dose.drug for dose in batch.doses}
        if drug_of(name, settings.drugs) not in spec.drugs
    ]
    notes = [f'The study does not know "{name}". It is stored, and not used.' for name in sorted(unknown)]
    latest = {
        entry.stay: minute_of(entry.time) for _, entry in sorted(batch.entries(), key=lambda one: one[1].time)
    }
    stays = ward.stays.filter(hospital_id__in=latest).values_list("hospital_id", "admitted", "discharged")
    for name, admitted, discharged in stays:
        if discharged is not None and latest[name] > discharged:
            notes.append(
                f'The stay "{name}" was discharged before this. A readmission needs an id of its own.'
            )
        elif admitted is None:
            notes.append(f'The stay "{name}" is not on the board until its admission arrives.')
    return notes
