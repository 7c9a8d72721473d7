"""An alarm depends on the vital signs alone, and nothing that makes it worse passes for safe."""

import pytest

from ableapp.bedside.actions.beds import set_targets
from ableapp.bedside.actions.feed import store_batch
from ableapp.bedside.board import board
from ableapp.bedside.entries import read_batch
from ableapp.monitoring.actions import knowledge_of
from ableapp.releases.actions.releases import withdraw_release
from ableapp.studies.actions.drafts import change_item
from tests.ableapp.api.helpers import script_of
from tests.ableapp.bedside import wilful
from tests.ableapp.bedside.places import post
from tests.ableapp.bedside.steps import (
    CALM,
    LOW,
    admit,
    answer,
    approve,
    at,
    causes,
    later,
    rate,
    read,
    shown,
)

WARNING = "Mean arterial pressure is below its target: 45 mmHg"


@pytest.fixture
def policy(policy):
    return wilful.for_five_drugs(policy)


@pytest.fixture
def wishes(ward, monkeypatch):
    """The way in which the model wants each drug to go. It keeps the others."""
    found = {}
    approve(ward)
    wilful.dictate(monkeypatch, lambda drug, _: found.get(drug, 0))
    return found


def alarms(ward):
    return {alarm.name: (alarm.value, alarm.outside) for alarm in shown(ward).state.alarms}


def test_a_running_drug_that_deepens_a_low_pressure_is_a_conflict_everywhere(ward, wishes, client, owner):
    stay = admit(ward, running={"nitroglycerin": 1})
    kept = stay.recommendations.get()
    conflict = "Conflict: nitroglycerin is running, and pushes mean arterial pressure further off target"
    for url in (ward.get_absolute_url(), stay.get_absolute_url(), kept.url("nitroglycerin")):
        page = client.get(url).text
        assert conflict in page
        assert WARNING in page
        assert not [words for words in ("Keep", "no reason for a change", "still stands") if words in page]
    assert "nitroglycerin sends" in client.get(kept.url("nitroglycerin") + "proof/").text
    [bed] = script_of(owner).get(f"/api/v1/studies/{ward.study_id}/wards/1").json()["beds"]
    assert (bed["danger"], bed["alarms"][0]["worsened_by"]) == ("off_target", ["nitroglycerin"])
    assert bed["unanswered"].startswith(WARNING)
    assert {(one["answer"], one["check"]) for one in bed["drugs"]} == {("none", None), ("none", "conflict")}


def test_keep_is_said_only_while_every_sign_is_on_target(ward, wishes):
    stay = admit(ward, values=CALM)
    assert answer(ward).sentence == "Keep noradrenaline at 0.1 mcg/kg/min"
    set_targets(stay=stay, targets={"mpap": {"high": 15}}, by=ward.author)
    assert (answer(ward).sentence, alarms(ward)) == (
        "No recommendation for noradrenaline",
        {"mpap": (20, "high")},
    )


def test_an_alarm_names_a_harmful_drug_that_the_model_never_learned(ward, wishes):
    admit(ward, values=LOW | {"hr": 40}, running={"Cardizem": 1, "milrinone": 0.5})
    culprits = {alarm.name: alarm.worsened_by for alarm in shown(ward).state.alarms}
    assert culprits == {"map": ("diltiazem", "milrinone"), "hr": ("diltiazem",)}


def test_the_alarm_stays_beside_advice_for_another_drug(ward, wishes, client):
    wishes["dobutamine"] = 1
    admit(ward)
    assert answer(ward, "dobutamine").answer.is_advice
    assert "MAP 45 LOW" in client.get(ward.get_absolute_url()).text


def test_the_alarm_outlasts_a_silent_line_and_ends_only_with_recovery(ward, wishes, monkeypatch, client):
    admit(ward)
    later(monkeypatch, 600)
    read(ward, range(5), {"hr": 80, "mpap": 20})
    assert f"{WARNING}, 10 h 01 min ago." in client.get(ward.get_absolute_url()).text
    read(ward, [0], CALM)
    assert alarms(ward) == {}


def test_the_alarm_needs_no_other_sign_no_inference_and_no_release(ward, wishes, owner):
    admit(ward, minutes=[3], values={"map": 50})
    assert (causes(ward), alarms(ward)) == (["stale"], {"map": (50, "low")})
    store_batch(ward=ward, batch=read_batch({"readings": [at(1, values={"map": 45})]}), by=owner)
    assert alarms(ward) == {"map": (45, "low")}
    withdraw_release(release=ward.release, because="A fault", by=owner)
    assert (causes(ward), alarms(ward)) == (["stopped"], {"map": (45, "low")})


