"""An iteration's learning curve: asking for it, the job that works it out, and how far that has got."""

from dataclasses import dataclass

from django.db import transaction

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.jobs import queue
from ableapp.jobs.models import Job
from ableapp.jobs.running import Attempt, handler
from ableapp.prediction import advice_charts
from ableapp.prediction.doors import PredictionResults
from ableapp.prediction.models import StoredCurve
from ableapp.studies.actions.iterations import cancel_job, retry_job
from ableapp.studies.models import Iteration
from ableapp.studies.permissions import Can, begin_change
from ableapp.studies.results import for_counting, withheld
from ableapp.web.charts import Chart
from kb.errors import Refusal
from learners.definition.prediction import PredictionDefinition
from learners.prediction import learning_curve
from learners.worth.saving import LearningCurve

JOB_KIND = "learning curve"


@dataclass(frozen=True)
class CurveState:
    job: Job | None = None  # None if it was never asked for
    result: LearningCurve | None = None

    @property
    def chart(self) -> Chart | None:
        return advice_charts.learning(self.result)


def curve_state(iteration: Iteration) -> CurveState:
    """For someone who has opened the iteration's results. Like them, a curve holds no single case."""
    stored = StoredCurve.objects.select_related("job").filter(iteration=iteration).first()
    return CurveState(stored.job, stored.result) if stored else CurveState()


def queue_curve(iteration: Iteration) -> None:
    StoredCurve.objects.create(iteration=iteration, job=queue.enqueue(JOB_KIND, by=iteration.author))


@transaction.atomic
def request_curve(*, results: PredictionResults, by: User) -> None:
    """Start it, or start it again if it failed or was cancelled. Otherwise nothing changes."""
    iteration = results.iteration
    begin_change(by, Can.EDIT, iteration.study)
    if not results.summary.advice:
        raise Refusal(f"{iteration} has no advice to weigh.", "Add some, and run again.")
    if results.withheld:
        raise results.withheld
    if job := curve_state(iteration).job:
        retry_job(study=iteration.study, job=job, by=by)
    else:
        queue_curve(iteration)
        audit.record("asked for a learning curve", by=by, study=iteration.study, target=iteration)


def cancel_curve(*, iteration: Iteration, by: User) -> None:
    if job := curve_state(iteration).job:
        cancel_job(study=iteration.study, job=job, by=by)


@handler(JOB_KIND, gives_way=True)
def work_out_curve(attempt: Attempt) -> None:
    stored = StoredCurve.objects.select_related("iteration__study", "iteration__data").get(job=attempt.job_id)
    if refusal := withheld(stored.iteration):
        raise refusal
    held_out = for_counting(stored.iteration)
    assert isinstance(held_out.definition, PredictionDefinition)
    stored.result = learning_curve(held_out.cases.cells, held_out.definition, progress=attempt.progress)
    with attempt.finishing(stored.iteration.study):
        stored.save(update_fields=["result"])
