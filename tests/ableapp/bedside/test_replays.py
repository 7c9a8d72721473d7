from datetime import timedelta

import pytest
from django.utils import timezone

from ableapp.bedside.actions import replays
from ableapp.bedside.actions.beds import mark_recommendation
from ableapp.bedside.actions.joining import join_study
from ableapp.bedside.board import board
from ableapp.bedside.models import Stay, Ward
from ableapp.jobs.models import Job
from ableapp.monitoring.records import records_of
from ableapp.studies.actions.drafts import change_item
from ableapp.studies.actions.studies import delete_study
from ableapp.studies.cases import open_cases
from kb.errors import Refusal
from learners.monitoring import recommend, state_at
from tests.ableapp.bedside.places import ago, entries_of, post, sections


def wind(ward, seconds):
    ward.ticked_at = timezone.now() - timedelta(seconds=seconds)
    ward.save()
    replays.advance(ward=ward, by=ward.author)


def recorded(study):
    return records_of(open_cases(study, by=study.author, why="test"))


def test_a_replay_shows_what_the_batch_code_gives_and_takes_no_job(release, study, policy, owner):
    ward = replays.start_replay(release=release, stays=[2, 3], speed=900, hour=7, by=owner)
    for _ in range(2):
        wind(ward, 60)  # a board that was closed for a minute
    for stay in ward.stays.all():
        basis = stay.recommendations.first().stored
        assert stay.played == 500  # its end
        [expected] = recommend(policy, recorded(study), {stay.key: basis["minute"]})
        assert basis["state"] == pytest.approx(expected["state"])
        assert [one["answer"] for one in basis["drugs"]] == [one["answer"] for one in expected["drugs"]]
        assert stay.recommendations.last().stored["minute"] <= 420 + 45
    wind(ward, 1)
    assert not ward.stays.present().exists()
    assert not Job.objects.filter(state=Job.State.QUEUED).exists()


def test_two_boards_wind_the_clock_once_and_a_pause_stops_it(release, owner, client):
    ward = replays.start_replay(release=release, stays=[1], hour=1, by=owner)
    wind(ward, 60)
    behind = Ward.objects.get()
    behind.ticked_at -= timedelta(seconds=60)
    replays.advance(ward=behind, by=owner)
    assert ward.stays.get().played == 63
    client.post(ward.get_absolute_url(), {"speed": 0})
    wind(Ward.objects.get(), 60)
    assert ward.stays.get().played == 63
    assert not board(ward, ward.stays.all()).beds[0].state.withheld
    with pytest.raises(Refusal, match="takes no real patients"):
        post(ward, discharges=[{"stay": "a", "time": ago(1)}])


def test_a_sealed_stay_cannot_be_replayed_and_leaves_the_board(release, study, owner, client):
    ward = replays.start_replay(release=release, stays=[], hour=1, by=owner)
    wind(ward, 1)
    oldest = recorded(study).stays["age"]
    stay = ward.stays.get(key=oldest.idxmax())
    kept = stay.recommendations.get()
    mark = mark_recommendation(recommendation=kept, drug="noradrenaline", agrees=False, reason="No", by=owner)
    assert (mark.comment.subject, int(mark.comment.key) >> 32) == ("case", stay.key)
    change_item(study=study, section="task", changes={"sealed": f"age >= {oldest.max()}"}, by=owner)
    assert f"Stay {stay.key}<" not in client.get(ward.get_absolute_url()).text
    assert {client.get(url).status_code for url in (stay.get_absolute_url(), mark.get_absolute_url())} == {
        404
    }
    assert "mark to count" in client.get(ward.get_absolute_url() + "about/").text
    assert not client.get(f"/studies/{study.pk}/wards/marks/").context["page"]
    wind(ward, 1)
    assert stay.recommendations.count() == 1
    asked = {"do": "replay", "release": 1, "stays": str(stay.key), "hour": 0, "speed": 60}
    assert f"There is no stay {stay.key}" in client.post(f"/studies/{study.pk}/wards/", asked).text


def test_a_discharged_stay_joins_the_next_data_version(ward, study, policy, tables, owner, client):
    change_item(study=study, section="vitals", key="map", changes={"from": ["art_mean", "map"]}, by=owner)
    for key in (5, 6):
        post(ward, **sections(entries_of(tables, key, ago(600), 550)))
        basis = ward.stays.get(bed=str(key)).recommendations.get().stored
        post(ward, discharges=[{"stay": f"MRN-{key}", "time": ago(50)}])
        assert client.post(ward.get_absolute_url() + "about/").status_code == 302
        study.refresh_from_db()
        records = recorded(study)
        assert records.stays.loc[key, ["stay_id", "los_min"]].tolist() == [f"MRN-{key}", 550]
        [state] = state_at(records, policy.spec, [key], [basis["minute"]], policy.names).to_dict("records")
        known = {name: value for name, value in basis["state"].items() if value is not None}
        assert {name: state[name] for name in known} == pytest.approx(known)
    assert (study.data.number, len(records.stays)) == (3, 6)
    with pytest.raises(Refusal, match="No discharged stay"):
        join_study(ward=ward, by=owner)
    delete_study(study=study, by=owner)
    assert not Stay.objects.exists()


def test_a_stay_whose_id_the_study_has_is_not_added(ward, owner):
    post(
        ward,
        admissions=[{"stay": "1", "time": ago(9), "bed": "1"}],
        discharges=[{"stay": "1", "time": ago(1)}],
    )
    with pytest.raises(Refusal, match="already has a stay"):
        join_study(ward=ward, by=owner)
