"""A job that finishes while an action on its study is under way. It runs inside an installation."""

from concurrent.futures import ThreadPoolExecutor

from django.db import connection, transaction

from ableapp.access.actions import first_admin
from ableapp.jobs import running
from ableapp.jobs.locking import lock
from ableapp.jobs.models import Job
from ableapp.releases.actions.releases import release_iteration, withdraw_release
from ableapp.studies.actions.iterations import cancel_job, start_iteration
from ableapp.studies.actions.studies import delete_study
from ableapp.studies.actions.validations import validate_on
from tests import factories
from tests.services import wait_for


def _iteration(study):
    return start_iteration(study=study, by=study.author)


def _release(study):
    return release_iteration(iteration=factories.run(study), intended_use="A test.", by=study.author)


def _validation(study):
    new = factories.masses(seed=1)
    new[["id", "patient"]] = "V" + new[["id", "patient"]]
    return validate_on(iteration=factories.run(study), new={"cases": new}, source="new", by=study.author)


WORK = {"iteration": _iteration, "release": _release, "validation": _validation}
ACTIONS = {
    "cancel": lambda study, row: cancel_job(study=study, job=row.job, by=study.author),
    "withdraw": lambda study, row: withdraw_release(release=row, because="A test.", by=study.author),
    "delete": lambda study, row: delete_study(study=study, by=study.author),
}


def _someone_waits():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
        return cursor.fetchone()


def race(work, action):
    """The action has its first lock when the job comes to save its result. Returns the job's last state."""
    study = factories.prediction_study(first_admin())
    row = WORK[work](study)
    with ThreadPoolExecutor(1) as worker, transaction.atomic():
        lock(study)
        job = worker.submit(running.run, row.job_id)
        wait_for(lambda: job.done() or _someone_waits())
        ACTIONS[action](study, row)
    job.result()
    return Job.objects.filter(pk=row.job_id).values_list("state", flat=True).first()
