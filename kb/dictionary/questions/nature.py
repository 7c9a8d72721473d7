"""What sort of thing a column holds, where its cells could be two: a list, a pair, or codes."""

import re
from collections import Counter
from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from kb.dictionary.compound import PAIR, choices_in, pair_numbers
from kb.dictionary.dates import DAY_NUMBER, parse_dates
from kb.dictionary.distinct import Distinct, matches
from kb.dictionary.levels import fold, natural_order
from kb.dictionary.measurements import WEEKS_AND_DAYS
from kb.dictionary.questions.wording import CATEGORY, about, quoted
from kb.dictionary.variable import Separator, Variable
from kb.doubts import Answer, Question

CODES = Answer("codes", {"type": "category"}, "each is a level of its own, kept as it is written")
AMOUNTS = Answer("amounts", {"type": "number"}, "a larger number means more")
_LOOKED_AT = 2000  # distinct texts
_SAMPLED_CELLS = 20_000
_MOST_CHOICES = 60
_FEW_CODES = 10
_CODE_HEADING = re.compile(r"(?:.* )?(?:icd ?\d*\w*|code|drg|cpt|snomed|zip|postcode)(?: \d+)?")
_DATE_HEADING = re.compile(r"date|datum|\b(?:dob|dod|birth|born)\b")
_PACKED_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])|9{8}|99991231"
_DIAGNOSIS_HEADING = re.compile(r"(?:.* )?(?:icd|dx|diag|diagnosis)\d*\b.*")


