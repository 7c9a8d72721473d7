"""A study that learns from a list, a pair and a 0/1 column works on every page."""

from django.urls import reverse

from ableapp.datasets.actions.answers import store_answers
from tests import factories
from tests.ableapp.releases.places import released
from tests.crawl import crawl


def test_every_page_opens(client, owner):
    cells = factories.masses().assign(
        bp=[f"{100 + row % 60}/{60 + row % 30}" for row in range(120)],
        history=["copd; diabetes", "copd", "ckd", "diabetes"] * 30,
        smoker=["0", "1", "1"] * 40,
    )
    mapping = factories.definition(variables=["age", "margin", "size", "bp", "history", "smoker"])
    study = factories.prediction_study(owner, cells, mapping)
    answers = {"bp": {"parts": ["systolic", "diastolic"]}, "history": {"separator": ";"}}
    store_answers(study=study, answers=[{"variables": answers}], by=owner)
    released(study)
    answers = {"smoker": {"label": "Smokes"}, "age": {"other_unit": {"above": 200, "times": 0.1}}}
    store_answers(study=study, answers=[{"variables": answers}], by=owner)
    pages = dict(
        crawl(client, study.get_absolute_url(), reverse("prediction:interview", args=[study.pk]), each=1)
    )
    interview = pages[reverse("prediction:interview", args=[study.pk])]
    assert "diastolic" in interview and "history: ckd" in interview
    assert "other unit" in pages[f"/studies/{study.pk}/run/"]
