"""People and studies for the tests, made through the same actions as the pages use."""

import io
import zipfile

import numpy as np
import pandas as pd
from django.test import Client

from ableapp.access.actions import register
from ableapp.jobs import chores, queue, running
from ableapp.jobs.models import ChoreTurn, Job
from ableapp.studies.actions.drafts import replace_draft
from ableapp.studies.actions.iterations import start_iteration
from ableapp.studies.actions.studies import create_study
from ableapp.studies.actions.versions import add_cases
from ableapp.studies.models import Iteration
from ableapp.studies.results import open_results

PASSWORD = "four unrelated simple words"


def person(username, **fields):
    return register(username=username, name=username.capitalize(), password=PASSWORD, **fields)


def member(study, role, username=None):
    user = person(username or role)
    study.memberships.create(user=user, role=role)
    return user


def signed_in(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


def masses(cases=120, seed=0):
    """Simulated cells: two cases to a patient, in two hospitals; size and margin predict the outcome."""
    random = np.random.default_rng(seed)
    size = random.normal(20, 6, cases).clip(3).round()
    margin = random.choice(["smooth", "blurred", "spiculated", ""], cases, p=[0.4, 0.25, 0.3, 0.05])
    risk = 1 / (1 + np.exp(1.5 - (size - 20) / 4 - 2.5 * (margin == "spiculated")))
    columns = {
        "id": [f"H{number:05}" for number in range(cases)],
        "patient": [f"P{number // 2:05}" for number in range(cases)],
        "hospital": np.where(np.arange(cases) < 0.75 * cases, "north", "south"),
        "age": random.integers(30, 85, cases),
        "size": size.astype(int),
        "margin": margin,
        "result": np.where(random.random(cases) < risk, "malignant", "benign"),
    }
    return pd.DataFrame(columns).astype("str")


def zipped(files):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return sink.getvalue()


def definition(**task):
    words = {"event": "malignant", "non_event": "benign", "action": "biopsy"}
    ids = {"case_id": "id", "patient_id": "patient"}
    return {
        "task": {"outcome": "result is malignant", "variables": ["age", "size", "margin"]}
        | ids
        | words
        | task,
        "advice": [
            {"name": "Spiculated", "when": "margin is spiculated", "risk": "raises"},
            {"name": "Small", "when": "size < 16", "risk": "lowers"},
        ],
        "parameters": {"cost_ratio": 3, "folds": 5},
    }


def prediction_study(owner, cells=None, mapping=None):
    study = create_study(name="Masses", kind="prediction", by=owner)
    add_cases(study=study, cells={"cases": masses() if cells is None else cells}, note="Uploaded", by=owner)
    replace_draft(study=study, mapping=definition() if mapping is None else mapping, by=owner)
    return study


def run_jobs(*, learning_curves=False):
    """Do what a worker would. Learning curves take seconds, and so stay in the queue unless asked for."""
    queued = Job.objects.filter(state=Job.State.QUEUED)
    while job := (queued if learning_curves else queued.exclude(kind="learning curve")).last():
        running.run(job.pk)


def do_chores():
    """Do what a worker's housekeeping would, as if all of it were due."""
    queue.sweep()
    ChoreTurn.objects.all().delete()
    chores.do_due()


def run(study, by=None, **how):
    started = start_iteration(study=study, by=by or study.author, **how)
    run_jobs()
    iteration = Iteration.objects.get(pk=started.pk)
    assert iteration.job.is_done, iteration.job.error
    return iteration


def held_out(iteration):
    return open_results(iteration, by=iteration.study.author).require_held_out("a test")
