"""The example of a release that drifts. A job fills it in, so that the demo starts without waiting."""

import numpy as np
import pandas as pd

from ableapp.access.models import User
from ableapp.demo.admissions import admissions_draft, simulate_admissions
from ableapp.jobs import queue, running
from ableapp.jobs.models import Job
from ableapp.jobs.running import Attempt, handler
from ableapp.releases.actions.releases import release_iteration
from ableapp.studies import storage, tables
from ableapp.studies.actions.drafts import replace_draft
from ableapp.studies.actions.iterations import start_iteration
from ableapp.studies.actions.studies import create_study
from ableapp.studies.actions.versions import adopt_version
from ableapp.studies.models import Study

A_MONTH = 200
TRAINING_MONTHS = 6
ODDS = (1,) * 9 + (2,) * 4  # in each later month
LONGEST_STEP = 120  # seconds


def readmissions(by: User) -> None:
    create_study(
        name="Readmissions, a year after release (simulated)",
        question="Who needs a home visit after discharge? The patients are simulated, and so is what befalls "
        "the released model: in its tenth month, the odds of readmission double.",
        kind="prediction",
        example="readmissions",
        by=by,
    )
    queue.enqueue("watched example", by=by)


def _exports() -> tuple[pd.DataFrame, pd.DataFrame]:
    """In the later one, the last month's readmissions are known, and its other outcomes are not."""
    random = np.random.default_rng(0)
    first = simulate_admissions(random, range(-TRAINING_MONTHS, 0), A_MONTH)
    later = pd.concat([first, simulate_admissions(random, range(len(ODDS)), A_MONTH, np.array(ODDS))])
    later.index = pd.RangeIndex(1, len(later) + 1)
    later.loc[(later.index > len(later) - A_MONTH) & (later["readmitted"] == "no"), "readmitted"] = ""
    return later.iloc[: len(first)], later


def _add_version(study: Study, cells: pd.DataFrame, note: str) -> None:
    with storage.new_folder(study.pk, "data") as folder:
        stored = tables.store(folder, {"cases": cells})
        adopt_version(study=study, stored=stored, parent=study.data, note=note, by=study.author)


def _see_through(job: Job) -> None:
    """Here, unless another worker has taken it."""
    running.run(job.pk)
    queue.wait_for(job, LONGEST_STEP)


def _fill(study: Study) -> None:
    """A second attempt goes on where the first one stopped."""
    by = study.author
    first, later = _exports()
    if not study.data:
        _add_version(study, first, "Simulated admissions")
    if not study.iterations.exists():
        replace_draft(
            study=study, mapping=admissions_draft().model_dump(mode="json", exclude_unset=True), by=by
        )
        start_iteration(study=study, reason="A first model, on half a year of admissions.", by=by)
    _see_through(study.iterations.earliest("number").job)
    use = "An example on simulated patients. It is for nobody's care."
    _see_through(
        release_iteration(iteration=study.iterations.earliest("number"), intended_use=use, by=by).job
    )
    if study.versions.count() == 1:
        _add_version(study, later, "Simulated admissions, thirteen months on")


@handler("watched example", gives_way=True)  # so the other examples come first
def fill_example(attempt: Attempt) -> None:
    if study := Study.objects.filter(example="readmissions").first():
        _fill(study)
    with attempt.finishing(None):
        pass
