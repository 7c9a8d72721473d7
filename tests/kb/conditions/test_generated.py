"""Generated rules come with their own meaning: a plain function of one row, in exact fractions."""

import itertools
import json
import operator
import random
from contextlib import suppress
from fractions import Fraction

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from kb.conditions import Condition, Formula, from_builder, quote, to_builder
from kb.dictionary import Variable
from kb.errors import Refusal

LEVELS = ("ill-defined", "in situ", "11", "missing")
ROWS = [
    {"a": a and Fraction(a), "b c": b and Fraction(b), "m": m}
    for a, b, m in itertools.product([None, "-1", "0", "0.3", "2"], [None, "0", "0.1", "2"], [None, *LEVELS])
]
TABLE = pd.DataFrame(ROWS).astype({"a": float, "b c": float, "m": "category"})
DICTIONARY = {"a": Variable(type="number"), "b c": Variable(type="number"), "m": Variable(levels=LEVELS)}
SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": lambda a, b: a / b if b else None}
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}


def binary(functions):
    def build(left, sign, right):
        def meaning(row):
            values = left[1](row), right[1](row)
            return None if None in values else functions[sign](*values)

        return f"({left[0]} {sign} {right[0]})", meaning

    return build


def among(levels, negated):
    text = f"M {'not ' * negated}in ({', '.join(quote(level.upper()) for level in levels)})"
    return text, lambda row: row["m"] and (row["m"] in levels) != negated


def between(value, negated):
    def meaning(row):
        return None if value[1](row) is None else (0 <= value[1](row) <= 2) != negated

    return f"{value[0]} {'not ' * negated}between 0 and 2", meaning


def negation(part):
    return f"not {part[0]}", lambda row: None if part[1](row) is None else not part[1](row)


def combination(parts, kind, count):
    needed = {"and": len(parts), "or": 1, "of": min(count, len(parts))}[kind]

    def meaning(row):
        truths = [part[1](row) for part in parts]
        outcomes = {
            sum(guess if truth is None else truth for truth in truths) >= needed for guess in (False, True)
        }
        return outcomes.pop() if len(outcomes) == 1 else None

    texts = [part[0] for part in parts]
    return (
        f"at least {needed} of ({', '.join(texts)})" if kind == "of" else f"({f' {kind} '.join(texts)})",
        meaning,
    )


def call(function, values):
    values = values[:1] if function == "abs" else values

    def meaning(row):
        given = [value[1](row) for value in values]
        return None if None in given else {"abs": abs, "min": min, "max": max}[function](*given)

    return f"{function}({', '.join(value[0] for value in values)})", meaning


NAMES = st.sampled_from(["a", "b c"]).map(lambda name: (quote(name), operator.itemgetter(name)))
NUMBERS = st.sampled_from(["0", "-1", "0.2", "2", "3"]).map(lambda text: (text, lambda row: Fraction(text)))
VALUES = st.recursive(
    NAMES | NUMBERS,
    lambda values: (
        st.builds(binary(SIGNS), values, st.sampled_from(list(SIGNS)), values)
        | st.builds(call, st.sampled_from(["abs", "min", "max"]), st.lists(values, min_size=2, max_size=3))
    ),
    max_leaves=3,
)
TESTS = st.one_of(
    st.builds(binary(COMPARISONS), VALUES, st.sampled_from(list(COMPARISONS)), VALUES),
    st.builds(among, st.lists(st.sampled_from(LEVELS), min_size=1, max_size=3), st.booleans()),
    st.builds(between, VALUES, st.booleans()),
    st.sampled_from(LEVELS).map(lambda level: (f"m = {quote(level)}", among([level], False)[1])),
    VALUES.map(lambda value: (f"{value[0]} is missing", lambda row: value[1](row) is None)),
)
RULES = st.recursive(
    TESTS,
    lambda rules: (
        st.builds(negation, rules)
        | st.builds(
            combination,
            st.lists(rules, min_size=2, max_size=3),
            st.sampled_from(["and", "or", "of"]),
            st.integers(1, 3),
        )
    ),
    max_leaves=6,
)


def assert_survives(rule):
    assert Condition.parse(str(rule)) == rule
    assert from_builder(json.loads(json.dumps(to_builder(rule)))) == str(rule)


@settings(max_examples=300)
@given(RULES)
def test_rules_agree_with_a_row_by_row_evaluator_and_survive_the_builder(generated):
    text, meaning = generated
    rule = Condition.parse(text)
    expected = [-1 if truth is None else int(truth) for truth in map(meaning, ROWS)]
    assert rule.truth(TABLE, DICTIONARY).tolist() == expected
    assert rule.truth(TABLE).tolist() == expected
    assert rule.check(DICTIONARY) == []
    assert_survives(rule)


@settings(max_examples=200)
@given(st.text(min_size=1) | st.text("ae1.-\"'“ ²#", min_size=1))
def test_any_name_or_level_can_be_quoted(text):
    rule = Condition.parse(f"{quote(text)} is {quote(text)} or {quote(text)} = {quote(text)}")
    assert rule.names == (text,)
    assert_survives(rule)


PIECES = [
    *[
        "a",
        "m",
        "d",
        '"b c"',
        "ill-defined",
        "11",
        "0",
        "1.5",
        "1e308",
        "2010-01-01",
        "0001-01-01 00:00",
        "at least",
        "of",
        "log",
        "max",
    ],
    *[
        "and",
        "or",
        "not",
        "is",
        "in",
        "between",
        "missing",
        "over",
        "if",
        "to",
        *"()(),<>=+-*/^²\"'“%.[#\0",
        "!=",
    ],
]
SEEDS = [
    "a > 1 and m is 11",
    "m in ( 11 , ill-defined )",
    "d - 1 between d and d + a",
    "at least 1 of ( a = a ^ 2 )",
    "- a * ( 1 + a )",
    "min ( a , 1 ) > sqrt ( a )",
    "max ( d , d ) - exp ( a )",
]


def test_mangled_text_gives_a_result_or_a_refusal_that_points_inside_it():
    generator, parsed = random.Random(0), 0
    table, dictionary = TABLE.assign(d=pd.Timestamp("2010-01-01")), DICTIONARY | {"d": Variable(type="date")}
    for _ in range(8_000):
        words = generator.choice(SEEDS).split()
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(words) + 1)
            words[at : at + generator.randint(0, 2)] = generator.choices(PIECES, k=generator.randint(0, 1))
        text = generator.choice([" ", " ", ""]).join(words)
        try:
            formula = Formula.parse(text)
        except Refusal as refusal:
            start, end = refusal.problems[0].span
            assert 0 <= start <= end <= len(text), text
            continue
        parsed += 1
        assert Formula.parse(str(formula)) == formula, text
        assert formula.words(dictionary)
        with suppress(Refusal):
            formula.values_for(table)
        if not formula.check(dictionary):
            assert len(formula.values_for(table, dictionary)) == len(table), text
    assert parsed > 500
