"""Simulated patients. The sicker get the treatment, which helps; and a marker raises the risk."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from kb.dictionary import Variable
from learners.training.advice import Piece
from learners.training.cases import Cases

MARKER_SLOPE = 0.5
MARKER_LOG_ODDS = MARKER_SLOPE * 2 * ndtri(0.75)  # between its quartiles
ADVICE = (
    Piece("Treated", "treated = 1", -1, odds_ratio=1.5),
    Piece("Marker", "marker", 1, is_trend=True),
    Piece("Sick", "sick", 1, is_trend=True, odds_ratio=4),
)


def simulated(seed, patients, *, treatment=-0.5, visits=1, noise=4):
    """`treatment` is a log odds ratio. A patient has `visits` cases on average, most with one outcome."""
    random = np.random.default_rng(seed)
    patient = np.arange(patients).repeat(random.integers(1, 2 * visits, patients))
    sick, marker = random.normal(size=(2, patients))
    treated = random.random(patients) < expit(1.2 * sick - 0.5)
    own_luck = random.random(len(patient))
    luck = np.where(random.random(len(patient)) < 0.8, random.random(patients)[patient], own_luck)
    y = luck < expit(1.2 * sick + treatment * treated + MARKER_SLOPE * marker - 0.8)[patient]
    columns = {"sick": sick, "marker": marker, "treated": treated.astype(float)}
    columns |= {f"noise{number}": random.normal(size=patients) for number in range(noise)}
    table = pd.DataFrame(columns).iloc[patient]
    return Cases(
        table=table,
        variables=tuple(table),
        y=y,
        patient=patient,
        advice=ADVICE,
        advice_values=(treated[patient].astype(np.int8), marker[patient], sick[patient]),
        dictionary={name: Variable(type="number") for name in table},
    )
