"""A simulated ward, minute by minute. No patient is real, and the pharmacology is a caricature.

The dosing policy: each drug answers to one vital sign (see POLICY). Every five minutes, unless a dose was
changed in the last half hour, the doctor may move one drug by one step: up when its vital sign is on the
side that calls for it, down when it is on the other, and the more readily the further off it is.

The planted group: from the age of PLANTED_AGE, nitroglycerin raises the arterial pressures that it lowers
in everyone else.
"""

from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd

from kb import limits
from kb.errors import Refusal

VITALS = ("hr", "map", "sap", "dap", "cvp", "mpap", "spap", "dpap")
PLANTED_AGE = 75
PLANTED_DRUG = "nitroglycerin"


class Dosing(NamedTuple):
    vital: str
    raised_when: int  # -1 if a low value calls for more of the drug, +1 if a high one does
    step: float  # mcg/kg/min
    # Of one step, on heart rate and on arterial, venous and pulmonary pressure.
    effect: tuple[float, float, float, float]


POLICY = {
    "noradrenaline": Dosing("map", -1, 0.05, (0, 11, 0, 0)),
    "adrenaline": Dosing("sap", -1, 0.03, (11, 9, 0, 0)),
    "dobutamine": Dosing("cvp", +1, 2.0, (11, 3, -3.5, -2)),
    "dopamine": Dosing("hr", -1, 2.5, (13, 8, 0, 0)),
    "nitroglycerin": Dosing("mpap", +1, 0.4, (0, -10, -3, -5)),
    "nifedipine": Dosing("dap", +1, 0.1, (2, -10, 0, 0)),
}

# The eight vital signs move with four hidden quantities, in the order of `Dosing.effect`.
_FOLLOWS = np.array([0, 1, 1, 1, 2, 3, 3, 3])
_GAIN = np.array([1, 1, 1.4, 0.85, 1, 1, 1.4, 0.85])
_NORMAL = np.array([80, 78, 116, 59, 10, 24, 35, 17])
_NOISE = np.array([2, 2, 3, 1.8, 0.7, 0.9, 1.3, 0.9])
_SWING = np.array([12, 11, 3, 4.5])  # how far illness moves each hidden quantity
_WITHOUT_DRUGS = np.array([-34, -8, 5, 5])  # so that most patients need some
_TICK = 5  # minutes between the doctor's looks
_REST = 30  # minutes after a change, in which no other is made
_MOST_STEPS = 5
_READINESS = 0.0073  # sets how often doses change: about every 80 minutes
_TURN_MINUTES = 300  # how long a hidden quantity usually stays as it is


def _stays(patients: int, minutes: int, rng: np.random.Generator) -> pd.DataFrame:
    number = np.arange(1, patients + 1)
    male = rng.random(patients) < 0.6
    height = rng.normal(np.where(male, 177, 164), 7)
    columns = {
        "patient": [f"SIM-{n:04}" for n in number],
        "stay": number,
        "age": rng.normal(66, 13, patients).clip(19, 94).astype(int),
        "sex": np.where(male, "M", "F"),
        "weight_kg": (rng.normal(26, 3.5, patients).clip(17, 42) * (height / 100) ** 2).round(1),
        "height_cm": height.round(),
        "emergency": (rng.random(patients) < 0.35).astype(int),
        "los_min": minutes,
    }
    return pd.DataFrame(columns)


