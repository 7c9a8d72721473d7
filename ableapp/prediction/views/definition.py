"""The pages on which the task and the parameters are written."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from ableapp.access.requests import Request
from ableapp.prediction import presets, words
from ableapp.prediction.forms import ParametersForm, SweepForm, WeightForm
from ableapp.prediction.task_form import TaskForm
from ableapp.studies import draft
from ableapp.studies.actions.drafts import change_item, remove_item, save_item
from ableapp.studies.actions.iterations import start_batch
from ableapp.studies.cases import open_cases
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.studies.permissions import Can
from ableapp.web.forms import posted
from learners.definition.prediction import LEARNERS


@study_page(post=Can.EDIT, kind="prediction")
def task(request: Request, study: Study) -> HttpResponse:
    cases, item = open_cases(study, by=request.user, why="task"), draft.item(study, "task")
    column = (posted(request) or request.GET).get("outcome_column")
    form = TaskForm(posted(request), item, cases, column)
    if request.htmx:
        return render(request, "prediction/task.html#sides", {"form": form})
    if form.is_valid():
        with form.showing_refusals():
            revision = form.cleaned_data["revision"]
            save_item(study=study, section="task", value=form.value(), revision=revision, by=request.user)
            messages.success(request, "The task is saved.")
            return redirect(study)
    return render(request, "prediction/task.html", {"form": form})


def _parameters_form(study: Study, request: Request, data: object) -> ParametersForm:
    columns = list(open_cases(study, by=request.user, why="task").cells) if study.data_id else []
    return ParametersForm(data, draft.item(study, "parameters"), draft.mapping(study), columns)


def _meaning(study: Study, parameters: dict) -> str:
    both = parameters.get("cost_ratio") and parameters.get("threshold")
    if not words.has_costs(parameters) or (both and parameters.get("cost_method") != "reweight"):
        return ""
    return words.threshold_words(parameters, words.own_words(draft.mapping(study)))


@study_page(post=Can.EDIT, kind="prediction")
def parameters(request: Request, study: Study) -> HttpResponse:
    if "paper" in request.POST:
        change_item(study=study, section="parameters", changes=presets.AS_IN_THE_PAPER, by=request.user)
        messages.success(request, "Set as in the ABLe paper: Naive Bayes, reweighting, 150:1 and 2%.")
        return redirect("prediction:parameters", study.pk)
    form = _parameters_form(study, request, posted(request))
    meaning = _meaning(study, form.value() if form.is_valid() else {} if form.is_bound else form.item.value)
    if request.htmx:
        return render(request, "prediction/parameters.html#meaning", {"meaning": meaning})
    if form.is_valid():
        with form.showing_refusals():
            revision = form.cleaned_data["revision"]
            save_item(
                study=study, section="parameters", value=form.value(), revision=revision, by=request.user
            )
            messages.success(request, "The parameters are saved.")
            return redirect(study)
    context = {"form": form, "meaning": meaning, "weights": study.items.filter(section="weights")}
    return render(request, "prediction/parameters.html", context)


@study_page(get=Can.EDIT, post=Can.EDIT, kind="prediction")
def weights(request: Request, study: Study) -> HttpResponse:
    if key := request.POST.get("remove", "").replace("\0", ""):
        remove_item(study=study, section="weights", key=key, revision=None, by=request.user)
        return redirect("prediction:parameters", study.pk)
    form = WeightForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            save_item(study=study, section="weights", value=form.cleaned_data, revision=0, by=request.user)
            return redirect("prediction:parameters", study.pk)
    return render(request, "prediction/weight.html", {"form": form})


@study_page(get=Can.EDIT, post=Can.EDIT, kind="prediction")
def sweep(request: Request, study: Study) -> HttpResponse:
    drafted = draft.item(study, "parameters").value
    form = SweepForm(posted(request), initial={"learners": [drafted.get("learner", next(iter(LEARNERS)))]})
    if form.is_valid():
        with form.showing_refusals():
            given = dict(form.cleaned_data)
            variants = presets.sweep(drafted, given.pop("ratios"), given.pop("learners"))
            return redirect(
                start_batch(study=study, title="Sweep", variants=variants, by=request.user, **given)
            )
    return render(request, "prediction/sweep.html", {"form": form})
