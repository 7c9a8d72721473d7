"""What must hold of any feed, judged from the posted entries alone. ABLE_FEEDS sets how many are tried."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import numpy as np
import pytest
from django.db import connection
from django.utils import timezone

from ableapp.bedside.actions.wards import open_ward
from ableapp.bedside.board import board
from ableapp.bedside.history import Told
from ableapp.bedside.models import Recommendation, Ward
from tests.ableapp.bedside import feeds, wilful
from tests.ableapp.bedside.places import post
from tests.ableapp.bedside.steps import approve

SEEDS = range(int(os.environ.get("ABLE_FEEDS", "3")))
TARGETS = {"map": (65, 90), "hr": (50, 120)}
BELIEVABLE = {"map": (30, 160), "hr": (30, 180), "mpap": (3, 90)}
PATIENCE = 5
OLDEST = 120  # minutes for which an extreme value of a sign with no target alarms
MORE_OF = {
    "noradrenaline": {"map": 1, "hr": 0},
    "nitroglycerin": {"map": -1, "hr": 1},
    "dobutamine": {"map": 1, "hr": 1},
    "dopamine": {"map": 1, "hr": 1},
    "esmolol": {"map": -1, "hr": -1},
}


@pytest.fixture
def policy(policy):
    return wilful.for_five_drugs(policy)


@pytest.fixture(autouse=True)
def _whims(monkeypatch):
    def whim(drug, state):
        return (np.nan_to_num(state["map"] + state["hr"]) + list(MORE_OF).index(drug)) % 3 - 1

    wilful.dictate(monkeypatch, whim)


def send(ward, batch):
    sections = {}
    for section, _, entry in batch:
        sections.setdefault(section, []).append(entry)
    post(ward, **sections)


def last_of(posted, section):
    return min((one.minutes for one in posted if one.section == section), default=np.inf)


def last_values(posted):
    """Each sign's age and value."""
    readings = [one for one in posted if one.section == "readings"]
    readings.sort(key=lambda one: (-one.minutes, one.entry.get("revision", 0)))
    return {name: (one.minutes, value) for one in readings for name, value in one.entry["values"].items()}


def side(value, limits):
    return (value > limits[1]) - (value < limits[0])


def judge_alarms(tile, posted, waited):
    admitted = last_of(posted, "admissions")
    discharged = last_of(posted, "discharges")
    for name, (age, value) in last_values(posted).items():
        is_here = age <= admitted < discharged or age + waited <= PATIENCE
        still_counts = name in TARGETS or age + waited <= OLDEST
        if is_here and still_counts and side(value, TARGETS.get(name, BELIEVABLE[name])):
            assert (name, value, age + waited) in [
                (one.name, one.value, one.age) for one in tile.state.alarms
            ]


def judge_answers(tile, posted, waited, seen):
    values = last_values(posted)
    for answer in tile.state.drugs:
        seen[answer.answer, answer.check] += 1
        if answer.answer == "none":
            continue
        for name in tile.picture.opinion.read_at:
            age, value = values[name]
            assert (age + waited <= PATIENCE, side(value, BELIEVABLE[name])) == (True, 0)
            assert tile.picture.opinion.state[name] == value
        assert "map" in tile.picture.opinion.read_at
        assert last_of(posted, "boluses") >= values["map"][0] + 15
        off = {name: side(values[name][1], limits) for name, limits in TARGETS.items()}
        if answer.answer == "keep":
            assert not any(off.values())
        elif answer.check != "conflict":
            way = -1 if answer.answer == "down" else 1
            assert all(way * MORE_OF[answer.drug][name] * off[name] <= 0 for name in off)


def judge(ward, delivered, monkeypatch, seen):
    for waited in (0, 3, 7):
        with monkeypatch.context() as patch:
            now = timezone.now() + timedelta(minutes=waited)
            patch.setattr(timezone, "now", lambda now=now: now)
            tiles = board(ward, ward.stays.all()).tiles
        by_name = {tile.stay.hospital_id: tile for tile in tiles}
        assert len(by_name) == len(tiles)
        for name in {one.entry["stay"] for one in delivered}:
            own = [one for one in delivered if one.entry["stay"] == name]
            judge_alarms(by_name.get(name), own, waited)
            if name in by_name:
                judge_answers(by_name[name], own, waited, seen)
    for bed in board(ward, ward.stays.all()).beds:
        kept = Told(bed.stay.recommendations.first()).basis
        assert (kept.drugs, kept.alarms, kept.hindrances) == (
            bed.state.drugs,
            bed.state.alarms,
            bed.state.hindrances,
        )


def judge_doses(ward, posted):
    """Once everything has come, each drug runs as it was last charted in the present stay."""
    for bed in board(ward, ward.stays.all()).beds:
        own = [one for one in posted if one.section == "doses" and one.entry["stay"] == bed.stay.hospital_id]
        own.sort(key=lambda one: (-one.minutes, one.entry.get("revision", 0)))
        rates = {one.entry["drug"]: one.entry["rate"] for one in own if one.minutes < 590}
        found = {answer.drug: answer.before for answer in bed.state.drugs}
        assert found == pytest.approx(dict.fromkeys(MORE_OF, 0) | rates)


def history():
    return {kept.pk: (Told(kept).time, kept.stored) for kept in Recommendation.objects.select_related("stay")}


def outcome(ward):
    stays = ward.stays.order_by("hospital_id", "since")
    return (
        {bed.stay.hospital_id: bed.state for bed in board(ward, stays).tiles},
        [(one.bed, one.admitted, one.discharged, one.findings, one.readings.count()) for one in stays],
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_late_doubled_and_reordered_feeds(release, ward, owner, monkeypatch, seed):
    approve(ward)
    posted = feeds.entries(seed)
    other = open_ward(release=release, name="South", by=owner)
    seen = Counter()
    kept = {}
    for fed, shuffled in ((ward, False), (other, True)):
        delivered = []
        for batch in feeds.batches(posted, seed, shuffled=shuffled):
            send(fed, batch)
            delivered += batch
            judge(fed, delivered, monkeypatch, seen)
            earlier = kept
            kept = history()
            assert {pk: kept[pk] for pk in earlier} == earlier
    judge_doses(ward, posted)
    assert outcome(ward) == outcome(other)
    if seed == 0:  # the feeds reach every kind of answer
        assert {check for _, check in seen} >= {"checked", "conflict", None}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("seed", SEEDS[: max(1, len(SEEDS) // 2)])
def test_concurrent_feeds(release, ward, owner, monkeypatch, seed):
    """SQLite's test database has one connection, so the batches overlap only on PostgreSQL."""

    def send_by_itself(batch):
        try:
            send(Ward.objects.get(pk=ward.pk), batch)
        finally:
            connection.close()

    approve(ward)
    posted = feeds.entries(seed)
    batches = feeds.batches(posted, seed, shuffled=True, count=15)
    seen = Counter()
    kept = {}
    with ThreadPoolExecutor(4 if connection.vendor == "postgresql" else 1) as pool:
        for done in range(4, len(batches) + 4, 4):
            list(pool.map(send_by_itself, batches[done - 4 : done]))
            assert not ward.stays.waiting().exists()
            judge(ward, [one for batch in batches[:done] for one in batch], monkeypatch, seen)
            earlier = kept
            kept = history()
            assert {pk: kept[pk] for pk in earlier} == earlier
    other = open_ward(release=release, name="South", by=owner)
    send(other, posted)
    judge_doses(ward, posted)
    assert outcome(ward) == outcome(other)
