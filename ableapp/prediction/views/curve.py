"""The learning curve, which the result pages fetch until it is ready."""

from django.http import HttpResponse
from django.shortcuts import redirect

from ableapp.access.requests import Request
from ableapp.prediction.curves import cancel_curve, curve_state, request_curve
from ableapp.prediction.views.base import results_of, results_page
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can


@study_page(post=Can.EDIT, kind="prediction")
def curve(request: Request, study: Study, number: int) -> HttpResponse:
    results = results_of(request, study, number)
    if request.method != "POST":
        template = "prediction/curve.html"
        if request.htmx:
            template += "#brief" if "brief" in request.GET else "#whole"
        return results_page(request, results, template, curve=curve_state(results.iteration))
    if request.POST.get("do") == "cancel":
        cancel_curve(iteration=results.iteration, by=request.user)
    else:
        request_curve(results=results, by=request.user)
    return redirect("prediction:verdicts", study.pk, number)
