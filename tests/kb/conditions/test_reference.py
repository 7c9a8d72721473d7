"""The language reference is the specification: every row of its tables is run."""

import doctest
import re
from pathlib import Path

import pandas as pd
import pytest

from kb.conditions import Condition, Formula, condition
from kb.dictionary import Variable, infer_dictionary, typed_table
from kb.errors import Refusal

PAGE = Path(__file__).parents[3] / "docs/reference/conditions.md"
TRUTHS = {"true": 1, "false": 0, "unknown": -1}


def rows_under(*header):
    tables = re.findall(r"(?:^\|.*\n)+", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    parsed = [
        [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in t.splitlines()] for t in tables
    ]
    rows = [
        dict(zip(t[0], row, strict=True))
        for t in parsed
        if tuple(t[0][: len(header)]) == header
        for row in t[2:]
    ]
    assert rows
    return rows


def examples(*header):
    return [tuple(row.values()) for row in rows_under(*header)]


CELLS = pd.DataFrame(rows_under("case")).replace("-", "")
CODES = {"1": "circumscribed", "4": "ill-defined", "5": "spiculated"}
DICTIONARY = infer_dictionary(CELLS, {"age": Variable(unit="years"), "margin": Variable(codes=CODES)})
CASES = typed_table(CELLS, DICTIONARY)


@pytest.mark.parametrize("example", examples("Condition", "A"), ids=lambda example: example[0])
def test_truths(example):
    rule, expected = Condition.parse(example[0]), [TRUTHS[word] for word in example[1:]]
    assert rule.check(DICTIONARY) == []
    assert rule.truth(CASES, DICTIONARY).tolist() == expected
    assert rule.truth(CELLS, DICTIONARY).tolist() == expected


@pytest.mark.parametrize(("typed", "canonical"), examples("Typed"))
def test_other_spellings(typed, canonical):
    assert str(Condition.parse(typed)) == canonical


@pytest.mark.parametrize(("text", "words"), examples("Condition", "In words"))
def test_words(text, words):
    assert Condition.parse(text).words(DICTIONARY) == words


@pytest.mark.parametrize(("text", "message"), examples("Slip"))
def test_slips(text, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        Refusal.raise_if_any(Condition.parse(text).check(DICTIONARY))


@pytest.mark.parametrize("example", examples("Formula"))
def test_formulas(example):
    values = Formula.parse(example[0]).values_for(CASES, DICTIONARY)
    assert tuple("-" if pd.isna(value) else str(value) for value in values) == example[1:]


def test_python_examples():
    for result in (
        doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8"),
        doctest.testmod(condition),
    ):
        assert result.attempted and not result.failed
