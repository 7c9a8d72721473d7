"""After cases are sealed that an iteration had read, everything about it says the same, and lists no case."""

import re
from html import unescape

import pytest
from django.urls import reverse

from ableapp.meetings import agenda
from ableapp.meetings.actions import blind, meetings
from ableapp.meetings.actions.agenda import add_items
from ableapp.studies import sealing
from ableapp.studies.actions.drafts import change_item
from ableapp.studies.actions.validations import lift_seals, open_sealed, preview_seal, seal_cases
from ableapp.studies.kinds import kind_of
from kb.errors import Refusal
from tests import factories, routes
from tests.ableapp.api.helpers import script_of
from tests.ableapp.monitoring.places import monitoring_study
from tests.crawl import crawl

EXPLANATION = re.compile(r"The cases of iteration \d are withheld, because \d+ of them were sealed after")
CASE_LINK = re.compile(r'href="[^"]*/(?:cases|stays)/(\d+)/')
CELL_LINK = re.compile(r'href="[^"]*[?;](?:show=\w+&amp;arm|recommended)=')
ABOUT_RESULTS = re.compile(r"/iterations/\d/(?!restore/).|/compare/|/blind/\d|[?&]i=\d")
KINDS = {
    "prediction": (factories.prediction_study, "hospital is south", "act"),
    "monitoring": (monitoring_study, "age >= 70", "intervention noradrenaline"),
}


def with_one_of_everything(study, question):
    """Two iterations, a meeting about them, and an open and a finished blind comparison."""
    owner = study.author
    first = factories.run(study)
    change_item(study=study, section="parameters", changes={"cost_ratio": 1}, by=owner)
    second = factories.run(study)
    meeting = meetings.open_meeting(study=study, by=owner)
    rule = agenda.of_subject(study, "rule", next(iter(second.rules)), second)
    add_items(meeting=meeting, items=[agenda.comparison(first, second), rule], by=owner)
    for seed in (1, 2):
        reading = blind.draw(
            iteration=second, question=question, expert="Expert", size=4, seed=seed, by=owner
        )
    answer = reading.answers.first()
    blind.give_answer(answer=answer, label="no" if question == "act" else "keep", by=owner)
    blind.finish(comparison=reading, by=owner)
    return meeting


def api_answers(study):
    """The answer to each request that reads something of the study or of its second iteration."""
    places = {"study_id": study.pk, "number": 2, "route comparison": {"?": "iteration=1&iteration=2"}}
    script = script_of(study.author)
    return {
        route.name: script.get(route.url(places))
        for route in routes.all_routes()
        if route.namespace == "api" and "study_id" in route.arguments and set(route.arguments) <= set(places)
    }


@pytest.mark.parametrize("kind", KINDS)
def test_a_late_seal_withholds_all_cases_everywhere_and_says_why(kind, client, owner):
    build, condition, question = KINDS[kind]
    study = build(owner)
    meeting = with_one_of_everything(study, question)
    bookmarks = dict(crawl(client, study.get_absolute_url(), each=1))
    assert any(map(CELL_LINK.search, bookmarks.values())) and not any(
        map(EXPLANATION.search, bookmarks.values())
    )
    results_before = api_answers(study)["results"].json()

    seal_cases(study=study, condition=condition, by=owner)
    sealed = set(sealing.keys_of(study))
    case_of = kind_of(study).links.case_of
    of_results = meeting.items.filter(topic__in=["iteration", "missed", "rule", "comparison"])
    slides = tuple(item.url() for item in of_results)
    pages = dict(crawl(client, study.get_absolute_url(), each=1))  # no link leads to an error
    for path in bookmarks.keys() - pages.keys():
        response = client.get(path, follow=True)
        assert response.status_code in (200, 404, 409), path
        if response.status_code != 404:
            pages[path] = response.getvalue().decode()

    explained = 0
    for path, page in pages.items():
        linked = {case_of(int(key)) for key in CASE_LINK.findall(page) if f"/{key}/" not in path}
        assert not linked & sealed, path
        assert not CELL_LINK.search(page), path
        assert not re.search(r"missed none|None of these .* was missed", page), path
        if ABOUT_RESULTS.search(path) or path.startswith(slides):
            assert EXPLANATION.search(" ".join(unescape(page).split())), path
            assert not linked, path
            explained += 1
    assert explained > 25

    answers = api_answers(study)
    for name in ("scores", "scores_file"):
        assert answers[name].status_code == 409 and EXPLANATION.search(answers[name].json()["message"])
    results = answers["results"].json()
    assert EXPLANATION.search(results["withheld"]) and results | {"withheld": None} == results_before
    [pairing] = answers["comparison"].json()["pairings"]
    assert EXPLANATION.search(pairing["withheld"]) and pairing["tests"] == pairing["verdicts"] == {}
    assert not sealed & {one["key"] for one in answers["case_rows"].json()["results"]}


def test_a_new_meeting_does_not_take_withheld_misses_for_none(study, owner):
    factories.run(study)
    seal_cases(study=study, condition="hospital is south", by=owner)
    assert "withheld" in meetings.open_meeting(study=study, by=owner).items.get(topic="missed").why


def test_a_new_run_lists_its_cases_and_lifting_the_seal_gives_back_the_old_ones(client, study, owner):
    first = factories.run(study)
    seal_cases(study=study, condition="hospital is south", by=owner)
    assert "leaves out 30 cases that have been sealed" in client.get(f"/studies/{study.pk}/run/").text
    assert len(factories.held_out(factories.run(study)).scores) == 90
    lift_seals(study=study, by=owner)
    assert len(factories.held_out(first).scores) == 120


def first_cases(count):
    return " or ".join(
        f'patient is "{patient}"' for patient in factories.masses()["patient"].unique()[:count]
    )


@pytest.mark.parametrize("action", [preview_seal, seal_cases])
def test_a_few_cases_that_were_read_cannot_be_sealed(action, study, owner):
    factories.run(study)
    with pytest.raises(Refusal, match="would give their outcomes away"):
        action(study=study, condition=first_cases(1), by=owner)
    assert not study.seals.exists()
    assert len(factories.held_out(factories.run(study)).scores) == 120


def test_a_few_cases_can_be_sealed_before_a_run_or_beside_many(study, owner):
    seal_cases(study=study, condition=first_cases(1), by=owner)
    factories.run(study)
    seal_cases(study=study, condition="hospital is south", by=owner)
    before = len(sealing.keys_of(study))
    seal_cases(study=study, condition=first_cases(3), by=owner)
    assert 0 < len(sealing.keys_of(study)) - before < 10


@pytest.mark.parametrize("is_late", [True, False])
def test_a_late_seal_is_nowhere_offered_as_an_independent_test(is_late, client, study, owner):
    if is_late:
        factories.run(study)
    seals = reverse("studies:seals", args=[study.pk])
    preview = client.post(seals, {"sealed": "hospital is south"}).text
    assert ("Results on 30 of them have already been shown" in preview) == is_late

    seal_cases(study=study, condition="hospital is south", by=owner)
    iteration = factories.run(study)
    report = reverse("releases:report", args=[study.pk, iteration.number])
    tab = reverse("studies:validation", args=[study.pk, iteration.number])
    for place in (seals, tab, report):
        assert ("are no independent test" in client.get(place).text) == is_late
    assert script_of(owner).get(f"/api/v1/studies/{study.pk}/seals").json()["any_seen"] == is_late
    open_sealed(iteration=iteration, by=owner)
    assert ("the first opening is an independent test" in client.get(tab).text) != is_late
