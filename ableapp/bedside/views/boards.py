"""The board and a bed."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from ableapp.access.requests import Request
from ableapp.bedside import queries
from ableapp.bedside.actions import feed, replays
from ableapp.bedside.actions.beds import set_targets
from ableapp.bedside.board import board, board_of
from ableapp.bedside.forms import SpeedForm, TargetsForm
from ableapp.bedside.history import Told
from ableapp.bedside.views.live import live_page
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can
from ableapp.web.forms import posted
from ableapp.web.responses import page_of


@study_page(post=Can.EDIT, kind="monitoring")
def beds(request: Request, study: Study, number: int) -> HttpResponse:
    ward = queries.ward_numbered(study, number)
    form = SpeedForm(posted(request))
    if form.is_valid():
        replays.set_speed(ward=ward, by=request.user, **form.cleaned_data)
        return HttpResponse(status=204) if request.htmx else redirect(ward)
    return live_page(request, "board", ward, board=board(ward, queries.open_stays(ward, by=request.user)))


@study_page(get=None, post=Can.EDIT, kind="monitoring")
def tick(request: Request, study: Study, number: int) -> HttpResponse:
    replays.advance(ward=queries.ward_numbered(study, number), by=request.user)
    return HttpResponse(status=204)


@study_page(post=Can.EDIT, kind="monitoring")
def bed(request: Request, study: Study, number: int, stay_id: int) -> HttpResponse:
    ward = queries.ward_numbered(study, number)
    stay = queries.open_stay(ward, stay_id, by=request.user)
    if request.POST.get("do") == "discharge":
        feed.discharge(stay=stay, by=request.user)
        return redirect(ward)
    now = board_of(ward, [stay])
    if not now.beds:
        return redirect(ward)
    [shown] = now.beds
    form = None
    if not now.stopped and stay.discharged is None:
        form = TargetsForm(posted(request), shown)
        if form.is_valid():
            with form.showing_refusals():
                set_targets(stay=stay, targets=form.targets(), by=request.user)
                messages.success(request, "The targets are saved, and the bed is checked against them.")
                return redirect(stay)
    kept = stay.recommendations.all()
    page = page_of(request, kept if request.GET.get("all") else kept.filter(is_news=True), 10)
    history = [Told(one) for one in page]
    return live_page(request, "bed", ward, board=now, bed=shown, form=form, page=page, history=history)
