"""The summary of an iteration, its threshold and its statistics. They read; they never train."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from ableapp.access.requests import Request
from ableapp.prediction import charts, matrices
from ableapp.prediction.case_lists import CaseLists
from ableapp.prediction.doors import DOORS
from ableapp.prediction.words import ARMS
from ableapp.studies.kinds import Mapping, kind_of
from ableapp.studies.models import Iteration, Study
from ableapp.studies.pages import finished_iteration, iteration_context, study_page
from ableapp.studies.results import Withheld
from learners.definition.prediction import LEARNERS

SHOWN_MISSES = 5


def results_context(iteration: Iteration) -> dict[str, Any]:
    return iteration_context(iteration) | {"summary": iteration.summary, "words": iteration.summary["words"]}


def rules(iteration: Iteration) -> list[Mapping]:
    """The summary's verdicts, each with its rule's key and page."""
    keys = {rule.name: key for key, rule in iteration.rules.items()}
    url = kind_of(iteration.study).links.rule_url
    return [
        entry | {"key": keys[entry["name"]], "url": url(iteration, keys[entry["name"]])}
        for entry in iteration.summary["advice"]
    ]


def explored_threshold(request: Request) -> float | None:
    try:
        threshold = float(request.GET.get("threshold", ""))
    except ValueError:
        return None
    return threshold if 0 <= threshold <= 1 else None


def _next_step(iteration: Iteration) -> tuple[str, str, str]:
    """The one thing most worth doing: why, the link's words, and where it leads."""
    summary, study, place = iteration.summary, iteration.study, [iteration.study_id, iteration.number]
    arm = summary["arms"][summary["arm"]]
    if summary["giveaways"]:
        return (
            " ".join(entry["sentence"] for entry in summary["giveaways"][:5]),
            "Check the task",
            reverse("prediction:task", args=[study.pk]),
        )
    for rule in rules(iteration):
        if rule["verdict"] == "contradicted":
            return f"The cases contradict “{rule['name']}”.", "See the cases against it", rule["url"]
    if not summary["advice"]:
        return "The model has had no advice yet.", "Write a rule", reverse("studies:advice", args=[study.pk])
    if arm["fn"]:
        why = "Look for what the missed cases share: a finding that no rule names, or a mistake in the data."
        return why, "Go through the missed cases", reverse("prediction:cases", args=place) + "?show=missed"
    if not arm["tn"]:
        why = "At these costs the model spares nobody."
        return why, "See what other thresholds would do", reverse("prediction:threshold", args=place)
    why = "If you are satisfied, test it on cases that it has never seen."
    return why, "Validate this iteration", reverse("studies:validation", args=place)


@study_page(kind="prediction")
def results(request: Request, study: Study, number: int) -> HttpResponse:
    iteration = finished_iteration(study, number)
    results = DOORS.results(iteration, by=request.user)
    summary = iteration.summary
    context: dict[str, object] = {
        "table": matrices.table_one([iteration]),
        "matrix": matrices.matrix(summary["arm"], summary["arms"][summary["arm"]], results.listed_by),
        "rules": rules(iteration),
        "next_step": _next_step(iteration),
        "validation": iteration.validations.exclude(headline=None).defer("summary").last(),
    }
    held_out = results.held_out("missed cases")
    if isinstance(held_out, Withheld):
        run = reverse("studies:run", args=[study.pk])
        context["next_step"] = ("To see the cases again, run without the sealed ones.", "Go to Run", run)
    else:
        scored = CaseLists(held_out)
        frame = scored.frame()
        missed = scored.listed(frame, "missed")
        context |= {"missed": len(missed), "listing": scored.rows(frame, missed[:SHOWN_MISSES])}
    return render(request, "prediction/results.html", results_context(iteration) | context)


@study_page(kind="prediction")
def threshold(request: Request, study: Study, number: int) -> HttpResponse:
    iteration = finished_iteration(study, number)
    scored = CaseLists(DOORS.results(iteration, by=request.user).require_held_out("scores"))
    explored = explored_threshold(request)
    context = results_context(iteration) | {
        "explored": explored,
        "shown": iteration.summary["threshold"] if explored is None else explored,
        "matrices": matrices.explored(iteration, scored.scores, explored),
    }
    if request.htmx:
        return render(request, "prediction/threshold.html#matrices", context)
    return render(
        request, "prediction/threshold.html", context | {"curve": charts.threshold(iteration.summary)}
    )


def statistics_context(summary: Mapping) -> dict[str, Any]:
    """The context of the tables in templates/prediction/statistics/."""
    arms = [
        {"title": title, "sensitive": summary["at_sensitivity"]["arms"].get(arm)} | summary["arms"][arm]
        for arm, title in ARMS.items()
        if summary["arms"][arm]
    ]
    differences = [
        {"title": f"{ARMS[arm]} against {ARMS[other].lower()}"} | found
        for arm in reversed(ARMS)
        for other in ARMS
        if (found := summary["differences"].get(f"{arm}_vs_{other}"))
    ]
    return {
        "arms": arms,
        "differences": differences,
        "charts": charts.statistics(summary),
        "learner": LEARNERS[summary["learner"]],
    }


@study_page(kind="prediction")
def statistics(request: Request, study: Study, number: int) -> HttpResponse:
    iteration = finished_iteration(study, number)
    context = results_context(iteration) | statistics_context(iteration.summary)
    return render(request, "prediction/statistics.html", context)
