"""What the unit of each dose means, and how much drug its millilitres hold."""

import numpy as np
import pandas as pd

from kb.records import drug_names, units
from kb.records.model import Dropped
from kb.records.settings import IGNORE, RecordSettings
from kb.records.terms import Choice, Interview, Term, typical_values
from kb.records.vocabulary import DRUGS
from kb.records.volumes import as_hourly_rates

_BY_MASS = ("mcg/kg/min", "mcg/min", "mg/h", "mcg/kg/h", "mcg/h", "mg/min", "mg/kg/h", "ng/kg/min")
_BY_ACTIVITY = ("units/min", "units/h", "milliunits/min", "milliunits/h", "milliunits/kg/min", "megaunits/h")
_LABELS = {
    "megaunits/h": "million units/h",
    units.VOLUME_RATE: "mL/h",
    units.VOLUME_GIVEN: "mL given since the last entry",
    "ml": "mL in a single dose",
}
_ONLY_DIRECTION = "a rise is told from a fall, but the dose itself is not used"


def target_unit(drug: str, charted: str, settings: RecordSettings) -> str:
    """The unit to which a drug's rates are converted."""
    own = settings.drugs[drug].unit if drug in settings.drugs else ""
    if own:
        return units.spelled(own)
    return DRUGS[drug].unit if drug in DRUGS else units.usual_target(charted)


def _is_studied(drug: str, interview: Interview) -> bool:
    """Whether the drug's dose can enter a result, so that a doubt about it is worth a question."""
    return not interview.is_database and (drug in DRUGS or drug in interview.settings.drugs)


def _unit_choices(drug: str, target: str) -> tuple[Choice, ...]:
    offered: tuple[str, ...] = (*_BY_MASS, *_BY_ACTIVITY)
    if drug in DRUGS:
        offered = _BY_ACTIVITY if "units" in target else _BY_MASS
    offered = (target, *offered, units.VOLUME_RATE, units.VOLUME_GIVEN, "ml")
    return (
        *(Choice(unit, _LABELS.get(unit, unit)) for unit in dict.fromkeys(offered)),
        Choice(units.UNKNOWN, "Not known", _ONLY_DIRECTION),
        Choice(IGNORE, "Leave these rows out"),
    )


def _likely_unit(drug: str, rates: np.ndarray) -> str | None:
    """A usual drug's own unit, if the rates are of the size that is given in it."""
    highest = DRUGS[drug].highest if drug in DRUGS else None
    fits = highest and highest / 300 <= np.median(rates) <= highest / 4
    return DRUGS[drug].unit if fits else None


def _unit_term(
    name: str, drug: str, written: str, rates: np.ndarray, stated: str, interview: Interview
) -> Term:
    """`stated` is the unit that the study gives for a table with no column of units."""
    answers = drug_names.answers_for(name, interview.settings)
    typical = typical_values(rates)
    unit = units.spelled(written or stated)
    if written:
        text = f'What does the unit "{written}" of "{name}" mean?'
        path: tuple[str, ...] = ("products", name, "units", written)
        answer = answers.units.get(written)
    else:
        text = f'In which unit is "{name}" given where the table has none?'
        path = ("products", name, "unit")
        answer = answers.unit
    # A volume in a column of rates may be a push, or what the pump has delivered.
    is_clear = bool(written or stated) and units.is_understood(unit) and unit != "ml"
    return Term(
        "dose_unit",
        f"{name}: {written or 'no unit'}",
        text,
        path,
        _unit_choices(drug, target_unit(drug, unit, interview.settings)),
        len(rates),
        typical,
        answered=units.spelled(answer) if answer else None,
        known=unit if is_clear or not _is_studied(drug, interview) else None,
        likely=None if written else _likely_unit(drug, rates),
    )


def with_units(
    rows: pd.DataFrame, interview: Interview, dropped: Dropped, *, has_unit_column: bool
) -> pd.DataFrame:
    """The rows with each `unit` in its usual spelling, as it is known or answered."""
    drugs = interview.settings.drugs
    rates = rows["rate"].to_numpy()
    meanings = np.full(len(rows), "", dtype=object)
    for (name, drug, written), places in rows.groupby(["name", "drug", "unit"], sort=False).indices.items():
        meanings[places] = units.spelled(written)
        running = places[rates[places] > 0]
        if len(running):
            stated = drugs[drug].unit if drug in drugs and not has_unit_column else ""
            term = _unit_term(name, drug, written, rates[running], stated, interview)
            meanings[running] = interview.meaning(term) or units.spelled(written)
    rows = rows.assign(unit=pd.array(meanings, dtype="str"))
    dropped.note_rows("in a unit that is left out", rows, rows["unit"] == IGNORE)
    return as_hourly_rates(rows[rows["unit"] != IGNORE], dropped)


def _strength_term(name: str, drug: str, written: str, rates: np.ndarray, interview: Interview) -> Term:
    answers = drug_names.answers_for(name, interview.settings)
    if written:
        text = f'What is the concentration "{written}" of "{name}"?'
        path: tuple[str, ...] = ("products", name, "concentrations", written)
        answer = answers.concentrations.get(written)
    else:
        text = f'"{name}" is given in mL/h. How much drug does its syringe hold?'
        path = ("products", name, "concentration")
        answer = answers.concentration
    stated = written or drug_names.split_unit(name).name
    known = stated if units.strength(stated) else None
    if not known and not _is_studied(drug, interview):
        known = units.UNKNOWN
    example = "20 units/50 mL" if "units" in target_unit(drug, "", interview.settings) else "4 mg/50 mL"
    return Term(
        "dose_unit",
        f"{name}: the concentration {written}".strip(),
        text,
        path,
        (
            Choice(example, "This concentration", is_typed=True),
            Choice(units.UNKNOWN, "Not known, but always the same", _ONLY_DIRECTION),
        ),
        len(rates),
        f"{typical_values(rates)} mL/h",
        answered=answer or None,
        known=known,
    )


def with_strengths(rows: pd.DataFrame, interview: Interview) -> pd.DataFrame:
    """The rows with their `product`, and with mL/h as an amount of drug wherever the strength is settled."""
    rates = rows["rate"].to_numpy(copy=True)
    unit = rows["unit"].to_numpy(dtype=object, copy=True)
    product = np.full(len(rows), "", dtype=object)
    has_strength = np.zeros(len(rows), bool)
    for (name, drug, written), places in rows.groupby(
        ["name", "drug", "concentration"], sort=False
    ).indices.items():
        bare = drug_names.split_unit(name).name
        strength = units.strength(written or bare)
        pumped = places[(unit[places] == units.VOLUME_RATE) & (rates[places] > 0)]
        if len(pumped):
            meaning = interview.meaning(_strength_term(name, drug, written, rates[pumped], interview))
            if strength := units.strength(meaning or ""):
                rates[pumped] *= strength.rate
                unit[pumped] = strength.unit
        product[places] = f"{bare.casefold()} {(strength or written) if written else ''}"
        has_strength[places] = strength is not None
    return rows.assign(rate=rates, unit=unit, product=product, has_strength=has_strength)
