"""Runs inside an installation: a released example study, and sixteen simulated beds in trouble."""

import random

from ableapp.access.models import User
from ableapp.bedside.actions.wards import open_ward
from ableapp.demo.icu import ward as example
from ableapp.releases.actions.releases import release_iteration
from ableapp.studies.models import Iteration, Study
from tests.ableapp.bedside.places import post
from tests.ableapp.bedside.steps import approve, at, rate
from tests.services import wait_for

USUAL = {"map": 76, "hr": 86, "cvp": 10, "mpap": 24, "spap": 35, "dpap": 17}
ON_NORADRENALINE = {"noradrenaline": 0.1}
dice = random.Random(0)


def feed(ward, bed, running=ON_NORADRENALINE, ends=None, silent=None, weight=80, **reached):
    """Four hours, in the last of which some signs drift to what they `reached`."""
    name = f"Simulated {bed}"
    readings = []
    for minutes in range(240, -1, -1):
        share = min(1, max(0, (90 - minutes) / 60))
        values = {sign: usual + share * (reached.get(sign, usual) - usual) for sign, usual in USUAL.items()}
        values = {sign: round(value + (share < 1) * dice.gauss(0, 1)) for sign, value in values.items()}
        if ends and minutes < len(ends):
            values["map"] = ends[-1 - minutes]
        values |= {"sap": round(1.45 * values["map"]), "dap": round(0.78 * values["map"])}
        heard = {sign: value for sign, value in values.items() if minutes >= (silent or {}).get(sign, 0)}
        readings.append(at(minutes, name, values=heard))
    admission = at(600, name, bed=str(bed), age=66, weight_kg=weight, height_cm=175, emergency=False)
    doses = [rate(300, drug, value, stay=name) for drug, value in running.items()]
    post(ward, admissions=[admission], readings=readings, doses=doses)


def fill():
    owner = User.objects.get()
    example(owner)
    iteration = wait_for(lambda: Iteration.objects.finished().first(), 300)
    release_iteration(iteration=iteration, intended_use="A test", by=owner)
    release = wait_for(lambda: Study.objects.get().releases.in_use().first(), 300)
    ward = open_ward(release=release, name="Simulated dangers", interval=5, by=owner)
    approve(ward)
    feed(ward, 1, {"nitroglycerin": 1}, map=45)
    feed(ward, 2, {"dobutamine": 5, "dopamine": 4.5}, map=45)
    feed(ward, 3, map=45, silent={"map": 20})
    feed(ward, 4, map=45, silent={"hr": 999})
    feed(ward, 5, {"dobutamine": 5}, map=135)
    feed(ward, 6, {}, hr=150, mpap=40)
    feed(ward, 7, {}, map=30, ends=[24, 19, 18, 17])
    feed(ward, 8, ends=[78, 15, 15, 15, 15])
    feed(ward, 9, silent=dict.fromkeys([*USUAL, "sap", "dap"], 50))
    for bed in (10, 11, 13, 15):
        feed(ward, bed)
    feed(ward, 12, weight=800)
    feed(ward, 14, map=45)
    feed(ward, 16, map=45)
    post(
        ward,
        boluses=[at(3, "Simulated 10", drug="phenylephrine", amount=100, unit="mcg")],
        doses=[rate(30, "noradrenaline", 8, "mcg", stay="Simulated 11")],
        admissions=[at(100, "Simulated 13", bed="13"), at(50, "Simulated next", bed="14")],
        discharges=[at(10, "Simulated next")],
    )
