"""Rates in one unit for each drug, with the impossible ones set apart."""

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


def _highest_term(drug: str, entries: pd.DataFrame, interview: Interview) -> Term:
    """The drug's highest plausible rate. It is open if a stay is within it, but far above the other stays."""
    unit = entries["unit"].iloc[0]
    highest = _usual_highest(drug, unit)
    if highest is None:
        highest = float(f"{10 * entries['rate'].max():.2g}")
    by_stay = entries[entries["rate"] <= highest].groupby("stay")["rate"].median()
    is_far = by_stay > _FAR * by_stay.median()
    is_open = len(by_stay) >= _ENOUGH_STAYS and is_far.any() and drug in DRUGS and not interview.is_database
    choices = [Choice(highest, f"At most so many {unit}", is_typed=True)]
    text = f"What is the highest plausible rate of {drug}?"
    if is_open:
        below_them = float(f"{_FAR / 2 * by_stay.median():.2g}")
        choices = [
            Choice(below_them, f"They are wrong: at most so many {unit}", "a higher rate is not used", True),
            Choice(highest, "They are right"),
        ]
        far_rates = typical_values(by_stay[is_far].to_numpy())
        text = (
            f"In {is_far.sum():,} of {len(by_stay):,} stays, {drug} runs at {far_rates} "
            f"{unit}, and in the usual stay at {by_stay.median():.3g}. Are those rates in another unit?"
        )
    return Term(
        "highest",
        drug_label(drug),
        text,
        ("drugs", drug, "highest"),
        tuple(choices),
        len(entries),
        f"{typical_values(entries['rate'].to_numpy())} {unit}",
        answered=interview.settings.drugs.get(drug, DrugSettings()).highest,
        known=None if is_open else highest,
    )


def without_implausible(entries: pd.DataFrame, interview: Interview, dropped: Dropped) -> pd.DataFrame:
    """An impossible rate still shows that the drug runs. Its size is not `comparable`, to anything else."""
    too_high = pd.Series(False, entries.index)
    for drug, own in entries[entries["comparable"] & (entries["rate"] > 0)].groupby("drug"):
        if drug not in DRUGS and drug not in interview.settings.drugs:
            continue
        unit = own["unit"].iloc[0]
        highest = float(
            interview.meaning(_highest_term(drug, own, interview)) or _usual_highest(drug, unit) or "inf"
        )
        above = own["rate"] > highest
        dropped.note_rows(
            f"{drug}: implausible (above {highest:g} {unit}), so its size is not used", own, above
        )
        too_high[own.index] = above
    return entries.assign(
        unit=entries["unit"].mask(too_high, entries["unit"] + IMPLAUSIBLE),
        comparable=entries["comparable"] & ~too_high,
    )