def _course(effects: np.ndarray, ticks: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The hidden quantities, and the steps of each drug, by tick and patient."""
    patients = len(effects)
    everyone = np.arange(patients)
    watched = _FOLLOWS[[VITALS.index(dosing.vital) for dosing in POLICY.values()]]
    sign = np.array([dosing.raised_when for dosing in POLICY.values()])
    own = _WITHOUT_DRUGS + rng.normal(0, _SWING / 2, (patients, 4))
    illness = rng.normal(0, _SWING, (patients, 4))
    treated = np.zeros((patients, 4))
    dose = np.zeros((patients, len(POLICY)), dtype=np.int8)
    next_look = np.full(patients, _REST // _TICK)
    hidden = np.empty((ticks, patients, 4), np.float32)
    steps = np.empty((ticks, *dose.shape), np.int8)
    state = own + illness
    for tick in range(ticks):
        drug = rng.integers(len(POLICY), size=patients)
        need = sign[drug] * (state / _SWING)[everyone, watched[drug]]
        way = np.sign(need + rng.normal(0, 0.4, patients)).astype(np.int8)
        acts = (rng.random(patients) < _READINESS * (2 + 20 * need**2)) & (tick >= next_look)
        wanted = dose[everyone, drug] + way
        who = np.flatnonzero(acts & (wanted >= 0) & (wanted <= _MOST_STEPS))
        dose[who, drug[who]] = wanted[who]
        next_look[who] = tick + _REST // _TICK
        treated[who] += way[who, None] * effects[who, drug[who]]
        turns = rng.random((patients, 4)) < _TICK / _TURN_MINUTES
        illness = np.where(turns, rng.normal(0, _SWING, (patients, 4)), illness)
        state = own + illness + treated
        hidden[tick] = state
        steps[tick] = dose
    return hidden, steps


def _measured(truth: np.ndarray, noise: float, rng: np.random.Generator) -> np.ndarray:
    """As a monitor shows it: with correlated noise, spikes and zeros from flushed lines."""
    shocks = rng.standard_normal((truth.shape[0] + 4, truth.shape[1]), dtype=np.float32)
    weights = 0.6 ** np.arange(5)
    weights *= noise / np.linalg.norm(weights)
    values = truth + sum(weight * shocks[lag : lag + len(truth)] for lag, weight in enumerate(weights))
    chance = rng.random(truth.shape, dtype=np.float32)
    spike = chance < 0.004
    values[spike] += rng.choice([-12, 15, 25], spike.sum()) * noise
    values[chance > 0.9995] = 0
    return values.round()


def _vitals(hidden: np.ndarray, minutes: int, rng: np.random.Generator) -> pd.DataFrame:
    patients = hidden.shape[1]
    ticks = np.maximum(np.arange(minutes) - 2, 0) // _TICK  # a drug takes two minutes to show
    # Now and then the monitor is off for 20 minutes.
    connected = (rng.random((patients, minutes // 20 + 1)) > 0.01).repeat(20, axis=1)[:, :minutes]
    stay, minute = np.nonzero(connected)
    columns = {"stay": (stay + 1).astype(np.int32), "time": minute.astype(np.int32)}
    for vital, follows, gain, normal, noise in zip(VITALS, _FOLLOWS, _GAIN, _NORMAL, _NOISE, strict=True):
        truth = (normal + gain * hidden[:, :, follows]).clip(normal / 5)[ticks]
        columns[vital] = _measured(truth, noise, rng).T[connected].astype(np.float32)
    return pd.DataFrame(columns)


def _doses(steps: np.ndarray, minutes: int, rng: np.random.Generator) -> pd.DataFrame:
    patient, drug, tick = np.nonzero(np.diff(steps, axis=0, prepend=np.int8(0)).transpose(1, 2, 0))
    late = np.where(rng.random(len(tick)) < 0.15, rng.integers(1, 9, len(tick)), 0)
    columns = {
        "stay": patient + 1,
        "start": tick * _TICK + late,
        "drug": np.array(list(POLICY))[drug],
        "rate": (steps[tick, patient, drug] * np.array([d.step for d in POLICY.values()])[drug]).round(3),
        "unit": "mcg/kg/min",
    }
    doses = pd.DataFrame(columns)[columns["start"] < minutes]
    doses.insert(2, "end", doses.groupby(["stay", "drug"])["start"].shift(-1, fill_value=minutes))
    return doses[doses["rate"] > 0].reset_index(drop=True)


def simulate_ward(
    patients: int, minutes: int = 4626, seed: int = 0, planted: bool = True
) -> dict[str, pd.DataFrame]:
    """The tables `stays`, `vitals` (a column for each vital sign) and `doses`, with stays of so many minutes.

    147 patients make about 680,000 minutes and 8,200 interventions. One dose in seven is charted up to eight
    minutes late.
    """
    if min(patients, minutes) < 1 or patients * minutes * len(VITALS) > limits.READINGS:
        raise Refusal(
            f"A ward needs at least one patient and one minute, and at most {limits.READINGS:,} readings.",
            "Choose another number of patients or minutes.",
        )
    rng = np.random.default_rng(seed)
    stays = _stays(patients, minutes, rng)
    usual = np.array([dosing.effect for dosing in POLICY.values()])
    effects = usual * rng.uniform(0.7, 1.3, (patients, len(POLICY), 1))
    if planted:
        effects[stays["age"] >= PLANTED_AGE, list(POLICY).index(PLANTED_DRUG), 1] *= -1
    hidden, steps = _course(effects, ceil(minutes / _TICK), rng)
    return {"stays": stays, "vitals": _vitals(hidden, minutes, rng), "doses": _doses(steps, minutes, rng)}
