"""Lists of an iteration's cases, and the page of one case."""

from typing import Any

import numpy as np
import pandas as pd
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render

from ableapp.access.requests import Request
from ableapp.files import write_csv
from ableapp.prediction import charts
from ableapp.prediction.case_lists import SHOWN_VARIABLES, CaseLists
from ableapp.prediction.doors import DOORS
from ableapp.prediction.views.results import explored_threshold, results_context, rules
from ableapp.prediction.words import ARMS, own_words
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration, Study
from ableapp.studies.pages import finished_iteration, latest_iteration, study_page
from ableapp.studies.permissions import Can
from ableapp.studies.results import Withheld
from ableapp.web.responses import download, page_of
from ableapp.web.templatetags.figures import cell
from kb.conditions import Condition, from_findings
from kb.errors import Refusal
from learners.prediction.scores import arm_scores, main_arm

CHARTED_PARTS = 14


def _selection(request: Request, scored: CaseLists) -> tuple[pd.DataFrame, pd.Index, dict[str, Any]]:
    """The list that the query string asks for, and what it asked."""
    asked, lists = request.GET, scored.lists()
    arms = {arm: title for arm, title in ARMS.items() if f"act_{arm}" in scored.scores}
    arm = asked["arm"] if asked.get("arm") in arms else main_arm(scored.scores)
    show = asked["show"] if asked.get("show") in lists else "all"
    frame = scored.frame(str(arm), explored_threshold(request))
    keys, sort = scored.listed(frame, str(show)), asked.get("sort", "")
    context: dict[str, Any] = {
        "lists": lists,
        "show": show,
        "arms": arms,
        "arm": arm,
        "explored": explored_threshold(request),
        "named": [],
    }
    if where := asked.get("where", "").strip():
        try:
            keys = scored.filtered(keys, where)
            context["named"] = Condition.parse(where).columns(scored.cases.dictionary)
        except Refusal as refusal:
            keys, context["problems"] = keys[:0], refusal.problems
    if sort == "score" or sort in scored.cases.dictionary:
        values = frame["score"].loc[keys] if sort == "score" else scored.typed([sort], keys)[sort]
        keys = values.sort_values(ascending="down" not in asked, kind="stable").index
    return frame, keys, context


@study_page(kind="prediction")
def listing(request: Request, study: Study, number: int) -> HttpResponse:
    iteration = finished_iteration(study, number)
    scored = CaseLists(DOORS.results(iteration, by=request.user).require_held_out("cases"))
    frame, keys, context = _selection(request, scored)
    page = page_of(request, keys.to_numpy())
    names = list(dict.fromkeys([*scored.variables[:SHOWN_VARIABLES], *context["named"]]))
    context |= {"page": page, "listing": scored.rows(frame, page.object_list, names), "sortable": True}
    return render(request, "prediction/cases.html", results_context(iteration) | context)


@study_page(get=Can.EDIT, kind="prediction")
def export(request: Request, study: Study, number: int) -> HttpResponseBase:
    iteration = finished_iteration(study, number)
    scored = CaseLists(DOORS.results(iteration, by=request.user).require_held_out("cases", download=True))
    frame, keys, context = _selection(request, scored)
    Refusal.raise_if_any(context.get("problems", ()))
    frame, words = frame.loc[keys], iteration.summary["words"]
    added = {
        "case": keys,
        "outcome": np.where(frame["event"], words["event"], words["non_event"]),
        "risk" if iteration.summary["is_risk"] else "score": frame["score"],
        "advised": np.where(frame["act"], "yes", "no"),
    }
    table = scored.cases.cells.loc[keys].assign(**{f"ABLe {name}": values for name, values in added.items()})
    return download(write_csv(table), f"iteration-{number}-{context['show']}.csv")


