"""Cells that hold several values: a list of choices such as `copd; diabetes`, or a pair such as `120/80`."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kb.dictionary import units
from kb.dictionary.distinct import Distinct, arrow_text, matches
from kb.dictionary.levels import ABSENT, complete_levels, finder
from kb.dictionary.numbers import parse_numbers
from kb.dictionary.units import Conversion
from kb.dictionary.variable import Variable

_HALF = r"\d+(?:\.\d{4,}|[.,]\d\d?)?"  # three decimals could be thousands
PAIR_NUMBERS = rf"(?P<first>{_HALF}) ?[/\\] ?(?P<second>{_HALF})(?: ?\(\d+\))?"
PAIR = rf"{PAIR_NUMBERS}(?: ?(?P<suffix>[\pL°]+(?:2O|/\pL+)?|[\pL%][\pL ]*))?"
_NO_CHOICE = ("none", "no", "nil")


def choices_in(text: str, separator: str) -> list[str]:
    return [choice.strip() for choice in text.split(separator) if choice.strip()]


def found_choices(column: Distinct, variable: Variable) -> tuple[str, ...]:
    """A list's declared levels, or else every choice that its cells hold."""
    if variable.levels is not None:
        return variable.levels
    texts = column.texts.filter(column.measured).to_pylist()
    choices = [choice for text in texts for choice in choices_in(text, str(variable.separator))]
    singly = variable.model_copy(update={"blank": "not_recorded"})
    levels = complete_levels(Distinct.of(pd.Series(choices, dtype="str"), singly), singly)
    return tuple(level for level in levels if level.lower() not in _NO_CHOICE)


def read_lists(column: Distinct, variable: Variable) -> tuple[pa.Array, np.ndarray]:
    """Each distinct text with its choices in their levels' spelling, and the texts with an unknown choice."""
    separator = str(variable.separator)
    find = finder(found_choices(column, variable))
    lists: list[str | None] = []
    odd = np.zeros(len(column.texts), dtype=bool)
    for place, text in enumerate(column.texts.to_pylist()):
        if not column.measured[place]:
            lists.append(ABSENT if column.blank[place] and variable.blank == "absent" else None)
            continue
        choices = [variable.codes.get(choice, choice) for choice in choices_in(text, separator)]
        levels = [find(one) for one in choices if find(one) or one.lower() not in (*_NO_CHOICE, ABSENT)]
        odd[place] = None in levels
        lists.append(None if odd[place] else separator.join(filter(None, levels)) or ABSENT)
    return pa.array(lists, pa.large_string()), odd


def read_pairs(column: Distinct, variable: Variable) -> tuple[pa.Array, np.ndarray]:
    """Each distinct text that is a pair, in the variable's unit, and the texts that cannot be read so."""
    is_pair = matches(column.texts, PAIR) & column.measured
    pairs = pd.Series(pc.if_else(is_pair, column.texts, None), dtype="str")
    target = variable.unit or pair_unit(column)
    factors = {units.spelling(unit): Conversion(factor) for unit, factor in variable.factors.items()}
    written = _suffixes(column)
    for unit in set(written) - {""} if target else ():
        change = factors.get(units.spelling(unit)) or units.conversion(unit, target)
        has_unit = written == unit
        if change is None:
            pairs[has_unit] = None
        elif change != Conversion():
            first = pair_numbers(pairs[has_unit], 1) * change.times + change.plus
            second = pair_numbers(pairs[has_unit], 2) * change.times + change.plus
            pairs[has_unit] = first.map("{:.4f}".format) + "/" + second.map("{:.4f}".format)
    return pa.array(
        pairs.tolist(), pa.large_string(), from_pandas=True
    ), column.measured & pairs.isna().to_numpy()


def pair_unit(column: Distinct) -> str:
    """The commonest unit that the pairs are written with, if any."""
    cases = pd.Series(column.counts).groupby(_suffixes(column)).sum()
    return max(filter(units.is_unit, cases.index), key=lambda unit: cases[unit], default="")


def _suffixes(column: Distinct) -> pd.Series:
    """What follows each distinct text's two numbers, without a flag."""
    found = pc.extract_regex(column.texts, f"^{PAIR}$").flatten()[2].fill_null("")
    suffixes = pd.Series(found, dtype="str").where(column.measured, "")
    return suffixes.map({suffix: units.without_flag(suffix) for suffix in suffixes.unique()})


def pair_numbers(pairs: pd.Series, part: int) -> pd.Series:
    """The first or the second number of each pair."""
    halves = pc.extract_regex(arrow_text(pairs), f"^{PAIR}$").flatten()
    return pd.Series(parse_numbers(halves[part - 1]).values, pairs.index)


def part_names(name: str, variable: Variable) -> list[str]:
    """The variables that are derived from a list or a pair. Any other variable stands for itself."""
    if variable.separator:
        return [f"{name}: {level}" for level in variable.levels or ()]
    return list(variable.parts or [name])
