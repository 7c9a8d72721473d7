import pytest

from ableapp.datasets.actions.variables import save_variable
from ableapp.studies import draft
from ableapp.studies.actions.drafts import change_item
from kb.dictionary import Variable
from kb.errors import Refusal
from tests import factories
from tests.ableapp.datasets.helpers import uploaded

TASK = {
    "event": "cancer",
    "non_event": "benign",
    "action": "biopsy",
    "variables": ["age", "size"],
    "revision": 0,
}
PARAMETERS = {
    "cost_method": "threshold",
    "learner": "naive_bayes",
    "folds": 5,
    "repeats": 1,
    "seed": 0,
    "target_sensitivity": 95,
    "kernel": "linear",
    "revision": 1,
}


@pytest.fixture
def mixed(owner):
    cells = factories.masses()
    cells["patient"] = cells["id"]
    cells.loc[:11, "result"] = ["DCIS"] * 5 + ["pending"] * 4 + [""] * 3
    return factories.prediction_study(owner, cells, {}), cells


def task_form(client, study, column="result"):
    return client.get(f"/studies/{study.pk}/task/", {"outcome_column": column}).context["form"]


def save_task(client, study, sides, column="result", **fields):
    chosen = {
        field.name: sides.get(value.text, "") for value, field in task_form(client, study, column).sides()
    }
    return client.post(f"/studies/{study.pk}/task/", TASK | {"outcome_column": column} | chosen | fields)


def test_every_outcome_value_is_listed_and_none_is_guessed(client, mixed):
    study, cells = mixed
    listed = {
        value.text or "": (value.cases, field.value()) for value, field in task_form(client, study).sides()
    }
    assert listed == {value: (size, None) for value, size in cells["result"].value_counts().items()}
    assert (
        "Say whether this is the event"
        in save_task(client, study, {"malignant": "event", "benign": "non_event"}).text
    )
    assert not draft.item(study, "task").revision


def test_an_outcome_that_is_unknown_for_some_can_be_chosen_at_once(client, owner):
    cells = factories.masses()
    cells.loc[:3, "result"] = "UNK"
    study = factories.prediction_study(owner, cells, {})
    sides = {"malignant": "event", "benign": "non_event", "UNK": "left_out"}
    assert save_task(client, study, sides, patient_id="patient").status_code == 302
    change_item(study=study, section="parameters", changes={"cost_ratio": 3, "folds": 5}, by=owner)
    assert factories.run(study).summary["cases"] == len(cells) - 4


@pytest.mark.parametrize("blank", ["event", "non_event", "left_out"])
def test_each_value_falls_on_the_side_chosen_for_it(client, mixed, blank):
    study, cells = mixed
    sides = {"malignant": "event", "DCIS": "event", "benign": "non_event", "pending": "left_out", None: blank}
    assert save_task(client, study, sides).status_code == 302
    client.post(f"/studies/{study.pk}/parameters/", {"paper": ""})
    summary, fell = factories.run(study).summary, cells["result"].map(lambda value: sides[value or None])
    assert (summary["events"], summary["cases"]) == ((fell == "event").sum(), (fell != "left_out").sum())
    assert {value.text: value.side for value in task_form(client, study).values} == sides
    assert (summary["cost_method"], summary["cost_ratio"], summary["threshold"]) == ("reweight", 150, 0.02)


def test_an_outcome_coded_in_numbers_is_listed_too(client, owner):
    cells = factories.masses()
    study = factories.prediction_study(
        owner, cells.assign(result=cells["result"].map({"malignant": "1", "benign": "2"})), {}
    )
    assert save_task(client, study, {"1": "event", "2": "non_event"}).status_code == 302
    assert draft.item(study, "task").value["outcome"] == "result is 1"


def test_the_outcome_cannot_be_a_variable(client, study):
    sides = {"malignant": "event", "benign": "non_event"}
    response = save_task(client, study, sides, variables=["age", "result"], revision=1)
    assert "outcome" in response.context["form"].errors["variables"][0]


def test_columns_named_as_ids_are_preselected(client, mixed):
    form = task_form(client, mixed[0])
    assert (form["case_id"].value(), form["patient_id"].value()) == ("id", "patient")


