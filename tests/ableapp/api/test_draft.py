import pytest

from ableapp.demo.icu import ward_cells
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.monitoring.places import monitoring_study

OLDER = {"name": "Older", "when": "age >= 65", "risk": "raises"}


def test_a_study_is_renamed_and_deleted(api):
    assert api("PATCH", "", {"question": "Biopsy?"})["name"] == "Masses"
    assert api("GET", "")["question"] == "Biopsy?"
    api("DELETE", "", status=204)
    api("GET", "", status=404)


def test_the_whole_draft_is_not_saved_over_another_change(api):
    read = api("GET", "/draft")
    assert api("PUT", "/draft", read) == read
    api("POST", "/advice", OLDER, 201)
    read["definition"]["parameters"]["cost_ratio"] = 9
    current = api("PUT", "/draft", read, 409)["current"]
    assert current == api("GET", "/draft") and len(current["definition"]["advice"]) == 3
    assert api("PUT", "/draft", read | {"revision": current["revision"]})["definition"] == read["definition"]


@pytest.mark.parametrize(
    ("definition", "where"),
    [
        ({"task": 5}, "task"),
        ({"tsak": {}}, "tsak"),
        ({"advice": [1]}, "advice.0"),
        ({"advice": [{"name": "Half", "when": "age > 9"}]}, "advice.0.risk"),
        ({"parameters": {"cost_ratio": "9"}}, "parameters.cost_ratio"),
        ({"advice": [OLDER | {"enabled": "false"}]}, "advice.0.enabled"),
        ({"variables": {"age": {"plausible": ["0", 120]}}}, "variables.age.plausible.0"),
        ({"kind": "monitoring"}, "kind"),
    ],
)
def test_a_malformed_draft_changes_nothing(api, definition, where):
    before = api("GET", "/draft")
    refused = api("PUT", "/draft", {"definition": definition, "revision": None}, 400)
    assert refused["problems"][0]["where"] == where
    assert api("GET", "/draft") == before


def test_a_draft_may_be_larger_than_a_form(api):
    read = api("GET", "/draft")
    read["definition"]["variables"]["margin"] = {"levels": [f"{number:0100}" for number in range(30_000)]}
    assert api("PUT", "/draft", read)["definition"] == read["definition"]


def test_an_item_has_its_own_revision(api):
    item = next(one for one in api("GET", "/draft/items")["results"] if one["section"] == "parameters")
    saved = api("POST", "/draft/items", item | {"value": {"cost_ratio": 9}})
    assert api("POST", "/draft/items", item | {"value": {"cost_ratio": 5}}, 409)["current"] == saved
    api("DELETE", f"/draft/items?section=parameters&revision={item['revision']}", status=409)
    assert api("GET", "/draft/check") == {"problems": []}
    api("DELETE", f"/draft/items?section=parameters&revision={saved['revision']}", status=204)
    assert api("GET", "/draft/check")["problems"][0]["where"].startswith("parameters")


def test_an_item_must_fit_its_section(api):
    weight = {"section": "weights", "value": {"when": "age > 70", "times": 2}, "revision": 0}
    assert api("POST", "/draft/items", weight)["key"]
    wrong = [
        {"section": "wieghts"},
        {"key": "a/b"},
        {"value": {"times": 2}},
        {"section": "variables", "value": {}},
    ]
    for change in wrong:
        api("POST", "/draft/items", weight | change, 400)
    assert api("GET", "/draft")["definition"]["weights"] == [weight["value"]]


def test_a_rule_is_previewed_added_changed_and_removed(api):
    cells = factories.masses()
    older = cells[cells["age"].astype(int) >= 65]
    holds = api("POST", "/advice/preview", OLDER | {"outcomes": True})["groups"][0]
    assert (holds["cases"], holds["events"]) == (len(older), (older["result"] == "malignant").sum())
    here = f"/advice/{api('POST', '/advice', OLDER, 201)['key']}"
    changed = api("PATCH", here, {"when": "age >= 70", "revision": 1})
    assert changed["value"] == OLDER | {"when": "age >= 70", "author": "Owner", "blind": False}
    assert api("PATCH", here, {"when": "age >= 60", "revision": 1}, 409)["current"] == changed
    api("DELETE", f"{here}?revision=", status=400)
    api("DELETE", here, status=204)
    api("GET", here, status=404)


def test_a_faulty_rule_is_refused_as_on_the_page(api):
    typo = api("POST", "/advice", OLDER | {"when": "margin is spiculatd"}, 400)["problems"][0]
    assert (typo["where"], typo["span"]) == ("when", [10, 19]) and "spiculated" in typo["fix"]
    assert "known before" in api("POST", "/advice", OLDER | {"when": "result is benign"}, 400)["message"]
    assert "risk" in api("POST", "/advice", {"when": "age > 65"}, 400)["message"]
    assert api("GET", "/advice")["count"] == 2


def test_the_knowledge_base_is_approved_changed_and_asked(owner, api):
    api("GET", "/knowledge", status=404)
    ward = Script(owner, monitoring_study(owner, ward_cells(8, 600)))
    claimed = {"section": "knowledge", "value": {"approved_by": "Somebody"}, "revision": None}
    ward("POST", "/draft/items", claimed)
    ward("POST", "/draft/items", claimed | {"section": "", "value": {"task": {}}}, 400)
    read = ward("GET", "/knowledge")
    seen = {"revision": read["revision"]}
    assert (read["approved_by"], ward("POST", "/knowledge/approval", seen)["approved_by"]) == ("", "Owner")
    changed = ward("PATCH", "/knowledge", seen | {"effects": read["effects"][1:]})
    assert (changed["effects"], changed["approved_by"]) == (read["effects"][1:], "")
    assert ward("PATCH", "/knowledge", seen | {"effects": []}, 409)["current"] == changed
    ward("POST", "/knowledge/approval", seen, 409)
    ward("PATCH", "/knowledge", {"revision": None, "rules": [{"name": "Broken", "text": "p(X"}]}, 400)
    answers = ward("POST", "/knowledge/question", {"question": "age(P,Years)"})
    assert (answers["count"], answers["columns"]) == (8, ["P", "Years"])
