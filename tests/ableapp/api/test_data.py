import pytest

from ableapp.studies.actions.studies import create_study
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.datasets.helpers import as_file


@pytest.fixture
def empty(owner):
    return Script(owner, create_study(name="New", kind="prediction", by=owner))


def upload(api, content, **more):
    sent = api("POST", "/uploads", files={"files": as_file(content)} | more, status=202)
    return f"/uploads/{sent['id']}", sent["preview"]


def test_the_readers_question_is_answered_before_the_data_are_kept(empty):
    here, preview = upload(empty, "1,2\n3,4\n5,6\n")
    assert not preview["ready"] and preview["files"][0]["questions"][0]["kind"] == "header"
    assert "question" in empty("POST", f"{here}/accept", status=400)["message"]
    assert "sets.heder" in empty("POST", f"{here}/read", {"sets": {"heder": False}}, 400)["message"]
    read = empty("POST", f"{here}/read", {"sets": {"header": False, "names": ["a", "b"]}}, 202)
    assert read["preview"]["ready"] and "stored" not in read["preview"]
    assert empty("POST", f"{here}/accept", status=201)["version"]["number"] == 1
    assert empty("GET", "/cases")["results"][0] == {"key": 1, "values": {"a": "1", "b": "2"}}
    assert empty("GET", here)["is_accepted"]


def test_personal_columns_are_stored_only_on_request(empty):
    here, _ = upload(empty, "email,age\na@example.org,50\nb@example.org,61\n")
    assert '"email" of "cases" may identify' in empty("POST", f"{here}/accept", status=400)["message"]
    for typo in ({"cases": ["emial"]}, {"case": ["email"]}):
        assert "Did you mean" in empty("POST", f"{here}/accept", {"drop": typo}, 400)["message"]
    empty("POST", f"{here}/accept", {"drop": {"cases": ["email"]}}, 201)
    assert [one["name"] for one in empty("GET", "/variables")["results"]] == ["age"]


def test_a_stale_upload_is_read_again_or_discarded(api):
    here, _ = upload(api, factories.masses(130))
    api("POST", "/cases/1/exclude", {"reason": "Withdrew."}, 201)
    assert api("GET", here)["is_stale"]
    assert api("POST", f"{here}/read", status=202)["preview"]["changes"]["added"] == 10
    api("DELETE", here, status=204)
    assert api("GET", here)["preview"] is None


def test_corrections_make_versions(api):
    change = {"column": "age", "value": "44", "reason": "A typing error."}
    api("POST", "/cases/1/correct", change | {"value": "old"}, 400)
    api("POST", "/cases/1/correct", change, 201)
    api("POST", "/cases/2/exclude", {"reason": "Withdrew."}, 201)
    first, second = api("GET", "/cases", {"page_size": 2})["results"]
    assert (first["values"]["age"], second["key"]) == ("44", 3)
    api("POST", "/cases/2/restore", {"reason": "Consented again."}, 201)
    assert [one["key"] for one in api("GET", "/corrections")["results"]] == [1, 2, 2]
    assert (api("GET", "/versions")["count"], api("GET", "/cases")["count"]) == (4, 120)


def test_the_dictionary_is_edited(api):
    change = {"name": "size", "value": {"unit": "mm"}, "revision": 0}
    api("PUT", "/variables", change)
    api("PUT", "/variables", change | {"value": {"unit": "cm"}}, 409)
    api("POST", "/variables", {"name": "double", "value": {"formula": "size * 2"}}, 201)
    listed = {one["name"]: one for one in api("GET", "/variables")["results"]}
    assert listed["size"]["variable"] == {"type": "number", "unit": "mm"}
    assert listed["double"]["profile"]["quartiles"][-1] == 2 * factories.masses()["size"].astype(int).max()
    api("DELETE", "/variables?name=double", status=204)
    api("DELETE", "/variables?name=size", status=400)


def test_sealed_cases_are_hidden_and_then_validate(api):
    api("POST", "/cases/120/correct", {"column": "age", "value": "44", "reason": "A slip."}, 201)
    assert api("POST", "/seals", {"condition": "hospital is south"})["cases"] == 30
    assert (api("GET", "/cases")["count"], api("GET", "/corrections")["count"]) == (90, 0)
    api("POST", "/iterations", status=202)
    factories.run_jobs()
    api("POST", "/iterations/1/validations", status=202)
    here, _ = upload(
        api, factories.masses(40, seed=1).replace({"^H0": "H9", "^P0": "P9"}, regex=True), iteration=1
    )
    assert api("POST", f"{here}/accept", {"drop": {}}, 201)["version"] is None
    factories.run_jobs()
    assert [one["summary"]["cases"] for one in api("GET", "/iterations/1/validations")["results"]] == [30, 40]
    api("DELETE", "/seals", status=204)
    assert api("GET", "/seals") == {"cases": 0, "rules": [], "any_seen": False}
