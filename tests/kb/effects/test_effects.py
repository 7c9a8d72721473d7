from types import SimpleNamespace

import pandas as pd
import pytest

from benchmarks.inference import FIGURE_7
from kb import Condition, Refusal
from kb.effects import Knowledge, Reasoner, check, expected_effects, oppositions, with_file
from kb.effects.context import context
from kb.effects.coverage import gaps, unmoved_by
from kb.effects.model import KnowledgeRule
from kb.effects.program import contents
from kb.effects.revision import revise
from kb.records import DRUGS

STARTER = Knowledge()
BY_WEIGHT = {"direction": "up", "unit": "mcg/kg/min"}
BANDED = Knowledge(
    effects=[
        {"substance": "noradrenaline", "vital": "map", "direction": "up"},
        {"substance": "dobutamine", "vital": "hr", "low": 1, "high": 30} | BY_WEIGHT,
        {"substance": "dopamine", "vital": "hr", "low": 3} | BY_WEIGHT,
        {"substance": "dopamine", "vital": "map", "low": 5} | BY_WEIGHT,
    ]
)
STAYS = pd.DataFrame(
    {"age": [80, 50, None], "weight_kg": [80, None, 60], "sex": ["F", "M", None]}, index=[3, 7, 9]
)
PRESSURES = ("dap", "map", "sap")


def changes(*rows, **columns):
    """Each row is a drug and its rates before and after."""
    table = pd.DataFrame(rows, columns=["drug", "before", "after"])
    change = ["start" if not a else "stop" if not b else "up" if b > a else "down" for _, a, b in rows]
    usual = {"stay": 3, "minute": 100, "comparable": True, "unit": "mcg/kg/min", "change": change}
    return table.assign(**usual | columns)


def moves(table, knowledge=STARTER):
    effects = expected_effects(knowledge, table, STAYS)
    return {(row.vital, row.direction): row.rule for row in effects.itertuples()}


def with_rule(text):
    return STARTER.model_copy(update={"rules": (*STARTER.rules, KnowledgeRule(name="Mine", text=text))})


def test_the_starter_is_sound_unapproved_and_plain_data():
    assert check(STARTER, []) == oppositions(STARTER) == []
    assert not STARTER.approved_by
    assert Knowledge.model_validate_json(STARTER.model_dump_json()) == STARTER


@pytest.mark.parametrize(
    ("before", "after", "direction", "rule"),
    [
        (1, 2, "up", "Raising a dose"),
        (2, 1, "down", "Lowering a dose"),
        (0, 1, "up", "Starting a drug"),
        (1, 0, "down", "Stopping a drug"),
    ],
)
def test_each_kind_of_change(before, after, direction, rule):
    related = {(vital, direction): "Related vital signs" for vital in PRESSURES}
    assert moves(changes(("Levophed", before, after))) == related | {("map", direction): rule}


@pytest.mark.parametrize(
    ("row", "columns", "vitals"),
    [
        (("dopamine", 1, 2), {}, set()),
        (("dopamine", 2, 3), {}, {"hr"}),
        (("dopamine", 2, 50), {}, {"hr", *PRESSURES}),
        (("dopamine", 160, 240), {"unit": "mcg/min"}, {"hr"}),
        (("dopamine", 160, 240), {"unit": "mcg/min", "stay": 7}, set()),
        (("dopamine", 2, 50), {"unit": "ml/h", "comparable": False}, set()),
        (("noradrenaline", 2, 50), {"unit": "ml/h", "comparable": False}, set(PRESSURES)),
        (("dobutamine", 30, 40), {}, set()),
        (("water", 1, 2), {}, set()),
    ],
)
def test_dose_bands(row, columns, vitals):
    assert set(moves(changes(row, **columns), BANDED)) == {(vital, "up") for vital in vitals}


def test_the_starter_has_a_word_on_pressure_and_heart_rate_for_every_known_drug_and_dose():
    assert gaps(STARTER, [*DRUGS, "Levophed"], ["map", "sap", "hr"]) == []
    assert set(moves(changes(("dobutamine", 40, 50)))) == {(vital, "up") for vital in ("hr", *PRESSURES)}


