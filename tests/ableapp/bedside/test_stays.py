"""Admissions, moves, discharges and corrections, in whatever order they come."""

from itertools import permutations

import pytest

from ableapp.bedside.actions.feed import store_batch
from ableapp.bedside.actions.joining import join_study
from ableapp.bedside.entries import read_batch
from ableapp.monitoring.records import records_of
from ableapp.studies.cases import open_cases
from tests.ableapp.bedside.places import post
from tests.ableapp.bedside.steps import LOW, admit, answer, at, causes, rate, read, shown


def lengths(ward, name="MRN-1"):
    stays = ward.stays.filter(hospital_id=name).order_by("since")
    return [stay.discharged and stay.discharged - stay.admitted for stay in stays]


@pytest.mark.parametrize("section", ["discharges", "moves"])
def test_an_earlier_patients_advice_does_not_return_when_the_next_leaves(ward, section):
    admit(ward)
    admit(ward, "MRN-2", since=300)
    assert (causes(ward), causes(ward, "MRN-2")) == (["displaced"], [])
    post(ward, **{section: [at(1, "MRN-2") | ({"bed": "2"} if section == "moves" else {})]})
    assert (causes(ward), shown(ward).state.danger) == (["displaced"], "off_target")
    post(ward, moves=[at(0, bed="1")])
    assert causes(ward) == []


def test_an_admission_to_the_wrong_bed_displaces_nobody_once_corrected(ward):
    admit(ward)
    admit(ward, "MRN-2", since=300)
    post(ward, admissions=[at(300, "MRN-2", bed="2")])
    assert causes(ward) == []


def test_a_readmission_inherits_no_dose_and_survives_the_late_discharge(ward, study, owner):
    first = admit(ward, minutes=range(700, 720), since=1000, running={})
    post(ward, doses=[rate(900, "noradrenaline", 0.1)])
    notes = post(ward, admissions=[at(100, bed="5", age=60, weight_kg=80)]).notes
    read(ward, range(1, 20), LOW)
    assert "two admissions and no discharge" in notes[0]
    assert (causes(ward), shown(ward).running) == (["inherited"], ())
    post(ward, discharges=[at(700)])
    present = shown(ward).stay
    assert (present.pk, present.bed, lengths(ward)) == (first.pk, "5", [300, None])
    assert answer(ward).sentence.startswith("Start noradrenaline")
    assert {kept.origin for kept in present.recommendations.all()} == {present.admitted}

    post(ward, discharges=[at(0)])
    join_study(ward=ward, by=owner)
    study.refresh_from_db()
    records = records_of(open_cases(study, by=owner, why="test"))
    joined = records.stays[records.stays["stay_id"].str.startswith("MRN-1")]
    assert joined["los_min"].tolist() == [300, 100]
    assert records.doses["stay"].isin(joined.index[1:]).sum() == 0


def test_a_rate_that_is_charted_again_after_a_second_admission_runs(ward):
    admit(ward)
    post(ward, admissions=[at(100, bed="1")])
    assert causes(ward) == ["inherited"]
    post(ward, doses=[rate(90, "noradrenaline", 0.1)])
    assert (causes(ward), answer(ward).answer.before) == ([], 0.1)


def test_every_order_of_two_stays_under_one_id_gives_the_same_stays(ward, owner):
    events = [("admissions", 900, {"bed": "1"}), ("discharges", 600, {}), ("admissions", 300, {"bed": "2"})]
    events.append(("doses", 800, {"drug": "dopamine", "rate": 5, "unit": "mcg/kg/min"}))
    for number, order in enumerate(permutations(events)):
        for section, minutes, fields in order:
            store_batch(
                ward=ward, batch=read_batch({section: [at(minutes, str(number), **fields)]}), by=owner
            )
        stays = ward.stays.filter(hospital_id=str(number)).order_by("since")
        assert lengths(ward, str(number)) == [300, None]
        assert [(stay.bed, stay.doses.count()) for stay in stays] == [("1", 1), ("2", 0)]


def test_sending_a_batch_again_undoes_no_correction(ward):
    def batch(size):
        return {
            "admissions": [at(600, bed="1", age=60, weight_kg=size)],
            "readings": [at(1, values=LOW | {"map": size})],
            "doses": [rate(200, "noradrenaline", size / 1000)],
            "boluses": [at(100, drug="phenylephrine", amount=size, unit="mcg")],
        }

    def held():
        basis = ward.stays.get().recommendations.first().stored
        return (
            basis["findings"]["weight_kg"],
            basis["state"]["map"],
            basis["doses"][0][2],
            basis["boluses"][0][2],
        )

    post(ward, **batch(80))
    post(ward, **batch(50))
    receipt = post(ward, **batch(80))
    assert (held(), receipt.beds_updated) == ((50, 50, 0.05, 50), 0)
    assert "the corrections stand" in receipt.notes[0]
    post(ward, **{section: [entry | {"revision": 1}] for section, [entry] in batch(80).items()})
    post(ward, **batch(60))
    assert held() == (80, 80, 0.08, 80)
