"""One answer settles a question, on a page and through the API."""

import pytest

from ableapp.datasets.actions.corrections import correct_value
from ableapp.studies import draft
from ableapp.studies.cases import open_cases
from kb.errors import Refusal
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.datasets.helpers import choosing, stored, uploaded, url


@pytest.fixture
def coded(owner):
    cells = factories.masses()
    cells.loc[:5, "age"] = "-1"
    cells.loc[6:8, "result"] = "UNK"
    return factories.prediction_study(owner, cells)


def run_page(client, study):
    return client.get(f"/studies/{study.pk}/run/")


def test_the_data_page_asks_and_a_second_click_changes_nothing(client, coded):
    page = client.get(url("data", coded))
    assert "What does -1 mean?" in page.text
    sent = choosing(page.context["answers"])
    assert "Your answer is saved" in client.post(url("answer", coded), sent, follow=True).text
    assert "settled meanwhile" in client.post(url("answer", coded), sent, follow=True).text
    assert draft.of(coded).variables["age"].missing == ("-1",)


def test_run_asks_until_nothing_is_in_doubt(client, coded):
    for words in ("What does -1 mean?", "on which side"):
        page = run_page(client, coded)
        assert words in page.text and "Under [" not in page.text
        client.post(url("answer", coded) + "?run", choosing(page.context["answers"]))
    assert factories.run(coded).result.cases == 117


def test_an_answer_without_its_value_is_asked_again(client, owner):
    cells = factories.masses()
    cells.loc[0, "size"] = "large"
    study = factories.prediction_study(owner, cells)
    sent = choosing(client.get(url("data", study)).context["answers"], "read it as")
    assert "needs a value" in client.post(url("answer", study), sent).text


def test_the_api_lists_questions_and_takes_their_answers(owner, coded):
    api = Script(owner, coded)
    [problem] = api("POST", "/iterations", {}, status=400)["problems"]
    assert '`missing = ["-1"]`' in problem["fix"] and problem["question"]["kind"] == "far_code"
    for _ in range(2):
        [question] = api("GET", "/questions")["results"]
        assert question["stops_a_run"] and question["answers"][0]["label"]
        api("POST", "/answers", {"answers": [question["answers"][question["likely"]]["sets"]]}, status=204)
    assert api("GET", "/questions")["results"] == []


def test_an_answer_can_be_forgotten(client, coded):
    client.post(
        url("answer", coded), choosing(client.get(url("data", coded)).context["answers"], "a real value")
    )
    place = url("variable", coded) + "?name=age"
    assert "These mean what they say: -1." in client.get(place).text
    client.post(place, {"revision": draft.item(coded, "variables", "age").revision, "forget": "on"})
    assert "What does -1 mean?" in client.get(place).text


def test_the_task_form_asks_whether_small_numbers_are_codes(client, owner):
    study = factories.prediction_study(owner, factories.masses().assign(grade=["1", "2", "3"] * 40))
    place = f"/studies/{study.pk}/task/"
    page = client.get(
        place, {"variables": ["age", "grade"]}, headers={"hx-request": "true", "hx-target": "kinds"}
    )
    form = client.get(place).context["form"]
    sent = {field.name: field.value() for field in form if field.value() is not None}
    client.post(
        place,
        sent | {"variables": ["age", "margin", "size", "grade"]} | choosing(page.context["kinds"], "codes"),
    )
    assert draft.of(study).variables["grade"].type == "category"


def test_a_header_in_another_case_is_the_same_column(owner):
    study = factories.prediction_study(owner)
    uploaded(study, factories.masses().rename(columns={"id": "ID", "age": "Age"}))
    assert list(stored(study)) == list(factories.masses())


def test_a_correction_is_never_taken_for_thousands(owner):
    cells = factories.masses().assign(size=["1,5", "2,25", "3,125", "4,75"] * 30)
    study = factories.prediction_study(owner, cells)
    how = {"study": study, "key": 1, "column": "size", "reason": "Checked.", "by": owner}
    with pytest.raises(Refusal, match="cannot be read for certain"):
        correct_value(value="1.250", **how)
    correct_value(value="1.25", **how)
    study.refresh_from_db()
    assert open_cases(study, by=owner, why="test").typed(["size"])["size"][:3].tolist() == [1.25, 2.25, 3.125]
