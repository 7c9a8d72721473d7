"""Units of doses: their spellings, their conversion, and the strength of a syringe."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from kb.records.vocabulary import BY_WEIGHT, plain

if TYPE_CHECKING:
    import pint

UNKNOWN = "unknown"
VOLUME_RATE = "ml/h"
VOLUME_GIVEN = "ml since the last entry"
KILOGRAMS = {"kg": 1, "lb lbs pounds": 0.45359237, "g grams": 0.001}
YEARS = {"months": 1 / 12, "weeks": 7 / 365.25, "days": 1 / 365.25}
CENTIMETRES = {"cm": 1, "in inch inches": 2.54, "m": 100}
MINUTES = {"h hr hrs hour hours": 60, "days": 1440, "s sec secs seconds": 1 / 60}
_SPELLINGS = {
    "ng": "nanog nanogram nanograms",
    "mcg": "ug μg mcgs microg microgram micrograms microgramme microgrammes mikrogramm",
    "mg": "milligram milligrams",
    "g": "gram grams gm",
    "units": "unit u iu ie",
    "milliunits": "milliunit milli-units",
    "ml": "mls cc",
    "min": "mins minute minutes",
    "h": "hr hrs hour hours std stunde",
    "kg": "kgkg",
    "day": "d 24h",
}
_USUAL = {spelling: usual for usual, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_MILLIUNITS = re.compile(r"\bmI?U\b")  # in any other case, it may as well be a million units
_INVERSE = re.compile(r"[ .·*]+([a-z]+)(?:\^?[-−]1|⁻¹)")
# Kilograms in a dose are always the patient's, so they get a dimension of their own.
_DEFINITIONS = (
    "mcg = [drug]; ng = mcg / 1000; mg = 1000 * mcg; g = 1000 * mg; units = [activity]; "
    "milliunits = units / 1000; megaunits = 1e6 * units; mmol = [moles]; kg = [body]; "
    "min = [time]; h = 60 * min; day = 24 * h"
)
_RATE = re.compile(r"(ng|mcg|mg|g|units|milliunits|megaunits|mmol)(/kg)?/(min|h|day)")
_NUMBER = r"(?<![\d.,])(\d+(?:[.,]\d+)*)"
_AMOUNT = re.compile(rf"{_NUMBER} ?([^\W\d]+)")
_VOLUME = re.compile(rf"(?:{_NUMBER} ?|/ ?)ml\b", re.IGNORECASE)
_UNCLEAR = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,'’\s]\d{3}|\d[.,]\d+[.,]\d|kg", re.IGNORECASE)


@lru_cache(maxsize=4096)
def spelled(unit: str) -> str:
    """The usual spelling of a unit.

    >>> spelled("µg / hr / kg"), spelled("microg.kg-1.min-1"), spelled("mU/h"), spelled("MU/h")
    ('mcg/kg/h', 'mcg/kg/min', 'milliunits/h', 'mu/h')
    """
    text = _INVERSE.sub(r"/\1", _MILLIUNITS.sub("milliunits", unit).casefold())
    parts = [part.strip() for part in re.split(r"/|\bper\b", text)]
    parts = [_USUAL.get(part, part) for part in parts]
    if parts[2:] == ["kg"]:
        parts = [parts[0], "kg", parts[1]]
    return "/".join(parts) or UNKNOWN


def in_name(header: object, factors: Mapping[str, float]) -> float | None:
    """The factor of the unit in a name such as "Weight (lb)", "time_h" or "hours since admission"."""
    words = plain(header).split("_")
    said = set()
    if len(words) <= 2 or str(header).rstrip().endswith((")", "]")):
        said.add(words[-1])
    if len(words[0]) > 3:
        said.add(words[0])
    return next((factor for spellings, factor in factors.items() if said & set(spellings.split())), None)


def is_dose_rate(unit: str) -> bool:
    """Whether the unit gives an amount of drug in a time; ml/h does not."""
    return _RATE.fullmatch(unit) is not None


def is_amount(unit: str) -> bool:
    """Whether the unit has no time in it, as that of a push has not."""
    return unit == "ml" or is_dose_rate(f"{unit}/h")


def is_understood(unit: str) -> bool:
    return is_dose_rate(unit) or is_amount(unit) or unit in (VOLUME_RATE, VOLUME_GIVEN, UNKNOWN)


def usual_target(unit: str) -> str:
    """The unit for a drug that has none set."""
    if "units" in unit:
        return "units/min"
    return "mmol/h" if unit.startswith("mmol") else BY_WEIGHT


class Strength(NamedTuple):
    """What one ml/h of a syringe delivers."""

    rate: float
    unit: str


def strength(text: str) -> Strength | None:
    """The strength in a text that has just one amount and one volume.

    There is none with several, as of an ampoule and its dilution, with a number such as 1.000, or with an
    amount by weight.

    >>> strength("Noradrenalin 5 mg/50 ml")
    Strength(rate=0.1, unit='mg/h')
    """
    amounts = [(size, spelled(f"{unit}/h")) for size, unit in _AMOUNT.findall(text)]
    amounts = [(size, unit) for size, unit in amounts if is_dose_rate(unit)]
    volumes = _VOLUME.findall(text)
    if len(amounts) != 1 or len(volumes) != 1 or _UNCLEAR.search(text):
        return None
    size, unit = amounts[0]
    amount = float(size.replace(",", "."))
    volume = float((volumes[0] or "1").replace(",", "."))
    return Strength(amount / volume, unit) if amount and volume else None


@cache
def _registry() -> "pint.UnitRegistry[float]":
    import pint

    registry: pint.UnitRegistry[float] = pint.UnitRegistry(None)  # its own units take half a second to load
    for definition in _DEFINITIONS.split("; "):
        registry.define(definition)
    return registry


class Conversion(NamedTuple):
    factor: float
    weight_power: int  # 1 multiplies by the body weight, and -1 divides by it


@lru_cache(maxsize=1024)
def conversion(unit: str, target: str) -> Conversion | None:
    """What takes a rate to the target unit, if anything does."""
    if not (is_dose_rate(unit) and is_dose_rate(target)):
        return None
    if unit == target:
        return Conversion(1.0, 0)
    weight_power = ("/kg" in unit) - ("/kg" in target)
    one = _registry().Quantity(1.0, unit.replace("/kg", ""))
    goal = target.replace("/kg", "")
    if not one.is_compatible_with(goal):
        return None
    return Conversion(float(one.to(goal).magnitude), weight_power)