def nature_question(
    cells: pd.Series, stated: Variable, variable: Variable, name: str, column: Distinct | None
) -> Question | None:
    """`stated` is what has been said of the column, and `variable` is that with the rest inferred.

    `column` is the cells' distinct texts, if they are at hand.
    """
    if stated.type or stated.is_compound or stated.levels or variable.type == "date" or variable.is_yes_no:
        return None
    if variable.type != "category" and variable.decimal is None:  # so a sample shows what it is like
        cells = cells.iloc[:: max(1, len(cells) // _SAMPLED_CELLS)]
    column = column or Distinct.of(cells, stated)
    texts = column.texts.filter(column.measured)[:_LOOKED_AT]
    written = texts.to_pylist()
    has_slashes = re.search(r"[/\\]", "".join(written))  # a pair's whole pattern is slow to compile
    may_be_codes = variable.type == "number" and not (variable.unit or stated.plausible)
    return (
        (_pair_question(texts, name) if has_slashes else None)
        or _list_question(written, stated, name, has_blanks=bool(column.blank.any()))
        or (_day_numbers_question(texts, name) if may_be_codes else None)
        or (_packed_dates_question(texts, name) if may_be_codes else None)
        or (_codes_question(texts, name) if may_be_codes else None)
    )


def _pair_question(texts: pa.Array, name: str) -> Question | None:
    is_pair = matches(texts, PAIR)
    if 2 * is_pair.sum() <= len(texts):
        return None
    pairs = pd.Series(texts.filter(is_pair), dtype="str")
    first = pair_numbers(pairs, 1).median()
    second = pair_numbers(pairs, 2).median()
    endings = ("systolic", "diastolic") if 220 > first > second > 25 else ("first", "second")
    parts = [f"{name}_{ending}" for ending in endings]
    split = Answer("two measurements", {"parts": [*parts]}, f"they become {parts[0]} and {parts[1]}")
    text = f'"{name}" holds pairs of numbers, such as {quoted(pairs[:2])}. What are they?'
    return about(name, "pair", text, [split, CATEGORY], likely=0)


def _list_question(texts: list[str], stated: Variable, name: str, *, has_blanks: bool) -> Question | None:
    every_text = "".join(texts)
    for separator in get_args(Separator):
        if separator not in every_text:
            continue
        lists = [[fold(choice) for choice in choices_in(text, separator)] for text in texts]
        examples = [text for text, choices in zip(texts, lists, strict=True) if len(choices) > 1]
        if not examples or len({choice for choices in lists for choice in choices}) > _MOST_CHOICES:
            continue
        if all(re.fullmatch(WEEKS_AND_DAYS, text) for text in examples):
            continue
        may_be_decimals = separator == "," and re.fullmatch(r"[\d,. -]+", every_text)
        if may_be_decimals and (stated.decimal or not _are_ticked_numbers(lists)):
            continue
        if may_be_decimals or _choices_recur(lists, separator):
            text = f'Some cells of "{name}" look like lists of choices, such as {quoted(examples[:2])}.'
            other = Answer("these are decimal numbers", {"decimal": ","}) if may_be_decimals else _WHOLE_CELLS
            answers = [*_as_lists(separator, has_blanks and stated.blank != "absent"), other]
            return about(name, "list", text, answers, None if may_be_decimals or has_blanks else 0)
    return None


_WHOLE_CELLS = Answer("each cell is one level", {"type": "category"})


def _as_lists(separator: str, has_blanks: bool) -> list[Answer]:
    means = "each choice becomes a yes/no variable"
    if not has_blanks:
        return [Answer("they are lists", {"separator": separator}, means)]
    return [
        Answer("they are lists, and a blank means none", {"separator": separator, "blank": "absent"}, means),
        Answer("they are lists, and a blank is not known", {"separator": separator}, means),
    ]


def _choices_recur(lists: list[list[str]], separator: str) -> bool:
    """A comma or a slash also occurs inside one level, so there the choices must stand alone too."""
    alone = {choices[0] for choices in lists if len(choices) == 1}
    combined = Counter(choice for choices in lists if len(choices) > 1 for choice in set(choices))
    if separator == " ":  # most levels of several words are no lists
        return combined.keys() <= alone
    if separator in ";|\n":
        return bool(alone & combined.keys()) or max(combined.values()) > 1
    return len(alone & combined.keys()) >= (1 if separator == "," else 2)


def _are_ticked_numbers(lists: list[list[str]]) -> bool:
    """`1,2` may be two boxes, unless its column also has cells such as `0,5`, `2,0` or `1,1`."""
    lists = [choices for choices in lists if choices != ["0"]]  # none of them
    if not all(re.fullmatch(r"[1-9]\d?", choice) for choices in lists for choice in choices):
        are_whole = all(choice.isdigit() for choices in lists for choice in choices)
        return are_whole and any(map(_cannot_be_a_number, lists))
    ticked = [[int(choice) for choice in choices] for choices in lists if len(choices) > 1]
    if any(len(choices) > 2 for choices in ticked):
        return True
    later = {second for _, second in ticked}
    if any(first == second for first, second in ticked) or max(later) > 30:
        return False
    alone = {int(choices[0]) for choices in lists if len(choices) == 1}
    if later == {5} and 5 not in alone:  # halves
        return False
    return all(first < second for first, second in ticked) or later <= alone | {first for first, _ in ticked}


def _cannot_be_a_number(choices: list[str]) -> bool:
    return len(choices) > 2 and len(choices[-1]) != 3


def _day_numbers_question(texts: pa.Array, name: str) -> Question | None:
    """A spreadsheet shows a date that has lost its format as 44256."""
    if len(texts) < 3 or not matches(texts, DAY_NUMBER).all():
        return None
    dates = parse_dates(texts).values
    are_recent = ((dates >= np.datetime64("1990")) & (dates < np.datetime64("2041"))).all()
    if not (are_recent or _DATE_HEADING.search(_heading(name))):
        return None
    as_date = Answer("dates", {"type": "date"}, f"{texts[0]} is {dates[0].astype('datetime64[D]')}")
    text = f'"{name}" has values such as {texts[0]}, as a spreadsheet numbers its days. What are they?'
    return about(name, "day_numbers", text, [as_date, AMOUNTS])


def _packed_dates_question(texts: pa.Array, name: str) -> Question | None:
    """As amounts, 20210131 and 20210201 would be 70 days apart."""
    if len(texts) < 3 or not matches(texts, _PACKED_DATE).all():
        return None
    text = f'"{name}" has values such as {texts[0]}, which could be a year, a month and a day. What are they?'
    return about(name, "packed_dates", text, [Answer("dates", {"type": "date"}), AMOUNTS], likely=0)


def _heading(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.lower()))


def _codes_question(texts: pa.Array, name: str) -> Question | None:
    """Diagnoses such as 038.9 and 345.10, which a number would merge with 38.9 and 345.1."""
    heading = _heading(name)
    like_diagnoses = matches(texts, r"\d{3}(?:\.\d\d?)?")
    are_diagnoses = len(texts) > 0 and like_diagnoses.mean() > 0.8
    written = texts.filter(like_diagnoses).to_pylist()
    spellings = Counter(float(text) for text in written if "." in text)
    telling = texts.filter(matches(texts, r"0\d+\.\d+")).to_pylist()
    if are_diagnoses:
        telling += sorted(text for text in written if "." in text and spellings[float(text)] > 1)
        if len({len(text) for text in written}) == 3:  # no program writes 486, 428.0 and 414.01 alike
            telling += [text for text in written if "." in text and text.endswith("0")]
    is_named = _CODE_HEADING.fullmatch(heading) or (are_diagnoses and _DIAGNOSIS_HEADING.fullmatch(heading))
    if not (telling or (is_named and len(texts) > 2)):
        return None
    examples = list(dict.fromkeys(telling)) or texts.to_pylist()
    text = f'"{name}" has values such as {quoted(examples[:3])}. Are they codes or amounts?'
    return about(name, "codes", text, [CODES, AMOUNTS], likely=0)


def small_numbers_question(values: pd.Series, stated: Variable, name: str) -> Question | None:
    """For the task form. 1, 2 and 3 may as well count something as stand for three words."""
    if values.dtype.kind != "f" or stated.type or stated.unit or stated.plausible or stated.formula:
        return None
    distinct = np.sort(values.dropna().unique())
    if not 2 <= len(distinct) <= _FEW_CODES or (distinct % 1).any() or distinct[0] < 0 or distinct[-1] > 20:
        return None
    listed = ", ".join(sorted((f"{value:g}" for value in distinct), key=natural_order))
    return about(name, "small_numbers", f'"{name}" has only the values {listed}.', [AMOUNTS, CODES], likely=0)
