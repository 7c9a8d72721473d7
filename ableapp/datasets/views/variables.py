"""The data page, and each variable's."""

from django.contrib import messages
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from ableapp.access.requests import Request
from ableapp.datasets import profiles
from ableapp.datasets.actions import variables as actions
from ableapp.datasets.answering import AnswersForm
from ableapp.datasets.exporting import Format, export_cases
from ableapp.datasets.forms import ColumnForm, DerivedForm, few_values
from ableapp.datasets.protocol import has_dictionary
from ableapp.datasets.views.uploads import Chooser
from ableapp.studies import draft
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import DraftItem, Study
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can
from ableapp.web.forms import posted
from ableapp.web.responses import download, page_of
from kb.conditions import Formula, quote, sources
from learners.definition import Draft

# Past either, the page comes first and the look through every column follows.
AT_ONCE_CELLS = 500_000
AT_ONCE_COLUMNS = 100


@study_page()
def data(request: Request, study: Study) -> HttpResponse:
    if not has_dictionary(study):
        return redirect(kind_of(study).links.draft_pages(study)[0][1])
    if study.data is None:
        return render(request, "datasets/data_empty.html", {"chooser": Chooser.of(study)})
    cases = open_cases(study, by=request.user, why="data page")
    context: dict[str, object] = {"cases": cases}
    small = cases.cells.size <= AT_ONCE_CELLS and len(cases.cells.columns) <= AT_ONCE_COLUMNS
    if small or request.htmx or "attention" in request.GET:
        attention = profiles.attention(cases)
        context |= {"attention": attention, "answers": AnswersForm(None, attention.questions)}
    if request.htmx:
        return render(request, "datasets/attention.html", context)
    sought = request.GET.get("find", "").strip()
    names = [
        name for name, one in cases.dictionary.items() if sought.lower() in f"{name} {one.label}".lower()
    ]
    page = page_of(request, names)
    context |= {
        "page": page,
        "sought": sought,
        "variables": [profiles.described(cases, name) for name in page],
        "chooser": Chooser.of(study),
    }
    return render(request, "datasets/data.html", context)


def _opened(request: Request, study: Study) -> Cases[Draft]:
    if not has_dictionary(study):
        raise Http404
    return open_cases(study, by=request.user, why="data dictionary")


@study_page(post=Can.EDIT)
def variable(request: Request, study: Study) -> HttpResponse:
    cases = _opened(request, study)
    name = request.GET.get("name", "")
    if name not in cases.dictionary:
        raise Http404
    if "remove" in request.POST:
        actions.remove_derived(study=study, name=name, by=request.user)
        return redirect("datasets:data", study.pk)
    one = profiles.described(cases, name)
    item = draft.item(study, "variables", name)
    if one.variable.formula and not item.revision:  # a part of a list or a pair, which is described there
        return redirect(profiles.variable_url(study.pk, sources([name], cases.dictionary)[0]))
    formula = one.variable.formula
    form = (
        DerivedForm(posted(request), item)
        if formula
        else ColumnForm(posted(request), item, one.variable, few_values(cases.cells[name]))
    )
    if form.is_valid():
        with form.showing_refusals():
            revision = form.cleaned_data["revision"]
            broken = actions.save_variable(
                study=study, name=name, variable=form.variable(), revision=revision, by=request.user
            )
            messages.success(request, f"“{name}” is saved. The next run will read it this way.")
            for sentence in broken:
                messages.warning(request, f"Mend this before the next run. {sentence}")
            return redirect(one.url)
    names = list(cases.dictionary)
    following = names[names.index(name) + 1 :][:1]
    context = {
        "one": one,
        "form": form,
        "answers": AnswersForm(None, one.questions),
        "following": following and following[0],
    }
    if formula and one.profile:
        context["words"] = Formula.parse(formula).words(cases.dictionary)
    return render(request, "datasets/variable.html", context)


@study_page(get=Can.EDIT, post=Can.EDIT)
def derive(request: Request, study: Study) -> HttpResponse:
    cases = _opened(request, study)
    form = DerivedForm(posted(request), DraftItem(value={}, revision=0))
    if form.is_valid():
        with form.showing_refusals():
            name = form.cleaned_data["name"]
            actions.add_derived(study=study, name=name, variable=form.variable(), by=request.user)
            messages.success(
                request, f"“{name}” is added. For the model to learn from it, tick it in the task."
            )
            return redirect(profiles.variable_url(study.pk, name))
    numbers = [quote(name) for name, one in cases.dictionary.items() if one.type in ("number", "date")]
    return render(request, "datasets/derive.html", {"form": form, "numbers": numbers})


@study_page(get=None, post=Can.EDIT)
def settle(request: Request, study: Study) -> HttpResponse:
    name = request.GET.get("name", "")
    sent = {key: request.POST[key].replace("\0", "") for key in request.POST}
    instead = None if "missing" in sent else sent.get("instead", "")
    actions.settle_cells(study=study, name=name, text=sent.get("text", ""), instead=instead, by=request.user)
    messages.success(request, f"Settled for “{name}”. You can change it again on that variable's page.")
    if sent.get("from") == "variable":
        return redirect(profiles.variable_url(study.pk, name))
    return redirect("datasets:data", study.pk)


@study_page(get=Can.EDIT)
def export(request: Request, study: Study) -> HttpResponseBase:
    """The main table as CSV or, with `?workbook`, for Excel. `?decoded` gives it as it is read."""
    file_format: Format = "xlsx" if "workbook" in request.GET else "csv"
    decoded = "decoded" in request.GET
    name, content = export_cases(study, file_format=file_format, decoded=decoded, by=request.user)
    return download(content, name)
