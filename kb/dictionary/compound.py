"""Cells that hold several values: a list of choices such as `copd; diabetes`, or a pair such as `120/80`."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kb.dictionary.distinct import Distinct, arrow_text, matches
from kb.dictionary.levels import ABSENT, complete_levels, finder
from kb.dictionary.numbers import parse_numbers
from kb.dictionary.variable import Variable

_HALF = r"\d+(?:[.,]\d\d?)?"
PAIR = rf"(?P<first>{_HALF}) ?[/\\] ?(?P<second>{_HALF})(?: ?\(\d+\))?(?: ?[\pL%][\pL ]*)?"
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


def read_pairs(column: Distinct) -> tuple[pa.Array, np.ndarray]:
    """Each distinct text that is a pair, and the texts that are something else."""
    is_pair = matches(column.texts, PAIR) & column.measured
    return pc.if_else(is_pair, column.texts, None), column.measured & ~is_pair


def pair_numbers(pairs: pd.Series, part: int) -> pd.Series:
    """The first or the second number of each pair."""
    halves = pc.extract_regex(arrow_text(pairs), f"^{PAIR}$").flatten()
    return pd.Series(parse_numbers(halves[part - 1]).values, pairs.index)


def part_names(name: str, variable: Variable) -> list[str]:
    """The variables that are derived from a list or a pair. Any other variable stands for itself."""
    if variable.separator:
        return [f"{name}: {level}" for level in variable.levels or ()]
    return list(variable.parts or [name])
