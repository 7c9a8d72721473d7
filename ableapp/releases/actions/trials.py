"""A release on the cases of its iteration's validations: tried on each, or recalibrated on one."""

from typing import cast

import numpy as np
import pandas as pd

from ableapp.jobs import queue
from ableapp.jobs.running import Attempt, handler
from ableapp.releases.models import Release, ReleaseTrial
from ableapp.releases.queries import definition_of, frozen_model
from ableapp.studies import reuse
from ableapp.studies.actions.validating import AFTERWARDS
from ableapp.studies.models import Iteration, Validation
from ableapp.studies.parts.release import FrozenModel
from ableapp.studies.validation_cases import for_figures
from learners.prediction.new_cases import read_new_cases
from learners.prediction.recalibration import Method, Recalibrated, recalibrate
from learners.prediction.trial import try_release
from learners.released import ReleasedModel


def queue_trials(iteration: Iteration) -> None:
    """Call it with the study locked, as a release's model or a validation's result is saved."""
    validations = list(iteration.validations.in_force().exclude(scores="").defer("summary"))
    for release in iteration.releases.in_use():
        tried = {release.recalibrated_on_id, *release.trials.values_list("validation", flat=True)}
        for validation in validations:
            if validation.pk not in tried:
                job = queue.enqueue("trial", by=release.author, short=validation.job.is_short)
                release.trials.create(validation=validation, job=job)


AFTERWARDS.append(queue_trials)


@handler("trial")
def run_trial(attempt: Attempt) -> None:
    trial = ReleaseTrial.objects.select_related("release", "validation").get(job_id=attempt.job_id)
    release = trial.release
    cells = for_figures(trial.validation).cells
    reused = _recalibrated_on(release, trial.validation, cells)
    trial.reused = int(reused.sum())
    if not reused.all():
        cases = read_new_cases(cells, definition_of(release), reused)
        trial.result = try_release(frozen_model(release, ReleasedModel), cases)
    with attempt.finishing(release.study):
        trial.save(update_fields=["reused", "result"])


def recalibrated(release: Release, model: FrozenModel) -> Recalibrated:
    """For the job that fits a release which is to be recalibrated."""
    assert isinstance(model, ReleasedModel) and release.recalibrated_on
    cases = read_new_cases(for_figures(release.recalibrated_on).cells, definition_of(release))
    return recalibrate(model, cases, cast(Method, release.method))


def _recalibrated_on(release: Release, validation: Validation, cells: pd.DataFrame) -> np.ndarray:
    """Which of a validation's cases the release has learnt from after all."""
    earlier = release.recalibrated_on
    if earlier is None:
        return np.zeros(len(cells), bool)
    used = {"cases": for_figures(earlier).cells}
    return reuse.also_in(
        release.iteration, used, {"cases": cells}, same_ids=reuse.share_ids(validation, earlier)
    )
