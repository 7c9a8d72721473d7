"""No advice rests on data that are old, implausible or in doubt."""

import pytest

from ableapp.bedside.actions.beds import set_targets
from ableapp.bedside.actions.wards import set_sampling
from ableapp.bedside.history import Told
from ableapp.studies.actions.drafts import change_item
from kb.errors import Refusal
from tests.ableapp.api.helpers import script_of
from tests.ableapp.bedside.places import post
from tests.ableapp.bedside.steps import CALM, LOW, admit, answer, at, causes, later, rate, read, shown

RAISE = "Raise noradrenaline from 0.1 to 0.15 mcg/kg/min"


def displayed(ward):
    return {one.sign.name: (one.value, one.age) for one in shown(ward).signs}


@pytest.mark.parametrize("pressures", [(24, 19, 18, 17), (78, 15, 15, 15, 15), (24,) * 9, (75, 300), (75, 0)])
def test_an_extreme_value_shows_as_it_came_alarms_and_withdraws_advice(ward, client, pressures):
    admit(ward, minutes=range(10, 20), values=LOW | {"map": pressures[0]})
    minutes = range(len(pressures), 0, -1)
    post(ward, readings=[at(m, values=LOW | {"map": p}) for m, p in zip(minutes, pressures, strict=True)])
    bed = shown(ward)
    assert displayed(ward)["map"] == (str(pressures[-1]), "")
    assert (bed.state.danger, causes(ward)[0], bed.tone) == ("extreme", "extreme", "none")
    assert f"MAP {pressures[-1]} EXTREMELY" in client.get(ward.get_absolute_url()).text


def test_a_removed_catheters_last_word_does_not_alarm_for_ever(ward, monkeypatch):
    admit(ward, values=CALM | {"dpap": -3})
    assert causes(ward) == ["extreme"]
    later(monkeypatch, 125)
    read(ward, range(1, 9), CALM)
    assert (causes(ward), displayed(ward)["dpap"]) == ([], ("-3", "2 h 06 min ago"))


def test_an_older_value_shows_its_age(ward):
    admit(ward, minutes=range(4, 20))
    read(ward, range(4), {"hr": 80, "mpap": 20})
    assert (displayed(ward)["map"], displayed(ward)["hr"]) == (("45", "4 min ago"), ("80", ""))


@pytest.mark.parametrize(
    ("interval", "minutes", "stands"), [(1, range(1, 20), 4), (1, [1, 2, 62], 4), (15, [1, 16, 200], 29)]
)
def test_advice_lapses_by_the_wards_interval_whatever_the_gaps_were(
    ward, owner, monkeypatch, interval, minutes, stands
):
    admit(ward, minutes=minutes)
    set_sampling(ward=ward, interval=interval, sign_intervals={}, by=owner)
    later(monkeypatch, stands)
    assert answer(ward).sentence == RAISE
    later(monkeypatch, 1)
    assert (shown(ward).tone, causes(ward)) == ("none", ["stale"])


def test_advice_goes_with_a_silent_line_while_the_monitor_goes_on(ward, monkeypatch):
    admit(ward, minutes=range(5, 40))
    read(ward, range(5), {"hr": 80, "mpap": 20})
    assert answer(ward).sentence == RAISE
    later(monkeypatch, 1)
    assert shown(ward).state.withheld == "Missing or too old: mean arterial pressure."
    read(ward, [0], {"hr": 80, "mpap": 20})
    assert ward.stays.get().recommendations.first().stored["state"]["map"] is None
    read(ward, [0], LOW)
    assert answer(ward).sentence == RAISE


def test_a_sign_that_is_read_less_often_gets_an_interval_of_its_own(ward, client, owner):
    admit(ward, values={"map": 45, "hr": 80})
    read(ward, [40], {"mpap": 20})
    assert causes(ward) == ["stale"]
    about = ward.get_absolute_url() + "about/"
    [field] = (one for one in client.get(about).context["sampling"] if one.label == "Mean pulmonary pressure")
    assert client.post(about, {"do": "sampling", "interval": 1, field.name: 30}).status_code == 302
    ward.refresh_from_db()
    assert answer(ward).sentence == RAISE
    address = f"/api/v1/studies/{ward.study_id}/wards/1/sampling"
    refused = script_of(owner).put(
        address, {"interval": 1, "sign_intervals": {"mapp": 5}}, "application/json"
    )
    assert refused.json()["problems"][0]["where"] == "sign_intervals.mapp"


def test_a_jump_counts_only_once_further_readings_confirm_it(ward):
    admit(ward, minutes=range(4, 20), values=CALM)
    for minute in (3, 2):
        read(ward, [minute], LOW)
        assert (causes(ward), shown(ward).state.danger) == (["sudden"], "off_target")
    read(ward, [1], LOW)
    assert causes(ward) == []


