"""The pages that update by themselves, and a kept recommendation."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from ableapp.access.requests import Request
from ableapp.bedside import queries, wording
from ableapp.bedside.actions import beds, feed, replays
from ableapp.bedside.board import board as shown
from ableapp.bedside.forms import MarkForm, SpeedForm, TargetsForm
from ableapp.bedside.models import Recommendation, Stay, Ward
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can
from ableapp.web.forms import posted
from ableapp.web.responses import page_of
from learners.monitoring.learning.policy import Policy
from learners.monitoring.state.variables import JUMP


def _page(request: Request, name: str, ward: Ward, **context: Any) -> HttpResponse:
    """The page, or for its own polling the part called `live`."""
    part = "#live" if request.htmx else ""
    context |= {"ward": ward, "notice": wording.NOTICE, "speed": SpeedForm(initial={"speed": ward.speed})}
    return render(request, f"bedside/{name}.html{part}", context)


@study_page(post=Can.EDIT, kind="monitoring")
def board(request: Request, study: Study, number: int) -> HttpResponse:
    ward = queries.ward_numbered(study, number)
    if (form := SpeedForm(posted(request))).is_valid():
        replays.set_speed(ward=ward, by=request.user, **form.cleaned_data)
        return HttpResponse(status=204) if request.htmx else redirect(ward)
    return _page(
        request, "board", ward, board=shown(ward, queries.open_stays(ward, by=request.user).present())
    )


@study_page(get=None, post=Can.EDIT, kind="monitoring")
def tick(request: Request, study: Study, number: int) -> HttpResponse:
    replays.advance(ward=queries.ward_numbered(study, number), by=request.user)
    return HttpResponse(status=204)


def _told(stay: Stay, kept: Recommendation) -> Mapping:
    drugs = [entry | wording.answer(entry) | {"place": at} for at, entry in enumerate(kept.basis["drugs"])]
    return {
        "pk": kept.pk,
        "time": wording.time(stay, kept.basis["minute"] - 1),
        "drugs": drugs,
        "changes": [entry for entry in drugs if entry["check"]],
        "answered": any(entry["answer"] != "none" for entry in drugs),
    }


@study_page(post=Can.EDIT, kind="monitoring")
def bed(request: Request, study: Study, number: int, stay_id: int) -> HttpResponse:
    ward = queries.ward_numbered(study, number)
    stay = queries.open_stay(ward, stay_id, by=request.user)
    if request.POST.get("do") == "discharge":
        feed.discharge(stay=stay, by=request.user)
        return redirect(ward)
    form = None
    if ward.release.is_in_use and stay.discharged is None:
        form = TargetsForm(posted(request), stay, queries.policy_of(ward))
        if form.is_valid():
            with form.showing_refusals():
                beds.set_targets(stay=stay, targets=form.targets(), by=request.user)
                messages.success(
                    request, "The targets are saved, and the recommendations checked against them."
                )
                return redirect(stay)
    now, everything = shown(ward, [stay]), stay.recommendations.all()
    page = page_of(request, everything if request.GET.get("all") else everything.filter(is_news=True), 10)
    history = [_told(stay, kept) for kept in page]
    return _page(request, "bed", ward, board=now, bed=now.beds[0], form=form, page=page, history=history)


def _asked(
    request: Request, study: Study, number: int, pk: int, place: int
) -> tuple[Recommendation, Mapping]:
    kept = queries.open_recommendation(queries.ward_numbered(study, number), pk, by=request.user)
    if place >= len(kept.basis["drugs"]):
        raise Http404
    return kept, kept.basis["drugs"][place]


def _findings(kept: Recommendation, policy: Policy) -> list[Mapping]:
    basis, columns = kept.basis, policy.spec.vital_columns | policy.spec.drug_columns
    return [
        {
            "label": wording.label(name, policy),
            "value": float(f"{value:.4g}") if isinstance(value, float) else value,
            "unit": policy.spec.dictionary[name].unit,
            "read": wording.time(kept.stay, basis["read_at"][name]) if name in basis["read_at"] else "",
        }
        for name, value in basis["state"].items()
        if name not in columns or columns[name].ending not in ("_running", "_age", JUMP)
    ]


@study_page(post=Can.EDIT, kind="monitoring")
def recommendation(request: Request, study: Study, number: int, pk: int, place: int) -> HttpResponse:
    kept, entry = _asked(request, study, number, pk, place)
    if (form := MarkForm(posted(request))).is_valid():
        with form.showing_refusals():
            mark = beds.mark_recommendation(
                recommendation=kept, drug=entry["drug"], by=request.user, **form.cleaned_data
            )
            said = "agreement is noted" if mark.agrees else "disagreement is noted for the next meeting"
            messages.success(request, f"Your {said}.")
            return redirect(mark)
    stay, ward = kept.stay, kept.stay.ward
    policy, [now], told = queries.policy_of(ward), shown(ward, [stay]).beds, _told(stay, kept)
    return _page(
        request,
        "recommendation",
        ward,
        kept=told,
        entry=told["drugs"][place],
        place=place,
        bed=now,
        now=now.drugs[place] if now.drugs else None,
        lacking=wording.lacking(kept.basis["stale"], policy) if kept.basis["stale"] else "",
        reasons=[wording.reason(found) for found in entry["reasons"]],
        findings=_findings(kept, policy),
        marks=kept.marks.filter(drug=entry["drug"]).select_related("author"),
        form=form,
    )


@study_page(kind="monitoring")
def proof(request: Request, study: Study, number: int, pk: int, place: int) -> HttpResponse:
    kept, entry = _asked(request, study, number, pk, place)
    effects = queries.proved_effects(kept, entry["drug"])
    return _page(
        request,
        "proof",
        kept.stay.ward,
        effects=effects,
        minute=kept.basis["minute"],
        back=kept.url(entry["drug"]),
    )
