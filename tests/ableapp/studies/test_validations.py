from importlib import import_module
from types import SimpleNamespace

import pandas as pd
import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.urls import reverse

from ableapp.access.models import AuditEvent
from ableapp.studies import tables
from ableapp.studies.actions import validations
from ableapp.studies.actions.drafts import change_item
from ableapp.studies.actions.versions import add_cases
from ableapp.studies.validation_cases import open_validated_cases
from ableapp.studies.values import Flag
from kb.errors import Refusal
from tests import factories
from tests.ableapp.api.helpers import script_of
from tests.ableapp.studies.validated import newcomers, validated


@pytest.fixture
def sealed_study(owner):
    return factories.prediction_study(owner, mapping=factories.definition(sealed="hospital is south"))


def page(client, name, iteration):
    return client.get(reverse(name, args=[iteration.study_id, iteration.number])).text


def again(study):
    change_item(study=study, section="parameters", changes={"cost_ratio": 9}, by=study.author)
    return factories.run(study)


@pytest.mark.parametrize(("ids", "cases"), [("other", 200), ("same", 80)])
def test_coinciding_ids_are_a_question_that_also_covers_the_sealed_patients(sealed_study, client, ids, cases):
    iteration = factories.run(sealed_study)
    validation = validated(iteration, factories.masses(200, seed=1))
    tab = page(client, "studies:validation", iteration)
    assert "45 of the ids in “patient”" in tab and "no more often than by chance" in tab
    for _ in range(2):
        client.post(reverse("studies:validation_ids", args=[sealed_study.pk, validation.pk]), {"ids": ids})
    factories.run_jobs()
    validation = iteration.validations.get()
    assert (validation.result.cases, validation.doubt) == (cases, "")
    assert len(tables.load(validation.tables)["cases"]) == (200 if ids == "other" else 170)


def test_no_answer_lets_the_sealed_cases_in_by_the_back_door(sealed_study, owner):
    cells = pd.concat([factories.masses(seed=1).head(90), factories.masses().tail(30)])
    validation = validated(factories.run(sealed_study), cells)
    validations.say_whose_ids(validation=validation, same_ids=False, by=owner)
    factories.run_jobs()
    validation.refresh_from_db()
    assert validation.summary["cases"] == 90


def test_a_third_hospital_with_the_same_numbers_is_still_new_and_a_repeated_one_is_not(study, owner):
    def seen(iteration, seed):
        validation = validated(iteration, factories.masses(seed=seed))
        validations.say_whose_ids(validation=validation, same_ids=False, by=owner)
        factories.run_jobs()
        return iteration.validations.last().seen

    assert seen(factories.run(study), 1) == 0
    second = again(study)
    assert (seen(second, 2), seen(second, 1)) == (0, 120)


def test_a_withdrawn_validation_stays_on_record_and_leaves_the_headline_and_the_abstract(study, client):
    iteration = factories.run(study)
    validation = validated(iteration)
    sentence = validation.headline.sentence
    assert sentence in page(client, "prediction:results", iteration)
    withdraw = reverse("studies:withdraw_validation", args=[study.pk, validation.pk])
    client.post(withdraw, {"because": " "})
    assert iteration.validations.in_force().exists()
    client.post(withdraw, {"because": "The sizes were in inches."})

    abstract, rest = page(client, "releases:report", iteration).split("<h2>Introduction</h2>")
    assert sentence not in page(client, "prediction:results", iteration) + abstract
    assert "Not validated" in abstract
    assert "in inches" in rest and "in inches" in page(client, "studies:validation", iteration)
    assert "in an earlier validation" in validated(again(study)).doubt


def test_the_summary_says_that_a_repeated_opening_is_no_independent_test(sealed_study, owner, client):
    for iteration in (factories.run(sealed_study), again(sealed_study)):
        validations.open_sealed(iteration=iteration, by=owner)
        factories.run_jobs()
        assert ("not an independent test" in page(client, "prediction:results", iteration)) == (
            iteration.number == 2
        )