def test_one_sound_reading_does_not_end_a_run_of_implausible_ones(ward):
    admit(ward, minutes=range(8, 20), values=CALM)
    read(ward, range(4, 8), CALM | {"map": 15})
    for minute, expected in ((3, ["sudden"]), (2, ["sudden"]), (1, [])):
        read(ward, [minute], CALM)
        assert causes(ward) == expected


@pytest.mark.parametrize("drug", ["phenylephrine", "phenylefrin", "albumin"])
def test_a_bolus_holds_advice_back_until_a_pressure_shows_what_it_left(ward, monkeypatch, drug):
    admit(ward)
    receipt = post(ward, boluses=[at(14, drug=drug, amount=100, unit="mcg")])
    assert (causes(ward), bool(receipt.notes)) == (["bolus"], drug != "phenylephrine")
    later(monkeypatch, 1)
    assert causes(ward) == ["bolus"]
    read(ward, [0], LOW)
    assert answer(ward).sentence == RAISE


def test_a_change_of_syringe_is_no_stop(ward):
    admit(ward)
    post(ward, doses=[rate(105, "Levophed", 0.1), rate(100, "noradrenaline", 0)])
    assert answer(ward).sentence == RAISE


@pytest.mark.parametrize(
    ("unit", "cause", "note"),
    [
        ("mcg", "amount", "which has no time in it"),
        ("mcg/kg/mn", "unit", "does not convert to mcg/kg/min"),
        ("mg/kg/min", "overdose", "at 200 mcg/kg/min is implausible"),
        ("mg/min", "overdose", "Over twice its maximum"),
    ],
)
def test_a_rate_in_a_wrong_unit_is_named_and_withholds_advice_until_corrected(ward, unit, cause, note):
    admit(ward)
    slip = rate(12, "noradrenaline", 0.2, unit)
    assert note in " ".join(post(ward, doses=[slip]).notes)
    assert causes(ward)[0] == cause
    assert post(ward, doses=[rate(12, "noradrenaline", 0.1)]).notes == []
    post(ward, doses=[slip])
    assert answer(ward).sentence == RAISE


def test_an_amount_among_the_rates_is_settled_by_sending_it_as_a_bolus(ward):
    admit(ward)
    post(ward, doses=[rate(100, "noradrenaline", 8, "mcg")])
    assert causes(ward) == ["amount"]
    post(ward, boluses=[at(100, drug="noradrenaline", amount=8, unit="mcg")])
    assert answer(ward).sentence == RAISE


def test_a_misspelt_unit_of_a_bolus_is_named(ward):
    admit(ward)
    [note] = post(ward, boluses=[at(100, drug="phenylephrine", amount=100, unit="mgc")]).notes
    assert '"mgc", which is no known amount' in note


@pytest.mark.parametrize(
    ("slip", "words"), [({"weight_kg": 800}, "Weight is given as 800"), ({"age": 600}, "Age")]
)
def test_an_implausible_finding_is_named_and_withholds_advice_until_corrected(ward, slip, words):
    admit(ward)
    [note] = post(ward, admissions=[at(600, bed="1", **slip)]).notes
    assert (words in note, causes(ward)) == (True, ["finding"])
    post(ward, admissions=[at(600, bed="1", age=61, weight_kg=81)])
    assert answer(ward).sentence == RAISE


@pytest.mark.parametrize("target", [{"low": 650, "high": 900}, {"low": 6.5}])
def test_a_target_that_no_reading_could_reach_is_refused(ward, target):
    with pytest.raises(Refusal, match="not a plausible target for mean arterial pressure"):
        set_targets(stay=admit(ward), targets={"map": target}, by=ward.author)


def test_so_is_such_a_target_of_the_study(study, owner):
    with pytest.raises(Refusal, match="650 is not a plausible target"):
        change_item(study=study, section="targets", key="map", changes={"low": 650, "high": 900}, by=owner)


def test_the_history_lists_no_advice_that_the_board_withheld(ward, client):
    stay = admit(ward, minutes=range(50, 70))  # a backlog
    told = Told(stay.recommendations.get())
    assert (told.notable, told.basis.withheld) == ([], shown(ward).state.withheld)
    page = client.get(stay.get_absolute_url()).text
    assert ("Raise" in page, "MAP 45 low" in page) == (False, True)


def test_correcting_an_admission_moves_no_kept_recommendation(ward, client):
    stay = admit(ward)
    kept = stay.recommendations.get()
    before = client.get(kept.url("noradrenaline")).context["told"]
    post(ward, admissions=[at(645, bed="1")])
    after = client.get(kept.url("noradrenaline")).context["told"]
    assert ward.stays.get().admitted == stay.admitted - 45
    assert (after.time, after.findings(), answer(ward).sentence) == (before.time, before.findings(), RAISE)
