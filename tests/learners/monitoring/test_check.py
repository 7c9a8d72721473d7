import pytest

from ableapp.demo.ward import simulate_ward
from learners.definition import dump_study_file, load_study_file
from learners.definition.changes import differences
from learners.monitoring.study.check import check, parsed

TABLES = simulate_ward(2, minutes=400)
TASK = {"drugs": ["noradrenaline"]}
RULE = {"name": "Low", "when": "map < 65", "drug": "noradrenaline", "dose": "up"}


@pytest.mark.parametrize(
    ("change", "where", "words"),
    [
        ({"task": {"drugs": ["noradrenalin"]}}, "task.drugs", 'Did you mean "noradrenaline"?'),
        ({"task": {"drugs": []}}, "task.drugs", "No drug"),
        ({"task": TASK | {"variables": ["mpa"]}}, "task.variables", "no variable"),
        ({"task": TASK | {"variables": ["los_min"]}}, "task.variables", "only once it is over"),
        ({"task": TASK | {"history": ["trend"]}}, "task.history.0", "trends"),
        ({"task": TASK | {"sealed": "agee > 3"}}, "task.sealed", "age"),
        ({"task": TASK | {"sealed": "age >"}}, "task.sealed", ""),
        ({"task": TASK | {"sealed": "age > 3"}}, "task.sealed", "Every stay is sealed"),
        ({"advice": [RULE | {"when": "los_min < 65"}]}, "advice.0.when", "los_min"),
        ({"advice": [RULE | {"when": "map <"}]}, "advice.0.when", ""),
        ({"advice": [RULE | {"drug": "dopamine"}]}, "advice.0.drug", "not among the task's drugs"),
        ({"targets": {"map": {"low": 90, "high": 65}}}, "targets.map", "Swap"),
        ({"targets": {"mop": {"low": 65}}}, "targets.mop", '"map"'),
        ({"dosing": {"noradrenaline": {"step": 0}}}, "dosing.noradrenaline.step", "more than 0"),
        ({"parameters": {"costs": {"x": {"up": 2}}}}, "parameters.costs.x", "no drug"),
        ({"derived": {"shock": {"formula": "hr / sapp"}}}, "derived.shock.formula", "sap"),
        ({"derived": {"map": {"formula": "hr / 2"}}}, "derived.map", "already has"),
        ({"knowledge": {"rules": [{"name": "a", "text": "p(X) ->"}]}}, "knowledge.rules.0.text", ""),
    ],
)
def test_a_fault_is_placed_and_named(change, where, words):
    [problem] = check(TABLES, {"task": TASK} | change)
    assert problem.where == where
    assert words in problem.message


def test_missing_tables_are_named():
    assert check(TABLES, {"task": TASK, "advice": [RULE | {"when": "map_trend < 0 and sex is M"}]}) == []
    assert check(TABLES["stays"], {"task": TASK})[0].where == "data"
    assert (
        check({name: TABLES[name] for name in ("stays", "vitals")}, {"task": TASK})[0].where == "data.doses"
    )


def test_a_definition_survives_its_file_and_tells_its_changes():
    first = parsed({"task": TASK, "vitals": {"map": {"from": ["abp"]}}, "targets": {"map": {"low": 70}}})
    second = parsed({"task": TASK, "advice": [RULE], "parameters": {"costs": {"noradrenaline": {"up": 3}}}})
    for definition in (first, second):
        assert load_study_file(dump_study_file(definition).encode()).definition == definition
    assert 'Rule "Low" added: map < 65' in [change.words for change in differences(first, second)]
