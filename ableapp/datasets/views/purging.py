from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render

from ableapp.access.requests import Request
from ableapp.datasets.actions.purging import purge_column, stored_columns
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can
from ableapp.web.forms import Form, posted


class PurgeForm(Form):
    column = forms.ChoiceField(label="The column")
    understood = forms.BooleanField(label="I understand that this cannot be undone")

    def __init__(self, data: QueryDict | None, columns: dict[str, list[str]]) -> None:
        super().__init__(data)
        self.places = {f"{table}/{name}": (table, name) for table, names in columns.items() for name in names}
        labels = {
            value: f"{name} (in {table})" if len(columns) > 1 else name
            for value, (table, name) in self.places.items()
        }
        self.offer("column", {"": "Choose a column"} | labels)


@study_page(get=Can.MANAGE, post=Can.MANAGE)
def purge(request: Request, study: Study) -> HttpResponse:
    form = PurgeForm(posted(request), stored_columns(study))
    if form.is_valid():
        table, column = form.places[form.cleaned_data["column"]]
        with form.showing_refusals():
            purge_column(study=study, table=table, column=column, by=request.user)
            messages.success(request, f"“{column}” is purged from every version of the data.")
            return redirect("datasets:versions", study.pk)
    return render(request, "datasets/purge.html", {"form": form})
