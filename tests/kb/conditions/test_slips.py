import pandas as pd
import pytest

from kb.conditions import Condition, from_builder, to_builder
from kb.dictionary import Variable
from kb.errors import Refusal

DICTIONARY = {
    "age": Variable(type="number"),
    "size": Variable(type="number"),
    "seen": Variable(type="date"),
    "margin": Variable(type="category", levels=("smooth", "ill-defined", "spiculated")),
    "pH": Variable(type="number"),
    "PH": Variable(type="number"),
}


def problems(text):
    try:
        return Condition.parse(text).check(DICTIONARY)
    except Refusal as refusal:
        return refusal.problems


@pytest.mark.parametrize(
    ("text", "pointed_at", "says"),
    [
        (" ", " ", "Nothing is written"),
        ("age > 65 and < 80", "<", "and age < 80"),
        ("age > 65 and 80", "80", "age < 80"),
        ("size > 1,000", "1,000", "1000 if the comma marks thousands"),
        ("at least 1 of (size > 1,5, age > 3)", "1,5", "Write 1.5"),
        ("size > 5mm", "5mm", "without units: 5"),
        ("size > 5%", "%", "without units"),
        ("size > 1e999", "1e999", "too large"),
        ("age-size > 3", "age-size", "age - size"),
        ("(age > 3", "(", "never closed"),
        ("age > 3)", ")", "none was opened"),
        ("margin = smooth or spiculated", "spiculated", "margin in (smooth, spiculated)"),
        ("margin is smooth, spiculated", ",", "margin in (a, b)"),
        ("in > 3", "in", 'in quotes: "in"'),
        ("margin is OR", "OR", 'in quotes: "OR"'),
        ("seen between 2011-01-01 and 2010-01-01", "2011-01-01 and 2010-01-01", "lower end comes first"),
        ("age between 40-60", "40-60", "needs two ends"),
        ("age between 40 to 60", "to", "joined by “and”"),
        ("age is greater than 65", "greater", "Compare with a sign"),
        ("age at least 65", "at least", "Compare with a sign"),
        ("age > = 65", "> =", "no space"),
        ("margin is <30", "<", 'margin is "<30"'),
        ("margin is [70-80)", "[70-80)", '"[70-80)"'),
        ("margin is ER+", "ER+", '"ER+"'),
        ("margin is in situ", "in situ", '"in situ"'),
        ("margin is ill defined and age > 3", "ill defined", '"ill defined"'),
        ('margin is "ill defined', '"', "no partner"),
        ('margin is ""', '""', "is missing"),
        ("age > 3 margin is smooth", "margin", "“and” or “or”"),
        ("margin in [a, b]", "in", "round brackets"),
        ("margin in (a or b)", "or", "commas"),
        ("margin in (smooth, missing)", "missing", "margin is missing"),
        ("margin is null", "null", "margin is missing"),
        ("margin is 9", "9", "The levels are: smooth, ill-defined, spiculated."),
        ("margin = size", "size", "not with another variable"),
        ("margin > 3", "margin", "cannot be ordered"),
        ("margin smooth", "margin smooth", "margin is smooth"),
        ("margin not smooth", "not", "margin is not smooth"),
        ("margin isn't smooth", "isn", "“is not”"),
        ("age is old", "old", "is a number"),
        ("agee > 3", "agee", "Did you mean age?"),
        ("ph > 7", "ph", "pH or PH"),
        ("seen > 2010", "2010", "year-month-day"),
        ("seen > 1.2.2010", "1.2.2010", "year-month-day"),
        ("seen > 2010-13-01", "2010-13-01", "no such date"),
        ('seen > "2010-01-01"', '"2010-01-01"', "without quotes"),
        ("seen * 2 > 3", "seen * 2", "Subtract two dates"),
        ("mean(age) > 3", "mean", "The functions are log, exp"),
        ("log10(age) > 3", "log10", "log(…) / log(10)"),
        ("log(age, 2) > 3", "log(age, 2)", "log(age) / log(2)"),
        ("max(age) > 3", "max(age)", "two or more"),
        ("max() > 3", "max()", "empty"),
        ("log(1,5) > age", "1,5", "Write 1.5."),
        ("min(age, 1,5) > 3", "1,5", "space after the comma"),
        ("min(age, log(1,5)) > 3", "1,5", "Write 1.5."),
        ("2 log(age) > 3", "log", "2 * log(…)"),
        ("|age - 27| > 3", "|", "abs(age - 27)"),
        ("age is max(size, 3)", "is", "“=”"),
        ("log(seen) > 3", "log(seen)", "Subtract two dates"),
        ("min(seen, age) > 3", "age", "is a date"),
        ("sqrt(margin) > 3", "margin", "cannot be ordered"),
        ("abs(age > 3) > 0", "age > 3", "true or false"),
        ("log(age)", "log(age)", "give it as a trend"),
        ("at least two of (age > 3)", "two", "in digits"),
        ("at least 3 of (age > 3, size > 2)", "3", "from 1 to 2"),
        ("(age > 3) + 1 > 1", "age > 3", "true or false"),
        ("age > 3 and", "and", "stops short"),
        ("if age > 3 then cancer", "if", "only the condition"),
        ("age > 3 but not size > 2", "but", "with “and”"),
        ("age", "age", "not a condition"),
        ("size > 2 ^ 3 ^ 4", "^", "Add brackets"),
        ("age > 3;", ";", "does not belong"),
    ],
)
def test_each_slip_is_pointed_at_and_explained(text, pointed_at, says):
    (problem,) = problems(text)
    assert text[slice(*problem.span)] == pointed_at
    assert says in problem.message


