"""Choosing a learner, adding one from outside, and keeping the one that a stored study had."""

from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from ableapp.releases.actions.scoring import score_patient
from ableapp.studies import draft
from ableapp.studies.actions.drafts import change_item, return_to
from ableapp.studies.models import Iteration
from learners.released import read_model_file
from learners.training import registry
from tests import factories
from tests.ableapp.releases.places import released
from tests.toy_learner import MeansLearner


@pytest.fixture
def toy():
    registry.register(MeansLearner())
    yield
    del registry.by_name()["means"]


def test_a_learner_from_outside_runs_explains_releases_and_reports(toy, study, owner, client):
    for form in ("prediction:parameters", "prediction:sweep"):
        assert "Distance of means: a toy." in client.get(reverse(form, args=[study.pk])).text
    change_item(study=study, section="parameters", changes={"learner": "means"}, by=owner)
    release = released(study)
    assert release.iteration.result.learner == "means"
    assert release.iteration.result.main.auc > 0.7

    assert "What moved this case" in client.get(reverse("prediction:case", args=[study.pk, 1])).text
    answer = score_patient(release=release, values={"age": 50, "size": 30, "margin": "spiculated"}, by=owner)
    assert answer.answer == "act"
    assert answer.why[0].name == "size"
    exported = client.get(reverse("releases:model", args=[study.pk, release.number]))
    assert read_model_file(exported.getvalue())[0].model.learner == "means"

    report = client.get(reverse("releases:report", args=[study.pk, 1])).text
    assert "Each number pulled by the gap between its class means." in report
    assert "A blank did not pull." in report


@pytest.mark.parametrize(("method", "learner"), [("threshold", "additive"), ("reweight", "naive_bayes")])
def test_the_default_follows_the_cost_method(study, owner, method, learner):
    change_item(study=study, section="parameters", changes={"cost_method": method}, by=owner)
    assert factories.run(study).result.learner == learner


def test_a_stored_study_that_named_no_learner_keeps_naive_bayes(study, owner):
    factories.run(study)
    unfinished = factories.prediction_study(owner, mapping={})
    chosen = factories.prediction_study(owner, mapping={"parameters": {"learner": "svm"}})
    import_module("ableapp.prediction.migrations.0001_keep_naive_bayes").name_the_learner(apps, None)
    learners = [draft.of(one).parameters.learner for one in (study, unfinished, chosen)]
    assert learners == ["naive_bayes", "naive_bayes", "svm"]
    iteration = Iteration.objects.get()
    assert iteration.written.parameters.learner == "naive_bayes"
    return_to(iteration=iteration, by=owner)
    assert draft.of(study).parameters.learner == "naive_bayes"
