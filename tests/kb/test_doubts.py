import re
import tomllib

import pytest

from kb.doubts import Answer, Question, ask, merged, questions_in
from kb.errors import Refusal

LIMIT = Question(
    "odd",
    'What does "<10" stand for?',
    (
        Answer("a value", {"replace": {"<10": "5"}}, entry=("replace", "<10")),
        Answer("missing", {"missing": ["<10"], "plausible": [0.5, 9]}, "it is left out"),
    ),
).under("variables", 'RF "latex"')


@pytest.mark.parametrize("answer", LIMIT.answers)
def test_the_lines_printed_are_toml_for_what_the_answer_sets(answer):
    [sentence] = answer.lines()
    section = re.match(r"Under (\[.*?\]), write", sentence)[1]
    assert tomllib.loads("\n".join([section, *re.findall("`(.*?)`", sentence)])) == answer.sets


def test_a_refusal_carries_its_questions_and_prints_their_lines():
    with pytest.raises(Refusal) as refused:
        ask([LIMIT])
    assert questions_in(refused.value.problems) == [LIMIT]
    assert '`replace."<10" = "5"`, or another value.' in str(refused.value)


def test_a_proposed_number_asks_for_a_number():
    strength = Answer("a strength", {"mg_per_ml": 0.08}, entry=("mg_per_ml",))
    assert strength.entered(" 0.16").sets == {"mg_per_ml": 0.16}
    for text in ("", "4 mg", "nan"):
        with pytest.raises(Refusal):
            strength.entered(text)


def test_answers_add_up():
    first = merged({"replace": {"a": "1"}, "missing": ["x"]}, {"replace": {"b": "2"}, "missing": ["x", "y"]})
    assert first == {"replace": {"a": "1", "b": "2"}, "missing": ["x", "y"]}
