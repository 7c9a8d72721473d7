import doctest
import math

import numpy as np
import pandas as pd
import pytest

from kb.conditions import Calculation, Condition, Trend, trend_in, trends
from kb.errors import Refusal

VALUES = [-2.5, 0.0, 0.3, 7.0, 1000.0, math.nan]


def by_python(function, value):
    try:
        return function(value)
    except (ValueError, OverflowError):
        return math.nan


@pytest.mark.parametrize(
    ("name", "function"), [("log", math.log), ("EXP", math.exp), ("sqrt", math.sqrt), ("abs", abs)]
)
def test_a_function_is_unknown_outside_its_domain(name, function):
    amounts = Calculation.parse(f"{name}(x)").amounts(pd.DataFrame({"x": VALUES}))
    np.testing.assert_allclose(amounts, [by_python(function, value) for value in VALUES], rtol=1e-11)


def test_variables_may_have_the_names_of_functions():
    table = pd.DataFrame({"max": [3.0], "log": [5.0], "side": ["min"]})
    rule = Condition.parse("max(max, log) = log and side is min and side in (min, max)")
    assert rule.truth(table).tolist() == [1]
    assert rule.names == ("max", "log", "side")
    assert Condition.parse(str(rule)) == rule


@pytest.mark.parametrize(("text", "value"), [("min(a,1)", 1), ("max(a - 5,0)", 0), ("min(2,500)", 2)])
def test_the_comma_that_a_function_needs_is_no_decimal_mark(text, value):
    assert Calculation.parse(text).amounts(pd.DataFrame({"a": [3.0]})).tolist() == [value]


def test_results_are_compared_without_binary_noise():
    table = pd.DataFrame({"a": [0.9], "b": [1.2]})
    assert Condition.parse("abs(a - b) >= 0.3 and exp(log(b)) = 1.2").truth(table).tolist() == [1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("log(a + 1)", "the logarithm of (a + 1)"),
        ("0.87 * log(a) - abs(b)", "0.87 × log(a) − abs(b)"),
        ("max(a, b / 2, 3)", "the highest of a, (b ÷ 2) and 3"),
    ],
)
def test_functions_in_words(text, words):
    assert Calculation.parse(text).words() == words


@pytest.mark.parametrize(
    ("sentence", "calculation", "raises"),
    [
        ("risk falls with weight", "weight", False),
        ("The risk of death increases with age.", "age", True),
        ("goes up with log(bili)", "log(bili)", True),
        ("risk is higher with lower albumin", "albumin", False),
        ("higher risk with increasing age", "age", True),
        ("risk rises as albumin falls", "albumin", False),
        ("the heart fails more with age", "age", True),
        ("the higher the body weight, the lower the risk", '"body weight"', False),
        ("low albumin raises the risk", "albumin", False),
        ("weight reduces risk", "weight", False),
        ("higher age means a higher risk of death", "age", True),
        ("higher bili is worse", "bili", True),
    ],
)
def test_a_sentence_about_a_trend_is_led_to_one(sentence, calculation, raises):
    assert trend_in(sentence) == Trend(calculation, raises)
    for language in (Condition, Calculation):
        with pytest.raises(Refusal, match="describes a trend") as refused:
            language.parse(sentence)
        assert "quotes" not in str(refused.value)


@pytest.mark.parametrize(
    "text",
    ["age > 65 raises the risk", "risk rises with age > 65", "grade is high with age > 3", "mass size"],
)
def test_a_condition_is_not_taken_for_a_trend(text):
    assert trend_in(text) is None


def test_the_example():
    assert doctest.testmod(trends) == (0, 1)
