from ableapp.demo.ward import PLANTED_AGE, PLANTED_DRUG, simulate_ward
from kb.conflicts import detect_conflicts
from kb.effects import Knowledge
from kb.effects.model import KnowledgeRule
from kb.effects.revision import revise
from kb.levels import abstract
from kb.records import load_records
from learners.monitoring.evaluation.explanation import explain_conflicts

STARTER = Knowledge()


def ward(patients=90, minutes=2500, planted=True):
    records = load_records(simulate_ward(patients, minutes, planted=planted))
    return records, abstract(records)


def explained(knowledge, records, levels):
    conflicts = detect_conflicts(knowledge, records, levels)
    return conflicts.conformity, explain_conflicts(knowledge, records, conflicts)


def test_the_planted_group_is_found_and_revised_away():
    records, levels = ward()
    before, explanation = explained(STARTER, records, levels)
    (finding,) = explanation.findings
    assert set(finding.parts) == {
        f"drug is {PLANTED_DRUG}",
        f"age >= {PLANTED_AGE}",
        "vital in (dap, map, sap)",
    }
    assert explanation.tested > 121
    revised = revise(STARTER, finding.condition, rules=finding.rules, how=finding.how)
    after, explanation = explained(revised, records, levels)
    assert after.contradictory == before.contradictory - finding.events
    assert after.strong > 0.99 * before.strong
    assert explanation.findings == ()


def test_nothing_is_found_where_nothing_is_planted():
    _, explanation = explained(STARTER, *ward(planted=False))
    assert explanation.findings == ()
    assert explanation.words.startswith("Nothing")


def test_the_knowledge_base_offers_its_own_predicates_but_not_the_outcome():
    text = """
        age(Who,A) & A >= 70 -> elderly(Who).
        dose_change(P,T,_,M,_) & level_change(P,From,_,_,down) & From = T -> fell(P,T,M).
    """
    knowledge = Knowledge(rules=(*STARTER.rules, KnowledgeRule(name="Mine", text=text)))
    predicates = explained(knowledge, *ward(10, 1500))[1].predicates
    assert "elderly" in predicates
    assert "fell" not in predicates


def test_without_effects_there_is_nothing_to_explain():
    assert explained(Knowledge(effects=[]), *ward(2, 300))[1].words.startswith("No effect was contradicted")
