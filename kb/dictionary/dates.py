"""Dates and times in their common spellings. A time with an offset becomes UTC."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kb.dictionary.distinct import matches
from kb.dictionary.variable import Order

_MONTHS = (
    "jan january januar janvier ene enero",
    "feb february februar février febrero",
    "mar march mär märz mrz mars marzo",
    "apr april avril abr abril",
    "may mai mayo",
    "jun june juni juin junio",
    "jul july juli juillet julio",
    "aug august août ago agosto",
    "sep sept september septembre septiembre",
    "oct october okt oktober octobre octubre",
    "nov november novembre noviembre",
    "dec december dez dezember décembre dic diciembre",
)
MONTH_NUMBERS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
_MONTH = "|".join(MONTH_NUMBERS)
_ORDINAL = "(?:st|nd|rd|th)?"
_PARTS = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
    rf"(?P<a>\d{{1,4}}|{_MONTH}){_ORDINAL}(?:[-/.] ?| )"
    rf"(?P<b>\d\d?|{_MONTH}){_ORDINAL}(?:[-/.,] ?| )(?P<c>\d{{1,4}})"
    r"(?:(?:t|,? +|:)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt|(?P<sign>[-+])(?P<ahead>[01]\d):?(?P<ahead_minutes>[0-5]\d)?)?)?$"
)
DAY_NUMBER = r"[1-6]\d{4}(?:[.,]\d+)?"  # what Excel shows of a date that has lost its format
_EXCEL_DAY_ZERO = np.datetime64("1899-12-30", "us")
LATEST_YEAR = 2029  # as in Excel: 29 is 2029, and 30 is 1930
NOT_A_DATE = np.datetime64("NaT", "us")


@dataclass(frozen=True)
class Dates:
    values: np.ndarray  # NaT where the text is no date
    ambiguous: np.ndarray  # "03/04/2020" with nothing to tell its meaning; NaT too
    order: Order | None  # set when the texts need one and show it
    short_years: np.ndarray  # the texts whose year has two digits


def parse_dates(
    texts: pa.Array,
    order: Order | None = None,
    *,
    latest_year: int | None = None,
    expect_year_first: bool = False,
) -> Dates:
    """Written dates and Excel's day numbers. `03/04/2020` needs `order`, or others that all show the same."""
    none = np.zeros(len(texts), dtype=bool)
    with suppress(pa.ArrowInvalid):
        texts[:100].cast(pa.timestamp("us"))  # a failing cast is slow, so let it fail on a few texts
        return Dates(np.array(texts.cast(pa.timestamp("us"))), none, order, none)
    parts = _split(texts)
    first, second, third = (_numbers(parts[name]) for name in "abc")
    month_first = matches(parts["a"], _MONTH)
    month_second = matches(parts["b"], _MONTH)
    year_first = matches(parts["a"], r"\d{4}")
    has_year = year_first | matches(parts["c"], r"\d\d|\d{4}")
    time = _time_of_day(parts)
    latest = latest_year or LATEST_YEAR
    readings: dict[Order, np.ndarray] = {
        "dmy": _dates(third, second, first, latest) + time,
        "mdy": _dates(third, first, second, latest) + time,
        "ymd": _dates(first, second, third, latest) + time,
    }
    ambiguous = none
    if order is None:
        needs_order = has_year & ~(year_first | month_first | month_second)
        order, ordered, ambiguous = _in_the_order_shown(readings, needs_order, expect_year_first)
    else:
        ordered = readings[order]
    values = np.select(
        [year_first, ~has_year, month_first, month_second],
        [readings["ymd"], NOT_A_DATE, readings["mdy"], readings["dmy"]],
        ordered,
    )
    day_numbers = matches(texts, DAY_NUMBER)
    values[day_numbers] = _from_day_numbers(texts.filter(day_numbers))
    return Dates(values, ambiguous, order, ~year_first & matches(parts["c"], r"\d\d"))


def _from_day_numbers(texts: pa.Array) -> np.ndarray:
    days = pc.replace_substring(texts, ",", ".").cast(pa.float64()).to_numpy()
    return _EXCEL_DAY_ZERO + np.round(days * 86_400).astype("timedelta64[s]")


def _split(texts: pa.Array) -> dict[str, pa.Array]:
    texts = pc.replace_substring_regex(pc.utf8_lower(texts), r"[\s\x{a0}\x{202f}]+", " ")
    texts = pc.replace_substring_regex(texts, r"^(\d\d?)([a-z]{3})(\d)", r"\1 \2 \3")  # 03APR2020
    texts = pc.replace_substring_regex(texts, r"^((?:19|20|21)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3")
    found = pc.extract_regex(texts, _PARTS)
    return dict(zip(found.type.names, (part.fill_null("") for part in found.flatten()), strict=True))


def _numbers(part: pa.Array) -> np.ndarray:
    encoded = part.dictionary_encode()
    numbers = [float(MONTH_NUMBERS.get(text, text or 0)) for text in encoded.dictionary.to_pylist()]
    return np.array(numbers)[encoded.indices.to_numpy()]


def _dates(year: np.ndarray, month: np.ndarray, day: np.ndarray, latest_year: int) -> np.ndarray:
    year = np.where(year < 100, latest_year - (latest_year - year) % 100, year)
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype(np.int64)
    real = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(real, days, NOT_A_DATE)


def _time_of_day(parts: dict[str, pa.Array]) -> np.ndarray:
    hour, minute, second = (_numbers(parts[name]) for name in ("hour", "minute", "second"))
    real = (hour * 60 + minute <= 24 * 60) & (minute < 60) & (second < 61)
    hour = np.where(matches(parts["half"], "[ap]m") & (hour == 12), 0, hour)
    hour += 12 * (matches(parts["half"], "pm") & (hour < 12))
    ahead = _numbers(parts["ahead"]) * 60 + _numbers(parts["ahead_minutes"])
    minutes = hour * 60 + minute - np.where(matches(parts["sign"], "-"), -ahead, ahead)
    time = np.round((minutes * 60 + second) * 1e6).astype(np.int64).astype("timedelta64[us]")
    return np.where(real, time, np.timedelta64("NaT", "us"))


def _in_the_order_shown(
    readings: dict[Order, np.ndarray], needs_order: np.ndarray, expect_year_first: bool
) -> tuple[Order | None, np.ndarray, np.ndarray]:
    """The one order that reads every text, the dates, and the texts on which the possible orders differ."""
    readable = {order: ~np.isnat(dates) & needs_order for order, dates in readings.items()}
    counts = {order: mask.sum() for order, mask in readable.items()}
    if not expect_year_first and counts["ymd"] <= max(counts["dmy"], counts["mdy"]):
        del readable["ymd"]
    by_any = np.any(list(readable.values()), axis=0)
    # An order is ruled out by a text that only another can read. In a column of mixed orders none is.
    possible = [order for order, mask in readable.items() if (mask == by_any).all()] or list(readable)
    values = readings[possible[0]]
    ambiguous = np.zeros_like(needs_order)
    for order in possible[1:]:
        ambiguous |= readable[order] & ~np.isnat(values) & (values != readings[order])
        values = np.where(np.isnat(values), readings[order], values)
    shown = possible[0] if len(possible) == 1 else None
    return shown, np.where(ambiguous, NOT_A_DATE, values), ambiguous
