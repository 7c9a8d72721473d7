import io

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from ableapp.access.models import AuditEvent
from ableapp.releases.queries import loaded_model
from learners.released import answer_for
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.datasets.helpers import as_file
from tests.ableapp.monitoring.places import monitoring_study
from tests.ableapp.releases.places import released

ONCE = {"headers": {"Idempotency-Key": "k" * 300}}


def test_a_retried_run_or_sweep_starts_once(api, study):
    assert [api("POST", "/iterations", status=202, **ONCE)["number"] for _ in range(2)] == [1, 1]
    sweeps = [
        api("POST", "/sweeps", {"cost_ratios": ratios}, 202, **ONCE) for ratios in ([2, 5], [2, 5], [2, 9])
    ]
    assert [[one["number"] for one in sweep["iterations"]] for sweep in sweeps] == [[2, 3], [2, 3], [4, 5]]
    assert (
        Script(factories.member(study, "editor"), study)("POST", "/iterations", status=202, **ONCE)["number"]
        == 6
    )
    assert [api("POST", "/iterations", status=202)["number"] for _ in range(2)] == [7, 8]


def test_a_run_is_cancelled_and_started_again(api):
    api("POST", "/iterations", status=202)
    assert api("POST", "/iterations/1/cancel")["job"]["state"] == "cancelled"
    assert "its job is cancelled" in api("GET", "/iterations/1/results", status=400)["message"]
    assert api("POST", "/iterations/1/retry")["job"]["is_active"]
    factories.run_jobs()
    assert api("GET", "/iterations/1")["headline"]["sentence"]


def test_a_sweep_ends_in_one_comparison(api, client):
    api("POST", "/sweeps", {"cost_ratios": [2, -1]}, 400)
    started = api("POST", "/sweeps", {"cost_ratios": [2, 9], "learners": ["naive_bayes", "svm"]}, 202)
    assert started["is_active"] and not started["pairings"]
    api("POST", "/iterations/4/cancel")
    factories.run_jobs()
    ended = api("GET", f"/batches/{started['id']}")
    assert [(one["first"], one["other"]) for one in ended["pairings"]] == [(1, 2), (1, 3)]
    assert ended["pairings"] == api("GET", "/comparison", {"iteration": [1, 2, 3]})["pairings"]
    assert ended["pairings"][0]["verdicts"]["Recommendations"] in client.get(ended["page"]).text
    api("POST", "/iterations/2/restore", status=204)
    assert api("GET", "/draft")["definition"]["parameters"]["cost_ratio"] == 9


def test_a_batch_varies_any_settings(api):
    variants = [
        {"label": name, "changes": {"task": {"variables": ["size", "margin", name]}}}
        for name in ("age", "hospital")
    ]
    wrong = [*variants, {"label": "None", "changes": {"advice": {}}}]
    api("POST", "/batches", {"title": "Third variable", "variants": wrong}, 400)
    started = api("POST", "/batches", {"title": "Third variable", "variants": variants}, 202)
    cancelled = api("POST", f"/batches/{started['id']}/cancel")["iterations"]
    assert [(one["label"], one["job"]["state"]) for one in cancelled] == [
        ("age", "cancelled"),
        ("hospital", "cancelled"),
    ]


def test_held_out_scores_give_the_summary_and_leave_through_the_door(api, study):
    factories.run(study)
    table = pd.read_csv(io.BytesIO(api("GET", "/iterations/1/scores.csv")))
    arm = api("GET", "/iterations/1/results")["summary"]["arms"]["data_rules"]
    assert roc_auc_score(table["event"], table["data_rules"]) == pytest.approx(arm["auc"])
    page = api("GET", "/iterations/1/scores", {"page": 2})["results"]
    rows = pd.DataFrame([{"key": one["key"]} | one["values"] for one in page], index=range(100, 120))
    pd.testing.assert_frame_equal(rows, table[100:])
    assert AuditEvent.objects.filter(event="downloaded cases", study_id=study.pk).count() == 2
    api("POST", "/seals", {"condition": "hospital is south"})
    assert "withheld" in api("GET", "/iterations/1/scores", status=409)["message"]
    factories.run(study)
    assert [one["key"] for one in api("GET", "/iterations/2/scores")["results"]] == list(range(1, 91))


