from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET

from ableapp.access.requests import Request
from ableapp.releases.actions import imports
from ableapp.releases.actions import study_files as actions
from ableapp.releases.forms import StudyFileForm
from ableapp.releases.report.document import report_file, report_page
from ableapp.studies.models import Study
from ableapp.studies.pages import finished_iteration, iteration_context, study_page
from ableapp.studies.permissions import Can
from ableapp.web.forms import posted
from ableapp.web.responses import download, go, is_fragment


@study_page()
def publish(request: Request, study: Study, number: int) -> HttpResponse:
    return render(request, "releases/publish.html", iteration_context(finished_iteration(study, number)))


@study_page()
def report(request: Request, study: Study, number: int) -> HttpResponse:
    iteration = finished_iteration(study, number)
    return HttpResponse(report_page(iteration=iteration, by=request.user, with_rare="rare" in request.GET))


@study_page()
def report_download(request: Request, study: Study, number: int) -> HttpResponseBase:
    iteration = finished_iteration(study, number)
    name, content = report_file(iteration=iteration, by=request.user, with_rare="rare" in request.GET)
    return download(content, name)


@study_page(get=Can.EDIT)
def export(request: Request, study: Study, number: int, with_data: bool) -> HttpResponseBase:
    iteration = finished_iteration(study, number)
    name, content = actions.export_study(iteration=iteration, with_data=with_data, by=request.user)
    return download(content, name)


def import_study(request: Request, study: Study | None = None) -> HttpResponse:
    form = StudyFileForm(posted(request), request.FILES or None)
    if form.is_valid():
        with form.showing_refusals():
            begun = imports.start_import(file=form.cleaned_data["file"], study=study, by=request.user)
            return _show(request, begun) if isinstance(begun, actions.Imported) else redirect(begun)
    return render(request, "releases/import.html", {"form": form})


import_draft = study_page(get=Can.EDIT, post=Can.EDIT)(import_study)


@require_GET
def waiting_import(request: Request, import_id: int) -> HttpResponse:
    waiting = imports.import_of(request.user, import_id)
    if imported := imports.result_of(waiting):
        return _show(request, imported)
    page = "releases/waiting_import.html"
    return render(request, f"{page}#progress" if is_fragment(request) else page, {"waiting": waiting})


def _show(request: Request, imported: actions.Imported) -> HttpResponse:
    messages.success(request, "The study file is now the draft. Look it over, then run it.")
    for note in imported.notes:
        messages.warning(request, note)
    return go(request, imported.study)
