"""Meeting mode: one item on the whole screen, for the presenter, a follower or someone browsing."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ableapp.access.middleware import LAST_ACTIVE
from ableapp.access.requests import Request
from ableapp.jobs.models import Job
from ableapp.meetings import agenda, decisions, slides
from ableapp.meetings.actions import meetings as actions
from ableapp.meetings.models import Item, Meeting, Topic
from ableapp.meetings.views import tools
from ableapp.meetings.views.meetings import find
from ableapp.studies import subjects
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Study, Subject
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can
from ableapp.web.responses import go

NOTHING_NEW = 204


def _screen(meeting: Meeting) -> str:
    return f"presents meeting {meeting.pk}"


def _item(meeting: Meeting, item_id: int) -> Item:
    found = get_object_or_404(meeting.items.select_related("iteration__job", "iteration__data"), pk=item_id)
    found.iteration.study = meeting.study
    return found


def _state(meeting: Meeting) -> str:
    """Changes whenever a screen that refreshes itself has something new to show."""
    runs = Job.objects.filter(iteration__in=meeting.items.filter(topic=Topic.COMPARISON).values("iteration"))
    progress = "".join(f"-{job.state}{job.progress:.1f}{job.lacks_worker:d}" for job in runs)
    return f"{meeting.moved_at.timestamp()}{progress}"


def _neighbours(item: Item, listed: list[Item], opened: list[int], case: int | None) -> list[str]:
    """Where the arrow keys lead: along the agenda or, from a case in an item's list, along that list."""
    urls = ["", *(one.url() for one in listed), ""]
    at = listed.index(item) + 1
    if case is None:
        return [urls[at - 1], urls[at + 1]]
    keys = opened if case in opened else [case]
    inside = [item.url(), *map(item.url, keys), urls[at + 1]]
    return [inside[keys.index(case)], inside[keys.index(case) + 2]]


def _stage(request: Request, item: Item, case: int | None) -> dict[str, Any]:
    meeting, study, listed = item.meeting, item.meeting.study, agenda.items(item.meeting)
    if item not in listed:
        raise Http404
    subject, key = tools.subject_of(item, case)
    slide = None if item.topic == Topic.CASE else slides.BUILDERS[item.topic](item, request.user)
    previous, following = _neighbours(item, listed, slide.cases if slide else [], case)
    if slide is None or case is not None:
        slide = slides.case(item, int(key), request.user, identified="ids" in request.GET)
    return {
        "item": item,
        "iteration": item.iteration,
        "case": case,
        "here": item.url(case),
        "title": item.title if case is None else kind_of(study).links.case_label(case),
        "slide": slide,
        "agenda": listed,
        "place": listed.index(item) + 1,
        "previous": previous,
        "following": following,
        "rule_key": key if subject == Subject.RULE else "",
        "decided": decisions.standings(study, meeting=meeting, subject=subject, key=key),
    }


@study_page(post=Can.EDIT)
def item(request: Request, study: Study, number: int, item_id: int, case: int | None = None) -> HttpResponse:
    meeting = find(study, number)
    found, state = _item(meeting, item_id), _state(meeting)
    if request.GET.get("seen") == state:
        return HttpResponse(status=NOTHING_NEW)
    if case is not None and not subjects.is_key(Subject.CASE, str(case)):
        raise Http404
    tool = tools.use(request, found, case)
    if isinstance(tool, str):
        return redirect(tool)
    presents = not meeting.closed_at and request.session.get(_screen(meeting)) == meeting.screen
    context = {"meeting": meeting, "state": state, "presents": presents, "tool": tool}
    return render(request, "meetings/stage.html", context | _stage(request, found, case))


@study_page()
def follow(request: Request, study: Study, number: int) -> HttpResponse:
    meeting = find(study, number)
    if meeting.closed_at:
        return go(request, meeting)
    # Watching is all that a follower does, so the presenter's last move counts as their own.
    if meeting.moved_at.timestamp() > request.session.get(LAST_ACTIVE, 0):
        request.session[LAST_ACTIVE] = meeting.moved_at.timestamp()
    state = _state(meeting)
    if request.GET.get("seen") == state:
        return HttpResponse(status=NOTHING_NEW)
    context = {"meeting": meeting, "state": state, "follows": True}
    if any(one.pk == meeting.showing_id for one in agenda.items(meeting)):
        context |= _stage(request, _item(meeting, meeting.showing_id or 0), meeting.showing_case)
    return render(request, "meetings/stage.html", context)


@study_page(get=None, post=Can.EDIT)
def present(request: Request, study: Study, number: int) -> HttpResponse:
    """Take over, at the item asked for or else where the meeting has got to."""
    meeting = find(study, number)
    request.session[_screen(meeting)] = actions.take_over(meeting=meeting, by=request.user)
    listed = {str(one.pk): one for one in agenda.items(meeting)}
    start = listed.get(request.POST.get("item", str(meeting.showing_id))) or next(iter(listed.values()), None)
    return redirect(start.url() if start else meeting)


@study_page(get=None, post=Can.EDIT)
def show(request: Request, study: Study, number: int, item_id: int) -> HttpResponse:
    meeting, case = find(study, number), request.POST.get("case", "")
    actions.show(
        item=get_object_or_404(meeting.items, pk=item_id),
        case=int(case) if subjects.is_key(Subject.CASE, case) else None,
        screen=request.session.get(_screen(meeting), "none"),
        by=request.user,
    )
    return HttpResponse(status=NOTHING_NEW)
