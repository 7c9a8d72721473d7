"""Fetching regularly, and keeping what nobody needs to look at."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.datasets import previews
from ableapp.datasets.actions import uploads
from ableapp.datasets.actions.accepting import accept_upload
from ableapp.datasets.models import Upload
from ableapp.jobs import chores, queue, running
from ableapp.jobs.locking import lock
from ableapp.jobs.models import Job
from ableapp.sources import holding
from ableapp.sources.actions.fetching import queue_fetch
from ableapp.sources.models import Every, Fetch, Grant
from ableapp.studies.permissions import Can, begin_change, may
from kb.errors import Refusal


def next_time(every: str, hour: int, after: datetime) -> datetime:
    """By the clock of the installation's time zone."""
    moment = timezone.localtime(after).replace(hour=hour, minute=0, second=0, microsecond=0, fold=0)
    while moment.timestamp() <= after.timestamp() or not _is_its_day(every, moment):
        moment += timedelta(days=1)
    return moment


def _is_its_day(every: str, moment: datetime) -> bool:
    if every == Every.WEEK:
        return moment.weekday() == 0
    return every == Every.DAY or moment.day == 1


@transaction.atomic
def set_schedule(*, grant: Grant, every: str, hour: int, by: User) -> None:
    """A blank `every` ends it. Its fetches and versions are made in the name of `by`."""
    begin_change(by, Can.EDIT, grant.study)
    grant.every = every
    grant.hour = hour
    grant.next_at = next_time(every, hour, timezone.now()) if every else None
    grant.scheduled_by = by if every else None
    grant.save(update_fields=["every", "hour", "next_at", "scheduled_by"])
    event = f"scheduled a fetch every {every}" if every else "ended a source's schedule"
    audit.record(event, by=by, study=grant.study, target=grant.source)


@chores.every(timedelta(seconds=30))
def start_due_fetches() -> None:
    """Turns that were missed while the server was down count as one."""
    now = timezone.now()
    for grant in Grant.objects.filter(next_at__lte=now):
        with transaction.atomic():
            lock(grant.study)
            still_due = Grant.objects.filter(pk=grant.pk, next_at=grant.next_at)
            is_ours = still_due.update(next_at=next_time(grant.every, grant.hour, now))
            is_busy = grant.fetches.filter(is_scheduled=True, job__state__in=Job.ACTIVE).exists()
            if is_ours and grant.scheduled_by and not is_busy:
                queue_fetch(grant, grant.scheduled_by, is_scheduled=True)


@chores.every(timedelta(seconds=5))
def decide_on_read_fetches() -> None:
    read = Fetch.objects.filter(is_scheduled=True, decision=None, upload__job__state=Job.State.DONE)
    for fetch in read:
        with transaction.atomic():
            lock(fetch.study)
            job = queue.enqueue("fetch decision", by=fetch.author)
            Fetch.objects.filter(pk=fetch.pk, decision=None).update(decision=job)


@running.handler("fetch decision")
def _decide(attempt: running.Attempt) -> None:
    """If it fails, the upload simply waits for a person, with the reason."""
    fetch = Fetch.objects.filter(decision_id=attempt.job_id).first()
    if fetch and fetch.upload:
        _keep_or_hold(fetch, fetch.upload)
    with attempt.finishing(None):
        pass


def _keep_or_hold(fetch: Fetch, upload: Upload) -> None:
    if not may(fetch.author, Can.EDIT, fetch.study):
        raise Refusal(f"{fetch.author}, who set the schedule, may no longer edit this study.")
    preview = previews.open_preview(upload, by=fetch.author)
    if preview is None:
        return  # someone has seen to it
    if preview == "stale":
        raise Refusal("The study changed while the data were being read.")
    beside = holding.Beside(upload, preview)
    if beside.is_unchanged():
        with transaction.atomic():
            lock(fetch.study)
            uploads.close(upload)
            Fetch.objects.filter(pk=fetch.pk).update(is_unchanged=True)
    elif reasons := beside.reasons_to_wait():
        Fetch.objects.filter(pk=fetch.pk).update(held_because=reasons)
    else:
        accept_upload(upload=upload, drop=beside.dropped, by=fetch.author)
