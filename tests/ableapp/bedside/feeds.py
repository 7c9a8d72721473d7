"""Simulated feeds with everything that goes wrong in real ones. A `minutes` counts back from now."""

import random
from typing import NamedTuple

from tests.ableapp.bedside.steps import at
from tests.ableapp.bedside.wilful import DOSING

PATIENTS = 6
USUAL = {"map": [45, 60, 75, 75, 80, 110], "hr": [40, 80, 80, 80, 90, 150], "mpap": [20]}
EXTREME = {"map": [0, 15, 24, 300], "hr": [0, 25, 220], "mpap": [-5]}


class Posted(NamedTuple):
    section: str
    minutes: int
    entry: dict


def _readings(dice, last, first):
    levels = {name: dice.choice(values) for name, values in USUAL.items()}
    silent_for = {name: dice.choice([0] * 8 + [3, 8]) for name in USUAL}
    for minutes in range(last, first):
        values = {name: level + dice.randint(-2, 2) for name, level in levels.items()}
        if dice.random() < 0.1:
            name = dice.choice(list(EXTREME))
            values[name] = dice.choice(EXTREME[name])
        values = {name: value for name, value in values.items() if minutes >= last + silent_for[name]}
        yield "readings", minutes, {"values": values}
        if "map" in values and dice.random() < 0.15:
            yield "readings", minutes, {"values": {"map": levels["map"] - 3}, "revision": 1}


def _stay(dice, bed, admitted, last):
    yield "admissions", admitted, {"bed": bed, "age": 60, "weight_kg": 80}
    if dice.random() < 0.2:
        yield "admissions", admitted + 20, {"bed": bed, "weight_kg": 85, "revision": 1}
    if dice.random() < 0.15:
        yield "moves", last + 40, {"bed": str(dice.randrange(PATIENTS + 2))}
    yield from _readings(dice, last, last + 12)
    for drug in dice.sample(list(DOSING), 2):
        for minutes in dice.sample(range(last + 12, admitted), 2):
            dose = {"drug": drug, "rate": DOSING[drug].step * dice.randrange(4), "unit": "mcg/kg/min"}
            yield "doses", minutes, dose
            if dice.random() < 0.2:
                yield "doses", minutes, dose | {"rate": DOSING[drug].step * 4, "revision": 1}
    if dice.random() < 0.2:
        yield "boluses", last + dice.choice([5, 30]), {"drug": "phenylephrine", "amount": 100, "unit": "mcg"}


def entries(seed):
    dice = random.Random(seed)
    found = []
    for patient in map(str, range(PATIENTS)):
        own = list(_stay(dice, patient, 200, dice.choice([0, 0, 1, 1, 2, 9])))
        if dice.random() < 0.4:
            own += [*_stay(dice, patient, 900, 600), ("discharges", 590, {})]
        found += [
            Posted(section, minutes, at(minutes, patient, **fields)) for section, minutes, fields in own
        ]
    return found


def batches(posted, seed, *, shuffled, count=6):
    """In order of time with some entries late, or in no order. Some entries come twice, and one batch."""
    dice = random.Random(seed)
    doubled = posted + dice.sample(posted, len(posted) // 10)
    doubled.sort(key=lambda one: dice.random() if shuffled else dice.expovariate(0.5) - one.minutes)
    size = -(-len(doubled) // count)
    found = [doubled[first : first + size] for first in range(0, len(doubled), size)]
    return [*found, dice.choice(found)]
