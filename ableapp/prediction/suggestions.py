"""The search for suggestions: a job for each iteration and rule, started by whoever first asks."""

from django.db import transaction

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.jobs import queue
from ableapp.jobs.models import Job
from ableapp.jobs.running import Attempt, handler
from ableapp.prediction.models import StoredSearch
from ableapp.studies import tables
from ableapp.studies.models import Iteration
from ableapp.studies.permissions import Can, begin_change
from ableapp.studies.results import for_counting, withheld
from learners.cohort import prepare
from learners.definition.prediction import PredictionDefinition

JOB_KIND = "suggestions"
WAIT_SECONDS = 2  # most searches end sooner, and their page then need not come back for them


def search_of(iteration: Iteration, key: str) -> StoredSearch | None:
    """For someone who has opened the iteration's held-out cases. Without a rule's key, for the model."""
    return iteration.searches.select_related("job").filter(key=key).first()


def request_search(*, iteration: Iteration, key: str, by: User) -> None:
    """Start it, or start it again if it failed. Otherwise nothing changes."""
    if (search := search_of(iteration, key)) and search.job.state not in Job.STOPPED:
        return
    with transaction.atomic():
        begin_change(by, Can.VIEW, iteration.study)
        if search := search_of(iteration, key):
            queue.retry(search.job)
        else:
            job = queue.enqueue(JOB_KIND, by=by, short=tables.are_small(iteration.data.tables))
            search = iteration.searches.create(key=key, job=job)
        audit.record("asked for suggestions", by=by, study=iteration.study, target=iteration)
    queue.wait_for(search.job, WAIT_SECONDS)


@handler(JOB_KIND)
def run_search(attempt: Attempt) -> None:
    # Imported here, so that only a worker waits for the search's libraries.
    from learners.suggestions.report import model_suggestions, rule_suggestions

    search = StoredSearch.objects.select_related("iteration__study", "iteration__data").get(
        job=attempt.job_id
    )
    if refusal := withheld(search.iteration):
        raise refusal
    held_out = for_counting(search.iteration)
    assert isinstance(held_out.definition, PredictionDefinition)
    cohort = prepare(held_out.cases.cells, held_out.definition)
    if search.key:
        search.result = rule_suggestions(cohort, search.iteration.rules[search.key].name)
    else:
        search.result = model_suggestions(cohort, held_out.scores)
    with attempt.finishing(search.iteration.study):
        search.save(update_fields=["result"])
