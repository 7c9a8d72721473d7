"""Meeting mode: one item on the whole screen, for the presenter, a follower or someone browsing."""

from dataclasses import dataclass

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ableapp.access.middleware import LAST_ACTIVE
from ableapp.access.requests import Request
from ableapp.jobs.models import Job
from ableapp.meetings import agenda, decisions, slides
from ableapp.meetings.actions import meetings as actions
from ableapp.meetings.models import Item, Meeting, Topic
from ableapp.meetings.slides.base import Slide
from ableapp.meetings.views import tools
from ableapp.meetings.views.meetings import find
from ableapp.studies import subjects
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Study, Subject
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can
from ableapp.web.responses import go

NOTHING_NEW = 204


@dataclass(frozen=True)
class Stage:
    """What is on the screen, and where the arrow keys lead. An empty address leads nowhere."""

    item: Item
    case: int | None  # one that was opened from the item
    title: str
    slide: Slide
    agenda: list[Item]
    previous: str
    following: str
    rule_key: str  # if it is about a rule
    decided: list[decisions.Standing]  # about it, in this meeting

    @property
    def url(self) -> str:
        return self.item.url(self.case)

    @property
    def place(self) -> int:
        return self.agenda.index(self.item) + 1


def _screen(meeting: Meeting) -> str:
    """The key under which a presenter's session keeps `Meeting.screen`."""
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


def _around(urls: list[str], url: str) -> tuple[str, str]:
    padded = ["", *urls, ""]
    at = padded.index(url)
    return padded[at - 1], padded[at + 1]


def _neighbours(item: Item, listed: list[Item], slide: Slide, case: int | None) -> tuple[str, str]:
    """Along the agenda or, from a case in the slide's list, along that list and on to the next item."""
    previous, following = _around([one.url() for one in listed], item.url())
    if case is None:
        return previous, following
    keys = slide.cases if case in slide.cases else [case]
    return _around([item.url(), *map(item.url, keys), following], item.url(case))


def _stage(request: Request, item: Item, case: int | None) -> Stage:
    meeting = item.meeting
    listed = agenda.items(meeting)
    if item not in listed:
        raise Http404
    identified = "ids" in request.GET
    slide = slides.of(item, by=request.user, identified=identified and case is None)
    previous, following = _neighbours(item, listed, slide, case)
    title = item.title
    if case is not None:
        slide = slides.cases.case(item, case, request.user, identified=identified)
        title = kind_of(meeting.study).links.case_label(case)
    subject, key = tools.subject_of(item, case)
    return Stage(
        item=item,
        case=case,
        title=title,
        slide=slide,
        agenda=listed,
        previous=previous,
        following=following,
        rule_key=key if subject == Subject.RULE else "",
        decided=decisions.standings(meeting.study, meeting=meeting, subject=subject, key=key),
    )


@study_page(post=Can.EDIT)
def item(request: Request, study: Study, number: int, item_id: int, case: int | None = None) -> HttpResponse:
    meeting = find(study, number)
    found = _item(meeting, item_id)
    state = _state(meeting)
    if request.GET.get("seen") == state:
        return HttpResponse(status=NOTHING_NEW)
    if case is not None and not subjects.is_key(Subject.CASE, str(case)):
        raise Http404
    tool = tools.use(request, found, case)
    if isinstance(tool, str):
        return redirect(tool)
    presents = not meeting.closed_at and request.session.get(_screen(meeting)) == meeting.screen
    stage = _stage(request, found, case)
    context = {"meeting": meeting, "state": state, "stage": stage, "presents": presents, "tool": tool}
    return render(request, "meetings/stage.html", context)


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
    stage = None
    if meeting.showing_id and meeting.showing in agenda.items(meeting):
        stage = _stage(request, _item(meeting, meeting.showing_id), meeting.showing_case)
    context = {"meeting": meeting, "state": state, "stage": stage, "follows": True}
    return render(request, "meetings/stage.html", context)


@study_page(get=None, post=Can.EDIT)
def present(request: Request, study: Study, number: int) -> HttpResponse:
    """Take over, at the item asked for or else where the meeting has got to."""
    meeting = find(study, number)
    request.session[_screen(meeting)] = actions.take_over(meeting=meeting, by=request.user)
    listed = agenda.items(meeting)
    if not listed:
        return redirect(meeting)
    wanted = request.POST.get("item", str(meeting.showing_id))
    start = next((one for one in listed if str(one.pk) == wanted), listed[0])
    return redirect(start.url())


@study_page(get=None, post=Can.EDIT)
def show(request: Request, study: Study, number: int, item_id: int) -> HttpResponse:
    meeting = find(study, number)
    case = request.POST.get("case", "")
    actions.show(
        item=get_object_or_404(meeting.items, pk=item_id),
        case=int(case) if subjects.is_key(Subject.CASE, case) else None,
        screen=request.session.get(_screen(meeting), "none"),
        by=request.user,
    )
    return HttpResponse(status=NOTHING_NEW)
