import pytest
from django.urls import resolve

from ableapp.cli.server.threads import Task, Turns, kind_of


@pytest.mark.parametrize(
    ("method", "path", "kind"),
    [
        ("POST", "/api/v1/studies/1/wards/2/feed", "feed"),
        ("POST", "/api/v1/studies/1/knowledge/question", "reasoning"),
        ("POST", "/studies/1/knowledge/question/", "reasoning"),
        ("POST", "/studies/1/knowledge/rules/revise/", "reasoning"),
        ("GET", "/studies/1/knowledge/question/", "pages"),
        ("POST", "/studies/import/", "bulky"),
        ("GET", "/api/v1/studies/1/cases.xlsx", "bulky"),
        ("GET", "/health/", "health"),
        ("GET", "/studies/1/wards/2/", "pages"),
    ],
)
def test_each_kind_of_request_has_its_threads(method, path, kind):
    assert resolve(path) and kind_of(method, path) == kind


def test_someone_who_asks_much_at_once_does_not_go_first_with_all_of_it():
    turns = Turns()
    for person in "aaab":
        turns.append(Task(person, print, print))
    assert [turns.popleft().person for _ in range(len(turns))] == list("abaa")
