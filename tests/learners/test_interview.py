import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kb.dictionary import Variable
from learners.definition.prediction import Advice
from learners.interview import Answer, Topic, topics

LEVELS = ("round", "ill defined", "missing", "1")
VARIABLES = {
    "body weight": Variable(type="number", label="Weight"),
    "max": Variable(type="category", levels=LEVELS),
    "seen": Variable(type="date"),
}
STRENGTHS = st.sampled_from(["slight", "moderate", "strong"])
WAYS = st.sampled_from(["raises", "lowers"])
ANSWERS = st.one_of(
    st.tuples(st.sampled_from(["body weight", "seen"]), st.builds(Answer, risk=WAYS, strength=STRENGTHS)),
    st.tuples(
        st.just("body weight"),
        st.builds(Answer, risk=st.just("both_extremes"), safest=st.sampled_from([-2.5, 0, 27, 1e-7, 1e15])),
    ),
    st.tuples(
        st.just("max"),
        st.builds(Answer, risk=WAYS, levels=st.lists(st.sampled_from(LEVELS), min_size=1, max_size=3)),
    ),
)


def topic_of(name, *advice):
    pieces = {f"k{place}": Advice(**{"name": "", "risk": "raises"} | one) for place, one in enumerate(advice)}
    return next(topic for topic in topics(VARIABLES, pieces) if topic.name == name)


@given(ANSWERS)
def test_an_answer_is_read_back_from_its_advice(asked):
    name, answer = asked
    topic = topic_of(name)
    assert not list(topic.problems(answer))
    advice = topic.advice_for(topic.tidied(answer))
    assert topic_of(name, advice.model_dump()) == Topic(name, VARIABLES[name], topic.tidied(answer), "k0")


def test_both_extremes_is_the_distance_from_the_safest_value():
    advice = topic_of("body weight").advice_for(Answer(risk="both_extremes", safest=70))
    values = advice.piece(advice.direction).values(pd.DataFrame({"body weight": [50.0, 70, 100]}), VARIABLES)
    assert (advice.name, advice.risk, values.tolist()) == ("Weight", "raises", [20, 0, 30])


@pytest.mark.parametrize(
    "advice",
    [
        [{"when": '"body weight" > 80'}],
        [{"trend": '"body weight"', "odds_ratio": 2}],
        [{"trend": 'log("body weight")'}],
        [{"trend": 'abs("body weight" - 70)', "risk": "lowers"}],
        [{"trend": '"body weight"'}, {"trend": 'abs("body weight" - 70)'}],
    ],
)
def test_advice_that_says_more_than_an_answer_takes_its_place(advice):
    topic = topic_of("body weight", *advice)
    assert len(topic.fixed_by) == len(advice)
    assert "Edit that advice" in next(topic.problems(Answer(risk="raises"))).message


def test_advice_on_several_variables_or_switched_off_is_no_answer():
    together = {"when": '"body weight" > 80 and max is round'}
    off = {"when": "max = round", "enabled": False}
    assert topic_of("max", together, {"when": "max >"}, off) == Topic("max", VARIABLES["max"], key="k2")


@pytest.mark.parametrize(
    ("name", "answer", "says"),
    [
        ("max", Answer(risk="raises"), "Which levels"),
        ("max", Answer(risk="lowers", levels=LEVELS), "not all"),
        ("max", Answer(risk="raises", levels=("rund",)), 'Did you mean "round"'),
        ("max", Answer(risk="both_extremes", safest=1), "does not fit"),
        ("body weight", Answer(risk="both_extremes"), "safest"),
    ],
)
def test_half_an_answer_is_asked_for_again(name, answer, says):
    (problem,) = topic_of(name).problems(answer)
    assert says in problem.message