def test_faults_in_different_tests_are_all_reported():
    assert len(problems("agee > 3 and (siz < 2 or margin in (smoth, spiculatd))")) == 4


def test_an_incomplete_dictionary_accepts_what_could_be_right():
    assert (
        Condition.parse("a is x and a > 3 and b = y").check({"a": Variable(), "b": Variable(type="category")})
        == []
    )


def nested(shape, core, times):
    for _ in range(times):
        core = shape.format(core)
    return core


@pytest.mark.parametrize(
    "text",
    [
        " or ".join(["age>1"] * 1100),
        "age" + "+1" * 4900 + ">1",
        nested("not ({})", "age > 1", 32),
        nested("age > 1 or age > 2 and not ({})", "age > 1", 32),
        nested("at least 1 of (age > 1 or age > 2 and {})", "age > 1", 32),
        nested("1 + 1 * -({}) ^ 1", "age", 32) + " != 0",
        nested("max(0, 1 + 1 * {} ^ 1)", "age", 32) + " != 0",
    ],
    ids=range(7),
)
def test_the_largest_rules_work_throughout(text):
    rule = Condition.parse(text)
    assert rule.truth(pd.DataFrame({"age": [50]})).tolist() == [1]
    assert Condition.parse(str(rule)) == rule
    assert rule.check(DICTIONARY) == []
    assert "age" in rule.words()
    assert to_builder(rule)["items"]


def test_the_deepest_rule_survives_the_builder():
    rule = Condition.parse(nested("not (age > 2 or {})", "age > 1", 32))
    assert from_builder(to_builder(rule)) == str(rule)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("age > 1" + " " * 10_000, "limit is 10,000"),
        (nested("({})", "age > 1", 33), "32 levels"),
        ("(" * 9_000, "32 levels"),
        ("not " * 2_000 + "age > 1", "32 levels"),
        ("-" * 9_000 + "age > 1", "32 levels"),
        (nested("not " * 20 + "({})", "age > 1", 20), "32 levels"),
    ],
    ids=range(6),
)
def test_past_a_limit_is_refused(text, says):
    with pytest.raises(Refusal, match=says):
        Condition.parse(text)
