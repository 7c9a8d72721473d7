import re

import pytest

from ableapp.studies import draft
from ableapp.studies.actions.advice import save_rule
from tests import factories
from tests.ableapp.api.helpers import Script


@pytest.fixture
def study(owner):
    return factories.prediction_study(owner, mapping=factories.definition() | {"advice": []})


class Page:
    """The interview as a browser holds it: what was shown, and the clicks since."""

    def __init__(self, client, study):
        self.client = client
        self.url = f"/studies/{study.pk}/advice/interview/"
        self.show(client.get(self.url))

    def show(self, response):
        self.text = response.text
        self.rows = {row.topic.name: row for row in response.context["rows"]}
        asked = [field for row in self.rows.values() if row.topic.effects for field in row]
        self.fields = {field.html_name: field.value() or "" for field in asked if field.value()}

    def click(self, variable, **answer):
        self.fields |= {self.rows[variable].add_prefix(name): value for name, value in answer.items()}
        return self

    def save(self):
        response = self.client.post(self.url, self.fields)
        if response.status_code == 200:
            self.show(response)
        return response.status_code == 302


def advice(study):
    return [(one.name, one.text, one.risk, one.strength, one.enabled) for one in draft.of(study).advice]


def test_answers_become_advice_once_and_are_shown_again(client, study):
    assert "Take the interview" in client.get(study.get_absolute_url()).text
    page = Page(client, study).click("age", risk="both_extremes", safest="45")
    page.click("size", risk="raises", strength="strong").click("margin", risk="lowers", levels=["smooth"])
    assert page.save() and page.save()
    assert advice(study) == [
        ("age", "abs(age - 45)", "raises", "moderate", True),
        ("size", "size", "raises", "strong", True),
        ("margin", "margin is smooth", "lowers", "moderate", True),
    ]
    assert {(one.blind, one.author) for one in draft.of(study).advice} == {(True, "Owner")}
    again = Page(client, study)
    assert [row["risk"].value() for row in again.rows.values()] == ["both_extremes", "raises", "lowers"]
    assert again.save()
    assert {item.revision for item in study.items.filter(section="advice")} == {1}
    assert len(factories.run(study).result.advice) == 3
    assert "the interview" not in client.get(study.get_absolute_url()).text


def test_a_changed_answer_keeps_the_name_and_reason_and_dont_know_loses_nothing(client, owner, study):
    save_rule(
        study=study, rule={"name": "Older", "trend": "age", "risk": "raises", "why": "A paper"}, by=owner
    )
    assert Page(client, study).click("age", risk="unknown").save()
    assert advice(study) == [("Older", "age", "raises", None, False)]
    assert Page(client, study).click("age", risk="lowers", strength="slight").save()
    assert advice(study) == [("Older", "age", "lowers", "slight", True)]
    assert draft.of(study).advice[0].why == "A paper"


def test_two_editors_merge_and_neither_overwrites_unseen(client, study):
    other = factories.signed_in(factories.member(study, "editor"))
    mine = Page(client, study).click("age", risk="raises").click("size", risk="raises")
    theirs = Page(other, study).click("age", risk="lowers")
    assert theirs.click("margin", risk="raises", levels=["blurred"]).save()
    assert not mine.save()
    assert "someone else: <strong>lowers the risk: a moderate effect</strong>" in mine.text
    assert len(advice(study)) == 2
    assert mine.save()
    assert [piece[1:3] for piece in advice(study)] == [
        ("age", "raises"),
        ("margin is blurred", "raises"),
        ("size", "raises"),
    ]


def test_advice_that_says_more_is_neither_doubled_nor_overwritten(client, owner, study):
    stale = Page(client, study).click("age", risk="raises").click("size", risk="raises")
    save_rule(study=study, rule={"name": "size", "when": "age >= 65", "risk": "raises"}, by=owner)
    assert not stale.save()
    assert "says more than" in stale.text
    assert stale.save()
    assert [piece[:2] for piece in advice(study)] == [("size", "age >= 65"), ("size (2)", "size")]


def test_half_an_answer_saves_nothing_and_keeps_the_clicks(client, study):
    page = Page(client, study).click("age", risk="raises").click("margin", risk="raises")
    assert not page.save()
    assert "Which levels of “margin” raise the risk?" in page.text and advice(study) == []
    assert page.click("margin", levels=["blurred", "spiculated"]).save()
    assert [piece[1] for piece in advice(study)] == ["age", "margin in (blurred, spiculated)"]


def test_it_shows_nothing_that_depends_on_the_outcomes(client, owner, study):
    cells = factories.masses()
    flipped = cells.assign(result=cells["result"].map({"benign": "malignant", "malignant": "benign"}))
    twin = factories.prediction_study(owner, flipped, draft.mapping(study))

    def shown(one):
        text = Page(client, one).text.replace(f"/studies/{one.pk}/", "")
        return re.sub(r"[A-Za-z0-9]{64}", "", text)  # the form's token

    assert shown(study) == shown(twin)


def test_the_api(owner, study):
    api = Script(owner, study)
    age, _, margin = api("GET", "/interview")["variables"]
    assert (age["answer"]["risk"], "both_extremes" in age["offered"]) == ("unknown", True)
    assert set(margin["offered_levels"]) == {"blurred", "smooth", "spiculated"}

    def answer(status=200, **given):
        body = {"answers": [{"variable": "age", "revision": age["revision"]} | given]}
        return api("POST", "/interview", body, status)

    assert answer(risk="raises", strength="strong")["variables"][0]["answer"]["strength"] == "strong"
    assert answer(409, risk="lowers")["current"]["age"]["risk"] == "raises"
    assert "Did you mean" in answer(400, variable="agee", risk="lowers")["message"]
    assert "no level" in answer(400, variable="margin", risk="lowers", levels=["x"])["message"]
    answer(risk="lowers", revision=None)
    assert advice(study) == [("age", "age", "lowers", "moderate", True)]


def test_flags_dates_and_the_numbers_of_a_pair_are_asked_about(client, owner):
    cells = factories.masses()
    cells["smoker"] = (cells.index % 2).astype(str)
    cells["seen"] = [f"2020-01-{day % 28 + 1:02}" for day in cells.index]
    cells["bp"] = [f"{110 + row % 50}/{60 + row % 30}" for row in cells.index]
    mapping = factories.definition(variables=["smoker", "seen", "bp"]) | {"advice": []}
    mapping["variables"] = {"bp": {"parts": ["systolic", "diastolic"]}}
    study = factories.prediction_study(owner, cells, mapping)
    page = Page(client, study)
    assert list(page.rows) == ["smoker", "seen", "systolic", "diastolic"]
    assert (
        page.click("smoker", risk="raises")
        .click("seen", risk="lowers")
        .click("systolic", risk="raises")
        .save()
    )
    assert [piece[1] for piece in advice(study)] == ["smoker is yes", "seen", "systolic"]
    assert len(factories.run(study).result.advice) == 3
    preview = client.post(f"/studies/{study.pk}/advice/preview/", {"trend": "seen"})
    assert "Highest: from 2020-01-2" in preview.text
