"""Running one job exactly once, however often its message arrives and whenever its worker dies."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.core.exceptions import ObjectDoesNotExist
from django.db import Error as DatabaseError
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import F, Model
from django.utils import timezone

from ableapp.jobs import turns
from ableapp.jobs.locking import lock
from ableapp.jobs.models import Job
from ableapp.web.shortages import shortage_behind
from kb.errors import Refusal

log = logging.getLogger(__name__)
BEAT_SECONDS = 0.4
GRACE_SECONDS = 10
GIVE_WAY_SECONDS = 0.1  # between looks at the queue
SHORT_SECONDS = 2  # of the processor's time


class Withdrawn(BaseException):
    """The job was cancelled, timed out or given to another worker. No `except Exception` may swallow this."""


class Attempt:
    """One worker's claim on a job, as its handler sees it."""

    def __init__(self, job_id: int, *, short_lane: bool = False) -> None:
        self.job_id = job_id
        self._short_lane = short_lane
        self._long_from = time.process_time() + SHORT_SECONDS
        self.claim = uuid.uuid4().hex
        self._row = Job.objects.filter(pk=job_id, state=Job.State.RUNNING, claim=self.claim)
        self._progress = (0.0, "")
        self._withdrawn = False
        self._over = threading.Event()
        self._grace: float = GRACE_SECONDS
        self._gives_way = False
        self._looked_at = time.monotonic()

    def progress(self, fraction: float, step: str = "") -> None:
        """Cheap enough for inner loops: the heartbeat writes it down."""
        if self._withdrawn:
            raise Withdrawn
        self._progress = (fraction, step[:200])
        if self._gives_way and time.monotonic() - self._looked_at > GIVE_WAY_SECONDS:
            self._looked_at = time.monotonic()
            self._give_way()

    @contextmanager
    def finishing(self, subject: Model | None) -> Iterator[None]:
        """The transaction in which a handler saves its result. Of all attempts at a job, one gets through.

        `subject` is what the job works for, such as its study, and is locked first. None if it saves nothing.
        """
        with transaction.atomic():
            if subject:
                with suppress(ObjectDoesNotExist):  # then the job has gone with it
                    lock(subject)
            if not self._row.update(state=Job.State.DONE, progress=1, step="", ended_at=timezone.now()):
                raise Withdrawn
            yield

    def _take(self) -> bool:
        now = timezone.now()
        queued = Job.objects.filter(pk=self.job_id, state=Job.State.QUEUED)
        changes = {"claim": self.claim, "attempts": F("attempts") + 1, "started_at": now, "touched_at": now}
        return bool(queued.update(state=Job.State.RUNNING, **changes))

    def _give_way(self) -> None:
        """Go back in the queue if a job that someone is waiting for finds no worker."""
        if turns.passed_over().exists():
            self._step_back()
            raise Withdrawn

    def _leave_short_lane(self) -> None:
        """Having proved long, wait with the long jobs if someone else's short one needs the lane."""
        if self._short_lane and time.process_time() > self._long_from:
            owner = self._row.values_list("owner", flat=True).first()
            if turns.passed_over().filter(is_short=True).exclude(owner=owner).exists():
                self._step_back()
                self._grace = BEAT_SECONDS

    def _step_back(self) -> None:
        """This attempt does not count against the job."""
        afresh = {"attempts": F("attempts") - 1, "progress": 0, "step": "", "is_short": False}
        self._row.update(state=Job.State.QUEUED, **afresh)
        self._withdrawn = True

    def _fail(self, reason: str) -> None:
        self._row.update(state=Job.State.FAILED, error=reason.replace("\0", ""), ended_at=timezone.now())

    def _beat(self, abandon: Callable[[], None]) -> None:
        while not self._withdrawn and not self._over.wait(min(BEAT_SECONDS, settings.JOB_STALE_SECONDS / 4)):
            fraction, step = self._progress
            try:
                self._withdrawn = not self._row.update(
                    touched_at=timezone.now(), progress=fraction, step=step
                )
                self._leave_short_lane()
            except DatabaseError:
                connection.close()  # the next beat connects again
        connection.close()
        if not self._over.wait(self._grace):  # stuck in a library that reports no progress
            abandon()


JobHandler = Callable[[Attempt], None]
_HANDLERS: dict[str, JobHandler] = {}


def handler(kind: str, *, gives_way: bool = False) -> Callable[[JobHandler], JobHandler]:
    """Register what does a kind of job. It ends with `with attempt.finishing(study):`, or raises a Refusal.

    A kind that `gives_way` keeps no other waiting: it stops, and starts afresh after them.
    """
    if gives_way:
        turns.GIVING_WAY.add(kind)

    def register(function: JobHandler) -> JobHandler:
        _HANDLERS[kind] = function
        return function

    return register


def run(job_id: int, abandon: Callable[[], None] = lambda: None, *, short_lane: bool = False) -> None:
    """Do the job if it is still waiting. `abandon` ends the process when withdrawn work will not stop."""
    attempt = Attempt(job_id, short_lane=short_lane)
    if not attempt._take():
        return
    threading.Thread(target=attempt._beat, args=(abandon,), daemon=True).start()
    try:
        with suppress(Withdrawn):
            kind = Job.objects.get(pk=job_id).kind
            attempt._gives_way = kind in turns.GIVING_WAY
            _HANDLERS[kind](attempt)
    except Exception as error:
        if reason := _reason(job_id, error):
            attempt._fail(reason)
    finally:
        attempt._over.set()


def _reason(job_id: int, error: Exception) -> str | None:
    """Why the job failed, for those who wait for it. None if it is to start again."""
    if isinstance(error, Refusal):
        return "\n".join(problem.message for problem in error.problems)
    if shortage := shortage_behind(error):
        log.error("Job %s failed. %s", job_id, shortage.what)
        return shortage.message
    if isinstance(error, OperationalError | InterfaceError):
        log.exception("Job %s lost the database; the sweep will start it again.", job_id)
        return None
    log.exception("Job %s failed.", job_id)
    if isinstance(error, OSError):
        return (
            f"A file could not be read or written ({error.strerror}). Tell an administrator, then try again."
        )
    return f"A fault in ABLe stopped it ({type(error).__name__}). The server's log says where."
