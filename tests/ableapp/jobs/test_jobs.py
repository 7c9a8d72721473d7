from datetime import timedelta

import pytest
from django.utils import timezone

from ableapp.access.actions import first_admin
from ableapp.jobs import chores, queue, running, turns
from ableapp.jobs.models import ChoreTurn, Job, Worker
from kb.errors import Refusal
from tests import factories

pytestmark = pytest.mark.django_db


@pytest.fixture
def job_that(monkeypatch):
    """Queues a job whose handler calls `before`, then finishes. `saved` lists the attempts that did."""

    def make(before=lambda attempt: None):
        def handle(attempt):
            before(attempt)
            with attempt.finishing(None):
                make.saved.append(attempt.claim)

        monkeypatch.setitem(running._HANDLERS, "test", handle)
        return queue.enqueue("test").pk

    make.saved = []
    return make


def state(job_id):
    return Job.objects.get(pk=job_id).state


def fall_silent():
    Job.objects.update(touched_at=timezone.now() - timedelta(hours=2))


def test_a_message_delivered_twice_runs_the_job_once(job_that):
    job = job_that(lambda attempt: running.run(attempt.job_id))
    running.run(job)
    running.run(job)
    assert len(job_that.saved) == 1 and state(job) == "done"


def test_a_worker_given_up_for_dead_cannot_finish_after_its_successor(job_that):
    claims = []

    def stall(attempt):
        claims.append(attempt.claim)
        if len(claims) == 1:
            fall_silent()
            queue.sweep()
            running.run(attempt.job_id)

    running.run(job_that(stall))
    assert job_that.saved == claims[1:] and len(claims) == 2


def test_a_cancelled_job_saves_nothing_and_can_be_started_again(job_that):
    job = job_that(
        lambda attempt: Job.objects.get().attempts and not job_that.again and queue.cancel(Job.objects.get())
    )
    job_that.again = False
    running.run(job)
    assert state(job) == "cancelled" and not job_that.saved
    job_that.again = queue.retry(Job.objects.get())
    running.run(job)
    assert state(job) == "done" and not queue.retry(Job.objects.get())


def test_a_job_that_keeps_killing_its_worker_fails_with_a_reason(job_that, settings):
    job = job_that()
    for _ in range(settings.JOB_ATTEMPTS):
        assert running.Attempt(job)._take()
        fall_silent()
        queue.sweep()
    assert state(job) == "failed" and "stopped 3 times" in Job.objects.get().error


def test_a_job_past_the_time_limit_is_stopped(job_that):
    def overrun(attempt):
        Job.objects.update(started_at=timezone.now() - timedelta(days=1))
        queue.sweep()

    running.run(job_that(overrun))
    assert "time limit" in Job.objects.get().error and not job_that.saved


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (Refusal("No cases.", "Add some."), "No cases. Add some."),
        (OSError(28, "No space left on device"), "disk is full"),
        (OSError(13, "Permission denied"), "Permission denied"),
        (MemoryError(), "ran out of memory"),
        (KeyError("H00007"), "A fault in ABLe stopped it (KeyError)"),
    ],
)
def test_a_failure_says_why(job_that, error, shown):
    def fail(attempt):
        raise error

    running.run(job_that(fail))
    job = Job.objects.get()
    assert job.state == "failed" and shown in job.error and "H00007" not in job.error


def test_the_jobs_page_says_when_no_worker_runs():
    admin = factories.signed_in(first_admin())
    assert "No worker is running" in admin.get("/admin/jobs/").text
    Worker.objects.create(name="one", seen_at=timezone.now())
    assert "1 worker process is running" in admin.get("/admin/jobs/").text


def test_a_job_interrupted_overnight_starts_again(job_that):
    job = job_that()
    running.Attempt(job)._take()
    Job.objects.update(started_at=timezone.now() - timedelta(days=1))
    fall_silent()
    queue.sweep()
    assert state(job) == "queued"


def test_a_job_that_gives_way_starts_afresh_after_the_one_that_waited(job_that, monkeypatch):
    monkeypatch.setattr(turns, "GIVING_WAY", {"test"})
    monkeypatch.setattr(turns, "PASSED_OVER", timedelta(0))
    monkeypatch.setattr(running, "GIVE_WAY_SECONDS", 0)
    patient = job_that(lambda attempt: attempt.progress(0.5))
    urgent = queue.enqueue("another kind")
    running.run(patient)
    assert (state(patient), Job.objects.get(pk=patient).attempts) == ("queued", 0)
    assert turns.next_waiting() == urgent.pk
    queue.cancel(urgent)
    running.run(turns.next_waiting())
    assert state(patient) == "done" and len(job_that.saved) == 1


def test_people_take_turns_and_their_short_jobs_come_first():
    ada, ben = factories.person("ada"), factories.person("ben")
    sweep = [queue.enqueue("test", by=ada).pk for _ in range(4)]
    bens = [queue.enqueue("test", by=ben).pk for _ in range(2)]
    short = queue.enqueue("test", by=ada, short=True).pk
    order = []
    while job := turns.next_waiting():
        order.append(job)
        Job.objects.filter(pk=job).update(state="done", started_at=timezone.now())
    assert order == [short, bens[0], sweep[0], bens[1], *sweep[1:]]


def test_a_job_that_proves_long_leaves_the_short_lane_for_someone_elses(monkeypatch):
    monkeypatch.setattr(running, "SHORT_SECONDS", -1)
    monkeypatch.setattr(turns, "PASSED_OVER", timedelta(0))
    ada = factories.person("ada")
    attempt = running.Attempt(queue.enqueue("test", by=ada, short=True).pk, short_lane=True)
    attempt._take()
    queue.cancel(queue.enqueue("test", by=ada, short=True))
    attempt._leave_short_lane()
    assert state(attempt.job_id) == "running"
    bens = queue.enqueue("test", by=factories.person("ben"), short=True)
    attempt._leave_short_lane()
    assert state(attempt.job_id) == "queued" and turns.next_short() == bens.pk


def test_a_chore_is_done_once_in_its_interval_even_if_another_fails(monkeypatch):
    monkeypatch.setattr(chores, "_CHORES", {})
    done = []

    @chores.every(timedelta(hours=1))
    def failing():
        raise KeyError

    @chores.every(timedelta(hours=1))
    def counting():
        done.append(1)

    chores.do_due()
    chores.do_due()
    assert len(done) == 1
    ChoreTurn.objects.update(begun_at=timezone.now() - timedelta(hours=2))
    chores.do_due()
    assert len(done) == 2
