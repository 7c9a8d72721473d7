"""An upload until it is accepted: receiving, reading, answering, and deleting its files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import InterfaceError, OperationalError, transaction
from django.db.models import Q
from django.utils import timezone

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.datasets import previews
from ableapp.datasets.models import Upload
from ableapp.datasets.protocol import uploads_of
from ableapp.datasets.values import ReceivedFile
from ableapp.files import ReadOptions
from ableapp.jobs import chores, queue, running
from ableapp.jobs.models import Job
from ableapp.studies import ownership, storage
from ableapp.studies.models import Iteration, Study
from ableapp.studies.permissions import Can, begin_change, require
from kb import limits
from kb.errors import Refusal

KEPT_FOR = timedelta(hours=2)  # after it was last read
KEPT_UNATTENDED = timedelta(days=30)
SMALL_BYTES = 2**19
WAIT_SECONDS = 5  # for a small file to be read


def _owned(folder: str, files: list[ReceivedFile], redcap: str, staged: str) -> list[str]:
    if not folder:
        return []
    return [*(file["path"] for file in files), redcap, *(previews.files_in(staged) if staged else ())]


ownership.declare(Upload, "folder", "files", "redcap", "staged", paths=_owned)


def _check(study: Study, files: Sequence[File], redcap: File | None) -> None:
    part = uploads_of(study)
    if not files or (len(files) > 1 and not part.several_files):
        raise Refusal("Choose the files." if part.several_files else "Choose one file.", where="files")
    if redcap and len(files) > 1:
        raise Refusal("A REDCap dictionary describes one file, and here are several.", where="redcap")
    name, count = Counter(part.table_name(file.name or "") for file in files).most_common(1)[0]
    if count > 1:
        raise Refusal(f"{count} files would be kept as “{name}”.", "Join or rename them.", where="files")
    for file in filter(None, [*files, redcap]):
        if file.size > limits.FILE_BYTES:
            fix = "Pack it as a zip file, or export only the rows and columns that you need."
            raise Refusal(f"{file.name} is larger than {limits.FILE_BYTES // 2**30} GiB.", fix, where="files")


def start_upload(
    *,
    study: Study,
    files: Sequence[File],
    by: User,
    redcap: File | None = None,
    iteration: Iteration | None = None,
    options: ReadOptions | None = None,
) -> Upload:
    """Receive files and have them read. With `iteration`, they are for validating it."""
    require(by, Can.EDIT, study)
    with receiving(study, files, redcap, options) as upload, transaction.atomic():
        upload.iteration = iteration
        submit(upload, by)
        audit.record("uploaded files", by=by, study=study, target=f"upload {upload.pk}")
    return _read_if_small(upload)


@contextmanager
def receiving(
    study: Study, files: Sequence[File], redcap: File | None, options: ReadOptions | None
) -> Iterator[Upload]:
    """Store the files. The block submits their upload, or else fails, which deletes them."""
    _check(study, files, redcap)
    with storage.new_folder(study.pk, "uploads") as folder:
        received = [
            {
                "name": file.name,
                "table": uploads_of(study).table_name(file.name or ""),
                "path": default_storage.save(f"{folder}/file-{position}", file),
                "options": options.model_dump(mode="json", exclude_defaults=True) if options else {},
            }
            for position, file in enumerate(files)
        ]
        dictionary = default_storage.save(f"{folder}/redcap", redcap) if redcap else ""
        yield Upload(study=study, files=received, redcap=dictionary, folder=folder)


def submit(upload: Upload, by: User) -> None:
    """Save a received upload, and have it read. Call it inside a transaction."""
    begin_change(by, Can.EDIT, upload.study)
    upload.author = by
    upload.job = _reading_job(upload, by)
    upload.save()


def _size(upload: Upload) -> int:
    return sum(default_storage.size(file["path"]) for file in upload.files)


def _reading_job(upload: Upload, by: User) -> Job:
    return queue.enqueue("upload", by=by, short=_size(upload) <= queue.SHORT_BYTES)


def _read_if_small(upload: Upload) -> Upload:
    """A small file's preview comes with the answer. A worker reads it, since it may unpack to any size."""
    with suppress(FileNotFoundError):  # a worker has refused the files already
        if _size(upload) <= SMALL_BYTES:
            queue.wait_for(upload.job, WAIT_SECONDS)
    upload.refresh_from_db()
    return upload


def begin_upload_change(upload: Upload, by: User) -> None:
    begin_change(by, Can.EDIT, upload.study)
    upload.refresh_from_db()
    if not upload.folder:
        raise Refusal(
            "This upload is closed, and its files are deleted.", "Upload them again if you need to."
        )


def read_again(*, upload: Upload, by: User, position: int = 0, options: ReadOptions | None = None) -> Upload:
    """Read the files anew, one of them with other options. If those are refused, the preview says why."""
    with transaction.atomic():
        begin_upload_change(upload, by)
        if options is not None:
            upload.files[position]["trying"] = options.model_dump(mode="json", exclude_defaults=True)
        earlier = upload.job
        upload.job = _reading_job(upload, by)
        upload.save(update_fields=["files", "job"])
        earlier.delete()
        audit.record("read an upload again", by=by, study=upload.study, target=f"upload {upload.pk}")
    return _read_if_small(upload)


@transaction.atomic
def cancel_upload(*, upload: Upload, by: User) -> None:
    begin_change(by, Can.EDIT, upload.study)
    close(upload)
    audit.record("discarded an upload", by=by, study=upload.study, target=f"upload {upload.pk}")


def close(upload: Upload) -> None:
    """Stop its job, and delete the files as they came and as they were read."""
    queue.cancel(upload.job)
    _delete_files(upload)


def _delete_files(upload: Upload) -> None:
    if upload.folder:
        Upload.objects.filter(pk=upload.pk).update(folder="", staged="")
        transaction.on_commit(partial(storage.delete, upload.folder))
        upload.folder = upload.staged = ""


@chores.every(timedelta(seconds=10))
def expire_uploads() -> None:
    """Close the uploads that nobody came back to, and those whose worker died or ran out of time."""
    stopped = Q(job__state__in=Job.STOPPED)
    old = Q(job__ended_at__lt=timezone.now() - KEPT_FOR, is_unattended=False)
    old |= Q(job__ended_at__lt=timezone.now() - KEPT_UNATTENDED)
    for upload in Upload.objects.exclude(folder="").filter(stopped | old):
        close(upload)


@running.handler("upload")
def read_upload(attempt: running.Attempt) -> None:
    upload = Upload.objects.select_related("study", "iteration").filter(job_id=attempt.job_id).first()
    if upload is None:
        raise running.Withdrawn
    try:
        _stage(upload, attempt)
    except (OperationalError, InterfaceError):
        raise  # the job will be tried again
    except Exception:
        if Upload.objects.filter(job_id=attempt.job_id).exists():
            _delete_files(upload)
        raise


def _stage(upload: Upload, attempt: running.Attempt) -> None:
    preview, everything = previews.build(upload, attempt.progress)
    attempt.progress(0.8, "Preparing the preview")
    inside = upload.folder.removeprefix(f"{storage.study_folder(upload.study_id)}/")
    with storage.new_folder(upload.study_id, inside) as staged:
        previews.stage(staged, preview, everything)
        with attempt.finishing(upload.study):
            Upload.objects.filter(pk=upload.pk).update(staged=staged, files=upload.files)
    if upload.staged:
        transaction.on_commit(partial(storage.delete, upload.staged))
