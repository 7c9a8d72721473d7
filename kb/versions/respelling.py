"""A number or date from one export, written so that it means the same in any other."""

import re
from decimal import Decimal

import pandas as pd
import pyarrow as pa

from kb.dictionary.dates import parse_dates
from kb.dictionary.numbers import NUMBER, parse_numbers
from kb.dictionary.variable import Mark, Variable

SPELLING = {"type", "decimal", "date_order", "latest_year"}  # what respelling needs of a variable

_MEASUREMENT = re.compile(rf"([<>≤≥=$€£\s]*)({NUMBER})(\s*[^\d\s.,:/'’+-].*|\s*)")


def respelt(text: str, written_as: Variable, mark: Mark | None = ".") -> str:
    """With `mark` as its decimal mark. None is for a column whose mark is in doubt, and must stay so.

    >>> respelt("1,125 mg/dl", Variable(type="number", decimal=","))
    '1.1250 mg/dl'
    >>> respelt("03/04/2024", Variable(type="date", date_order="dmy"))
    '2024-04-03'
    """
    if written_as.type == "date":
        return _year_first(text, written_as)
    found = _MEASUREMENT.fullmatch(text)
    if written_as.type != "number" or not found or not re.search("[.,]", found[2]):
        return text
    [value] = parse_numbers(pa.array([found[2]]), written_as.decimal).values
    return text if pd.isna(value) else f"{found[1]}{_certain(value, mark)}{found[3]}"


def _certain(value: float, mark: Mark | None) -> str:
    digits = f"{Decimal(str(value)).normalize():f}"
    whole, _, fraction = digits.partition(".")
    if not fraction:
        return whole
    if mark is None:
        return f"{int(whole + fraction)}e-{len(fraction)}"
    could_be_thousands = re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", digits)
    return f"{whole}{mark}{fraction}{'0' if could_be_thousands else ''}"


def _year_first(text: str, written_as: Variable) -> str:
    dates = parse_dates(pa.array([text.strip()]), written_as.date_order, latest_year=written_as.latest_year)
    if pd.isna(dates.values[0]) or re.match(r"\s*\d{4}", text):
        return text
    moment = pd.Timestamp(dates.values[0])
    return moment.isoformat(" ") if ":" in text else moment.date().isoformat()