def test_gaps_name_the_doses_that_no_row_covers():
    found = gaps(BANDED, ["dobutamine", "dopamine"], ["hr", "sap"])
    assert [(gap.drug, gap.vital, gap.doses) for gap in found] == [
        ("dobutamine", "hr", "below 1 mcg/kg/min"),
        ("dobutamine", "hr", "from 30 mcg/kg/min"),
        ("dobutamine", "sap", "at any dose"),
        ("dopamine", "hr", "below 3 mcg/kg/min"),
        ("dopamine", "sap", "below 5 mcg/kg/min"),
    ]


def test_no_effect_is_a_word_and_no_row_is_silence():
    assert unmoved_by(STARTER, "Levophed", "hr")
    assert not any(
        unmoved_by(STARTER, *pair) for pair in [("adrenaline", "hr"), ("levophed", "cvp"), ("x", "hr")]
    )
    none = {"substance": "dopamine", "vital": "map", "direction": "none"}
    [opposed] = oppositions(Knowledge(effects=[*BANDED.effects, none]))
    assert opposed.what == "The tables say both that dopamine moves map and that it does not."
    [fault] = check(Knowledge(effects=[none | {"low": 1, "unit": "mg/h"}]))
    assert fault.where == "knowledge.effects.0.low"


def test_drugs_changed_together_add_or_oppose():
    adding = changes(("noradrenaline", 1, 2), ("nifedipine", 2, 1), minute=[100, 105])
    assert moves(adding)["map", "up"] == "Drugs that add"
    opposing = changes(("noradrenaline", 1, 2), ("nifedipine", 1, 2))
    assert moves(opposing) == {("hr", "up"): "Raising a dose"}
    for apart in (opposing.assign(minute=[100, 106]), opposing.assign(case=[0, 1])):
        assert {("map", "up"), ("map", "down")} < set(moves(apart))


def test_no_interventions_have_no_effects():
    assert moves(changes(("dopamine", 1, 2)).iloc[:0]) == {}


def test_each_rule_that_gives_an_effect_has_its_own_proof():
    knowledge = with_rule("dose_change(P,T,E,M,up) & age(P,A) & A > 75 -> interv_effect(P,T,E,M,map,up).")
    with Reasoner(knowledge, changes(("Levophed", 1, 2), case=40).set_axis([12]), STAYS) as reasoner:
        effects = reasoner.effects().query("vital == 'map'").set_index("rule", drop=False)
        assert effects["intervention"].tolist() == [12, 12]
        assert "  the patient is 80 years old" in reasoner.proof(effects.loc["Mine"]).lines()
        assert "    levophed contains noradrenaline" in reasoner.proof(effects.loc["Raising a dose"]).lines()
        assert reasoner.query("patient(_,sex,S)")["S"].tolist() == ["f"]


def test_a_file_takes_the_place_of_the_starter(tmp_path):
    (tmp_path / "paper.kb").write_text(FIGURE_7, encoding="utf-8")
    (tmp_path / "facts.kb").write_text("contains(x,x). drug_effect(x,hr,down).")
    paper, facts = (with_file(Knowledge(file=name), tmp_path / name) for name in ("paper.kb", "facts.kb"))
    table = changes(("Dobutrex", 8, 12), ("noradrenaline", 1, 2), ("x", 1, 2))
    assert check(paper) == check(facts) == []
    assert moves(table, paper) == {("hr", "up"): "paper.kb, rule 1"}
    assert moves(table, facts) == {("hr", "down"): "Raising a dose"}


def test_problems_name_their_row_or_rule():
    effect = {"substance": "x", "vital": "hr", "direction": "up"}
    knowledge = Knowledge(
        effects=[
            effect | {"low": 5, "high": 2, "unit": "mg/h"},
            effect | {"low": 1, "unit": "ml/h"},
            effect | {"vital": "mapp"},
        ],
        rules=[{"name": "a", "text": "p("}, {"name": "A", "text": "q(X)."}],
    )
    places = [
        "effects.0.high",
        "effects.1.unit",
        "effects",
        "rules.1.name",
        "rules.0.text",
        "rules.1.text",
        "effects.2.vital",
    ]
    assert [problem.where for problem in check(knowledge, [])] == [f"knowledge.{place}" for place in places]
    assert check(with_rule("weight(P,W) -> heavy(P)."))[0].fix == 'Did you mean "weight_kg"?'


