"""A column of numbers that may carry units and flags, read in the variable's own unit."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kb.dictionary import units
from kb.dictionary.distinct import Distinct, flags, matches
from kb.dictionary.numbers import NUMBER, Numbers, parse_numbers
from kb.dictionary.units import Conversion
from kb.dictionary.variable import Variable
from kb.errors import Refusal

_GAP = r"[\s\x{a0}\x{202f}]"
_SUFFIX = r"[^\d.,\s\x{a0}\x{202f}].{0,39}|10[\^*]\d.{0,20}"
_WITH_SUFFIX = rf"^(?:[HL*↑↓] )?(?:(?P<sign>[$€£]) ?)?(?P<number>{NUMBER}){_GAP}*(?P<suffix>{_SUFFIX})?$"
_DURATION = r"\d+:[0-5]\d:[0-5]\d(?:\.\d+)?"
_FEET_AND_INCHES = r"""\d ?(?:'|’|ft|feet) ?\d\d?(?:\.\d+)? ?(?:"|”|''|in|inches)?"""
WEEKS_AND_DAYS = r"[1-4]\d ?\+ ?[0-6]"
_MOST_SUFFIXES = 200  # with more, the column is text that happens to start with digits


@dataclass(frozen=True)
class Measurements:
    """Texts taken apart into a number and what follows it."""

    numbers: pa.Array  # null where the text starts with none
    suffixes: list[str]  # the distinct ones; "" for a bare number
    places: np.ndarray  # by text: its suffix's place among those, or -1

    @classmethod
    def of(cls, column: Distinct) -> "Measurements":
        texts = pc.if_else(column.measured, column.texts, None)
        bare = matches(texts, NUMBER)
        numbers = pc.if_else(bare, texts, None)
        places = np.where(bare, 0, -1)
        longer = ~bare & flags(pc.match_substring_regex(texts, r"^(?:[HL*↑↓] )?[-+−–$€£.,]? ?\d"))
        if not longer.any():
            return cls(numbers, [""], places)
        found = pc.extract_regex(_in_weeks(_in_inches(_in_hours(texts.filter(longer)))), _WITH_SUFFIX)
        sign, number, suffix = found.flatten()
        encoded = pc.if_else(pc.equal(sign, ""), suffix, sign).dictionary_encode()
        if len(encoded.dictionary) > _MOST_SUFFIXES:
            return cls(numbers, [""], places)
        places[longer] = encoded.indices.fill_null(-2).to_numpy() + 1
        numbers = pc.replace_with_mask(numbers, longer, number.cast(numbers.type))
        return cls(numbers, ["", *encoded.dictionary.to_pylist()], places)

    def where(self, test: Callable[[str], bool]) -> np.ndarray:
        """The texts whose suffix passes the test."""
        return np.array([*map(test, self.suffixes), False])[self.places]

    def unit_of(self, suffix: str) -> str:
        """Without a flag. A lone L is litres beside millilitres, or where every number has it."""
        if (unit := units.without_flag(suffix)) or suffix not in ("L", "H"):
            return unit
        others = [other for other in self.suffixes if units.without_flag(other)]
        is_everywhere = len(self.suffixes) == 2 and not (self.places == 0).any()
        return suffix if is_everywhere or any(units.conversion(suffix, other) for other in others) else ""

    def cases_by_unit(self, counts: np.ndarray) -> Counter[str]:
        """`counts` holds each text's cases. Spellings of one unit count under the commonest."""
        cases = np.bincount(self.places + 1, counts, len(self.suffixes) + 1)[1:].astype(int).tolist()
        spelt: dict[str, str] = {}
        found: Counter[str] = Counter()
        for count, suffix in sorted(zip(cases, self.suffixes, strict=True), reverse=True):
            unit = self.unit_of(suffix)
            found[spelt.setdefault(units.spelling(unit), unit)] += count
        return +found


def _in_hours(texts: pa.Array) -> pa.Array:
    """A duration such as 30:00:00 is a number with a unit."""
    is_duration = matches(texts, _DURATION)
    if not is_duration.any():
        return texts
    parts = pc.split_pattern(texts.filter(is_duration), ":").flatten().cast(pa.float64()).to_numpy()
    hours = parts.reshape(-1, 3) @ [1, 1 / 60, 1 / 3600]
    return pc.replace_with_mask(texts, is_duration, pa.array([f"{one:.9f} h" for one in hours], texts.type))


def _in_inches(texts: pa.Array) -> pa.Array:
    """So is a height such as 5 ft 10 in."""
    is_height = matches(texts, _FEET_AND_INCHES)
    parts = (re.findall(r"[\d.]+", text) for text in texts.filter(is_height).to_pylist())
    heights = [f"{12 * int(feet) + float(inches):g} in" for feet, inches in parts]
    return pc.replace_with_mask(texts, is_height, pa.array(heights, texts.type))


def _in_weeks(texts: pa.Array) -> pa.Array:
    """And so is a gestational age such as 38+4."""
    is_age = matches(texts, WEEKS_AND_DAYS)
    parts = (text.split("+") for text in texts.filter(is_age).to_pylist())
    ages = [f"{int(weeks) + int(days) / 7:.9f} weeks" for weeks, days in parts]
    return pc.replace_with_mask(texts, is_age, pa.array(ages, texts.type))


def column_numbers(
    column: Distinct, found: Measurements, variable: Variable, *, expect_commas: bool = False
) -> Numbers:
    """Each distinct text's value. It is NaN where the text's unit cannot be converted."""
    conversions = [_conversion(suffix, variable) for suffix in found.suffixes]
    times = np.array([*(one.times if one else np.nan for one in conversions), np.nan])[found.places]
    plus = np.array([*(one.plus if one else 0 for one in conversions), 0])[found.places]
    known = ~np.isnan(times)
    own = pc.if_else(known & ~column.settled, found.numbers, None)
    numbers = parse_numbers(own, variable.decimal, expect_commas=expect_commas)
    values = numbers.values
    if (settled := known & column.settled).any():
        # A replacement may be typed with either decimal mark, and says nothing about the file's.
        typed = found.numbers.filter(settled)
        with_comma = flags(pc.match_substring(typed, ","))
        in_files_way = parse_numbers(typed, numbers.decimal).values
        values[settled] = np.where(with_comma, in_files_way, parse_numbers(typed, ".").values)
    converted = known & ((times != 1) | (plus != 0))
    values[converted] = _rounded(values[converted] * times[converted] + plus[converted])
    return numbers


def _conversion(suffix: str, variable: Variable) -> Conversion | None:
    if not suffix:
        return Conversion()
    for unit, factor in variable.factors.items():
        if units.spelling(unit) == units.spelling(suffix):
            return Conversion(factor)
    if found := units.conversion(suffix, variable.unit):
        return found
    unflagged = units.without_flag(suffix)
    return _conversion(unflagged, variable) if unflagged != suffix else None


def in_one_unit(values: np.ndarray, variable: Variable, name: str) -> np.ndarray:
    """With the numbers that are in the variable's `other_unit` converted."""
    if (other := variable.other_unit) is None:
        return values
    change = Conversion(other.times) if other.times else units.conversion(other.unit, variable.unit)
    if change is None:
        raise Refusal(
            f'"{other.unit}" cannot be converted to the unit of "{name}".',
            "Give the factor as `times`.",
            where=f"variables.{name}.other_unit",
        )
    beyond = np.zeros(len(values), dtype=bool)
    if other.above is not None:
        beyond |= values > other.above
    if other.below is not None:
        beyond |= values < other.below
    return np.where(beyond, _rounded(values * change.times + change.plus), values)


def _rounded(values: np.ndarray) -> np.ndarray:
    """Without the noise of binary fractions, so that 100.4 °F meets a threshold of 38 °C."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** (10 - np.floor(np.log10(np.abs(values))))
        return np.where(np.isfinite(scale) & (scale >= 1), np.rint(values * scale) / scale, values)
