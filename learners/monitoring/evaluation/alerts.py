"""How often the bedside would speak on held-out stays, and how often a doctor then did the same."""

import numpy as np
import pandas as pd

from learners.definition.monitoring import WAYS
from learners.metrics.estimates import Report, difference_of_shares, number
from learners.metrics.patients import Patients
from learners.metrics.rates import rate

_FEWEST_PATIENTS = 5
_LEVEL = 0.05


def bedside_figures(looks: pd.DataFrame) -> Report | None:
    """For all learned drugs together and for each; None when there is no hour to judge."""
    if looks.empty:
        return None
    rows = looks.assign(sign=looks["sign"].mask(looks["conflict"], 0), fresh=looks["answer"] != "none")
    rows = rows.assign(
        changes=rows["coming_up"] + rows["coming_down"], foreseen=0, chance=0.0, plain_chance=0.0
    )
    for way, to in WAYS.items():
        advised, coming = rows["sign"] == to, rows[f"coming_{way}"]
        rows["foreseen"] += advised * coming
        # Chance gives the same advice as often, at random among the hours that the drug is running, or off.
        for name, alike in (("chance", ["drug", "fresh", "running"]), ("plain_chance", ["drug"])):
            rows[name] += advised.groupby([rows[key] for key in alike]).transform("mean") * coming
    rows = rows.assign(advised=(rows["sign"] != 0).astype(int), acted=(rows["changes"] > 0).astype(int))
    rows["followed"] = (rows["foreseen"] > 0).astype(int)
    summed = ["advised", "acted", "followed", "changes", "foreseen", "chance", "plain_chance", "conflict"]
    hours = rows.groupby("moment").agg(dict.fromkeys(summed, "sum") | {"patient": "first", "fresh": "any"})
    return _figures(hours) | {"by_drug": {drug: _figures(own) for drug, own in rows.groupby("drug")}}


def _figures(hours: pd.DataFrame) -> Report:
    patients, everyone = Patients(hours["patient"], len(hours)), np.ones(len(hours), bool)
    advised, acted, changes = (int(hours[key].sum()) for key in ("advised", "acted", "changes"))
    gain = _gain(hours[hours["changes"] > 0])
    return {
        "hours": len(hours),
        "no_recommendation": int((~hours["fresh"]).sum()),
        "conflicts": int(hours["conflict"].sum()),
        "recommendations": advised,
        "per_bed_hour": advised / len(hours),
        "doctors_per_bed_hour": acted / len(hours),
        "times_doctors": advised / acted if acted else None,
        "hours_advised": rate((hours["advised"] > 0).to_numpy(), everyone, patients).to_data(),
        "hours_acted": rate((hours["acted"] > 0).to_numpy(), everyone, patients).to_data(),
        "followed": _share(hours["followed"], hours["advised"], hours["patient"]),
        "foreseen": _share(hours["foreseen"], hours["changes"], hours["patient"]),
        "chance": number(hours["chance"].sum() / changes) if changes else None,
        "plain_chance": number(hours["plain_chance"].sum() / changes) if changes else None,
        "gain": gain,
        "beats_chance": bool(
            gain and gain["p_value"] is not None and gain["p_value"] < _LEVEL and gain["value"] > 0
        ),
    }


def _share(hits: pd.Series, of: pd.Series, patient: pd.Series) -> Report:
    """A rate over things of which an hour can hold several."""
    counts = of.to_numpy()
    place = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    hit = place < np.repeat(hits.to_numpy(), counts)
    return rate(
        hit, np.ones(len(hit), bool), Patients(np.repeat(patient.to_numpy(), counts), len(hit))
    ).to_data()


def _gain(hours: pd.DataFrame) -> Report | None:
    """The share of changes foreseen less that by chance, with patients as the independent units."""
    patients, changes = Patients(hours["patient"], len(hours)), hours["changes"].to_numpy()
    if patients.count < _FEWEST_PATIENTS:
        return None
    excess = (hours["foreseen"] - hours["chance"]).to_numpy()
    gain = excess.sum() / changes.sum()
    variance = (
        patients.variance((excess - gain * changes) / changes.sum()) * patients.count / (patients.count - 1)
    )
    return difference_of_shares(gain, variance, patients.count).to_data()
