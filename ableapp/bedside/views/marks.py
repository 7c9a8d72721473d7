"""Every mark of a study's wards."""

from django.http import HttpResponse
from django.shortcuts import render

from ableapp.access.requests import Request
from ableapp.bedside import queries
from ableapp.bedside.forms import MarkFilterForm
from ableapp.bedside.marks import MarkFilter, agreement
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.web.responses import page_of


@study_page(kind="monitoring")
def mark_list(request: Request, study: Study) -> HttpResponse:
    marks = queries.open_marks(study, by=request.user)
    form = MarkFilterForm(request.GET, study, marks)
    chosen = MarkFilter(**form.cleaned_data).applied_to(marks) if form.is_valid() else marks.none()
    context = {"form": form, "page": page_of(request, chosen), "agreement": agreement(chosen)}
    return render(request, "bedside/marks.html", context)