def test_opposing_facts_are_reported():
    knowledge = with_rule(
        "med_effect(dopamine,0,3,hr,down). med_effect(dopamine,0,6,map,down). follows(sap,map,opposite)."
    ).model_copy(update={"effects": BANDED.effects})
    assert [problem.what for problem in oppositions(knowledge)] == [
        "At the same dose, dopamine is said both to raise and to lower map.",
        "sap is said to move both with and against map.",
    ]


@pytest.mark.parametrize(
    "condition",
    [
        "age >= 75 and drug is Levophed",
        "age < 75",
        "age is missing",
        "sex is not F",
        "change is not stop and vital in (map, sap, dap)",
        "change_percent >= 50",
        '"with dopamine" is yes',
        '"after Ringer\'s" is no',
        "frail is yes",
        "double < 150",
    ],
)
def test_a_revision_removes_or_keeps_exactly_the_group(condition):
    knowledge = with_rule("age(Who,A) & A > 70 -> frail(Who). weight_kg(Q,W) -> double(Q, 2 * W).")
    rows = [("Levophed", 1, 2), ("adrenaline", 1, 0), ("Levophed", 5, 4)] * 3
    table = changes(*rows, stay=[3] * 3 + [7] * 3 + [9] * 3, minute=[100, 200, 300] * 3)
    records = SimpleNamespace(
        doses=pd.DataFrame({"stay": [3], "start": [100], "end": [300], "drug": ["dopamine"]}),
        boluses=pd.DataFrame({"stay": [7], "minute": [150], "drug": ["Ringer's"]}),
    )
    with Reasoner(knowledge, table, STAYS, records) as reasoner:
        effects = reasoner.effects()
        inside = Condition.parse(condition).truth(context(reasoner, effects)) == 1
    assert 0 < inside.sum() < len(effects)
    for how, kept in (("exception", ~inside), ("premise", inside)):
        revised = revise(knowledge, condition, rules=set(effects["rule"]), how=how)
        after = expected_effects(revised, table, STAYS, records=records)
        pd.testing.assert_frame_equal(after, effects[kept].reset_index(drop=True))


def test_a_revision_withdraws_approval_and_can_be_repeated():
    knowledge = STARTER.model_copy(update={"approved_by": "a member"})
    for condition in ("age >= 75", '"with dopamine" is yes'):
        knowledge = revise(knowledge, condition, rules=["Raising a dose"])
    assert [rule.name for rule in knowledge.rules[-2:]] == ["Exception 1", "Exception 2"]
    assert not knowledge.approved_by
    with pytest.raises(Refusal, match="what else the patient was given"):
        moves(changes(("dopamine", 1, 2)), knowledge)


@pytest.mark.parametrize(
    ("condition", "rule"),
    [
        ("age > 3", "Dose bands"),
        ("agee > 3", "Raising a dose"),
        ("age > 3 or age < 1", "Raising a dose"),
        ("age > weight_kg", "Raising a dose"),
    ],
)
def test_a_revision_that_cannot_be_made_is_refused(condition, rule):
    with pytest.raises(Refusal):
        revise(STARTER, condition, rules=[rule])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {"rules": [{"name": "A", "text": "dose_change(P,T,E,M,up) -> interv_effect(P,T,E,M,hr,more)."}]},
            "up or down",
        ),
        (
            {"rules": [{"name": "A", "text": "dose_change(P,T,E,M,up) -> interv_effect(P,T,E,M,pulse,up)."}]},
            '"pulse"',
        ),
    ],
)
def test_knowledge_that_could_never_apply_is_refused(changes, words):
    [problem] = check(Knowledge.model_validate(changes), ())
    assert words in problem.message


def test_an_effect_holds_under_the_name_that_the_records_give_its_drug():
    knowledge = Knowledge(effects=[{"substance": "Norepinephrine", "vital": "hr", "direction": "down"}])
    assert ("noradrenaline", "norepinephrine") in contents(knowledge)
