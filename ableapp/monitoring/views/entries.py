"""One stay's entries, as its chart has them."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from ableapp.access.requests import Request
from ableapp.monitoring import records
from ableapp.monitoring.doors import DOORS
from ableapp.monitoring.entries import EntryPlace, change_entry, entries_of
from ableapp.monitoring.stay import Stay
from ableapp.monitoring.views.timeline import asked_minute
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can
from ableapp.web.forms import Form, posted
from ableapp.web.responses import page_of

_PER_PAGE = 50


class EntryForm(Form):
    version = forms.IntegerField(widget=forms.HiddenInput)
    table = forms.CharField(widget=forms.HiddenInput, strip=False)
    row = forms.IntegerField(widget=forms.HiddenInput)
    column = forms.CharField(widget=forms.HiddenInput, strip=False)
    value = forms.CharField(label="The right value", required=False, max_length=40)
    reason = forms.CharField(label="Reason", max_length=500)

    def place(self) -> EntryPlace:
        return EntryPlace(*(self.cleaned_data[name] for name in ("version", "table", "row", "column")))


@study_page(post=Can.EDIT, kind="monitoring")
def page(request: Request, study: Study, key: int) -> HttpResponse:
    if study.data is None:
        raise Http404
    cases = DOORS.cases(study, by=request.user, why=f"case {key}")
    if key not in records.records_of(cases).stays.index:
        raise Http404
    form = EntryForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            value = None if "drop" in request.POST else form.cleaned_data["value"]
            reason = form.cleaned_data["reason"]
            change_entry(
                study=study, key=key, place=form.place(), value=value, reason=reason, by=request.user
            )
            messages.success(
                request, f"The entry is {'dropped' if value is None else 'corrected'}. Run again to use that."
            )
            return redirect(request.get_full_path())
    stay = Stay(key, cases, None)
    entries = entries_of(cases, key)
    at = asked_minute(request)
    if at is not None and "page" not in request.GET:
        earlier = min(int((entries["minute"] < at).sum()), max(len(entries) - 1, 0))
        return redirect(f"{request.path}?at={at}&page={earlier // _PER_PAGE + 1}")
    listed = page_of(request, range(len(entries)), _PER_PAGE)
    shown = entries.iloc[list(listed)]
    rows = shown.assign(when=[stay.when(minute) for minute in shown["minute"]]).to_dict("records")
    context = {
        "key": key,
        "at": at,
        "page": listed,
        "rows": rows,
        "form": form,
        "version": cases.version.number,
    }
    return render(request, "monitoring/entries.html", context)
