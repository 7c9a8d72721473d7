"""Cells that can be read in two ways: their decimal mark, the order in their dates, and their century."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa

from kb.dictionary.dates import LATEST_YEAR, parse_dates
from kb.dictionary.distinct import Distinct, matches
from kb.dictionary.questions.wording import about
from kb.dictionary.variable import Variable
from kb.doubts import Answer, Question

DAY_FIRST = Answer("day first", {"date_order": "dmy"}, "03/04 is 3 April")
MONTH_FIRST = Answer("month first", {"date_order": "mdy"}, "03/04 is 4 March")
_SIGNS = {",": "comma", ".": "point"}


def spelling_question(example: str, variable: Variable, name: str) -> Question:
    example = example.strip()
    if variable.type == "date":
        text = f'In "{name}", "{example}" could have the day or the month first.'
        return Question("date_order", text, (DAY_FIRST, MONTH_FIRST), where="date_order").under(
            "variables", name
        )
    sign, other = ",." if "," in example else ".,"
    word = _SIGNS[sign]
    text = f'In "{name}", the {word} in "{example}" could be a decimal {word} or separate thousands.'
    answers = [
        Answer(f"a decimal {word}", {"decimal": sign}, f"1{sign}234 is a little over 1"),
        Answer("thousands", {"decimal": other}, f"1{sign}234 is over a thousand"),
    ]
    return Question("decimal", text, tuple(answers), where="decimal").under("variables", name)


def century_question(cells: pd.Series, variable: Variable, name: str) -> Question | None:
    """Asked when two-digit years lie in the future, or run on from 29 into 30 and so span a century."""
    if variable.latest_year or cells.dtype.kind == "M":
        return None
    column = Distinct.of(cells, variable)
    texts = column.texts.filter(column.measured)
    dates = parse_dates(texts, variable.date_order or None)
    short = dates.short_years & ~np.isnat(dates.values)
    if not short.any():
        return None
    moments = dates.values[short]
    years = np.unique(moments.astype("datetime64[Y]").astype(int) + 1970)
    today = date.today()
    # The years are taken to start after the longest stretch of a century in which there is none.
    gaps = np.diff(years, append=years[0] + 100)
    wraps = gaps.argmax() < len(years) - 1
    if not wraps and moments.max() <= np.datetime64(today):
        return None
    first_year = years[gaps.argmax() + 1] if wraps else years[0]
    latest = min(int(first_year) - 1, today.year)
    example = texts.filter(short)[int(moments.argmax())].as_py()
    text = f'In "{name}", the year of "{example}" has two digits. Is it {years[-1] - 100} or {years[-1]}?'
    answers = [
        Answer(
            f"{years[-1] - 100}: no date is later than the year",
            {"latest_year": latest},
            entry=("latest_year",),
        ),
        Answer(str(years[-1]), {"latest_year": LATEST_YEAR}, f"years run up to {LATEST_YEAR}"),
    ]
    if variable.date_order != "ymd":
        answers += _year_first(texts.filter(short), example)
    return about(name, "century", text, answers)


def _year_first(texts: pa.Array, example: str) -> list[Answer]:
    """In 20-07-29, what seems to be the year may be the day."""
    if np.isnat(parse_dates(texts, "ymd").values).any() or not matches(texts, r"\d\d\W\d.*").all():
        return []
    [day] = parse_dates(pa.array([example]), "ymd").values.astype("datetime64[D]")
    return [Answer("neither: the year comes first", {"date_order": "ymd"}, f"it is {day}")]
