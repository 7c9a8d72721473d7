import pytest

from kb.errors import Refusal
from learners.definition import (
    KINDS,
    check_section,
    dump_study_file,
    load_study_file,
    parse_definition,
    parse_draft,
    to_mapping,
)
from tests.learners.studies import RULES, study


@pytest.mark.parametrize(
    ("mapping", "where", "says"),
    [
        (study(parameters={"cost_raito": 2}), "parameters.cost_raito", 'Did you mean "cost_ratio"?'),
        (study() | {"task": {"outcom": "x", "variables": ["a"]}}, "task.outcom", '"outcome"'),
        (study(advise=[]), "advise", 'Did you mean "advice"?'),
        (study(variables={"size": {"typ": "number"}}), "variables.size.typ", 'Did you mean "type"?'),
        (study(variables={"size": {"plausible": [1]}}), "variables.size.plausible", "two numbers"),
        (study(kind="predictoin"), "kind", 'Did you mean "prediction"?'),
        (study(parameters={"cost_ratio": None}), "parameters.cost_ratio", "no default"),
        (study(parameters={"threshold": 0.1}), "parameters.threshold", "reweight"),
        (study(parameters={"cost_ratio": -1}), "parameters.cost_ratio", 'more than 0 or "balanced"'),
        (study(parameters={"cost_ratio": 1e300}), "parameters.cost_ratio", "a million"),
        (study(parameters={"folds": 1}), "parameters.folds", "at least 2"),
        (study(parameters={"fold_column": "f", "repeats": 2}), "parameters.repeats", "the same"),
        (study(task={"variables": []}), "task.variables", "No variable"),
        (study(task={"variables": ["a", "a"]}), "task.variables", "2 times"),
        (study(advice=[RULES[0], RULES[1] | {"name": "large "}]), "advice.1.name", "Two rules"),
        (study(advice=[RULES[0] | {"risk": "up"}]), "advice.0.risk", '"raises" or "lowers"'),
        (study(advice=[RULES[0] | {"name": str(n)} for n in range(501)]), "advice", "limit is 500"),
    ],
)
def test_each_slip_has_one_message_in_its_place(mapping, where, says):
    with pytest.raises(Refusal) as refusal:
        parse_definition(mapping)
    [problem] = refusal.value.problems
    assert problem.where == where
    assert says in problem.message


def test_a_definition_survives_its_mapping_and_its_file():
    definition = parse_definition(
        study(
            name='A "quoted"\nname',
            variables={"mass größe": {"plausible": [0, 9], "codes": {"1": "yes"}, "levels": []}},
            weights=[{"when": "age > 70", "times": 3}],
            parameters={"cost_ratio": "balanced"},
        )
    )
    assert parse_definition(to_mapping(definition)) == definition
    text = dump_study_file(definition, {"cases": "a.csv"}, {"cases": {"sheet": "B"}})
    read = load_study_file(text.encode("utf-8-sig"))
    assert (read.definition, read.data, read.reading) == (
        definition,
        {"cases": "a.csv"},
        {"cases": {"sheet": "B"}},
    )


@pytest.mark.parametrize(
    ("start", "says"),
    [
        (b"name = \n", "line 1"),
        (b"# \xff\n", "UTF-8"),
        (b'data.case = "a"\n', '"cases"'),
        (b'data = "a"\n', "section"),
    ],
)
def test_a_faulty_file_is_refused(start, says):
    with pytest.raises(Refusal, match=says):
        load_study_file(start + dump_study_file(parse_definition(study())).encode())


@pytest.mark.parametrize(
    ("section", "incomplete", "wrong"),
    [
        ("task", {"event": "death"}, {"evnt": "death"}),
        ("advice", {"name": "Old", "when": "age > 80", "risk": "raises"}, {"risk": "up"}),
        ("variables", {}, {"plausible": [1]}),
        ("parameters", {"threshold": 0.1, "cost_ratio": 2}, {"threshold": 2}),
    ],
)
def test_a_drafts_item_may_be_incomplete_but_not_wrong(section, incomplete, wrong):
    check_section("prediction", section, incomplete)
    with pytest.raises(Refusal) as refusal:
        check_section("prediction", section, incomplete | wrong)
    assert [problem.where for problem in refusal.value.problems] == [f"{section}.{key}" for key in wrong]


@pytest.mark.parametrize("kind", KINDS)
def test_an_empty_draft_loads_and_says_what_it_lacks(kind):
    draft = parse_draft({"kind": kind, "task": {}})
    with pytest.raises(Refusal) as refusal:
        draft.freeze()
    lacking = {"prediction": ["task.outcome", "task.variables"], "monitoring": ["task.drugs"]}
    assert [problem.where for problem in refusal.value.problems] == lacking[kind]


def test_a_whole_draft_freezes_into_the_definition_of_its_study_file():
    mapping = {"kind": "monitoring", "task": {"drugs": ["dopamine"]}, "vitals": {"map": {"from": ["ABPm"]}}}
    assert parse_draft(mapping).freeze() == parse_definition(mapping)


def test_a_stored_draft_with_half_an_entry_loads_but_does_not_run_without_it():
    products = [{"name": "Levophed"}, {"name": "Adalat", "substance": "nifedipine"}]
    draft = parse_draft({"kind": "monitoring", "task": {"drugs": ["x"]}, "knowledge": {"products": products}})
    assert [product.name for product in draft.knowledge.products] == ["Adalat"]
    with pytest.raises(Refusal, match=r"knowledge\.products\.0\.substance"):
        draft.without_seal().freeze()
