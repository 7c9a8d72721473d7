"""A blind comparison. Until it is closed, its pages know a case only by its place in the sample."""

from django.db.models import Count, F, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ableapp.access.requests import Request
from ableapp.meetings import blind
from ableapp.meetings.actions import blind as actions
from ableapp.meetings.forms import SampleForm
from ableapp.meetings.models import Answer, Reading
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Study
from ableapp.studies.pages import finished_iteration, latest_iteration, study_page
from ableapp.studies.permissions import Can
from ableapp.studies.results import open_results, withheld
from ableapp.web.forms import posted
from ableapp.web.responses import go, page_of


def _find(study: Study, number: int) -> Reading:
    found = get_object_or_404(study.readings.select_related("iteration__data"), number=number)
    if explanation := withheld(found.iteration):
        raise explanation
    return found


def _unanswered(answers: list[Answer]) -> list[Answer]:
    return [one for one in answers if not one.label]


@study_page(post=Can.EDIT)
def listing(request: Request, study: Study) -> HttpResponse:
    asked = request.GET.get("i")
    iteration, form = finished_iteration(study, asked) if asked else latest_iteration(study), None
    results = open_results(iteration, by=request.user) if iteration else None
    if results and not results.withheld and (questions := kind_of(study).blind.questions(results)):
        form = SampleForm(posted(request), questions)
        if form.is_valid():
            with form.showing_refusals():
                return redirect(
                    actions.draw(iteration=results.iteration, by=request.user, **form.cleaned_data)
                )
    readings = study.readings.order_by("-number").annotate(
        size=Count("answers"),
        answered=Count("answers", filter=Q(answers__label__gt="")),
        of=F("iteration__number"),
    )
    context = {
        "iteration": iteration,
        "numbers": study.iterations.finished().reverse().values_list("number", flat=True),
        "form": form,
        "withheld": results and results.withheld,
        "page": page_of(request, readings),
    }
    return render(request, "meetings/blind/list.html", context)


@study_page(post=Can.EDIT)
def reading(request: Request, study: Study, number: int) -> HttpResponse:
    found = _find(study, number)
    if request.method == "POST":
        actions.finish(reading=found, by=request.user)
        return redirect(found)
    answers = list(found.answers.all())
    context = {"reading": found, "question": blind.question(found, request.user), "size": len(answers)}
    context["left"] = _unanswered(answers)
    if found.closed_at:
        return render(request, "meetings/blind/results.html", context | blind.results(found, request.user))
    return render(request, "meetings/blind/sitting.html", context | {"answers": answers})


@study_page(get=Can.EDIT, post=Can.EDIT)
def answer(request: Request, study: Study, number: int, position: int) -> HttpResponse:
    found = _find(study, number)
    answers = list(found.answers.all())
    at = next((at for at, one in enumerate(answers) if one.position == position), None)
    if at is None:
        raise Http404
    if found.closed_at:
        return go(request, found)
    if request.method == "POST":
        actions.give_answer(answer=answers[at], label=request.POST.get("label", ""), by=request.user)
        return redirect(next(iter(_unanswered(answers[at:] + answers[:at])), found))
    context = {
        "reading": found,
        "question": blind.question(found, request.user),
        "seen": kind_of(study).blind.seen(
            blind.held_out(found, request.user), found.question, answers[at].key
        ),
        "given": answers[at].label,
        "place": at + 1,
        "size": len(answers),
        "previous": answers[at - 1].get_absolute_url() if at else "",
        "following": (answers[at + 1] if at + 1 < len(answers) else found).get_absolute_url(),
    }
    return render(request, "meetings/blind/answer.html", context)
