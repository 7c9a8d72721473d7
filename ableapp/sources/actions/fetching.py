"""A fetch: a job that reads a source, and hands its files on as an upload."""

from django.core.files import File
from django.db import transaction

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.datasets.actions import uploads
from ableapp.datasets.protocol import uploads_of
from ableapp.files import ReadOptions
from ableapp.jobs import queue, running
from ableapp.sources.models import Fetch, Grant
from ableapp.sources.pulling import pull
from ableapp.sources.readers.errand import Haul
from ableapp.studies.permissions import Can, begin_change, may
from kb.errors import Refusal


@transaction.atomic
def start_fetch(*, grant: Grant, by: User) -> Fetch:
    """Fetch for a preview. Asking again while that is under way starts nothing new."""
    begin_change(by, Can.EDIT, grant.study)
    latest = grant.latest
    if latest and latest.state == "fetching":
        return latest
    return queue_fetch(grant, by)


def queue_fetch(grant: Grant, by: User, *, is_scheduled: bool = False) -> Fetch:
    fetch = grant.fetches.create(
        study=grant.study,
        source_name=grant.source.name,
        is_scheduled=is_scheduled,
        job=queue.enqueue("fetch", by=by),
        author=by,
    )
    event = "fetched from a source, by schedule" if is_scheduled else "fetched from a source"
    audit.record(event, by=by, study=grant.study, target=grant.source)
    return fetch


@transaction.atomic
def cancel_fetch(*, fetch: Fetch, by: User) -> None:
    begin_change(by, Can.EDIT, fetch.study)
    fetch.refresh_from_db()
    stop(fetch)
    audit.record("cancelled a fetch", by=by, study=fetch.study, target=fetch.source_name)


def stop(fetch: Fetch) -> None:
    """End its job, and delete whatever of it has not become a version."""
    queue.cancel(fetch.job)
    if fetch.upload:
        uploads.close(fetch.upload)


@running.handler("fetch")
def _fetch(attempt: running.Attempt) -> None:
    fetch = Fetch.objects.filter(job_id=attempt.job_id).first()
    if fetch is None or fetch.grant is None:
        raise running.Withdrawn
    _require_editor(fetch)
    part = uploads_of(fetch.study)
    with pull(fetch.grant.source, part.max_rows, attempt.progress) as haul:
        if len(haul.tables) > 1 and not part.several_files:
            raise Refusal(
                "The source gives several tables, and this study takes one.", "Tell an administrator."
            )
        _require_editor(fetch)
        _hand_on(fetch, haul, attempt)


def _require_editor(fetch: Fetch) -> None:
    if not may(fetch.author, Can.EDIT, fetch.study):
        fix = "An editor can take the schedule over by saving it." if fetch.is_scheduled else ""
        raise Refusal(f"It runs in the name of {fetch.author}, who may no longer edit this study.", fix)


def _hand_on(fetch: Fetch, haul: Haul, attempt: running.Attempt) -> None:
    files = [File(table.file, table.name) for table in haul.tables]
    dictionary = File(haul.dictionary.file, haul.dictionary.name) if haul.dictionary else None
    options = ReadOptions(delimiter=",", header=True, header_row=1, redcap_missing_codes=haul.missing_codes)
    with uploads.receiving(fetch.study, files, dictionary, options) as upload, attempt.finishing(fetch.study):
        upload.origin = fetch.source_name
        upload.is_unattended = fetch.is_scheduled
        uploads.submit(upload, fetch.author)
        waiting = Fetch.objects.filter(grant=fetch.grant, is_scheduled=True, upload__folder__gt="")
        for outdated in waiting.listed():
            stop(outdated)
        Fetch.objects.filter(pk=fetch.pk).update(upload=upload)
