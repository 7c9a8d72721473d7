import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ableapp.bedside import wording
from ableapp.bedside.actions.beds import mark_recommendation, set_targets
from ableapp.bedside.board import board
from ableapp.bedside.history import Told
from ableapp.monitoring.actions import withdraw_approval
from kb.errors import Refusal
from kb.records import load_records
from learners.monitoring import recommend
from learners.monitoring.bedside.checks import Answer
from tests.ableapp.api.helpers import script_of
from tests.ableapp.bedside import places
from tests.ableapp.bedside.places import ago, post
from tests.ableapp.bedside.steps import admit, approve, shown


def test_advice_is_checked_only_while_the_knowledge_base_is_approved(ward, study, owner, client):
    admit(ward)
    assert shown(ward).drugs[0].sentence == "Raise noradrenaline from 0.1 to 0.15 mcg/kg/min"
    page = client.get(ward.get_absolute_url()).text
    assert ">not checked<" in page
    assert "not a medical device" in page
    why = client.get(ward.stays.get().recommendations.get().url("noradrenaline")).text
    assert "Mean arterial pressure is 45 mmHg, which speaks for a higher dose." in why
    approve(ward)
    admit(ward, minutes=[0])
    assert shown(ward).drugs[0].answer.check == "checked"
    withdraw_approval(study=study, by=owner)
    assert shown(ward).drugs[0].answer.check == "not_checked"


def test_a_beds_own_target_turns_advice_into_a_conflict_for_that_bed_alone(ward, client):
    stay, _ = admit(ward), admit(ward, "MRN-2", "2")
    form = client.get(stay.get_absolute_url()).context["form"]
    typed = {field.name: field.value() or "" for field in form}
    assert "must be below" in client.post(stay.get_absolute_url(), typed | {"high_0": 40}).text
    assert client.post(stay.get_absolute_url(), typed | {"low_0": 30, "high_0": 40}).status_code == 302
    own, other = board(ward, ward.stays.all()).beds
    assert own.stay.targets == {"map": {"low": 30, "high": 40}}
    assert [(bed.drugs[0].tone, bed.drugs[0].short) for bed in (own, other)] == [
        ("conflict", "Conflict"),
        ("advice", "Raise to 0.15"),
    ]
    assert "This is not advice" in client.get(stay.recommendations.first().url("noradrenaline")).text


@pytest.mark.parametrize(
    ("answer", "before", "after", "sentence"),
    [
        ("start", 0, 0.05, "Start x at 0.05 mg/h"),
        ("down", 0.05, 0, "Stop x"),
        ("down", 2, 1, "Lower x from 2 to 1 mg/h"),
        ("up", None, None, "Raise x"),
        ("keep", 0, 0, "Keep x off"),
        ("keep", None, None, "Keep x as it is"),
    ],
)
def test_answers_in_words(answer, before, after, sentence):
    entry = Answer.model_construct(
        drug="x", answer=answer, before=before, after=after, unit="mg/h", check=None
    )
    assert wording.worded(entry).sentence == sentence


def test_a_proof_is_the_librarys_own_whatever_was_posted_since(ward, policy, tables, client):
    records = load_records(tables)
    beds = recommend(policy, records, dict.fromkeys(range(24), 420))
    key, place = next((b["stay"], at) for b in beds for at, one in enumerate(b["drugs"]) if one["effects"])
    entry = recommend(policy, records, {key: 420}, proofs=True)[0]["drugs"][place]
    admitted = ago(423)
    for stop in (420, 423):
        post(ward, **places.sections(places.entries_of(tables, key + 1, admitted, stop)))
    kept = ward.stays.get().recommendations.last()

    def rules(proof):
        return [proof["rule"], proof["kind"], [rules(premise) for premise in proof["premises"]]]

    told = Told(kept)
    proved = told.proved_effects(told.basis.drugs[place])
    assert [rules(one.proof.to_data()) for one in proved] == [rules(one["proof"]) for one in entry["effects"]]
    assert "at minute 420" in client.get(kept.url(entry["drug"]) + "proof/").text


def test_a_script_marks_and_sets_targets(ward, owner):
    stay, script = admit(ward), script_of(owner)
    root, kept = f"/api/v1/studies/{ward.study_id}/wards/1", stay.recommendations.get()
    mark = {"drug": "noradrenaline", "agrees": True}
    assert script.post(f"{root}/recommendations/{kept.pk}", mark, "application/json").status_code == 200
    read = script.get(f"{root}/recommendations/{kept.pk}").json()
    assert (read["marks"][0]["agrees"], read["basis"]["state"]["map"]) == (True, 45)
    script.put(f"{root}/beds/{stay.pk}/targets", {"targets": {"map": {"high": 40}}}, "application/json")
    entry = script.get(root).json()["beds"][0]["drugs"][0]
    assert (entry["check"], entry["is_advice"]) == ("conflict", False)
    with pytest.raises(Refusal, match="no vital sign"):
        set_targets(stay=stay, targets={"mapp": {"low": 1}}, by=owner)
    with pytest.raises(Refusal, match="says nothing"):
        mark_recommendation(recommendation=kept, drug="aspirin", agrees=True, reason="", by=owner)


def test_the_board_only_reads_and_keeps_hospital_ids_out_of_links(ward, client):
    counts = []
    for beds in ([1], [2, 10]):
        for bed in beds:
            admit(ward, f"MRN-{bed}", str(bed))
        client.get(ward.get_absolute_url())
        with CaptureQueriesContext(connection) as made:
            page = client.get(ward.get_absolute_url()).text
        counts.append(len(made))
        assert all(query["sql"].startswith("SELECT") for query in made)
    assert counts[0] == counts[1]
    assert page.index("Bed 2") < page.index("Bed 10")
    assert page.count("MRN-") == page.count(">MRN-") == 3


def test_a_forgotten_bed_is_discharged_from_its_page(ward, client):
    stay = admit(ward)
    assert (
        "No patient is on this board"
        in client.post(stay.get_absolute_url(), {"do": "discharge"}, follow=True).text
    )
    assert "has been discharged" in client.get(stay.get_absolute_url()).text
