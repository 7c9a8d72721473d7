"""The model's answer to the advice: verdicts, contradictory cases and refinements."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from ableapp.access.requests import Request
from ableapp.prediction import actions
from ableapp.prediction.case_lists import SHOWN_VARIABLES, CaseLists
from ableapp.prediction.doors import DOORS
from ableapp.prediction.views.results import results_context, rules
from ableapp.studies.kinds import Mapping, kind_of
from ableapp.studies.models import Iteration, Study
from ableapp.studies.pages import finished_iteration, study_page
from ableapp.studies.permissions import Can
from ableapp.studies.results import Withheld
from ableapp.web.responses import page_of
from kb.conditions import Condition
from kb.errors import Refusal
from learners import contradictions
from learners.cohort import prepare

SIMILAR_SHOWN = 2


def _rule(iteration: Iteration, key: str) -> Mapping:
    for rule in rules(iteration):
        if rule["key"] == key:
            return rule
    raise Http404


@study_page(kind="prediction")
def verdicts(request: Request, study: Study, number: int) -> HttpResponse:
    iteration = finished_iteration(study, number)
    held_out = DOORS.results(iteration, by=request.user).held_out("scores")
    counts = {}
    if not isinstance(held_out, Withheld):
        scored = CaseLists(held_out)
        frame = scored.frame()
        counts = {
            show: len(scored.listed(frame, show))
            for show in ("disagree", "uncaught")
            if show in scored.lists()
        }
    return render(
        request, "prediction/verdicts.html", results_context(iteration) | {"rules": rules(iteration)} | counts
    )


def _contradictory(request: Request, scored: CaseLists, rule: Mapping) -> dict[str, Any]:
    frame, truth, direction = (
        scored.frame(),
        scored.truth(rule["name"]),
        1 if rule["risk"] == "raises" else -1,
    )
    page = page_of(request, contradictions.contradictory_cases(frame, truth, direction).to_numpy(), 8)
    keys = list(page.object_list)
    similar = contradictions.similar_cases(scored.typed(scored.variables), frame, truth, direction, keys)
    order = [
        entry
        for key in keys
        for entry in [(key, None), *((one.key, one.differ) for one in similar[key][:SIMILAR_SHOWN])]
    ]
    named = Condition.parse(rule["when"]).columns(scored.cases.dictionary)
    names = list(dict.fromkeys([*named, *scored.variables]))[: max(SHOWN_VARIABLES, len(named))]
    listing = scored.rows(frame, [key for key, _ in order], names)
    for row, (_, differ) in zip(listing["rows"], order, strict=True):
        row |= {
            "similar": differ is not None,
            "differ": [names.index(name) for name in differ or () if name in names],
        }
    return {"page": page, "listing": listing}


@study_page(kind="prediction")
def rule(request: Request, study: Study, number: int, key: str) -> HttpResponse:
    iteration = finished_iteration(study, number)
    found = _rule(iteration, key)
    scored = CaseLists(DOORS.results(iteration, by=request.user).require_held_out(f"rule {key}"))
    context = {
        "rule": iteration.rules[key].model_dump() | found,
        "said": Condition.parse(found["when"]).words(scored.cases.dictionary),
        "direction": kind_of(study).drafting.direction_words(iteration.rules[key], iteration.written),
        "in_draft": study.items.filter(section="advice", key=key).exists(),
    }
    return render(
        request,
        "prediction/rule.html",
        results_context(iteration) | context | _contradictory(request, scored, found),
    )


def _suggestions(scored: CaseLists, rule: Mapping | None) -> Mapping:
    def work() -> Mapping:
        from learners.suggestions import for_model, for_rule  # loaded only by those who ask

        cohort = prepare(scored.cases.cells, scored.held_out.definition)
        return for_rule(cohort, rule["name"]) if rule else for_model(cohort, scored.scores)

    return scored.cases.remember(
        "suggestions", [scored.iteration.folder, rule and rule["key"]], work, keep=64
    )


@study_page(post=Can.EDIT, kind="prediction")
def suggestions(request: Request, study: Study, number: int, key: str | None = None) -> HttpResponse:
    """For one rule or, without a key, for the model."""
    iteration = finished_iteration(study, number)
    found = _suggestions(
        CaseLists(DOORS.results(iteration, by=request.user).require_held_out("suggestions")),
        _rule(iteration, key) if key else None,
    )
    if request.method == "POST":
        chosen = [one for one in found["suggestions"] if one["when"] == request.POST.get("when")]
        if not chosen:
            raise Refusal("This is not among the suggestions.", "Reload the page to see them.")
        name = actions.accept_suggestion(iteration=iteration, suggestion=chosen[0], key=key, by=request.user)
        messages.success(request, f"“{name}” is in the draft, marked as suggested. Run to see what it does.")
        return redirect("studies:advice", study.pk)
    template = "prediction/suggestions.html" + ("#found" if request.htmx else "")
    return render(request, template, results_context(iteration) | {"found": found, "refining": bool(key)})
