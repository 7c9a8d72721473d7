import json

import pandas as pd
import pytest
from django.urls import reverse

from ableapp.releases.actions import releases, scoring
from ableapp.releases.models import Release
from ableapp.releases.status import release_status, validation_status
from ableapp.studies.actions.studies import delete_study
from ableapp.studies.actions.validations import withdraw_validation
from kb.errors import Refusal
from tests import factories
from tests.ableapp.api.helpers import script_of
from tests.ableapp.releases.places import released
from tests.ableapp.studies.validated import newcomers, validated


def release_of(iteration, **how):
    started = releases.release_iteration(
        iteration=iteration, intended_use="Here.", by=iteration.author, **how
    )
    factories.run_jobs()
    return Release.objects.get(pk=started.pk)


def sicker():
    cells = newcomers(300)
    return cells.assign(result=cells["result"].mask(cells.index % 3 == 0, "malignant"))


def test_a_release_is_validated_only_by_cases_that_it_scores(study, client):
    strict = released(study)
    iteration = strict.iteration
    validated(iteration, newcomers().assign(size=""))
    assert not validation_status(iteration, "data_rules").was_tested
    lenient = release_of(iteration, required=["age"])

    assert not release_status(strict).was_tested
    assert "It scored none of the 120 cases" in client.get(strict.get_absolute_url()).text
    assert release_status(lenient).was_tested
    report = client.get(reverse("releases:report", args=[study.pk, 1])).text
    assert "release 1.</strong> Not validated" in report and "release 2.</strong> Fell short" in report


def test_one_poor_result_outweighs_a_good_one_until_it_is_withdrawn(study, owner, client):
    release = released(study)
    validated(release.iteration)
    assert release_status(release).validated
    cells = newcomers(300, seed=2)
    reversed_outcomes = cells["result"].map({"malignant": "benign", "benign": "malignant"})
    poor = validated(release.iteration, cells.assign(result=reversed_outcomes))

    assert release_status(release).shortfalls == (
        "It was not shown to beat chance.",
        "Its risks could not be taken at their word.",
        "At the chosen costs, it did worse than current practice.",
    )
    assert validation_status(release.iteration, release.arm).shortfalls == release_status(release).shortfalls
    assert "Fell short in validation" in client.get(reverse("releases:patient", args=[study.pk, 1])).text
    withdraw_validation(validation=poor, because="The outcome was coded the other way.", by=owner)
    assert release_status(release).validated


def test_recalibration_is_a_new_release_that_names_its_source_and_is_not_validated_by_its_own_cases(
    study, owner, client
):
    first = released(study)
    validation = validated(first.iteration, sicker())
    form = {"intended_use": "Elsewhere.", "arm": "data_rules", "required": first.required}
    client.post(
        reverse("releases:new", args=[study.pk, 1]), form | {"recalibration": f"{validation.pk}-intercept"}
    )
    factories.run_jobs()
    second = study.releases.last()

    patient = {"age": 50, "size": 20, "margin": "smooth"}
    before, after = (
        scoring.score_patient(release=one, values=patient, by=owner).risk for one in (first, second)
    )
    assert after > before
    assert second.recalibration == validation.result.recalibrations[0]
    assert (release_status(first).verdict, release_status(second).verdict) == ("fell_short", "not_validated")
    about = json.loads(releases.export_model(release=second, by=owner)[1])["about"]
    assert "It is Release 1, recalibrated on a new table" in about["validation"]
    served = script_of(owner).get(f"/api/v1/studies/{study.pk}/releases/2").json()
    assert (served["recalibrates"], served["recalibrated_on"]) == (1, validation.pk)
    with pytest.raises(Refusal, match="Release 2 was recalibrated"):
        withdraw_validation(validation=validation, because="A mistake.", by=owner)
    delete_study(study=study, by=owner)


def test_only_further_patients_validate_a_recalibrated_release(study):
    iteration = factories.run(study)
    release = release_of(iteration, recalibrate_on=validated(iteration, sicker()).pk, method="slope")
    validated(iteration, sicker())
    assert not release_status(release).was_tested
    validated(iteration, pd.concat([sicker(), newcomers(seed=2)], ignore_index=True))
    trial = release.trials.latest("pk")
    assert (trial.reused, trial.result.cases) == (300, 120)
    assert release_status(release).was_tested


def test_another_iterations_validation_cannot_recalibrate(study):
    validation = validated(factories.run(study))
    with pytest.raises(Refusal, match="cannot be recalibrated on that validation"):
        released(study, recalibrate_on=validation.pk)


@pytest.mark.parametrize(("size", "validates"), [("20", True), ("", False)])
def test_a_stored_validation_says_that_it_tested_the_model_alone(study, size, validates):
    release = released(study)
    validation = validated(release.iteration, newcomers().assign(size=size))
    del validation.summary["as_released"]
    validation.scores = ""
    validation.save()
    status = release_status(release)
    assert status.was_tested == validates and "tested the model alone" in status.words


def test_an_earlier_validation_is_shown_but_does_not_validate_a_recalibrated_release(study):
    iteration = factories.run(study)
    validated(iteration, newcomers(seed=2))
    release = release_of(iteration, recalibrate_on=validated(iteration, sicker()).pk)
    status = release_status(release)
    assert status.verdict == "not_validated"
    assert "its risks were too high" in status.findings[-1]
    assert "do not validate it" in status.findings[-1]
