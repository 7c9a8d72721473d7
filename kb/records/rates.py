"""Rates in one unit for each drug, with the impossible ones set apart."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kb.records import units
from kb.records.dose_units import target_unit
from kb.records.model import Dropped
from kb.records.settings import DrugSettings, RecordSettings
from kb.records.terms import Choice, Interview, Term, typical_values
from kb.records.vocabulary import DRUGS, drug_label

IMPLAUSIBLE = " (implausible)"  # follows the unit of a rate that is too high to be true
_FAR = 20  # times the usual stay's rate
_ENOUGH_STAYS = 5
_USUAL_WEIGHT = 80  # kg, for a limit in a unit that is not the drug's usual one


def converted(entries: pd.DataFrame, weight_kg: pd.Series, settings: RecordSettings) -> pd.DataFrame:
    """Rates in their drug's unit. One that cannot be converted stays as charted, and is not `comparable`."""
    rate = entries["rate"].to_numpy(copy=True)
    unit = entries["unit"].to_numpy(dtype=object, copy=True)
    weight = weight_kg.reindex(entries["stay"]).to_numpy()
    comparable = np.zeros(len(entries), dtype=bool)
    for (drug, charted), rows in entries.groupby(["drug", "unit"]).indices.items():
        target = target_unit(drug, charted, settings)
        if conversion := units.conversion(charted, target):
            factor = conversion.factor * weight[rows] ** conversion.weight_power
            has_factor = ~np.isnan(factor)
            done = rows[has_factor]
            rate[done] *= factor[has_factor]
            unit[done] = target
            comparable[done] = True
    return entries.assign(rate=rate, unit=pd.array(unit, dtype="str"), comparable=comparable)


def _usual_highest(drug: str, unit: str) -> float | None:
    usual = DRUGS.get(drug, DrugSettings())
    conversion = units.conversion(usual.unit, unit)
    if not usual.highest or not conversion:
        return None
    return float(f"{usual.highest * conversion.factor * _USUAL_WEIGHT**conversion.weight_power:.3g}")


def _far_stays(term: Term, entries: pd.DataFrame, highest: float, unit: str) -> Term:
    """The term as an open question, if some stays are within the limit but far above the others."""
    by_stay = entries[entries["rate"] <= highest].groupby("stay")["rate"].median()
    usual = by_stay.median()
    far = by_stay[by_stay > _FAR * usual]
    if len(by_stay) < _ENOUGH_STAYS or far.empty:
        return term
    below_them = float(f"{_FAR / 2 * usual:.2g}")
    choices = (
        Choice(below_them, f"Yes. In {unit}, at most", "a higher rate is then not used", is_typed=True),
        Choice(highest, "No, they are right"),
    )
    text = (
        f"In {len(far):,} of {len(by_stay):,} stays, {term.written.lower()} runs at "
        f"{typical_values(far.to_numpy())} {unit}, and in the usual stay at {usual:.3g}. Are they wrong?"
    )
    return replace(term, text=text, choices=choices, known=None)


def _highest(drug: str, entries: pd.DataFrame, unit: str, interview: Interview) -> float:
    """The drug's highest plausible rate. A drug with no usual limit gets one that all its rates meet."""
    rates = entries["rate"].to_numpy()
    usual = _usual_highest(drug, unit) or float(f"{10 * rates.max():.2g}")
    term = Term(
        "highest",
        drug_label(drug),
        f"What is the highest plausible rate of {drug}?",
        ("drugs", drug, "highest"),
        (Choice(usual, f"In {unit}, at most", is_typed=True),),
        len(rates),
        f"{typical_values(rates)} {unit}",
        answered=interview.settings.drugs.get(drug, DrugSettings()).highest,
        known=usual,
    )
    if drug in DRUGS and interview.assumes_likely and not interview.is_database:
        term = _far_stays(term, entries, usual, unit)
    return float(interview.meaning(term) or usual)


def without_implausible(entries: pd.DataFrame, interview: Interview, dropped: Dropped) -> pd.DataFrame:
    """An impossible rate still shows that the drug runs. Its size is not `comparable`, to anything else."""
    running = entries.loc[
        entries["comparable"] & (entries["rate"] > 0), ["stay", "drug", "rate", "unit", "table"]
    ]
    too_high = []
    for drug, own in running.groupby("drug"):
        if drug in DRUGS or drug in interview.settings.drugs:
            unit = own["unit"].iloc[0]
            highest = _highest(drug, own, unit, interview)
            above = own["rate"].to_numpy() > highest
            dropped.note_rows(
                f"{drug}: implausible (above {highest:g} {unit}), so its size is not used", own, above
            )
            too_high += own.index[above].tolist()
    if too_high:
        entries.loc[too_high, "unit"] += IMPLAUSIBLE
        entries.loc[too_high, "comparable"] = False
    return entries
