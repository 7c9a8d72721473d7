"""The units and flags that follow a number in a cell, and how one unit converts to another."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from kb.dictionary.dates import MONTH_NUMBERS

if TYPE_CHECKING:
    import pint

# Only what clinicians write: among pint's own units, the flag H is a henry and the a of grade 4a a year.
_DEFINITIONS = """
    kilo- = 1e3 = k-; deci- = 1e-1 = d-; centi- = 1e-2 = c-; milli- = 1e-3 = m-
    micro- = 1e-6 = u- = mc-; nano- = 1e-9 = n-; pico- = 1e-12 = p-; femto- = 1e-15 = f-
    gram = [mass] = g = gm; pound = 453.59237 * gram = lb = lbs; ounce = pound / 16 = oz
    meter = [length] = m = metre; inch = 0.0254 * meter = in = inches; foot = 12 * inch = ft = feet
    liter = meter ** 3 / 1000 = l = litre; cc = liter / 1000
    second = [time] = s = sec; minute = 60 * second = min; hour = 60 * minute = h = hr = hrs
    day = 24 * hour = d; week = 7 * day = wk = wks; year = 365.25 * day = y = yr = yrs; month = year / 12 = mo
    mole = [substance] = mol; equivalent = [charge] = eq; unit = [activity] = u = iu; percent = [share]
    pascal = [pressure] = pa; mmhg = 133.322387 * pascal = torr; cmh2o = 98.0665 * pascal; bpm = 1 / minute
    kelvin = [temperature]; celsius = kelvin; offset: 273.15 = c = degc
    fahrenheit = 5 / 9 * kelvin; offset: 255.37222222222223 = f = degf
"""
_TERM = re.compile(r"(?:[x×*]?10[\^*e](?P<tens>\d\d?))?(?P<name>cmh2o|[a-z]*)\^?(?P<power>[23])?")
_MARK = r"HH?|LL?|[AN]|(?i:high|low|hi|lo|normal|abn(?:ormal)?|crit(?:ical)?)"
_FLAG = re.compile(rf"(?:^|\s+)(?:{_MARK})[*!]?$|\s*(?:[(\[](?:{_MARK})[)\]]|[*!↑↓]+)$")
_RATIO = re.compile(r"[^\s/]* ?(?:(?:/| per ) ?[\d.]* ?[^\W\d_][\w^]*)+(?: [A-Z][A-Z\d]{1,3})?|m?g ?%|[$€£‰]")


@dataclass(frozen=True)
class Conversion:
    times: float = 1
    plus: float = 0


def spelling(unit: str) -> str:
    """What `mm Hg` and `mmHg`, or `µg` and `ug`, have in common."""
    plain = "".join(unicodedata.normalize("NFKC", unit).casefold().replace(" per ", "/").split())
    return plain.replace("μ", "u").replace("°", "").removesuffix(".")


def without_flag(suffix: str) -> str:
    """A laboratory marks a value as high or low, as in `13.5 mg/L H`. The number says that already."""
    return _FLAG.sub("", suffix)


def is_unit(text: str) -> bool:
    """Whether this is surely a unit, and no word of a level such as `3 or more`."""
    return _RATIO.fullmatch(text) is not None or _quantity(text) is not None


def may_be_unit(text: str) -> bool:
    """Whether this is a unit if every number of a column has it, as in `12 cigarettes a day`."""
    first_word = re.match(r"[^\W\d_]+|%", text)
    return first_word is not None and first_word[0].lower() not in MONTH_NUMBERS


@lru_cache(maxsize=1024)
def conversion(unit: str, target: str) -> Conversion | None:
    """None where the two cannot be converted without knowing the substance, as mg/dL and µmol/L.

    >>> conversion("mg/dL", "mg/L")
    Conversion(times=10.0, plus=0.0)
    """
    if spelling(unit) == spelling(target):
        return Conversion()
    if not (unit and target):
        return None
    ours = _quantity(unit)
    theirs = _quantity(target)
    if ours is None or theirs is None or ours.dimensionality != theirs.dimensionality:
        return None
    zero, one = (
        _registry().convert(amount * ours.magnitude, ours.units, theirs.units) / theirs.magnitude
        for amount in (0.0, 1.0)
    )
    return Conversion(float(f"{one - zero:.13g}"), zero)


@cache
def _registry() -> "pint.UnitRegistry[float]":
    import pint

    registry: pint.UnitRegistry[float] = pint.UnitRegistry(None)
    for definition in re.split(r";(?! offset)|\n", _DEFINITIONS.strip()):
        registry.define(definition.strip())
    return registry


@lru_cache(maxsize=1024)
def _quantity(unit: str) -> "pint.facets.plain.PlainQuantity[float] | None":
    """The text is taken apart here, so that pint never evaluates what a cell holds."""
    terms = [_TERM.fullmatch(term) for term in spelling(unit).replace("%", "percent").split("/")]
    if not unit or not all(terms) or re.fullmatch("[a-cA-B]", unit):  # 4a and 4c are grades
        return None
    registry = _registry()
    size = 1.0
    units = registry.Unit("")
    for place, term in enumerate(filter(None, terms)):
        sign = -1 if place else 1
        size *= 10.0 ** (sign * int(term["tens"] or 0))
        if term["name"] and term["name"] not in ("cells", "beats", "breaths"):
            if not (found := registry.parse_unit_name(term["name"])):
                return None
            prefix, name, _ = min(found, key=lambda parsed: len(parsed[0]))
            if name in ("celsius", "fahrenheit") and (prefix or len(terms) > 1 or term["power"] or size != 1):
                return None
            units *= registry.Unit(prefix + name) ** (sign * int(term["power"] or 1))
    return None if units.dimensionless else registry.Quantity(size, units)