def reasons(scored: CaseLists, key: int) -> dict[str, Any]:
    """From the model of the fold that held this case out, so that the parts add up to its stored score."""
    model = scored.held_out.models(int(scored.scores.at[key, "fold"]))[main_arm(scored.scores)]
    typed, dictionary = (
        scored.typed(list(dict.fromkeys([*model.inputs, *model.variables])), [key]),
        scored.cases.dictionary,
    )
    explained, truths = model.explain(typed), model.truths(typed).iloc[0]
    parts: list[dict[str, Any]] = [
        {"label": f"{dictionary[name].label or name}: {cell(typed.at[key, name])}", "value": float(value)}
        for name, value in explained.variables.iloc[0].items()
    ]
    states = {1: "holds", 0: "does not hold", -1: "unknown"}
    parts += [
        {"label": f"“{name}” {states[truths[name]]}", "value": float(value)}
        for name, value in explained.rules.iloc[0].items()
    ]
    if combination := float(explained.combination.iloc[0]):
        parts.append({"label": "Their combination", "value": combination})
    parts.sort(key=lambda part: -abs(part["value"]))
    charted, rest = parts[:CHARTED_PARTS], parts[CHARTED_PARTS:]
    if rest:
        charted.append({"label": f"The other {len(rest)}", "value": sum(part["value"] for part in rest)})
    total = float(explained.total.iloc[0])
    chart = charts.why(charted, explained.start, total, scored.iteration.summary["words"])
    return {"parts": parts, "chart": chart, "explained": explained, "total": total}


def _across_iterations(request: Request, study: Study, key: int) -> dict[str, Any]:
    page = page_of(
        request,
        study.iterations.finished().reverse(),
        8,
    )
    across = []
    for iteration in page:
        held_out = DOORS.results(iteration, by=request.user).held_out(f"case {key}")
        if isinstance(held_out, Withheld):
            across.append({"iteration": iteration, "withheld": held_out})
            continue
        scores = held_out.scores
        row = arm_scores(scores.loc[[key]]).iloc[0].to_dict() if key in scores.index else None
        is_risk = iteration.mapping["parameters"].get("cost_method") != "reweight"
        across.append(
            {
                "iteration": iteration,
                "row": row,
                "is_risk": is_risk,
                "url": kind_of(study).links.case_url(study, key, iteration),
            }
        )
    return {"page": page, "across": across}


def _values(cases: Cases, key: int) -> dict[str, Any]:
    variables = [name for name in cases.mapping["task"].get("variables", ()) if name in cases.dictionary]
    typed, cells = cases.typed(variables).loc[key], cases.cells.loc[key]
    return {
        "known": [(cases.dictionary[name], name, typed[name], cells.get(name, "")) for name in variables],
        "others": [
            (cases.dictionary[name], name, text) for name, text in cells.items() if name not in variables
        ],
        "findings": from_findings(typed, cases.dictionary, variables),
    }


def _opened(request: Request, study: Study, key: int) -> tuple[Iteration | None, Cases]:
    """The iteration asked for; else the latest that has the case; else the draft's data."""
    asked = request.GET.get("i")
    iteration = finished_iteration(study, asked) if asked else latest_iteration(study)
    candidates = [iteration] if asked else [iteration, None, *study.iterations.finished().reverse()]
    for candidate in candidates:
        cases = open_cases(study, by=request.user, why=f"case {key}", iteration=candidate)
        if key in cases.cells.index:
            return candidate, cases
        if key in cases.sealed_keys:
            break
    raise Http404


@study_page(kind="prediction")
def case(request: Request, study: Study, key: int) -> HttpResponse:
    iteration, cases = _opened(request, study, key)
    context: dict[str, Any] = {"key": key, "iteration": iteration, "words": own_words(cases.mapping)}
    context |= _values(cases, key) | _across_iterations(request, study, key)
    held_out = DOORS.results(iteration, by=request.user).held_out(f"case {key}") if iteration else None
    if isinstance(held_out, Withheld):
        context["withheld"] = held_out
    elif held_out and key in held_out.scores.index:
        iteration = held_out.iteration
        scored = CaseLists(held_out)
        at = scored.scores.index.get_loc(key)
        context |= {
            "summary": iteration.summary,
            "row": arm_scores(scored.scores.iloc[[at]]).iloc[0].to_dict(),
            "why": reasons(scored, key),
            "rules": [rule | {"truth": scored.truth(rule["name"])[at]} for rule in rules(iteration)],
        }
    return render(request, "prediction/case.html", context)
