from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ableapp.access.requests import Request
from ableapp.studies.actions import validations as actions
from ableapp.studies.cases import open_cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Study, Validation
from ableapp.studies.pages import finished_iteration, iteration_context, study_page
from ableapp.studies.permissions import Can, require
from ableapp.studies.views.forms import SealForm
from ableapp.studies.views.iterations import control
from ableapp.web.forms import posted
from ableapp.web.responses import go


def _openings(study: Study) -> QuerySet[Validation]:
    openings = Validation.objects.filter(iteration__study=study).openings()
    return openings.select_related("author", "iteration").only(
        "created_at", "author__name", "iteration__number"
    )


@study_page(post=Can.EDIT)
def seals(request: Request, study: Study) -> HttpResponse:
    form = SealForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            condition, share = form.cleaned_data["sealed"] or None, form.cleaned_data["sealed_share"]
            actions.seal_cases(study=study, condition=condition, share=share and share / 100, by=request.user)
            return redirect("studies:seals", study.pk)
    context = {
        "form": form,
        "has_results": study.iterations.finished().exists(),
        "seals": study.seals.select_related("author"),
        "sealed": open_cases(study, by=request.user, why="sealing").sealed if study.data_id else 0,
        "openings": _openings(study),
    }
    return render(request, "studies/seals.html", context)


@study_page(get=None, post=Can.MANAGE)
def lift(request: Request, study: Study) -> HttpResponse:
    actions.lift_seals(study=study, by=request.user)
    return redirect("studies:seals", study.pk)


@study_page(post=Can.MANAGE)
def validation(request: Request, study: Study, number: int) -> HttpResponse:
    iteration = finished_iteration(study, number)
    if request.method == "POST":
        actions.open_sealed(iteration=iteration, by=request.user)
        return redirect("studies:validation", study.pk, number)
    validations = list(iteration.validations.select_related("job", "author").reverse())
    active = any(one.job.is_active for one in validations)
    if request.htmx and not active:
        return go(request, "studies:validation", study.pk, number)
    brief = kind_of(study).results.brief
    context = iteration_context(iteration) | {
        "active": active,
        "validations": [
            (one, one.headline and brief(one.result, iteration.definition)) for one in validations
        ],
        "has_seal": study.seals.exists(),
        "openings": _openings(study),
    }
    return render(request, "studies/validation.html" + ("#validations" if request.htmx else ""), context)


@study_page(get=None, post=Can.EDIT)
def validation_job(request: Request, study: Study, validation_id: int) -> HttpResponse:
    found = get_object_or_404(Validation, iteration__study=study, pk=validation_id)
    require(request.user, Can.EDIT if found.tables else Can.MANAGE, study)
    control(request, study, [found.job])
    return redirect("studies:validation", study.pk, found.iteration.number)
