"""What the pages of an iteration's results share. They read; they never train."""

from django.http import HttpResponse
from django.shortcuts import render

from ableapp.access.requests import Request
from ableapp.prediction.doors import DOORS, PredictionResults
from ableapp.studies.models import Study
from ableapp.studies.pages import finished_iteration, iteration_context


def results_of(request: Request, study: Study, number: int) -> PredictionResults:
    return DOORS.results(finished_iteration(study, number), by=request.user)


def results_page(
    request: Request, results: PredictionResults, template: str, **context: object
) -> HttpResponse:
    """A page that extends templates/studies/iteration_base.html. It also gets `summary` and `words`."""
    shared = {"summary": results.summary, "words": results.summary.words}
    return render(request, template, {**iteration_context(results.iteration), **shared, **context})


def explored_threshold(request: Request) -> float | None:
    try:
        threshold = float(request.GET.get("threshold", ""))
    except ValueError:
        return None
    return threshold if 0 <= threshold <= 1 else None
