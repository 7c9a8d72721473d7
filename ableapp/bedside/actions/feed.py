"""Taking in what a ward's monitor posts."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.bedside.entries import Entry, FeedBatch
from ableapp.bedside.inbox import batches
from ableapp.bedside.inference import infer
from ableapp.bedside.models import CLOCKS_DIFFER, Stay, Ward, time_of
from ableapp.bedside.queries import policy_in_use
from ableapp.bedside.receipts import Receipt, notes_on
from ableapp.studies.permissions import Can, begin_change, require
from kb.errors import Problem, Refusal

MOST_STAYS = 200  # in a batch


def post_batch(*, ward: Ward, batch: FeedBatch, by: User) -> Receipt:
    """Store all of it or none, then infer once. Once this returns, the batch is on the disk."""
    require(by, Can.EDIT, ward.study)
    if ward.is_replay:
        raise Refusal("This ward holds replays, and takes no real patients.", "Open a ward for the monitor.")
    entries = dict(batch.entries())
    if len({entry.stay for entry in entries.values()}) > MOST_STAYS:
        raise Refusal(f"This batch is about more than {MOST_STAYS} stays.", "Send it in smaller parts.")
    latest = timezone.now() + timedelta(minutes=CLOCKS_DIFFER)
    Refusal.raise_if_any(
        Problem("This time lies in the future.", "Check the monitor's clock and time zone.", f"{place}.time")
        for place, entry in entries.items()
        if entry.time > latest
    )
    outdated = store_batch(ward=ward, batch=batch, by=by)
    updated = infer(ward)
    return Receipt(len(entries), updated, notes_on(ward, batch, outdated))


@transaction.atomic
def store_batch(*, ward: Ward, batch: FeedBatch, by: User) -> int:
    """Returns how many values were passed over because they had been corrected before."""
    begin_change(by, Can.EDIT, ward.study)
    outdated = batches.store(ward, batch, policy_in_use(ward).feed_settings)
    audit.record_view("fed a ward", by=by, study=ward.study, target=f"ward {ward.number}")
    return outdated


@transaction.atomic
def discharge(*, stay: Stay, by: User) -> None:
    """For a patient whose discharge the monitor never sent. A stay that has ended is left alone."""
    ward = stay.ward
    begin_change(by, Can.EDIT, ward.study)
    if ward.stays.present().filter(pk=stay.pk).exists():
        entry = Entry(stay=stay.hospital_id, time=time_of(stay.origin + max(stay.now, 1)))
        store_batch(ward=ward, batch=FeedBatch(discharges=(entry,)), by=by)
        audit.record(
            "discharged a stay", by=by, study=ward.study, target=f"ward {ward.number}, stay {stay.pk}"
        )
