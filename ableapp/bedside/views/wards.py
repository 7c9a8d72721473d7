"""The list of wards, and a ward's own settings and history."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from ableapp.access.requests import Request
from ableapp.bedside import queries
from ableapp.bedside.actions import joining, replays, wards
from ableapp.bedside.forms import ReplayForm, RetentionForm, SamplingForm, WardForm
from ableapp.bedside.marks import agreement
from ableapp.bedside.models import Ward
from ableapp.studies.models import Study
from ableapp.studies.pages import latest_iteration, study_page
from ableapp.studies.permissions import Can
from ableapp.web.responses import page_of


@study_page(post=Can.EDIT, kind="monitoring")
def overview(request: Request, study: Study) -> HttpResponse:
    do = request.POST.get("do")
    if do == "example":
        return redirect(replays.replay_example(study=study, by=request.user))
    releases = list(study.releases.in_use().listed().reverse())
    chosen = {"stays": request.GET.get("stay", "")}
    replay = ReplayForm(request.POST if do == "replay" else None, releases, initial=chosen)
    opening = WardForm(request.POST if do == "ward" else None, releases, prefix="ward")
    if replay.is_valid():
        with replay.showing_refusals():
            return redirect(replays.start_replay(by=request.user, **replay.cleaned_data))
    if opening.is_valid():
        with opening.showing_refusals():
            opened = wards.open_ward(by=request.user, **opening.cleaned_data)
            return redirect("bedside:ward", study.pk, opened.number)
    context = {
        "wards": study.wards.select_related("release"),
        "releases": releases,
        "latest": None if releases else latest_iteration(study),
        "replay": replay,
        "opening": opening,
    }
    return render(request, "bedside/wards.html", context)


@study_page(post=Can.EDIT, kind="monitoring")
def ward(request: Request, study: Study, number: int) -> HttpResponse:
    found = queries.ward_numbered(study, number)
    if request.POST.get("do") == "sampling":
        form = SamplingForm(request.POST, found, queries.policy_in_use(found))
        if not form.is_valid():
            return _about(request, found, sampling=form)
        interval = form.cleaned_data["interval"]
        wards.set_sampling(ward=found, interval=interval, sign_intervals=form.by_sign(), by=request.user)
        messages.success(request, "The intervals are saved, and the beds are checked against them.")
    elif request.method == "POST":
        version = joining.join_study(ward=found, by=request.user)
        messages.success(request, f"{version.note} The next run uses this new data version.")
    else:
        return _about(request, found)
    return redirect(request.path)


@study_page(get=None, post=Can.MANAGE, kind="monitoring")
def retention(request: Request, study: Study, number: int) -> HttpResponse:
    found = queries.ward_numbered(study, number)
    form = RetentionForm(request.POST)
    if not form.is_valid():
        return _about(request, found, keeping=form)
    wards.set_retention(ward=found, by=request.user, **form.cleaned_data)
    due = wards.expired(found).count()
    messages.success(request, f"Saved. Stays that are now due for deletion: {due:,}." if due else "Saved.")
    return redirect("bedside:ward", study.pk, number)


def _about(
    request: Request, ward: Ward, sampling: SamplingForm | None = None, keeping: RetentionForm | None = None
) -> HttpResponse:
    stays = queries.open_stays(ward, by=request.user)
    past = stays.exclude(admitted=None).exclude(discharged=None).defer("picture").order_by("-pk")
    if sampling is None and ward.release.is_in_use and not ward.is_replay:
        sampling = SamplingForm(None, ward, queries.policy_of(ward))
    context = {
        "ward": ward,
        "address": request.build_absolute_uri(reverse("bedside:feed", args=[ward.study_id, ward.number])),
        "page": page_of(request, past),
        "joinable": joining.joinable(ward).count(),
        "unadmitted": stays.filter(admitted=None).count(),
        "agreement": agreement(queries.unsealed_marks(ward.study).filter(ward=ward)),
        "sampling": sampling,
        "keeping": keeping or RetentionForm(initial={"keep_days": ward.keep_days}),
    }
    return render(request, "bedside/ward.html", context)
