"""Releasing an iteration, withdrawing a release, and handing out its model."""

import json
from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.datasets.actions import purging
from ableapp.jobs import queue
from ableapp.jobs.models import Job
from ableapp.jobs.running import Attempt, handler
from ableapp.releases.actions.trials import queue_trials, recalibrated
from ableapp.releases.actions.watching import queue_looks
from ableapp.releases.models import Release
from ableapp.releases.names import file_stem
from ableapp.releases.queries import fit_for_recalibration, require_in_use
from ableapp.releases.status import release_status
from ableapp.studies import ownership, storage, tables
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration, Validation
from ableapp.studies.parts.release import Requirable
from ableapp.studies.permissions import Can, begin_change, require
from ableapp.studies.results import open_results
from kb.errors import Refusal, nearest
from learners.prediction.recalibration import Method
from learners.released import write_model_file

ownership.declare(Release, "file")


def _required(offered: dict[str, Requirable], chosen: Collection[str] | None) -> list[str]:
    if chosen is None:
        return [name for name, variable in offered.items() if variable.by_default]
    for name in chosen:
        if name not in offered:
            raise Refusal(f'The model has no variable "{name}".', nearest(name, offered), where="required")
    return [name for name in offered if name in chosen]


def _to_recalibrate_on(iteration: Iteration, validation_id: int) -> Validation:
    for validation in fit_for_recalibration(iteration):
        if validation.pk == validation_id:
            return validation
    raise Refusal(
        f"{iteration} cannot be recalibrated on that validation.",
        "Choose one of its own that has finished and is not withdrawn. The model must give risks.",
        where="recalibrate_on",
    )


@transaction.atomic
def release_iteration(
    *,
    iteration: Iteration,
    intended_use: str,
    by: User,
    arm: str | None = None,
    required: Collection[str] | None = None,
    recalibrate_on: int | None = None,
    method: Method = "intercept",
) -> Release:
    """Approve an iteration; a job refits it. The same request, sent again, gives the same release.

    `recalibrate_on` is the id of one of its validations, to whose cases `method` fits the risks.
    """
    study = iteration.study
    begin_change(by, Can.MANAGE, study)
    if not iteration.headline:
        raise Refusal(f"{iteration} has no results.", "Release one that has finished.", where="iteration")
    intended_use = intended_use.strip()
    if not intended_use:
        raise Refusal("The intended use is blank.", "Say who may use it, for whom.", where="intended_use")
    Cases.as_run(iteration)  # refuses if some of its cases have been sealed since
    results = open_results(iteration, by=by)
    arms = kind_of(study).release.arms(results)
    arm = arm or next(iter(arms))
    if arm not in arms:
        raise Refusal(f'{iteration} has no arm "{arm}".', nearest(arm, arms), where="arm")
    asked = {"iteration": iteration, "arm": arm, "intended_use": intended_use, "method": ""}
    source = None
    if recalibrate_on is not None:
        asked |= {"recalibrated_on": _to_recalibrate_on(iteration, recalibrate_on), "method": method}
        source = iteration.releases.filter(arm=arm, method="").exclude(file="").last()
    needed = _required(kind_of(study).release.requirable(results), required)
    earlier = study.releases.filter(withdrawn_at=None, job__error="", **asked)
    for same in earlier.exclude(job__state=Job.State.CANCELLED):
        if same.required == needed:
            return same
    job = queue.enqueue("release", by=by, short=tables.are_small(iteration.data.tables))
    release = study.releases.create(
        number=study.releases.count() + 1, required=needed, source=source, job=job, author=by, **asked
    )
    audit.record("released an iteration", by=by, study=study, target=f"{release} of {iteration}")
    return release


@handler("release")
def fit_release(attempt: Attempt) -> None:
    release = Release.objects.select_related("study", "iteration__data").get(job_id=attempt.job_id)
    study = release.study
    iteration = release.iteration
    cases = Cases.as_run(iteration)
    model = kind_of(study).release.freeze(
        cases, iteration.definition, release.arm, release.required, attempt.progress
    )
    recalibration = None
    if release.recalibrated_on:
        mended = recalibrated(release, model)
        model = mended.released
        recalibration = mended.recalibration
    with storage.new_folder(study.pk, f"releases/{release.number}") as folder:
        file = storage.write(folder, "model.json", json.dumps(model.to_data(), allow_nan=False).encode())
        with attempt.finishing(study):
            Release.objects.filter(pk=release.pk).update(
                file=file, holds_cases=model.holds_cases, recalibration=recalibration
            )
            queue_trials(iteration)
            queue_looks(study)


@transaction.atomic
def withdraw_release(*, release: Release, because: str, by: User) -> None:
    """From now on it answers for nobody. There is no way back, but the iteration can be released anew."""
    begin_change(by, Can.MANAGE, release.study)
    because = because.strip()
    if not because:
        raise Refusal("The reason is blank.", "Tell its users why it is withdrawn.", where="because")
    still_standing = Release.objects.filter(pk=release.pk, withdrawn_at=None)
    if still_standing.update(withdrawn_at=timezone.now(), withdrawn_by=by, withdrawn_because=because):
        queue.cancel(release.job)
        audit.record("withdrew a release", by=by, study=release.study, target=release)
    release.refresh_from_db(fields=["withdrawn_at", "withdrawn_by", "withdrawn_because"])


def _forget(purge: purging.Purge) -> None:
    """A policy describes every column of the stays. One that version 0.1.0 froze also lists their values."""
    if not purge.is_of_cases:
        return
    for file in purge.study.releases.exclude(file="").values_list("file", flat=True):
        model = json.loads(storage.read(file))
        described = model.get("state", {}).get("dictionary", {})
        if described.get(purge.column, {}).pop("levels", None):
            storage.overwrite(file, json.dumps(model).encode())


purging.AFTERWARDS.append(_forget)


def export_model(*, release: Release, by: User) -> tuple[str, bytes]:
    """The name and content of the file for `able score`. A kernel model is a download of patients' data."""
    study = release.study
    require(by, Can.EDIT, study)
    require_in_use(release)
    validation = release_status(release)
    about = {
        "study": study.name,
        "release": release.number,
        "iteration": release.iteration.number,
        "arm": release.arm,
        "intended_use": release.intended_use,
        "approved_by": release.author.name,
        "approved_at": release.created_at.isoformat(),
        "validated": validation.validated,
        "validation": validation.words,
        "holds_cases": release.holds_cases,
    }
    event = "downloaded cases" if release.holds_cases else "exported a model"
    audit.record(event, by=by, study=study, target=f"the model of {release}")
    content = write_model_file(json.loads(storage.read(release.file)), about)
    return f"{file_stem(study, release)}.json", content
