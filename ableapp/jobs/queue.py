"""Putting work in the queue, and taking it out. Callers check permission and audit."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from ableapp.jobs.models import Job

log = logging.getLogger(__name__)
CHORES: list[Callable[[], None]] = []  # what other apps need done regularly, with each sweep


def send(job_id: int) -> None:
    """Tell the workers. If the broker is away, the sweep tells them later."""
    from ableapp.jobs.celery import run_job  # Celery loads slowly, and most commands send nothing

    try:
        run_job.apply_async((job_id,), retry=False)
    except Exception as error:
        log.warning("Job %s waits for the broker (%s).", job_id, type(error).__name__)


def enqueue(kind: str) -> Job:
    """Call inside the transaction that also saves the row which points at the job."""
    job = Job.objects.create(kind=kind)
    transaction.on_commit(partial(send, job.pk))
    return job


def cancel(job: Job) -> bool:
    active = Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE)
    return bool(active.update(state=Job.State.CANCELLED, ended_at=timezone.now()))


def retry(job: Job) -> bool:
    stopped = Job.objects.filter(pk=job.pk, state__in=Job.STOPPED)
    fresh = {
        "attempts": 0,
        "progress": 0,
        "step": "",
        "error": "",
        "ended_at": None,
        "touched_at": timezone.now(),
    }
    transaction.on_commit(partial(send, job.pk))
    return bool(stopped.update(state=Job.State.QUEUED, **fresh))


def sweep() -> None:
    """End jobs past their time limit, requeue those whose worker fell silent, and resend lost messages."""
    now = timezone.now()
    stale = now - timedelta(seconds=settings.JOB_STALE_SECONDS)
    running = Job.objects.filter(state=Job.State.RUNNING)
    _stop_overdue(running.filter(touched_at__gte=stale), now)
    _requeue(running.filter(touched_at__lt=stale), now)
    _resend(Job.objects.filter(state=Job.State.QUEUED, touched_at__lt=stale), now)
    for chore in CHORES:
        chore()


def _stop_overdue(beating: QuerySet[Job], now: datetime) -> None:
    overdue = beating.filter(started_at__lt=now - timedelta(seconds=settings.JOB_LIMIT_SECONDS))
    overdue.update(
        state=Job.State.FAILED,
        ended_at=now,
        error=f"It was stopped at the time limit of {settings.JOB_LIMIT_SECONDS / 60:.0f} minutes. "
        "Fewer repeats or a simpler learner would be quicker.",
    )


def _requeue(silent: QuerySet[Job], now: datetime) -> None:
    silent.filter(attempts__gte=settings.JOB_ATTEMPTS).update(
        state=Job.State.FAILED,
        ended_at=now,
        error=f"The worker stopped {settings.JOB_ATTEMPTS} times on this job, perhaps for lack of memory.",
    )
    silent.update(state=Job.State.QUEUED, progress=0, step="Starting again: its worker stopped")


def _resend(waiting: QuerySet[Job], now: datetime) -> None:
    for job_id in waiting.order_by("pk").values_list("pk", flat=True):
        if waiting.filter(pk=job_id).update(touched_at=now):  # unless another worker's sweep just did
            send(job_id)
