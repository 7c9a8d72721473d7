"""The knowledge base and the ranges refuse what could never apply."""

import pytest

from ableapp.monitoring.actions import knowledge_of
from ableapp.monitoring.records import interventions_of
from ableapp.studies import draft
from ableapp.studies.cases import open_cases
from tests.ableapp.monitoring.helpers import save, url, words

RULES = ["Raising a dose", "Lowering a dose"]


def revise(client, study, condition, **more):
    return client.post(
        url("revise", study), {"condition": condition, "how": "exception", "rules": RULES}, **more
    )


@pytest.mark.parametrize(
    ("condition", "said"),
    [
        ("sex is female", 'no sex "female". Choose from: f, m'),
        ("drug is norepinephrine", 'They call it "noradrenaline"'),
        ("drug is not dopamin and age > 50", 'They call it "dopamine"'),
        ('"with dobutamin" is yes', 'They call it "dobutamine"'),
        ("emergency is yes", "Write 1 for yes"),
        ("change is raised", 'no change "raised"'),
        ("age > 150", "holds at none of the"),
    ],
)
def test_an_exception_that_excepts_nobody_is_refused(client, study, condition, said):
    before = knowledge_of(study)
    assert said in words(revise(client, study, condition))
    assert knowledge_of(study) == before


def test_an_exception_is_counted_before_it_is_saved_and_listed_under_its_rules(client, study, owner):
    before = knowledge_of(study)
    changes = interventions_of(open_cases(study, by=owner, why="test"))
    covered = changes[changes["drug"] == "noradrenaline"]
    preview = words(revise(client, study, "drug is noradrenaline", headers={"HX-Request": "true"}))
    assert f"{len(covered)} of {len(changes)} interventions, in {covered['stay'].nunique()} stay" in preview
    assert knowledge_of(study) == before

    revise(client, study, "drug is noradrenaline")
    added = knowledge_of(study).rules[-1]
    for remaining in (RULES, RULES[1:]):
        listed = client.get(url("knowledge_rules", study)).context["rules"]
        assert [one.rule.name for one in listed if one.revisions] == remaining
        assert added.name not in [one.rule.name for one in listed]
        client.post(
            url("remove_revision", study), {"rule": remaining[0], "name": added.name, "seen": added.text}
        )
    assert knowledge_of(study).rules == before.rules


def test_removing_an_exception_in_its_editor_takes_it_out_of_its_rules(client, study):
    before = knowledge_of(study)
    revise(client, study, "age > 50")
    assert save(client, url("edit_rule", study) + "?name=Exception 1", remove="").status_code == 302
    assert knowledge_of(study).rules == before.rules


def test_a_misspelt_substance_and_a_rule_about_no_level_are_refused(client, study):
    page = save(client, url("knowledge", study), {"effects-0-substance": "phenylephrin"})
    assert 'Did you mean "phenylephrine"?' in words(page)
    rule = {"name": "Women", "text": "sex(P,female) -> woman(P)."}
    assert 'no sex "female"' in words(save(client, url("edit_rule", study), rule))


def test_ranges_never_says_saved_of_what_it_does_not_keep(client, study):
    def saved(changes):
        return words(save(client, url("ranges", study), changes))

    assert "cannot be blank. The usual value is 8" in saved(
        {"Mean arterial pressure: Smallest relevant change": ""}
    )
    doses = {"Noradrenaline: Starting dose": 2, "Noradrenaline: Maximum": 1}
    assert "starting dose of noradrenaline is above its maximum" in saved(doses)
    assert draft.of(study).vitals == draft.of(study).dosing == {}
    saved({"Heart rate: Aim from": "", "Heart rate: Aim up to": ""})
    assert dict(draft.of(study).all_targets["hr"]) == {"low": None, "high": None}
