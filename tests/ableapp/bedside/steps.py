"""What the tests of a bed do again and again."""

from datetime import timedelta

from django.utils import timezone

from ableapp.bedside.board import board_of
from ableapp.monitoring import approval
from ableapp.monitoring.actions import approve_knowledge, knowledge_of
from tests.ableapp.bedside.places import ago, post

LOW = {"map": 45, "hr": 80, "mpap": 20}
CALM = LOW | {"map": 75}


def at(minutes, stay="MRN-1", **fields):
    return {"stay": stay, "time": ago(minutes).isoformat()} | fields


def rate(minutes, drug, value, unit="mcg/kg/min", **fields):
    return at(minutes, drug=drug, rate=value, unit=unit, **fields)


def read(ward, minutes, values, stay="MRN-1"):
    return post(ward, readings=[at(minute, stay, values=values) for minute in minutes])


def admit(ward, name="MRN-1", bed="1", minutes=range(1, 20), values=LOW, since=600, running=None):
    """A patient on noradrenaline, unless `running` gives other rates."""
    rates = {"noradrenaline": 0.1} if running is None else running
    post(
        ward,
        admissions=[at(since, name, bed=bed, age=60, weight_kg=80)],
        readings=[at(minute, name, values=values) for minute in minutes],
        doses=[rate(min(since, 200), drug, value, stay=name) for drug, value in rates.items()],
    )
    return ward.stays.filter(hospital_id=name).latest("since")


def shown(ward, name="MRN-1"):
    [bed] = board_of(ward, [ward.stays.filter(hospital_id=name).latest("since")]).beds
    return bed


def answer(ward, drug="noradrenaline"):
    return next(entry for entry in shown(ward).drugs if entry.answer.drug == drug)


def causes(ward, name="MRN-1"):
    return [hindrance.cause for hindrance in shown(ward, name).state.hindrances]


def later(monkeypatch, minutes):
    now = timezone.now() + timedelta(minutes=minutes)
    monkeypatch.setattr(timezone, "now", lambda: now)


def approve(ward):
    approve_knowledge(study=ward.study, seen=approval.digest(knowledge_of(ward.study)), by=ward.author)