def test_a_monitoring_studys_scores_are_listed_by_stay(owner):
    study = monitoring_study(owner)
    api = Script(owner, study)
    factories.run(study)
    stays = set(pd.read_csv(io.BytesIO(api("GET", "/iterations/1/scores.csv")))["key"])
    assert stays == {one["key"] for one in api("GET", "/cases")["results"]}
    assert api("GET", "/iterations/1/scores")["results"][0]["values"]["drug"]


def test_a_question_about_a_scored_file_is_answered_by_its_position(api, study):
    released(study)
    table = "age,size,margin\n50,20.5,smooth\n60,30.5,smooth\n70,10.5,smooth\nTotal,61.5,\n"
    sent = api("POST", "/releases/1/files", files={"file": as_file(table)}, status=202)
    factories.run_jobs()
    here = f"/releases/1/files/{sent['id']}"
    question = api("GET", here)["question"]
    assert question["shown"][0][0] == "Total" and question["answers"][0]["sets"]
    api("POST", f"{here}/read", {"choice": 0}, 202)
    factories.run_jobs()
    scored = api("GET", here)
    assert scored["question"] is None and scored["summary"]["patients"] == 3


def test_a_patient_is_answered_with_all_that_the_library_says(api, study):
    model = loaded_model(released(study))
    beyond_the_oldest = {"age": 88, "size": 20.5, "margin": "smooth"}
    answer = api("POST", "/releases/1/score", {"values": beyond_the_oldest})
    assert answer == answer_for(model, beyond_the_oldest).to_data() | {"release_warning": ""}
    assert answer["risk_low"] < answer["risk"] < answer["risk_high"]
    assert answer["cautions"]


def test_a_release_scores_a_patient_and_a_file_alike_until_withdrawn(api, study):
    released(study)
    assert not api("GET", "/releases/1")["validation"]["validated"]
    patient = {"values": {"age": 50, "size": 20.5, "margin": "smooth"}}
    answer = api("POST", "/releases/1/score", patient)
    sent = api(
        "POST", "/releases/1/files", files={"file": as_file("age,size,margin\n50,20.5,smooth\n")}, status=202
    )
    factories.run_jobs()
    here = f"/releases/1/files/{sent['id']}"
    assert pd.read_csv(io.BytesIO(api("GET", f"{here}/answers.csv")))["risk"][0] == pytest.approx(
        answer["risk"]
    )
    unknown = api("POST", "/releases/1/score", {"values": patient["values"] | {"margin": "fuzzy"}})
    assert (unknown["answer"], unknown["risk"]) == ("current_practice", None)
    api("POST", "/releases/1/score", {"values": {"age": [50]}}, 400)
    api("POST", "/releases/1/files", files={"file": as_file("age\n50\n"), "decimal": ""}, status=400)
    assert not api("POST", "/releases/1/withdraw", {"because": "Outdated."})["is_in_use"]
    assert "withdrawn" in api("POST", "/releases/1/score", patient, 400)["message"]
    api("DELETE", here, status=204)
    assert api("GET", "/releases/1/files")["count"] == 0


def test_an_exported_study_is_imported_and_gives_the_same_numbers(api, study, owner):
    first = factories.run(study)
    packed = as_file(api("GET", "/iterations/1/study-file", {"with_data": "true"}), "study.zip")
    made = Script(owner)("POST", "/study-files", files={"file": packed}, status=201)["study"]
    assert (
        factories.run(owner.memberships.get(study=made["id"]).study).summary["arms"] == first.summary["arms"]
    )
