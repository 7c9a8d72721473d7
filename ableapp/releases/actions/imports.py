"""Taking in a study file. A zip file may unpack to any size, so a worker reads all but a short text."""

from contextlib import nullcontext
from datetime import timedelta
from functools import partial

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from ableapp.access.models import User
from ableapp.files import archives
from ableapp.jobs import chores, queue
from ableapp.jobs.models import Job
from ableapp.jobs.running import Attempt, Withdrawn, handler
from ableapp.releases.actions.study_files import Imported, adopt, import_study, read_contents
from ableapp.releases.models import StudyImport
from ableapp.studies import ownership, storage
from ableapp.studies.models import Study
from ableapp.studies.permissions import Can, begin_change, may, require
from ableapp.studies.seen import Seen, having, seen_of
from kb import limits
from kb.errors import Refusal

SHORT_TEXT_BYTES = 2**18
WAIT_SECONDS = 10
KEPT_FOR = timedelta(days=1)  # what became of it; the file goes at once
_NO_STUDY = 0  # whose folder holds the files that are to become one

ownership.declare(StudyImport, "file")


def start_import(*, file: UploadedFile, by: User, study: Study | None = None) -> Imported | StudyImport:
    """The imported study or, if a worker has not finished within moments, what to wait for."""
    if study:
        require(by, Can.EDIT, study)
    size = file.size or 0
    if size > limits.FILE_BYTES:
        raise Refusal(f"The file is larger than {limits.FILE_BYTES // 2**30} GiB.", "Leave its tables out.")
    start = file.read(SHORT_TEXT_BYTES)
    if size <= SHORT_TEXT_BYTES and not start.startswith(archives.ZIP):
        return import_study(content=start, by=by, study=study)

    waiting = _queue(file, by, study)
    queue.wait_for(waiting.job, WAIT_SECONDS)
    waiting = import_of(by, waiting.pk)
    if waiting.job.state == Job.State.FAILED:
        raise Refusal(waiting.job.error, where="file")
    return result_of(waiting) or waiting


def _queue(file: UploadedFile, by: User, study: Study | None) -> StudyImport:
    with storage.new_folder(study.pk if study else _NO_STUDY, "imports") as folder:
        waiting = StudyImport(study=study, file=default_storage.save(f"{folder}/file", file), author=by)
        with transaction.atomic():
            if study:
                begin_change(by, Can.EDIT, study)
                seen = seen_of(study).revision
                waiting.revision = study.revision if seen is None else seen
            waiting.job = queue.enqueue("import", by=by, short=(file.size or 0) <= queue.SHORT_BYTES)
            waiting.save()
    return waiting


def import_of(author: User, import_id: int) -> StudyImport:
    waiting = get_object_or_404(
        StudyImport.objects.select_related("job", "study"), pk=import_id, author=author
    )
    if waiting.study:
        require(author, Can.VIEW, waiting.study)
    return waiting


def result_of(waiting: StudyImport) -> Imported | None:
    return Imported(waiting.study, waiting.notes) if waiting.study and waiting.job.is_done else None


@handler("import")
def run_import(attempt: Attempt) -> None:
    waiting = StudyImport.objects.filter(job_id=attempt.job_id).first()
    if waiting is None:
        raise Withdrawn
    study = waiting.study
    if study and not may(waiting.author, Can.EDIT, study):
        raise Refusal("You may no longer edit this study.")
    contents = read_contents(storage.read(waiting.file), study)
    as_they_saw_it = having(Seen(study, waiting.revision)) if study else nullcontext()
    with as_they_saw_it, attempt.finishing(study):
        waiting.study, waiting.notes = adopt(contents=contents, by=waiting.author, study=study)
        waiting.save(update_fields=["study", "notes"])
        _delete_file(waiting)


def _delete_file(waiting: StudyImport) -> None:
    StudyImport.objects.filter(pk=waiting.pk).update(file="")
    transaction.on_commit(partial(storage.delete, waiting.file))


@chores.every(timedelta(seconds=10))
def clear_imports() -> None:
    for failed in StudyImport.objects.filter(job__state__in=Job.STOPPED).exclude(file=""):
        _delete_file(failed)
    for old in StudyImport.objects.filter(job__ended_at__lt=timezone.now() - KEPT_FOR):
        job = old.job
        old.delete()
        job.delete()
