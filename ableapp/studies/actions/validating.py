"""The job that tries an iteration on sealed or uploaded cases."""

from collections.abc import Callable
from functools import partial

from django.db import transaction

from ableapp.jobs.running import Attempt, handler
from ableapp.studies import reuse, sealing, storage, tables
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration, Validation
from ableapp.studies.tables import Tables
from ableapp.studies.validation_cases import sealed_tables, without
from learners.overlap.evidence import IdsInDoubt

# What other apps do in the transaction that saves a result.
AFTERWARDS: list[Callable[[Iteration], None]] = []


@handler("validation")
def run_validation(attempt: Attempt) -> None:
    validation = Validation.objects.select_related("iteration__study").get(job_id=attempt.job_id)
    learned = Cases.as_run(validation.iteration).tables
    try:
        _validate(validation, learned, attempt)
    except IdsInDoubt as doubt:
        with attempt.finishing(validation.iteration.study):
            Validation.objects.filter(pk=validation.pk).update(question=doubt.evidence)


def _validate(validation: Validation, learned: Tables, attempt: Attempt) -> None:
    iteration = validation.iteration
    part = kind_of(iteration.study).results
    uploaded = validation.tables
    with storage.new_folder(iteration.study_id, "validations") as folder:
        new = _uploaded(validation, learned, folder) if uploaded else _sealed(validation)
        tested = part.validate(learned, new, iteration.definition, validation.same_ids, attempt.progress)
        validation.summary = tested.summary.to_data()
        validation.headline = part.headline(tested.summary)
        if tested.scores is not None:
            validation.scores = storage.write(folder, "scores.parquet", tested.scores.to_parquet(index=True))
        with attempt.finishing(validation.iteration.study):
            validation.save(
                update_fields=["tables", "data", "same_ids", "seen", "summary", "headline", "scores"]
            )
            if uploaded and uploaded != validation.tables:
                for table in uploaded.values():
                    transaction.on_commit(partial(storage.delete, table["file"]))
            for work in AFTERWARDS:
                work(iteration)


def _sealed(validation: Validation) -> Tables:
    """The sealed cases. The unsaved `validation` learns where they are, and how many had been seen."""
    iteration = validation.iteration
    study = iteration.study
    new = sealed_tables(iteration)
    validation.data = study.data
    patients = sealing.patients_of(new, iteration.written)
    when_sealed = [seal.seen for seal in study.seals.all()]
    if patients is None:
        validation.seen = sum(when_sealed)
    else:
        validation.seen = max([sealing.count_seen(study, patients, iteration.written), *when_sealed])
    return new


def _uploaded(validation: Validation, learned: Tables, folder: str) -> Tables:
    """The uploaded cases without the sealed patients, which the unsaved `validation` stores no longer."""
    new = tables.load(validation.tables or {})
    validation.same_ids = reuse.has_the_studys_ids(validation, learned, new)
    sealed = reuse.of_sealed_patients(validation, new)
    if sealed.any():
        new = without(validation.iteration, new, sealed)
        validation.tables = tables.store(folder, new)
    validation.seen = reuse.count_used(validation, learned, new)
    return new