def test_of_two_sources_in_one_minute_the_alarming_one_counts(ward, wishes):
    wishes["noradrenaline"] = -1
    admit(ward, values=CALM | {"nibp_mean": 45})
    assert (alarms(ward), answer(ward).tone) == ({"map": (45, "low")}, "conflict")


def test_a_value_just_off_target_is_not_rounded_onto_it(ward, wishes):
    admit(ward, values=CALM | {"map": 64.6})
    assert shown(ward).warning == "Mean arterial pressure is below its target: 64.6 mmHg."


def test_readings_of_a_stay_that_is_in_no_bed_alarm_too(ward, wishes, client):
    post(ward, admissions=[at(300, "gone", bed="2")], discharges=[at(100, "gone")])
    for name in ("gone", "new"):
        read(ward, [1], LOW, name)
    found = board(ward, ward.stays.all())
    assert (found.beds, [bed.state.danger for bed in found.unplaced]) == ([], ["off_target"] * 2)
    assert client.get(ward.get_absolute_url()).text.count("MAP 45 LOW") == 2


@pytest.mark.parametrize(
    ("values", "drug", "dose", "way", "check"),
    [
        ({"map": 45}, "dobutamine", 5, -1, "conflict"),
        ({"map": 45}, "dopamine", 4.5, -1, "conflict"),
        ({"map": 135}, "dobutamine", 5, 1, "conflict"),
        ({"hr": 150}, "nitroglycerin", 0, 1, "conflict"),
        ({"hr": 150}, "dobutamine", 35, 1, "conflict"),
        ({"hr": 40}, "esmolol", 50, 0, "conflict"),
        ({"hr": 150, "map": 45}, "esmolol", 0, 1, "conflict"),
        ({"hr": 150, "map": 45}, "noradrenaline", 0.1, 1, "checked"),
        ({"map": 45}, "nitroglycerin", 1, -1, "checked"),
    ],
)
def test_what_the_starter_base_makes_of_a_change(ward, wishes, values, drug, dose, way, check):
    wishes[drug] = way
    admit(ward, values=CALM | values, running={drug: dose})
    assert answer(ward, drug).answer.check == check


def test_a_change_that_only_counters_a_running_drug_is_not_checked(ward, wishes):
    wishes["noradrenaline"] = 1
    admit(ward, running={"nitroglycerin": 1})
    assert answer(ward).answer.check_words.startswith("Not checked: it would work against nitroglycerin")


def test_keeping_a_dose_that_cannot_be_held_against_its_maximum_is_not_checked(ward, wishes):
    admit(ward, values=CALM)
    post(ward, doses=[rate(100, "noradrenaline", 900, "ml/h")])
    assert (answer(ward).tone, answer(ward).answer.check) == ("keep", "not_checked")


def test_a_sign_with_a_target_that_nobody_reads_is_pointed_out(ward, wishes, client):
    admit(ward, values={"map": 75, "mpap": 20, "hartrate": 80})
    assert "HR NOT READ" in client.get(ward.get_absolute_url()).text


def test_a_misspelt_infusion_shows_beside_the_drug_that_it_may_be(ward, wishes, client):
    admit(ward, values=CALM, running={"noradrenlin": 0.1})
    assert "Also running: noradrenlin" in client.get(ward.get_absolute_url()).text


def test_silence_on_a_sign_that_is_off_target_is_no_check(ward, wishes):
    wishes["noradrenaline"] = 1
    stay = admit(ward)
    assert answer(ward).answer.check == "checked"
    set_targets(stay=stay, targets={"mpap": {"high": 15}}, by=ward.author)
    assert answer(ward).answer.check == "not_checked"
    assert "does not say what this change does to mean pulmonary pressure" in answer(ward).answer.check_words


def test_the_approving_physician_sees_the_gaps(study, owner, client):
    page = f"/studies/{study.pk}/knowledge/"
    assert "Where it is silent" not in client.get(page).text
    effects = [row.model_dump() for row in knowledge_of(study).effects if row.direction != "none"]
    change_item(study=study, section="knowledge", changes={"effects": effects}, by=owner)
    assert "Noradrenaline and heart rate, at any dose" in client.get(page).text
    listed = script_of(owner).get(f"/api/v1/studies/{study.pk}/knowledge/gaps").json()["results"]
    assert listed == [{"drug": "noradrenaline", "vital": "hr", "doses": "at any dose"}]
