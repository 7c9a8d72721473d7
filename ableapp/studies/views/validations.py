from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render

from ableapp.access.requests import Request
from ableapp.studies.actions import validations as actions
from ableapp.studies.cases import open_cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Study, Validation
from ableapp.studies.pages import finished_iteration, iteration_context, study_page, validation_with_id
from ableapp.studies.permissions import Can, require
from ableapp.studies.sealing import any_seen
from ableapp.studies.views.forms import SealForm, ValidationWithdrawalForm
from ableapp.studies.views.iterations import control
from ableapp.web.forms import posted
from ableapp.web.responses import go
from learners.definition import SealRule


def _openings(study: Study) -> QuerySet[Validation]:
    openings = Validation.objects.filter(iteration__study=study).openings()
    return openings.select_related("author", "iteration").only(
        "created_at", "author__name", "iteration__number"
    )


@study_page(post=Can.EDIT)
def seals(request: Request, study: Study) -> HttpResponse:
    """The form first says how many cases it would take, and seals once that number is confirmed."""
    form = SealForm(posted(request))
    preview = None
    if form.is_valid():
        with form.showing_refusals():
            condition = form.cleaned_data["sealed"] or None
            share = form.cleaned_data["sealed_share"] and form.cleaned_data["sealed_share"] / 100
            if SealRule(sealed=condition, sealed_share=share) in [
                seal.task.seal_rule for seal in study.seals.all()
            ]:
                return redirect("studies:seals", study.pk)  # a second click
            preview = actions.preview_seal(study=study, condition=condition, share=share, by=request.user)
            if request.POST.get("confirmed") == str(preview.cases):
                actions.seal_cases(study=study, condition=condition, share=share, by=request.user)
                return redirect("studies:seals", study.pk)
    context = {
        "form": form,
        "preview": preview,
        "has_results": study.iterations.finished().exists(),
        "seals": study.seals.select_related("author"),
        "sealed": open_cases(study, by=request.user, why="sealing").sealed if study.data_id else 0,
        "sealed_were_seen": any_seen(study),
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
    newest_first = iteration.validations.select_related("job", "author", "spent_by", "withdrawn_by").reverse()
    validations = sorted(newest_first, key=lambda one: one.withdrawn_at is not None)
    active = any(one.job.is_active for one in validations)
    if request.htmx and not active:
        return go(request, "studies:validation", study.pk, number)
    panel = kind_of(study).results.validation
    context = iteration_context(iteration) | {
        "active": active,
        "validations": [
            (one, one.headline and panel(one, one.result, iteration.definition)) for one in validations
        ],
        "has_seal": study.seals.exists(),
        "sealed_were_seen": any_seen(study),
        "openings": _openings(study),
    }
    return render(request, "studies/validation.html" + ("#validations" if request.htmx else ""), context)


@study_page(get=None, post=Can.EDIT)
def validation_job(request: Request, study: Study, validation_id: int) -> HttpResponse:
    found = validation_with_id(study, validation_id)
    require(request.user, Can.EDIT if found.tables else Can.MANAGE, study)
    if not found.withdrawn_at:
        control(request, study, [found.job])
    return redirect("studies:validation", study.pk, found.iteration.number)


@study_page(get=None, post=Can.EDIT)
def answer(request: Request, study: Study, validation_id: int) -> HttpResponse:
    found = validation_with_id(study, validation_id)
    if (ids := request.POST.get("ids")) in ("same", "other"):
        actions.say_whose_ids(validation=found, same_ids=ids == "same", by=request.user)
    return redirect("studies:validation", study.pk, found.iteration.number)


@study_page(get=None, post=Can.MANAGE)
def withdraw(request: Request, study: Study, validation_id: int) -> HttpResponse:
    found = validation_with_id(study, validation_id)
    form = ValidationWithdrawalForm(request.POST)
    because = form.cleaned_data["because"] if form.is_valid() else ""
    actions.withdraw_validation(validation=found, because=because, by=request.user)
    return redirect(found)
