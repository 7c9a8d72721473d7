import pytest

from ableapp.studies import draft
from ableapp.studies.actions.drafts import Edit, change_item, edit_draft, replace_draft
from ableapp.studies.conflicts import Conflict
from kb.errors import Refusal
from tests import factories
from tests.ableapp.api.helpers import Script


def test_the_api_refuses_the_outcome_as_a_variable_however_it_is_sent(study, owner):
    api = Script(owner, study)
    before = draft.of(study)
    leaking = factories.definition(variables=["age", "result"])
    requests = [
        ("POST", "/draft/items", {"section": "task", "value": leaking["task"], "revision": None}),
        ("PUT", "/draft", {"definition": leaking, "revision": None}),
    ]
    for method, address, body in requests:
        assert '"result" defines the outcome' in api(method, address, body, status=400)["message"]
    assert draft.of(study) == before


@pytest.mark.parametrize(
    ("section", "value", "why"),
    [
        ("advice", {"name": "Peek", "when": "result is malignant", "risk": "raises"}, "before the decision"),
        ("weights", {"when": "agee > 80", "times": 2}, "agee"),
        ("parameters", {"cost_ratio": 3, "threshold": 0.1}, "one setting"),
        ("task", {"outcome": "result is malign", "variables": ["age"]}, "malign"),
    ],
)
def test_an_item_from_the_api_is_checked_as_one_from_a_page(study, owner, section, value, why):
    body = {"section": section, "value": value, "revision": None}
    assert why in Script(owner, study)("POST", "/draft/items", body, status=400)["message"]


def test_a_whole_draft_may_come_before_its_data_and_be_mended_piecemeal(study, owner):
    replace_draft(study=study, mapping=factories.definition(variables=["age", "grade"]), by=owner)
    change_item(study=study, section="task", changes={"event": "cancer"}, by=owner)
    assert (draft.of(study).task.variables, draft.of(study).task.event) == (("age", "grade"), "cancer")


def test_several_edits_are_made_together_or_not_at_all(study, owner):
    before = draft.rows(study)
    label = Edit("variables", "age", {"label": "Age"}, revision=0)
    with pytest.raises(Conflict):
        edit_draft(
            study=study, edits=[label, Edit("parameters", "", {"cost_ratio": 9}, revision=7)], by=owner
        )
    with pytest.raises(Refusal, match="seals no case"):
        task = draft.item(study, "task").value | {"sealed": "age > 200"}
        edit_draft(study=study, edits=[label, Edit("task", "", task)], by=owner)
    assert draft.rows(study) == before


def test_replacing_the_draft_reorders_its_rules_and_leaves_unchanged_items_alone(study, owner):
    revisions = dict(study.items.filter(section="advice").values_list("key", "revision"))
    mapping = factories.definition()
    mapping["advice"].reverse()
    replace_draft(study=study, mapping=mapping, by=factories.member(study, "editor"))
    assert [rule.name for rule in draft.of(study).advice] == ["Small", "Spiculated"]
    assert (
        dict(study.items.filter(section="advice", editor=owner).values_list("key", "revision")) == revisions
    )
