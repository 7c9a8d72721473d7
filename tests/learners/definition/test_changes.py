import pytest

from learners.definition import parse_definition
from learners.definition.changes import differences
from tests.learners.studies import RULES, study

LARGE, ROUND = RULES


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (study(), []),
        (study(advice=[ROUND, LARGE]), []),
        (study(parameters={"cost_ratio": 150}), ["Cost ratio 3 → 150"]),
        (study(parameters={"learner": "svm"}), ["Learner additive model → SVM"]),
        (study(task={"population": "age > 50"}), ["Population narrowed to the cases where age > 50"]),
        (study(task={"variables": ["size", "site", "shape"]}), ["Variables added: site; removed: age"]),
        (study(advice=[LARGE]), ['Rule "Round" removed']),
        (study(advice=[LARGE | {"name": "Big"}, ROUND]), ['Rule "Large" renamed "Big"']),
        (study(advice=[LARGE | {"enabled": False}, ROUND]), ['Rule "Large" switched off']),
        (
            study(advice=[LARGE | {"when": "size > 1"}, ROUND]),
            ['Rule "Large": condition size > 0.5 → size > 1'],
        ),
        (study(advice=[*RULES, LARGE | {"name": "Old", "when": "age > 80"}]), ['Rule "Old" added: age > 80']),
        (study(weights=[{"when": "age > 80", "times": 3}]), ["Weights added: 3 times where age > 80"]),
    ],
)
def test_changes_in_words(new, expected):
    assert [
        change.words for change in differences(parse_definition(study()), parse_definition(new))
    ] == expected


def test_a_change_says_where_it_is():
    old, new = (parse_definition(study(variables={"size": {"unit": unit}})) for unit in ("mm", "cm"))
    [change] = differences(old, new)
    assert (change.path, change.words) == (("variables", "size", "unit"), 'Variable "size": unit mm → cm')


def test_knowledge_is_compared_rule_by_rule_and_row_by_row():
    def study(**knowledge):
        return parse_definition(
            {"kind": "monitoring", "task": {"drugs": ["dopamine"]}, "knowledge": knowledge}
        )

    a, b, c = ({"name": name, "text": f"{name}(1)."} for name in "abc")
    effect = {"substance": "dopamine", "vital": "hr", "direction": "up", "low": 3, "unit": "mg/h"}
    old = study(rules=[a, b, c], effects=[], products=[{"name": "x", "substance": "y"}], relations=[])
    new = study(
        rules=[a | {"text": "a(2)."}, b | {"enabled": False}, c | {"name": "d", "description": "New."}],
        effects=[effect],
        products=[],
        relations=[{"vital": "map", "follower": "hr", "way": "opposite"}],
    )
    assert [change.words for change in differences(old, new)] == [
        'Knowledge rule "a" revised',
        'Knowledge rule "b" switched off',
        'Knowledge rule "d" added. New.',
        'Knowledge rule "c" removed',
        "Knowledge products removed: x contains y",
        "Knowledge effects added: dopamine raises hr from 3 mg/h",
        "Knowledge relations added: hr moves against map",
    ]
