"""The single conditions of which patterns are made. They are chosen without looking at the outcome."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kb.conditions import quote
from kb.conditions.column import value_text
from kb.conditions.tokens import quote_value
from learners.estimators.columns import as_levels, as_numbers, is_ordered
from learners.patterns.cutoffs import round_cutoffs

FEWEST_CASES = 5
MOST_LEVELS = 40


class Test(NamedTuple):
    """A column is reduced to small codes, the last of which means missing. `meets` marks some of them."""

    text: str  # as it follows the column's name
    meets: np.ndarray
    negated: bool = False
    of_value: bool = True  # or of whether there is one


class Atom(NamedTuple):
    column: int
    text: str
    meets: np.ndarray
    negated: bool
    of_value: bool


@dataclass(frozen=True)
class Atoms:
    names: list[str]
    codes: np.ndarray  # columns × cases
    all: list[Atom]

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """Dates are passed over: a pattern in the calendar says nothing about future cases."""
        names = [name for name, column in table.items() if column.dtype.kind != "M"]
        codes = np.empty((len(names), len(table)), np.uint8)
        atoms = []
        for place, name in enumerate(names):
            coded = _numbers if is_ordered(table[name]) else _levels
            codes[place], tests = coded(table[name])
            atoms += [
                Atom(place, f"{quote(name)} {test.text}", test.meets, test.negated, test.of_value)
                for test in _useful(codes[place], tests)
            ]
        return cls(names, codes, atoms)

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.names, self.codes[:, rows], self.all)

    def mask(self, conjunction: Iterable[int]) -> np.ndarray:
        """The cases in which every one of these atoms is known to be true."""
        mask = np.ones(self.codes.shape[1], bool)
        for atom in (self.all[place] for place in conjunction):
            mask &= atom.meets.take(self.codes[atom.column])
        return mask

    def decided(self, place: int) -> np.ndarray:
        """The cases in which this atom is true or false, and not unknown."""
        atom = self.all[place]
        return self.codes[atom.column] < len(atom.meets) - atom.of_value

    def needing_values(self, conjunction: Iterable[int]) -> list[str]:
        """The columns whose values these atoms test, other than those whose presence they test as well."""
        atoms = [self.all[place] for place in conjunction]
        presence_tested = {atom.column for atom in atoms if not atom.of_value}
        columns = dict.fromkeys(atom.column for atom in atoms)
        return [self.names[column] for column in columns if column not in presence_tested]

    def bitsets(self, places: np.ndarray, words: int) -> np.ndarray:
        """Atoms × words, with each case at the bit that `places` gives it."""
        bits = np.empty((len(self.all), words), np.uint64)
        laid_out = np.full(words * 64, 255, np.uint8)
        column = -1
        for row, atom in zip(bits, self.all, strict=True):
            if atom.column != column:
                column = atom.column
                laid_out[places] = self.codes[column]
                each = np.arange(len(atom.meets), dtype=np.uint8)[:, None]
                by_code = np.packbits(laid_out == each, axis=1).view(np.uint64)
            np.bitwise_or.reduce(by_code[atom.meets], axis=0, out=row)
        return bits


def _numbers(column: pd.Series) -> tuple[np.ndarray, list[Test]]:
    """A number's code counts the cut-offs that it reaches."""
    values = as_numbers(column)
    known = ~np.isnan(values)
    cutoffs = round_cutoffs(values)
    missing = len(cutoffs) + 1
    each = np.arange(missing + 1)
    tests = []
    if len(cutoffs) == 1:
        tests += [Test(text, each == code) for code, text in enumerate(_either_value(column, values[known]))]
    for code, cutoff in enumerate(map(value_text, cutoffs)):
        tests.append(Test(f">= {cutoff}", (each > code) & (each < missing)))
        tests.append(Test(f"< {cutoff}", each <= code))
    codes = np.where(known, np.searchsorted(cutoffs, values, side="right"), missing)
    return codes, tests + _presence(each)


def _either_value(column: pd.Series, known: np.ndarray) -> list[str]:
    """Where a column takes just two values, naming one reads better than a cut-off between them."""
    if column.dtype.kind == "b":
        return ["is no", "is yes"]
    distinct = np.unique(known)
    if len(distinct) == 2 and np.isfinite(distinct).all():
        return [f"= {value_text(value)}" for value in distinct]
    return []


def _levels(column: pd.Series) -> tuple[np.ndarray, list[Test]]:
    """Each common level has a code of its own, and the rarer ones share the next."""
    codes, levels = as_levels(column)
    counts = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
    common = np.sort(np.argsort(-counts, kind="stable")[:MOST_LEVELS])
    rarer = len(common)
    missing = rarer + 1
    each = np.arange(missing + 1)
    recode = np.append(np.full(len(levels), rarer), missing)
    recode[common] = each[:rarer]
    words = [quote_value(level) for level in levels[common]]
    tests = [Test(f"is {word}", each == code) for code, word in enumerate(words)]
    tests += [
        Test(f"is not {word}", (each != code) & (each < missing), negated=True)
        for code, word in enumerate(words)
        if counts[common[code]] >= FEWEST_CASES
    ]
    return recode[codes], tests + _presence(each)


def _presence(each: np.ndarray) -> list[Test]:
    is_missing = each == each[-1]
    return [
        Test("is missing", is_missing, of_value=False),
        Test("is not missing", ~is_missing, negated=True, of_value=False),
    ]


def _useful(codes: np.ndarray, tests: list[Test]) -> Iterator[Test]:
    """Those with enough cases on both sides; of two that pick the same cases, the first."""
    counts = np.bincount(codes, minlength=len(tests[0].meets))
    seen = set()
    for test in tests:
        picked = counts * test.meets
        if FEWEST_CASES <= picked.sum() <= len(codes) - FEWEST_CASES and picked.tobytes() not in seen:
            seen.add(picked.tobytes())
            yield test
