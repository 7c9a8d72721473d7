from collections.abc import Iterable
from dataclasses import dataclass

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ableapp.access.models import User
from ableapp.access.requests import Request
from ableapp.studies import comparison, history
from ableapp.studies.actions.iterations import BATCH_LIMIT
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration, Study
from ableapp.studies.pages import finished_iteration, study_page
from ableapp.studies.parts.base import Panel
from ableapp.studies.parts.links import Link
from ableapp.studies.permissions import Can
from ableapp.studies.results import open_results
from ableapp.studies.views.iterations import control
from ableapp.web.responses import go, page_of
from kb.errors import Refusal

SHOWN_CASES = 12


@dataclass(frozen=True)
class ShownList:
    """The beginning of a list of cases that moved."""

    name: str
    words: str
    count: int
    links: list[Link]


def _links(pairing: comparison.Pairing, name: str, keys: Iterable[int]) -> list[Link]:
    """To the cases of the list with this name, in the iteration that has them."""
    iteration = pairing.first if name == "removed" else pairing.other
    links = kind_of(iteration.study).links
    return [Link(links.case_label(key), links.case_url(iteration.study, key, iteration)) for key in keys]


def _lists(pairing: comparison.Pairing, test: comparison.PairedTest) -> list[ShownList]:
    return [
        ShownList(name, moved.title, len(moved.keys), _links(pairing, name, moved.keys[:SHOWN_CASES]))
        for name, moved in test.lists.items()
    ]


def side_by_side(study: Study, iterations: list[Iteration], by: User) -> Panel:
    """Two or more finished iterations."""
    part = kind_of(study).results
    compared = [open_results(iteration, by=by) for iteration in iterations]
    pairings = [comparison.pair(compared[0], other) for other in compared[1:]]
    context = {
        "labels": history.figure_labels(iterations),
        "columns": [{"iteration": one, "figures": history.figures_by_label(one)} for one in iterations],
        "briefs": [
            (one.iteration, part.brief(one.summary, one.definition, one.listed_by)) for one in compared
        ],
        "pairings": [
            {
                "pairing": pairing,
                "tests": [{"test": test, "lists": _lists(pairing, test)} for test in pairing.tests],
            }
            for pairing in pairings
        ],
        "together": part.comparison(compared),
    }
    return Panel("studies/side_by_side.html", context)


def _chosen(request: Request, study: Study) -> list[Iteration]:
    numbers = list(dict.fromkeys(request.GET.getlist("i")))
    if not 2 <= len(numbers) <= BATCH_LIMIT:
        raise Refusal("A comparison needs two different iterations.", "Choose them on the history page.")
    unfinished = study.iterations.filter(job__ended_at=None).values_list("number", flat=True)
    if waiting := [number for number in unfinished if str(number) in numbers]:
        raise Refusal(f"Iteration {waiting[0]} is still running.", "Reload this page when it has finished.")
    return [finished_iteration(study, number) for number in numbers]


@study_page()
def compare(request: Request, study: Study) -> HttpResponse:
    compared = side_by_side(study, _chosen(request, study), request.user)
    return render(request, "studies/compare.html", {"compared": compared})


@study_page()
def changed_cases(request: Request, study: Study) -> HttpResponse:
    first, other = _chosen(request, study)[:2]
    pairing = comparison.pair(open_results(first, by=request.user), open_results(other, by=request.user))
    if pairing.withheld:
        raise pairing.withheld
    lists = {test.title: test.lists for test in pairing.tests}.get(request.GET.get("of", ""), {})
    name = request.GET.get("list", "")
    if name not in lists:
        raise Http404
    page = page_of(request, lists[name].keys, 200)
    context = {
        "pairing": pairing,
        "words": lists[name].title,
        "page": page,
        "links": _links(pairing, name, page),
    }
    return render(request, "studies/changed_cases.html", context)


@study_page(post=Can.EDIT)
def batch(request: Request, study: Study, batch_id: int) -> HttpResponse:
    found = get_object_or_404(study.batches, pk=batch_id)
    members = list(found.iterations.listed())
    if request.method == "POST":
        control(request, study, [one.job for one in members])
        return redirect(found)
    context: dict[str, object] = {"batch": found, "members": members}
    if any(one.job.is_active for one in members):
        return render(
            request, "studies/batch.html" + ("#progress" if request.htmx else ""), context | {"active": True}
        )
    if request.htmx:
        return go(request, found)
    finished = list(study.iterations.finished().filter(batch=found).select_related("author", "data"))
    context["unfinished"] = len(finished) < len(members)
    if len(finished) > 1:
        context["compared"] = side_by_side(study, finished, request.user)
    return render(request, "studies/batch.html", context)
