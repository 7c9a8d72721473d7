"""The default method and the paper's, the protocol beside them, and what is said when a model falls short."""

from importlib import import_module

from django.apps import apps

from ableapp.demo.icu import ward_cells
from ableapp.monitoring.doors import DOORS
from ableapp.monitoring.kind import KIND
from ableapp.releases.actions.releases import release_iteration
from ableapp.studies.actions.drafts import change_item, return_to
from ableapp.studies.models import Iteration
from learners.definition.monitoring import PAPER_VARIABLES, TITRATION
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.monitoring.helpers import links, save, url, words
from tests.ableapp.monitoring.places import monitoring_study

BY_DEFAULT = {"task": {"drugs": ["noradrenaline", "nitroglycerin"]}, "parameters": {"folds": 2}}


def method_of(draft):
    return draft.task.variables, draft.parameters.learner


def test_one_click_sets_the_papers_method_and_another_the_default(client, study):
    client.post(url("task", study), {"method": "default"})
    assert method_of(DOORS.draft(study)) == ((TITRATION,), "additive")
    assert "From the titration state." in words(client.get(study.get_absolute_url()))
    client.post(url("task", study), {"method": "paper"})
    assert method_of(DOORS.draft(study)) == (PAPER_VARIABLES, "svm")
    assert DOORS.draft(study).parameters.folds == 2


def test_a_drugs_sign_is_chosen_in_the_task_and_its_protocol_follows(client, study):
    save(client, url("task", study), {"Nitroglycerin: Titrated to": "mpap"})
    assert DOORS.draft(study).task.titrated_to == {"nitroglycerin": "mpap"}
    save(client, url("ranges", study), {"Mean pulmonary pressure: Aim up to": 28})
    assert "Nitroglycerin: raise when mpap > 28 (an example)" in words(client.get(study.get_absolute_url()))


def test_the_protocol_is_checked_and_only_changes_are_kept(client, study):
    refused = save(client, url("protocol", study), {"Noradrenaline: Raise it when": "mop < 60"})
    assert "map" in refused.context["form"].errors["protocol-0-up"][0]
    save(client, url("protocol", study), {"Noradrenaline: Raise it when": "map < 60"})
    [(drug, protocol)] = DOORS.draft(study).protocol.items()
    assert (drug, protocol.up, protocol.down) == ("noradrenaline", "map < 60", "map > 90")
    save(client, url("protocol", study), {"protocol-0-up": "", "protocol-0-down": ""})
    assert list(DOORS.draft(study).protocols) == ["nitroglycerin"]


def test_the_default_state_is_shown_as_the_findings_behind_it(client, owner):
    iteration = factories.run(monitoring_study(owner, mapping=BY_DEFAULT))
    study = iteration.study
    assert "Titration protocol" in words(client.get(url("results", study, 1)))
    minutes = client.get(links(client.get(url("recommendations", study, 1)), "minutes of noradrenaline")[0])
    reasons = client.get(links(minutes, "^Stay")[0]).context["answer"].reasons
    assert {"map"} <= {reason.name for reason in reasons}
    assert {reason.name for reason in reasons}.isdisjoint(iteration.result.state.computed_from)

    key = minutes.context["listing"].rows[0].key
    seen = dict(KIND.blind.seen(factories.held_out(iteration), "intervention noradrenaline", key))
    assert {"Noradrenaline dose", "Mean arterial pressure, time since the last reading"} <= set(seen)
    assert not any("logarithm" in name for name in seen)
    report = words(client.get(url("releases:report", study, 1)))
    assert "Mean arterial pressure, held within 50 to 100" in report
    assert "It raised running noradrenaline when map < 65, and lowered it when map > 90." in report


def test_a_trend_is_written_in_the_form_and_gets_its_verdict(client, owner):
    study = monitoring_study(owner, mapping=BY_DEFAULT)
    trend = {"name": "Wean", "trend": "map", "drug": "noradrenaline", "dose": "down", "strength": "strong"}
    client.post(url("studies:new_rule", study), trend | {"revision": 0})
    [advice] = DOORS.draft(study).advice
    assert (advice.trend, advice.strength) == ("map", "strong")
    [verdict] = factories.run(study).result.advice
    listed = client.get(url("verdicts", study, 1))
    assert "rises, noradrenaline should go down: a strong effect." in words(listed)
    page = client.get(links(listed, "Wean")[0])
    assert "In its highest quarter" in words(page)
    assert page.context["page"].paginator.count == verdict.contradictions


def test_an_owner_is_told_at_release_where_the_model_falls_short(client, owner):
    study = monitoring_study(owner)
    costs = {"costs": {"noradrenaline": {"up": 0.01}}}
    change_item(study=study, section="parameters", changes=costs, by=owner)
    iteration = factories.run(study)
    warning = "The model never recommends raising noradrenaline"
    assert warning in words(client.get(url("releases:new", study, 1)))
    release = release_iteration(iteration=iteration, intended_use="A test.", by=owner)
    factories.run_jobs()
    assert warning in words(client.get(release.get_absolute_url()))
    assert warning in words(client.get(url("releases:report", study, 1)))


def test_a_stored_study_keeps_the_papers_method(owner):
    study = monitoring_study(owner, ward_cells(8, 600), BY_DEFAULT)
    factories.run(study)
    chosen = {"task": {"variables": ["map"]}, "parameters": {"learner": "logistic"}}
    other = monitoring_study(owner, ward_cells(2, 100), chosen)
    import_module("ableapp.monitoring.migrations.0002_keep_the_papers_method").name_the_method(apps, None)
    assert (
        method_of(DOORS.draft(study))
        == method_of(Iteration.objects.get().written)
        == (PAPER_VARIABLES, "svm")
    )
    assert method_of(DOORS.draft(other)) == (("map",), "logistic")
    return_to(iteration=Iteration.objects.get(), by=owner)
    assert method_of(DOORS.draft(study)) == (PAPER_VARIABLES, "svm")


def test_a_program_writes_a_trend_and_a_protocol(owner, study):
    api = Script(owner, study)
    trend = {
        "name": "Wean",
        "trend": "map",
        "drug": "noradrenaline",
        "dose": "down",
        "odds_ratio": 2,
        "per": 10,
    }
    api("POST", "/advice", trend, 201)
    api("POST", "/advice", trend | {"name": "Misspelt", "trend": "mop"}, 400)
    protocol = {"section": "protocol", "key": "noradrenaline", "revision": None}
    api("POST", "/draft/items", protocol | {"value": {"up": "mop < 60"}}, 400)
    api("POST", "/draft/items", protocol | {"value": {"up": "map < 60"}})
    draft = DOORS.draft(study)
    assert (draft.advice[-1].trend, draft.advice[-1].per) == ("map", 10)
    assert draft.protocols["noradrenaline"].up == "map < 60"
