"""A points card and an existing score, from the forms to a printed release."""

import re

import numpy as np
import pytest
from django.urls import reverse

from ableapp.prediction.doors import DOORS
from ableapp.prediction.parts.uploads import PredictionUploads
from ableapp.releases.actions.releases import release_iteration
from ableapp.studies.actions.drafts import change_item
from kb.errors import Refusal
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.releases.places import released
from tests.ableapp.studies.validated import newcomers, validated
from tests.forms import opened


@pytest.fixture
def study(owner):
    cells = factories.masses()
    cells["old_score"] = np.where(cells.index < 12, "", cells["size"].astype(int) + cells.index % 9)
    mapping = factories.definition(existing_score="old_score")
    mapping["parameters"]["points"] = 5
    mapping["safeguards"] = [{"name": "Old", "when": "age > 80", "then": "act"}]
    return factories.prediction_study(owner, cells, mapping)


def resaved(client, url, **changes):
    return opened(client, url, "revision").post(client, **changes)


def test_the_models_unsteady_cases_are_not_listed_as_a_rivals(client, study, owner):
    change_item(study=study, section="parameters", changes={"repeats": 2}, by=owner)
    factories.run(study)
    cases = reverse("prediction:cases", args=[study.pk, 1])
    assert client.get(cases, {"show": "unstable"}).context["show"] == "unstable"
    assert "unstable" not in client.get(cases, {"arm": "points"}).context["lists"]


def test_the_forms_keep_and_change_them(client, study):
    task = f"/studies/{study.pk}/task/"
    assert (
        "old_scor"
        in resaved(client, task, existing_score="old_scor").context["form"].errors["existing_score"][0]
    )
    resaved(client, task, existing_score_acts_at="25", existing_score_is_risk="False")
    resaved(client, task)
    resaved(client, f"/studies/{study.pk}/parameters/", points="3")
    saved = DOORS.draft(study)
    assert (saved.task.existing_score_acts_at, saved.task.existing_score_is_risk) == (25, False)
    assert saved.parameters.points == 3


def test_the_result_pages_and_the_report_show_both(client, study):
    iteration = factories.run(study)
    url = f"/studies/{study.pk}/iterations/1/"
    summary = client.get(url + "results/").text
    assert "Against the existing score" in summary and "As a points card" in summary
    assert "cannot be worked out for 12 of the cases" in summary
    rule = f"Advise biopsy from {iteration.result.card.sheet.acts_from} point"
    for page in ("card/", "publish/report/"):
        text = client.get(url + page).text
        assert rule in text and "When age is above 80, always advise biopsy." in text
    assert "Points card against existing score" in client.get(url + "statistics/").text


def test_lists_and_matrices_leave_out_the_cases_without_the_score(client, study):
    figures = factories.run(study).result.evaluated["existing_score"]
    url = f"/studies/{study.pk}/iterations/1/"
    matrices = client.get(url + "threshold/", {"threshold": 0.9}).context["matrices"]
    (matrix,) = [one.figures for one in matrices if one.title == "Existing score"]
    assert (matrix.tp, matrix.fn, matrix.tn) == (figures.tp, figures.fn, figures.tn)
    for name, cases in (("spared", figures.tn), ("all", 108)):
        page = client.get(url + "cases/", {"arm": "existing_score", "show": name}).context["page"]
        assert page.paginator.count == cases
    assert client.get(url + "cases/", {"arm": "existing_score", "show": "uncaught"}).status_code == 200


def test_one_click_makes_the_score_advice_once(client, owner, study):
    factories.run(study)
    client.post(f"/studies/{study.pk}/iterations/1/existing-score/advice/")
    again = Script(owner, study)("POST", "/iterations/1/existing-score/advice")
    assert again == {"name": "Existing score", "added_variables": []}
    saved = DOORS.draft(study)
    assert [rule.trend for rule in saved.advice if rule.trend] == ["old_score"]
    assert saved.task.variables[-1] == "old_score"
    factories.run(study)
    assert "had this score as advice" in client.get(f"/studies/{study.pk}/iterations/2/results/").text
    compared = client.get(f"/studies/{study.pk}/history/compare/?i=1&i=2").text
    assert len(re.findall(r"<th[^>]*> ?Points card", compared)) == 2


def test_a_purge_may_not_take_the_scores_columns(study):
    used = PredictionUploads().used_columns(
        {"cases": factories.masses().assign(old_score="1")}, DOORS.draft(study)
    )
    assert "old_score" in used["cases"]


def test_the_released_card_prints_what_the_release_answers(client, owner, study):
    release = released(study, arm="points", required=["size"])
    url = f"/studies/{study.pk}/releases/1/"
    page = client.get(url + "card/")
    assert page.context["card"].sheet == release.iteration.result.card.sheet
    assert page.text.count("<em>not known</em>") == len(page.context["card"].questions) - 1
    assert "do not use the card" in page.text
    answer = Script(owner, study)("POST", "/releases/1/score", {"values": {"size": 25, "margin": "smooth"}})
    (row,) = [total for total in page.context["card"].sheet.totals if total.points == answer["points"]]
    assert answer["risk"] == pytest.approx(row.risk.value)
    form = client.get(url + "patient/").context["form"]
    typed = {
        name: {"size": "25", "margin": "smooth"}.get(field.label, "") for name, field in form.fields.items()
    }
    assert f"total is <strong>{row.points} point" in client.post(url + "patient/", typed).text
    client.post(url + "withdraw/", {"because": "Replaced."})
    assert "no card to print" in client.get(url + "card/").text
    with pytest.raises(Refusal, match="no arm"):
        release_iteration(iteration=release.iteration, intended_use="Any.", arm="existing_score", by=owner)


def test_a_validated_card_can_be_recalibrated_and_keeps_its_points(client, owner, study):
    first = released(study, arm="points")
    sicker = (
        newcomers(400)
        .query("result == 'malignant' or index % 2 == 0")
        .assign(old_score=lambda new: new["size"])
    )
    validation = validated(first.iteration, sicker)
    assert "Points card" in client.get(f"/studies/{study.pk}/iterations/1/validation/").text
    how = {"arm": "points", "recalibrate_on": validation.pk, "intended_use": "Elsewhere."}
    release_iteration(iteration=first.iteration, by=owner, **how)
    factories.run_jobs()
    before, after = (
        client.get(f"/studies/{study.pk}/releases/{one}/card/").context["card"].sheet for one in (1, 2)
    )
    assert before.questions == after.questions
    assert all(new.risk.value > old.risk.value for old, new in zip(before.totals, after.totals, strict=True))
    report = client.get(f"/studies/{study.pk}/iterations/1/publish/report/").text
    assert "The points card of Release 2.</strong> Its risks were recalibrated" in report


def test_a_validation_sets_the_model_against_both_rivals(client, study):
    iteration = factories.run(study)
    cells = newcomers()
    arms = validated(iteration, cells.assign(old_score=cells["size"])).result.evaluated
    for page in ("validation/", "publish/report/"):
        shown = client.get(f"/studies/{study.pk}/iterations/1/{page}").text
        assert f"{arms['existing_score'].auc:.3f} for the existing score" in shown
        assert f"The AUC is {arms['points'].auc:.3f} for the card" in shown
