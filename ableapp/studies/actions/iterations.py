"""Starting iterations, alone or in a batch, and the job that runs each."""

from dataclasses import dataclass

from django.db import transaction

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.jobs import queue
from ableapp.jobs.models import Job
from ableapp.jobs.running import Attempt, handler
from ableapp.studies import conflicts, draft, history, storage, tables
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.draft import Variant
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Batch, Iteration, Study, new_key
from ableapp.studies.permissions import Can, begin_change, require
from ableapp.studies.values import Row
from kb.errors import Refusal
from learners.definition import Definition, to_mapping
from learners.evaluation import with_versions

BATCH_LIMIT = 60


@dataclass(frozen=True)
class _Run:
    """A variant of the draft that has been checked."""

    label: str
    rows: list[Row]
    definition: Definition


def runnable(study: Study, rows: list[Row], *, by: User) -> Definition:
    """The definition that these rows make, or a Refusal with everything that would stop its run."""
    cases = open_cases(study, by=by, why="check before a run")
    definition = draft.of(study, rows).freeze()
    to_run = cases.as_defined_by(definition.without_seal())
    problems = cases.remember("problems", definition, lambda: kind_of(study).drafting.problems(to_run))
    Refusal.raise_if_any(problems)
    return definition


def _start(
    study: Study, variants: list[Variant], reason: str, request_key: str, by: User, title: str = ""
) -> Iteration:
    """Queue the variants and return the first. The slow check runs first, outside the transaction."""
    require(by, Can.EDIT, study)
    request_key = request_key[:90] or new_key()
    first = study.iterations.filter(request_key=f"{request_key}/0")
    if first.exists():
        return first.get()

    rows = draft.rows(study)
    version = study.data
    conflicts.require_up_to_date(study)  # after the rows are read, so that it vouches for them
    runs = []
    for variant in variants:
        varied = draft.varied(rows, variant)
        runs.append(_Run(variant.label[:200], varied, runnable(study, varied, by=by)))
    assert version is not None
    drafted = _frozen_if_whole(study, rows)

    with transaction.atomic():
        begin_change(by, Can.EDIT, study)
        if first.exists():
            return first.get()
        batch = study.batches.create(title=title, author=by) if title else None
        parent = _parent(study)
        first_number = study.iterations.count() + 1
        for position, run in enumerate(runs):
            iteration = study.iterations.create(
                number=first_number + position,
                parent=parent,
                batch=batch,
                label=run.label,
                reason=reason,
                request_key=f"{request_key}/{position}",
                data=version,
                mapping=draft.mapping(study, run.rows),
                items=run.rows,
                changes=history.changes_in_words(parent, run.definition, version),
                job=queue.enqueue("iteration", by=by, short=not batch and tables.are_small(version.tables)),
                author=by,
            )
            audit.record("started an iteration", by=by, study=study, target=iteration)
            if run.definition == drafted:
                study.head = iteration
        study.save(update_fields=["head"])
    return first.get()


def _frozen_if_whole(study: Study, rows: list[Row]) -> Definition | None:
    try:
        return draft.of(study, rows).freeze()
    except Refusal:  # a sweep may supply what the draft still lacks
        return None


def _parent(study: Study) -> Iteration | None:
    """Nobody saw the results of a run that was stopped, so its changes count as the next one's too."""
    parent = study.head
    while parent and parent.job.state in Job.STOPPED:
        parent = parent.parent
    return parent


def start_iteration(*, study: Study, by: User, reason: str = "", request_key: str = "") -> Iteration:
    """Freeze the draft and queue it. Another request with the same key gets the same iteration."""
    return _start(study, [Variant()], reason, request_key, by)


def start_batch(
    *, study: Study, title: str, variants: list[Variant], by: User, reason: str = "", request_key: str = ""
) -> Batch:
    """Queue several variants of the draft, all or none, to be compared. The draft stays as it is."""
    if not 2 <= len(variants) <= BATCH_LIMIT:
        raise Refusal(f"A comparison takes 2 to {BATCH_LIMIT} runs, and this asks for {len(variants)}.")
    batch = _start(study, variants, reason, request_key, by, title[:200]).batch
    if batch is None:
        raise Refusal("This request's key has already started a single iteration.", "Send a new key.")
    return batch


@transaction.atomic
def cancel_job(*, study: Study, job: Job, by: User) -> None:
    begin_change(by, Can.EDIT, study)
    if queue.cancel(job):
        audit.record("cancelled a job", by=by, study=study, target=f"job {job.pk}")


@transaction.atomic
def retry_job(*, study: Study, job: Job, by: User) -> None:
    begin_change(by, Can.EDIT, study)
    if queue.retry(job):
        audit.record("started a job again", by=by, study=study, target=f"job {job.pk}")


@handler("iteration")
def run_iteration(attempt: Attempt) -> None:
    iteration = Iteration.objects.select_related("study", "data").get(job_id=attempt.job_id)
    study = iteration.study
    attempt.progress(0, "Reading the cases")
    part = kind_of(study).results
    cases = Cases(study, iteration.data, iteration.written.without_seal())
    evaluation = with_versions(part.evaluate(cases, attempt.progress))
    with storage.new_folder(study.pk, f"iterations/{iteration.number}") as folder:
        for name, content in evaluation.to_files().items():
            storage.write(folder, name, content)
        iteration.folder = folder
        iteration.summary = evaluation.summary
        iteration.completed = to_mapping(evaluation.definition)
        iteration.sealed = cases.sealed
        iteration.seal_files = cases.seal_files
        headline = part.headline(evaluation.result)
        flags = (*headline.flags, *history.flags(iteration))
        iteration.headline = headline.model_copy(update={"flags": flags})
        with attempt.finishing(study):
            iteration.save(
                update_fields=["folder", "summary", "completed", "sealed", "seal_files", "headline"]
            )
            part.follow_up(iteration, evaluation.result)