def test_the_matrix_opens_its_cases_only_once_an_owner_has_spent_them(sealed_study, owner, client):
    iteration = factories.run(sealed_study)
    validation = validations.open_sealed(iteration=iteration, by=owner)
    factories.run_jobs()
    found = reverse("prediction:validation_cases", args=[sealed_study.pk, validation.pk]) + "?show=found"
    tab = page(client, "studies:validation", iteration)
    assert found in tab and "Predicted risk" in tab and "How these patients differ" in tab
    assert "H00" not in client.get(found).text
    api = f"/api/v1/studies/{sealed_study.pk}/validations/{validation.pk}/cases"
    assert script_of(owner).get(api).status_code == 400

    listed = client.post(found, follow=True).text
    validation = iteration.validations.get()
    assert listed.count('<th scope="row">H00') == validation.result.main.tp > 0
    assert script_of(owner).get(api).json()["count"] == 30
    assert AuditEvent.objects.filter(event="downloaded cases").count() == 1
    assert script_of(factories.member(sealed_study, "viewer", "vera")).get(api).status_code == 403
    assert AuditEvent.objects.filter(event="opened a validation's cases").count() == 1
    assert not validation.doubt
    validations.withdraw_validation(validation=validation, because="To try again.", by=owner)
    assert "already been read" in validations.open_sealed(iteration=iteration, by=owner).doubt


def test_uploaded_cases_that_were_read_validate_nothing_again(study):
    iteration = factories.run(study)
    validated(iteration)
    assert not validated(iteration, spent=True).doubt
    assert validated(iteration).seen == 120


def test_uploaded_cases_are_withheld_once_their_patients_are_sealed(study, owner):
    validation = validated(factories.run(study), spent=True)
    both = pd.concat([factories.masses(), newcomers().assign(hospital="east")])
    add_cases(study=study, cells={"cases": both}, note="Next month", by=owner)
    validations.seal_cases(study=study, condition="hospital is east", by=owner)
    with pytest.raises(Refusal, match="sealed since"):
        open_validated_cases(study.iterations.get().validations.get(pk=validation.pk), by=owner)


@pytest.mark.parametrize("rule", [{"sealed": "age > 75"}, {"sealed_share": "20"}])
def test_sealing_says_how_many_cases_it_will_take_before_it_takes_them(study, client, rule):
    url = reverse("studies:seals", args=[study.pk])
    preview = client.post(url, rule).context["preview"]
    client.post(url, rule | {"confirmed": preview.cases + 1})
    assert not study.seals.exists()
    client.post(url, rule | {"confirmed": preview.cases})
    assert study.seals.get().cases == preview.cases == 120 - preview.left


def test_a_preview_refuses_a_condition_on_the_outcome(study, owner):
    with pytest.raises(Refusal, match="defines the outcome"):
        validations.preview_seal(study=study, condition="result is malignant", by=owner)


def test_folds_by_hospital_are_charted_on_the_summary_and_in_the_report(study, owner, client):
    change_item(study=study, section="parameters", changes={"fold_column": "hospital"}, by=owner)
    iteration = factories.run(study)
    for name in ("prediction:results", "releases:report"):
        assert "Results by hospital, each held out in turn" in page(client, name, iteration)


def test_a_program_previews_a_seal_answers_the_question_and_withdraws(study, owner):
    def post(address, **body):
        url = f"/api/v1/studies/{study.pk}/{address}"
        return script_of(owner).post(url, body, content_type="application/json").json()

    assert post("seals/preview", condition="hospital is south") == {"cases": 30, "left": 90, "seen": 0}
    address = f"validations/{validated(factories.run(study), factories.masses(seed=1)).pk}"
    assert script_of(owner).get(f"/api/v1/studies/{study.pk}/{address}").json()["question"]["shared"] == 60
    assert post(f"{address}/ids", same_ids=False)["job"]["is_active"]
    factories.run_jobs()
    withdrawn = post(f"{address}/withdraw", because="The wrong file.")
    assert (withdrawn["summary"]["cases"], withdrawn["withdrawn_because"]) == (120, "The wrong file.")


def test_a_stored_flag_loses_its_count_of_sealed_misses(study):
    flags = [Flag(words="3 cases that iteration 1 missed have since been sealed.")]
    headline = factories.run(study).headline.model_copy(update={"flags": tuple(flags)})
    study.iterations.update(headline=headline)
    migration = import_module("ableapp.studies.migrations.0007_uncount_sealed_misses")
    migration.uncount(MigrationLoader(None).project_state().apps, SimpleNamespace(connection=connection))
    assert (
        study.iterations.get().headline.flags[0].words
        == "Cases that iteration 1 read have since been sealed."
    )