def test_the_form_asks_for_costs_in_the_studys_words_and_states_the_threshold(client, study):
    url = f"/studies/{study.pk}/parameters/"
    assert "How many needless biopsies are as bad as one missed malignant case?" in client.get(url).text
    typing = client.post(url, PARAMETERS | {"cost_ratio": 49}, headers={"hx-request": "true"})
    assert "a risk of 2% or more" in typing.text and draft.item(study, "parameters").value["cost_ratio"] == 3
    assert (
        client.post(url, PARAMETERS | {"cost_ratio": 49, "threshold": 5}).context["form"].errors["threshold"]
    )
    assert client.post(url, PARAMETERS).context["form"].errors["cost_ratio"]
    client.post(url, PARAMETERS | {"threshold": 7})
    assert factories.run(study).summary["threshold"] == 0.07


def test_a_weight_changes_what_is_learnt(client, study):
    before, url = factories.run(study), f"/studies/{study.pk}/parameters/weights/"
    assert client.post(url, {"when": "agee > 1", "times": 3}).context["form"].errors["when"]
    client.post(url, {"when": "age > 60", "times": 3})
    assert factories.run(study).summary["arms"]["data"]["auc"] != before.summary["arms"]["data"]["auc"]


def test_a_sweep_runs_each_ratio_with_each_learner(client, study):
    client.post(f"/studies/{study.pk}/run/sweep/", {"ratios": "2, 9.5", "learners": ["naive_bayes", "svm"]})
    assert [one.label for one in study.iterations.all()] == [
        "Naive Bayes, 2:1",
        "Naive Bayes, 9.5:1",
        "SVM, 2:1",
        "SVM, 9.5:1",
    ]


def test_an_unreadable_outcome_is_not_passed_off_as_blank(client, owner):
    study = factories.prediction_study(
        owner, factories.masses().assign(result=["0", "1", "pending"] * 40), {}
    )
    page = save_task(client, study, {"1": "event", "0": "non_event", None: "non_event"}).text
    assert "such as “pending”" in page and "Settle those first" in page and "(blank)" not in page
    assert not draft.item(study, "task").revision


def test_renamed_outcome_levels_are_there_to_be_placed_again(client, owner):
    cells = factories.masses()
    cells["result"] = cells["result"].map({"malignant": "1", "benign": "2"})
    study = factories.prediction_study(owner, cells, factories.definition(outcome="result is yes"))
    codes = {"codes": {"1": "cancer", "2": "harmless"}}
    save_variable(study=study, name="result", variable=Variable(**codes), revision=None, by=owner)
    form = client.get(f"/studies/{study.pk}/task/").context["form"]
    assert {value.text: value.side for value in form.values} == {"cancer": None, "harmless": None}


def test_the_study_s_words_are_made_to_fit_its_sentences(client, mixed):
    study, _ = mixed
    sides = dict.fromkeys(["DCIS", "pending", None, "malignant"], "event") | {"benign": "non_event"}
    assert "another word than the event" in save_task(client, study, sides, non_event="Cancer").text
    save_task(client, study, sides, action="an admission to hospital")
    assert draft.item(study, "task").value["action"] == "admission to hospital"
    assert "how many needless admissions to hospital are" in client.get(study.get_absolute_url()).text


def test_a_column_named_as_a_case_number_is_offered_as_the_id(client, owner):
    study = factories.prediction_study(owner, factories.masses().rename(columns={"id": "casenum"}), {})
    assert task_form(client, study)["case_id"].value() == "casenum"


def test_an_outcome_value_that_turns_up_later_stops_the_run_until_it_is_placed(client, mixed, owner):
    study, cells = mixed
    sides = {"malignant": "event", "DCIS": "event", "benign": "non_event", "pending": "left_out"}
    save_task(client, study, sides | {None: "left_out"}, case_id="id")
    change_item(study=study, section="parameters", changes={"cost_ratio": 3, "folds": 5}, by=owner)
    uploaded(study, cells.replace({"pending": "benign"}))
    study.refresh_from_db()
    assert not study.data.changes_outcome
    assert factories.run(study).summary["cases"] == 117
    uploaded(study, cells.replace({"pending": "Follicular ca"}))
    study.refresh_from_db()
    with pytest.raises(Refusal, match='"Follicular ca"'):
        factories.run(study)
    assert [value.text for value, field in task_form(client, study).sides() if not field.value()] == [
        "Follicular ca"
    ]
