"""What every page of a study shares: its guard, its navigation and the lookup of an iteration."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypedDict

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import get_object_or_404, render

from ableapp.access.requests import Request
from ableapp.studies import permissions
from ableapp.studies.conflicts import Conflict
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration, Study, Validation
from ableapp.studies.parts.links import Link
from ableapp.studies.permissions import Can
from ableapp.studies.results import Withheld, withheld
from ableapp.studies.seen import SEEN_FIELD, Seen, having

View = Callable[..., HttpResponseBase]


def study_page(
    *, get: Can | None = Can.VIEW, post: Can | None = None, kind: str | None = None
) -> Callable[[View], View]:
    """Give the view its study in place of `study_id`, if the user may use this method on it."""
    allowed = {method: needs for method, needs in (("GET", get), ("HEAD", get), ("POST", post)) if needs}

    def guard(view: View) -> View:
        @wraps(view)
        def guarded(request: Request, study_id: int, **kwargs: int | str) -> HttpResponseBase:
            member = permissions.membership(
                request.user, study_id, allowed.get(request.method or "", Can.VIEW)
            )
            if kind and member.study.kind_name != kind:
                raise Http404
            if request.method not in allowed:
                return HttpResponseNotAllowed(allowed)
            request.membership = member  # type: ignore[attr-defined]
            study = member.study
            is_post = request.method == "POST"
            seen = Seen.stamped(study, request.POST.get(SEEN_FIELD, "")) if is_post else Seen.now(study)
            request.seen = seen  # type: ignore[attr-defined]
            try:
                with having(seen):
                    response = view(request, study, **kwargs)
            except Withheld as explanation:
                return _explain(request, explanation)
            except Conflict as conflict:
                return _ask_whose(request, conflict)
            for kept in seen.merged if "Location" in response else ():
                messages.info(request, kept)
            return response

        return guarded

    return guard


def _explain(request: Request, explanation: Withheld) -> HttpResponseBase:
    """In place of a page, or of part of one, that would list an iteration's cases."""
    if request.htmx:
        return render(request, "studies/withheld.html", {"withheld": explanation})
    context = iteration_context(explanation.iteration)
    is_refused = request.method == "POST" or explanation.refuses_file
    return render(request, "studies/iteration_base.html", context, status=409 if is_refused else 200)


def _ask_whose(request: Request, conflict: Conflict) -> HttpResponseBase:
    """For a button, which has no form to show the conflict in. It can be pressed again, now knowingly."""
    if request.htmx:
        return render(request, "parts/problems.html", {"problems": conflict.problems}, status=400)
    sent = request.POST.copy()
    for stamp in ("csrfmiddlewaretoken", SEEN_FIELD):
        sent.pop(stamp, None)
    again = None if request.FILES else [(name, value) for name, values in sent.lists() for value in values]
    return render(request, "studies/conflict.html", {"conflict": conflict, "again": again}, status=409)


class StudyContext(TypedDict, total=False):
    study: Study
    role: str
    can: dict[str, bool]  # view, edit and manage
    draft_pages: list[Link]


def study_context(request: HttpRequest) -> StudyContext:
    """What every template of a study's page is given."""
    member = getattr(request, "membership", None)
    if member is None:
        return {}
    can = {right.name.lower(): member.role in right.value for right in Can}
    return {
        "study": member.study,
        "role": member.role,
        "can": can,
        "draft_pages": kind_of(member.study).links.draft_pages(member.study),
    }


def finished_iteration(study: Study, number: int | str) -> Iteration:
    if not (str(number).isdecimal() and len(str(number)) < 10):  # it may come from a query string
        raise Http404
    finished = study.iterations.finished().select_related("author", "job", "data")
    return get_object_or_404(finished, number=number)


def validation_with_id(study: Study, validation_id: int) -> Validation:
    validations = Validation.objects.select_related("iteration__study", "job")
    return get_object_or_404(validations, iteration__study=study, pk=validation_id)


def latest_iteration(study: Study) -> Iteration | None:
    """The results that stand for the study: those of the draft's origin, or else the newest."""
    finished = study.iterations.finished().select_related("author", "job", "data")
    return finished.filter(pk=study.head_id or 0).first() or finished.last()


def iteration_context(iteration: Iteration) -> dict[str, Any]:
    """What templates/studies/iteration_base.html needs."""
    batches = dict(iteration.study.iterations.finished().values_list("number", "batch"))
    earlier = [number for number in batches if number < iteration.number]
    later = [number for number in batches if number > iteration.number]
    newer = [number for number in later if not iteration.batch_id or batches[number] != iteration.batch_id]
    return {
        "iteration": iteration,
        "tabs": kind_of(iteration.study).links.result_pages(iteration),
        "withheld": withheld(iteration),
        "newest": max(newer, default=None),
        "previous": max(earlier, default=None),
        "following": min(later, default=None),
        "looks": sum(number <= iteration.number for number in batches),
    }
