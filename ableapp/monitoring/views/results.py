"""An iteration's summary, its recommendations and its advice. These pages read; they never train."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from ableapp.access.requests import Request
from ableapp.monitoring import tables, words
from ableapp.monitoring.doors import DOORS, MonitoringResults
from ableapp.monitoring.links import result_url
from ableapp.monitoring.minute_lists import MinuteLists
from ableapp.studies.kinds import Mapping, kind_of
from ableapp.studies.models import Iteration, Study
from ableapp.studies.pages import finished_iteration, iteration_context, study_page
from ableapp.web.responses import page_of
from kb.conditions import Condition
from kb.dictionary import Variable
from learners.monitoring.evaluation.results import contradictions, rows_of
from learners.monitoring.state.variables import HEART_RATE, PRESSURE


def results_context(results: MonitoringResults) -> dict[str, Any]:
    iteration = results.iteration
    summary = iteration.summary
    drugs = tables.drugs(summary, results.definition, results.listed_by)
    never = tables.never_advised(summary, results.definition)
    return iteration_context(iteration) | {
        "summary": summary,
        "drugs": drugs,
        "never": never,
        "verbs": words.CHANGES,
    }


def _advice(iteration: Iteration) -> list[Mapping]:
    """The summary's verdicts, each with its rule's key, page and wording."""
    rules = {rule.name: rule.model_dump() | {"key": key} for key, rule in iteration.rules.items()}
    dictionary = {name: Variable(**entry) for name, entry in iteration.summary["state"]["dictionary"].items()}
    found = []
    for verdict in iteration.summary["advice"]:
        rule = rules[verdict["name"]]
        condition = Condition.parse(rule["when"])
        said = {"said": condition.words(dictionary), "columns": condition.columns(dictionary)}
        found.append(
            rule | verdict | said | {"url": kind_of(iteration.study).links.rule_url(iteration, rule["key"])}
        )
    return found


def _next_step(iteration: Iteration, advice: list[Mapping]) -> tuple[str, str, str]:
    """The one thing most worth doing: why, the link's words, and where it leads."""
    summary, study_id = iteration.summary, iteration.study_id
    if summary["explanation"]["findings"]:
        why = "The knowledge base fits some patients much worse than others."
        return why, "See which", result_url(iteration, "effects") + "#explanation"
    for rule in advice:
        if rule["verdict"] == "contradicted":
            return f"The doctors' changes contradict “{rule['name']}”.", "See those changes", rule["url"]
    if all(figures["too_few"] for figures in summary["direction"].values()):
        why = "No drug was changed often enough to learn from."
        return why, "Check what was read from the tables", reverse("monitoring:records", args=[study_id])
    if not summary["approved_by"]:
        return (
            "Nobody has approved the knowledge base.",
            "Read it",
            reverse("monitoring:knowledge", args=[study_id]),
        )
    url = reverse("studies:validation", args=[study_id, iteration.number])
    return "If you are satisfied, test it on stays that it has never seen.", "Validate this iteration", url


@study_page(kind="monitoring")
def results(request: Request, study: Study, number: int) -> HttpResponse:
    iteration = finished_iteration(study, number)
    results = DOORS.results(iteration, by=request.user)
    advice = _advice(iteration)
    context = {
        "rules": advice,
        "findings": tables.findings(iteration.summary, results.definition),
        "next_step": _next_step(iteration, advice),
        "validation": iteration.validations.exclude(headline=None).defer("summary").last(),
    }
    return render(request, "monitoring/results.html", results_context(results) | context)


@study_page(kind="monitoring")
def recommendations(request: Request, study: Study, number: int) -> HttpResponse:
    iteration = finished_iteration(study, number)
    results = DOORS.results(iteration, by=request.user)
    figures = {figure["key"]: figure for figure in iteration.summary["figures"]}
    context = results_context(results) | {"figures": figures}
    context["unbeaten"] = [
        drug["name"]
        for drug in context["drugs"]
        if not (own := drug["intervention"])["too_few"] and own["pressure"]["accuracy"] >= own["accuracy"]
    ]
    return render(request, "monitoring/recommendations.html", context)


@study_page(kind="monitoring")
def minutes(request: Request, study: Study, number: int) -> HttpResponse:
    """The minutes behind one cell of a matrix."""
    iteration = finished_iteration(study, number)
    results = DOORS.results(iteration, by=request.user)
    asked = {key: request.GET.get(key, "") for key in ("drug", "task", "recommended", "actual")}
    answers = tables.ANSWERS.get(asked["task"], ())
    if asked["drug"] not in iteration.summary["dosing"] or not {asked["recommended"], asked["actual"]} <= {
        *answers
    }:
        raise Http404
    judged = MinuteLists(results.require_held_out("minutes"))
    rows = rows_of(judged.scores, asked["drug"], asked["task"])
    rows = rows[(rows["recommended"] == asked["recommended"]) & (rows["actual"] == asked["actual"])]
    page = page_of(request, range(len(rows)))
    variables = [asked["drug"], PRESSURE, HEART_RATE, *results.definition.task.variables]
    listing = judged.minutes(rows.iloc[list(page)], variables, task=asked["task"])
    context = {"asked": asked, "page": page, "listing": listing}
    return render(request, "monitoring/minutes.html", results_context(results) | context)


@study_page(kind="monitoring")
def verdicts(request: Request, study: Study, number: int) -> HttpResponse:
    iteration = finished_iteration(study, number)
    results = DOORS.results(iteration, by=request.user)
    return render(
        request, "monitoring/verdicts.html", results_context(results) | {"rules": _advice(iteration)}
    )


@study_page(kind="monitoring")
def rule(request: Request, study: Study, number: int, key: str) -> HttpResponse:
    iteration = finished_iteration(study, number)
    results = DOORS.results(iteration, by=request.user)
    found = next((entry for entry in _advice(iteration) if entry["key"] == key), None)
    if found is None:
        raise Http404
    judged = MinuteLists(results.require_held_out("contradictory cases"))
    [advice] = (one for one in results.definition.rules if one.name == found["name"])
    rows = contradictions(judged.held_out.table("interventions"), judged.held_out.table("truths"), advice)
    page = page_of(request, range(len(rows)))
    context = {
        "rule": found,
        "page": page,
        "listing": judged.minutes(rows.iloc[list(page)], [*found["columns"], PRESSURE, HEART_RATE]),
        "in_draft": study.items.filter(section="advice", key=key).exists(),
    }
    return render(request, "monitoring/rule.html", results_context(results) | context)
