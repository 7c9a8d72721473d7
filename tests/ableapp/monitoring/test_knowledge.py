import pytest

from ableapp.access.models import AuditEvent
from ableapp.monitoring.actions import knowledge_of
from ableapp.monitoring.approval import approval_of
from ableapp.studies.actions.drafts import change_item
from kb.effects.model import DrugEffect, Knowledge
from tests import factories
from tests.ableapp.monitoring.helpers import filled, save, url, words

SPARE = f"effects-{len(Knowledge().effects)}"
ELDERLY = {"name": "Elderly", "text": "age(P,A) & A >= 75\r\n  -> elderly(P)."}


def effect(**cells):
    cells = {"substance": "esmolol", "vital": "hr", "direction": "down"} | cells
    return {f"{SPARE}-{key}": value for key, value in cells.items()}


def approve(client, study):
    return client.post(
        url("approve", study), {"digest": client.get(url("knowledge", study)).context["digest"]}
    )


def test_a_physician_adds_and_removes_effects(client, study):
    save(client, url("knowledge", study), effect() | {"effects-0-remove": "on", "response_minutes": 45})
    added = DrugEffect(substance="esmolol", vital="hr", direction="down")
    assert knowledge_of(study).effects == (*Knowledge().effects[1:], added)
    assert factories.run(study).result.conflicts.response_minutes["hr"] == 45


@pytest.mark.parametrize(
    ("cells", "faulty"),
    [({"vital": ""}, "vital"), ({"low": 5, "high": 2, "unit": "mg/h"}, "high"), ({"low": 5}, "unit")],
)
def test_a_faulty_row_is_marked_in_place(client, study, cells, faulty):
    refused = save(client, url("knowledge", study), effect(**cells) | {"effects-0-remove": "on"})
    assert list(refused.context["form"].errors) == [f"{SPARE}-{faulty}"]
    assert knowledge_of(study) == Knowledge()


def test_opposing_facts_are_reported(client, study):
    save(client, url("knowledge", study), effect(substance="adrenaline"))
    assert "adrenaline is said both to raise and to lower" in words(client.get(url("knowledge", study)))


def test_an_approval_is_audited_and_any_change_voids_it(client, study):
    assert "An example, not approved" in words(client.get(url("knowledge", study)))
    approve(client, study)
    save(client, url("knowledge", study))
    assert "Owner approved it" in words(client.get(url("knowledge", study)))
    assert AuditEvent.objects.filter(event="approved the knowledge base", actor="owner").count() == 1
    assert factories.run(study).result.approved_by == "Owner"
    save(client, url("edit_rule", study), ELDERLY)
    assert approval_of(study, knowledge_of(study)) is None
    approve(client, study)
    client.post(url("approve", study), {"withdraw": ""})
    assert approval_of(study, knowledge_of(study)) is None


def test_a_name_in_the_draft_approves_nothing(client, study, owner):
    approve(client, study)
    change_item(study=study, section="knowledge", changes={"relations": []}, by=owner)
    assert knowledge_of(study).approved_by == "Owner"
    assert "not approved" in words(client.get(url("knowledge", study)))
    iteration = factories.run(study)
    assert iteration.result.approved_by == iteration.definition.knowledge.approved_by == ""


def test_only_what_was_read_can_be_approved(client, study):
    read = client.get(url("knowledge", study)).context["digest"]
    save(client, url("knowledge", study), effect())
    assert "has changed since you opened it" in words(client.post(url("approve", study), {"digest": read}))


def test_a_rules_fault_is_shown_at_its_place(client, study):
    address = url("edit_rule", study)
    sent = filled(
        client.get(address).context["form"], ELDERLY | {"text": "age(P,A)\r\n& wieght_kg(P,<W>) -> x(P)."}
    )
    live = client.post(address, sent, headers={"HX-Request": "true"})
    assert "Line 2" in words(live) and "<mark>&lt;</mark>" in live.text
    refused = client.post(address, sent | {"text": "age(P,A) & wieght_kg(P,W) -> x(P)."})
    assert "<mark>wieght_kg(P,W)</mark>" in refused.text and 'Did you mean "weight_kg"' in words(refused)
    assert knowledge_of(study) == Knowledge()


def test_rules_are_switched_off_and_removed(client, study):
    address = url("edit_rule", study) + "?name="
    save(client, address + "Stopping a drug", {"enabled": False})
    save(client, address + "Starting a drug", remove="")
    assert "no predicate" in words(save(client, address + "Dose bands", remove=""))
    judged = {row.name for row in factories.run(study).result.conflicts.by_rule}
    assert "Raising a dose" in judged and not judged & {"Stopping a drug", "Starting a drug"}


def test_a_question_is_answered_with_a_proof_in_words(client, study):
    save(client, url("edit_rule", study), ELDERLY)
    ages = client.get(url("stays", study)).context["rows"]
    elderly = [row for row in ages if row["age"] >= 75]
    viewer = factories.signed_in(factories.member(study, "viewer"))
    page = viewer.post(url("question", study), {"question": "elderly(P)", "prove": len(elderly) - 1})
    assert page.context["answers"].rows == [[row["stay"]] for row in elderly]
    assert f"The patient is {elderly[-1]['age']:.0f} years old" in words(page)
    for question, said in {
        "interv_effect(P,T,_,M,map,up)": "Mean arterial pressure should go up",
        "opposite(up,down)": "Yes",
        "opposite(up,up)": "Nothing in the records",
        "eldrely(P)": 'eldrely(P) The knowledge base has no predicate "eldrely". Did you mean "elderly"',
    }.items():
        assert said in words(viewer.post(url("question", study), {"question": question}))
