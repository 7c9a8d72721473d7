"""Units of measurements: their spellings, and how one converts into another."""

import numpy as np

from kb.dictionary.units import conversion, spelling

CELSIUS = "°C"
FAHRENHEIT = "°F"
_SPELLINGS = {
    "mmHg": "torr mm[hg]",
    "cmH2O": "cmh20 cmws cm[h2o]",
    "kPa": "",
    "/min": "bpm 1/min min-1 beats/min beats/minute breaths/min insp/min perminute /minute",
    CELSIUS: "oc degc celsius cel",
    FAHRENHEIT: "degf fahrenheit [degf]",
    "%": "percent",
    "L/min": "lpm",
    "mmol/L": "",
    "µmol/L": "",
    "mEq/L": "",
    "mg/dL": "",
    "mg/L": "",
    "g/dL": "",
    "g/L": "",
    "dyn·s/cm⁵": "dynes*sec/cm5 dyn*s/cm5 dyns/cm5",
}
_USUAL = {
    spelling(written): usual for usual, others in _SPELLINGS.items() for written in (usual, *others.split())
}
_PRESSURES = ("mmHg", "cmH2O", "kPa")
_BY_MASS = ("mg/dL", "mg/L", "g/dL", "g/L")
_BY_MOLES = ("mmol/L", "µmol/L")
_FAMILIES = (_PRESSURES, (CELSIUS, FAHRENHEIT), _BY_MASS, _BY_MOLES)
# What one mmol/L is in units that depend on the substance.
_IN_ONE_MMOL: dict[str, dict[str, float]] = {
    "lactate": {"mg/dL": 9.008, "mEq/L": 1},
    "glucose": {"mg/dL": 18.016},
    "creatinine": {"mg/dL": 11.312},
    "potassium": {"mEq/L": 1},
    "sodium": {"mEq/L": 1},
}


def spelled(unit: str) -> str:
    """The usual spelling of a known unit, and any other as it is."""
    return _USUAL.get(spelling(unit), unit.strip())


def is_known(unit: str) -> bool:
    return spelling(unit) in _USUAL


def family(vital: str, unit: str) -> tuple[str, ...]:
    """The units of this measurement that convert into `unit`, itself included."""
    of_substance = (*_BY_MOLES, *_IN_ONE_MMOL.get(vital, {}))
    return next((units for units in (of_substance, *_FAMILIES) if unit in units), (unit,))


def converted(values: np.ndarray, vital: str, unit: str, target: str) -> np.ndarray:
    """Values in a unit of the target's family, in the target unit.

    >>> converted(np.array([98.6]), "temp", "°F", "°C").tolist()
    [37.0]
    """
    if unit == target:
        return values
    in_one_mmol = _IN_ONE_MMOL.get(vital, {})
    if not conversion(unit, target):
        values = values / in_one_mmol.get(unit, 1) * in_one_mmol.get(target, 1)
        unit, target = ("mmol/L" if one in in_one_mmol else one for one in (unit, target))
    found = conversion(unit, target)
    assert found is not None
    return (values * found.times + found.plus).round(6)
