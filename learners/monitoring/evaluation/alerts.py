"""How often the bedside would speak on held-out stays, and how often a doctor then did the same."""

import numpy as np
import pandas as pd

from learners.definition.monitoring import WAYS
from learners.metrics.estimates import Difference, difference_of_shares, number
from learners.metrics.patients import Patients
from learners.metrics.rates import Rate, rate
from learners.monitoring.summary.drugs import AlertFigures, BedsideFigures

_FEWEST_PATIENTS = 5
_LEVEL = 0.05
_SUMMED = ("advised", "acted", "followed", "changes", "foreseen", "chance", "plain_chance", "conflict")


def bedside_figures(looks: pd.DataFrame) -> BedsideFigures | None:
    """For all learned drugs together and for each; None when there is no hour to judge."""
    if looks.empty:
        return None
    rows = _counted(looks)
    hours = rows.groupby("moment").agg(dict.fromkeys(_SUMMED, "sum") | {"patient": "first", "fresh": "any"})
    by_drug = {str(drug): _figures(own) for drug, own in rows.groupby("drug")}
    return BedsideFigures(**dict(_figures(hours)), by_drug=by_drug)


def _counted(looks: pd.DataFrame) -> pd.DataFrame:
    """Each look, with the changes that followed it and how many of them the advice, or chance, foresaw."""
    rows = looks.assign(
        sign=looks["sign"].mask(looks["conflict"], 0),
        fresh=looks["answer"] != "none",
        changes=looks["coming_up"] + looks["coming_down"],
        foreseen=0,
        chance=0.0,
        plain_chance=0.0,
    )
    # Chance gives the same advice as often, at random among the hours that the drug is running, or off.
    alike = [rows["drug"], rows["fresh"], rows["running"]]
    for way, sign in WAYS.items():
        advised = rows["sign"] == sign
        coming = rows[f"coming_{way}"]
        rows["foreseen"] += advised * coming
        rows["chance"] += advised.groupby(alike).transform("mean") * coming
        rows["plain_chance"] += advised.groupby(rows["drug"]).transform("mean") * coming
    return rows.assign(
        advised=(rows["sign"] != 0).astype(int),
        acted=(rows["changes"] > 0).astype(int),
        followed=(rows["foreseen"] > 0).astype(int),
    )


def _figures(hours: pd.DataFrame) -> AlertFigures:
    patients = Patients(hours["patient"], len(hours))
    everyone = np.ones(len(hours), bool)
    advised = int(hours["advised"].sum())
    acted = int(hours["acted"].sum())
    changes = int(hours["changes"].sum())
    gain = _gain(hours[hours["changes"] > 0])
    return AlertFigures(
        hours=len(hours),
        no_recommendation=int((~hours["fresh"]).sum()),
        conflicts=int(hours["conflict"].sum()),
        recommendations=advised,
        per_bed_hour=advised / len(hours),
        doctors_per_bed_hour=acted / len(hours),
        times_doctors=advised / acted if acted else None,
        hours_advised=rate((hours["advised"] > 0).to_numpy(), everyone, patients),
        hours_acted=rate((hours["acted"] > 0).to_numpy(), everyone, patients),
        followed=_share(hours["followed"], hours["advised"], hours["patient"]),
        foreseen=_share(hours["foreseen"], hours["changes"], hours["patient"]),
        chance=number(hours["chance"].sum() / changes) if changes else None,
        plain_chance=number(hours["plain_chance"].sum() / changes) if changes else None,
        gain=gain,
        beats_chance=_is_clear(gain),
    )


def _share(hits: pd.Series, of: pd.Series, patient: pd.Series) -> Rate:
    """A rate over things of which an hour can hold several."""
    counts = of.to_numpy()
    place_in_hour = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    hit = place_in_hour < np.repeat(hits.to_numpy(), counts)
    patients = Patients(np.repeat(patient.to_numpy(), counts), len(hit))
    return rate(hit, np.ones(len(hit), bool), patients)


def _gain(hours: pd.DataFrame) -> Difference | None:
    """The share of changes foreseen less that by chance, with patients as the independent units."""
    patients = Patients(hours["patient"], len(hours))
    if patients.count < _FEWEST_PATIENTS:
        return None
    changes = hours["changes"].to_numpy()
    excess = (hours["foreseen"] - hours["chance"]).to_numpy()
    gain = excess.sum() / changes.sum()
    influence = (excess - gain * changes) / changes.sum()
    variance = patients.variance(influence) * patients.count / (patients.count - 1)
    return difference_of_shares(gain, variance, patients.count)


def _is_clear(gain: Difference | None) -> bool:
    if gain is None or gain.value is None or gain.p_value is None:
        return False
    return gain.value > 0 and gain.p_value < _LEVEL
