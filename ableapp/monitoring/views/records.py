"""What was read from the tables, and the forms that say how to read them."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from ableapp.access.requests import Request
from ableapp.monitoring import actions, records, words
from ableapp.monitoring.forms.mapping import ColumnsForm, NamesForm
from ableapp.monitoring.views.definition import saved, with_records
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can
from ableapp.web.forms import posted
from ableapp.web.responses import page_of
from kb.errors import Refusal
from kb.records import native
from kb.records.vocabulary import complete_vitals
from learners.monitoring.state.variables import PRESSURE


def _loaded(cases: Cases) -> Mapping:
    loaded, changes = records.records_of(cases), records.interventions_of(cases)
    known = complete_vitals(records.settings_of(cases.mapping).vitals)
    vitals = loaded.vitals.groupby("vital", observed=True).agg(
        readings=("value", "size"), stays=("stay", "nunique"), median=("value", "median")
    )
    drugs = loaded.doses.groupby("drug", observed=True).agg(
        stays=("stay", "nunique"), entries=("comparable", "size"), converted=("comparable", "sum")
    )
    units = loaded.doses[loaded.doses["comparable"]].groupby("drug", observed=True)["unit"].first()
    drugs = drugs.assign(changes=changes["drug"].value_counts(), unit=units).sort_values(
        "changes", ascending=False
    )
    labels = {name: vital.label for name, vital in known.items()}
    measured = [
        row | {"name": name, "settings": known.get(name)} for name, row in vitals.to_dict("index").items()
    ]
    return {
        "totals": {
            "stays": len(loaded.stays),
            "patients": loaded.stays["patient"].nunique(),
            "readings": len(loaded.vitals),
            "changes": len(changes),
            "boluses": len(loaded.boluses),
        },
        "vitals": sorted(measured, key=lambda row: [*known, row["name"]].index(row["name"])),
        "has_pressure": PRESSURE in vitals.index,
        "drugs": drugs.reset_index().to_dict("records"),
        "dropped": words.dropped_in_words(loaded.dropped.to_dict("records"), labels),
    }


@study_page(kind="monitoring")
@with_records("Records")
def overview(request: Request, study: Study, cases: Cases) -> HttpResponse:
    context = cases.remember("loaded", records.reading(cases.mapping), lambda: _loaded(cases))
    return render(request, "monitoring/records.html", context | {"sealed": cases.sealed})


@study_page(kind="monitoring")
@with_records("Stays")
def stays(request: Request, study: Study, cases: Cases) -> HttpResponse:
    listed = records.records_of(cases).stays
    page = page_of(request, listed.index.to_numpy(), 50)
    shown = listed.loc[page.object_list, ["stay_id", "age", "sex", "weight_kg", "los_min"]]
    changes = records.interventions_of(cases)["stay"].value_counts().reindex(shown.index, fill_value=0)
    rows = shown.assign(changes=changes, hours=shown["los_min"] / 60).reset_index().to_dict("records")
    return render(request, "monitoring/stays.html", {"page": page, "rows": rows})


@study_page(post=Can.EDIT, kind="monitoring")
def columns(request: Request, study: Study) -> HttpResponse:
    if study.data is None:
        return redirect("monitoring:records", study.pk)
    cases = open_cases(study, by=request.user, why="records")
    if database := native.recognise(cases.tables):
        return render(request, "monitoring/columns.html", {"database": database.name})
    form, problems = ColumnsForm(posted(request), cases), []
    if saved(request, form, actions.save_columns, study, "The columns are saved."):
        return redirect("monitoring:columns" if form.changes_a_role() else "monitoring:records", study.pk)
    try:
        records.records_of(cases)
    except Refusal as refusal:
        problems = list(refusal.problems)
    return render(request, "monitoring/columns.html", {"form": form, "problems": problems})


@study_page(post=Can.EDIT, kind="monitoring")
def names(request: Request, study: Study) -> HttpResponse:
    if study.data is None:
        return redirect("monitoring:records", study.pk)
    form = NamesForm(posted(request), open_cases(study, by=request.user, why="records"))
    if saved(request, form, actions.save_sections, study, "The names are saved."):
        return redirect("monitoring:records", study.pk)
    return render(request, "monitoring/names.html", {"form": form})
