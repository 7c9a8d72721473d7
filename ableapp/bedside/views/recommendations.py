"""A kept recommendation for one drug, and its proof."""

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from ableapp.access.requests import Request
from ableapp.bedside import queries, wording
from ableapp.bedside.actions.beds import mark_recommendation
from ableapp.bedside.board import board_of
from ableapp.bedside.forms import MarkForm
from ableapp.bedside.history import Told
from ableapp.bedside.views.live import live_page
from ableapp.monitoring import words
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can
from ableapp.web.forms import posted


def _asked(request: Request, study: Study, number: int, pk: int, place: int) -> Told:
    told = Told(queries.open_recommendation(queries.ward_numbered(study, number), pk, by=request.user))
    if place >= len(told.drugs):
        raise Http404
    return told


@study_page(post=Can.EDIT, kind="monitoring")
def recommendation(request: Request, study: Study, number: int, pk: int, place: int) -> HttpResponse:
    told = _asked(request, study, number, pk, place)
    then = told.drugs[place]
    drug = then.answer.drug
    form = MarkForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            mark = mark_recommendation(
                recommendation=told.kept, drug=drug, by=request.user, **form.cleaned_data
            )
            said = "agreement is noted" if mark.agrees else "disagreement is noted for the next meeting"
            messages.success(request, f"Your {said}.")
            return redirect(mark)
    stay = told.kept.stay
    [bed] = board_of(stay.ward, [stay]).beds
    now = bed.drugs[place] if bed.drugs else None
    return live_page(
        request,
        "recommendation",
        stay.ward,
        told=told,
        entry=then,
        place=place,
        bed=bed,
        now=now,
        stands=now and (now.sentence, now.answer.check) == (then.sentence, then.answer.check),
        reasons=[wording.reason(found) for found in then.answer.reasons],
        marks=told.kept.marks.filter(drug=drug).select_related("author"),
        form=form,
    )


@study_page(kind="monitoring")
def proof(request: Request, study: Study, number: int, pk: int, place: int) -> HttpResponse:
    told = _asked(request, study, number, pk, place)
    answer = told.basis.drugs[place]
    ward = told.kept.stay.ward
    labels = words.vital_labels(queries.policy_of(ward).definition)
    proofs = [words.proof_in_words(one.proof, labels) for one in told.proved_effects(answer) if one.proof]
    back = told.kept.url(answer.drug)
    return live_page(
        request, "proof", ward, proofs=proofs, answer=answer, minute=told.basis.minute, back=back
    )
