"""How the knowledge base fared against the records: in total, by rule, and effect by effect."""

from django.http import Http404, HttpResponse
from django.shortcuts import render

from ableapp.access.requests import Request
from ableapp.monitoring import actions, tables, words
from ableapp.monitoring.doors import DOORS, MonitoringResults
from ableapp.monitoring.forms.knowledge import RevisionForm
from ableapp.monitoring.minute_lists import MinuteLists
from ableapp.monitoring.views.results import results_context
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Study
from ableapp.studies.pages import finished_iteration, study_page
from ableapp.web.responses import page_of
from kb.conflicts import distinct


def _findings(results: MonitoringResults, rule: str | None = None) -> list[Mapping]:
    """The explanation's findings, each with the rules of the draft that it has yet to revise."""
    iteration = results.iteration
    knowledge, found = actions.knowledge_of(iteration.study), []
    for finding in tables.findings(iteration.summary, results.definition):
        if rule is None or rule in finding["rules"]:
            revised = actions.revised_rules(knowledge, finding["condition"], finding["how"])
            left = {one.name for one in knowledge.rules if one.enabled} - revised
            found.append(
                finding | {"open": [name for name in finding["rules"] if name in left], "done": revised}
            )
    return found


@study_page(kind="monitoring")
def effects(request: Request, study: Study, number: int) -> HttpResponse:
    iteration = finished_iteration(study, number)
    results = DOORS.results(iteration, by=request.user)
    summary, definition = iteration.summary, results.definition
    labels, windows = words.vital_labels(definition), summary["conflicts"]["response_minutes"]
    context = {
        "total": summary["conflicts"]["total"],
        "tables": [
            tables.conformity(summary, definition, group, results.listed_by)
            for group in ("total", *tables.GROUPS)
        ],
        "findings": _findings(results),
        "searched": [words.SEARCHED.get(name, name) for name in summary["explanation"]["predicates"]],
        "windows": sorted((minutes, labels.get(name, name)) for name, minutes in windows.items()),
    }
    return render(request, "monitoring/effects.html", results_context(results) | context)


@study_page(kind="monitoring")
def listing(request: Request, study: Study, number: int) -> HttpResponse:
    """The effects of one rule, drug or vital sign, or all; by default, the contradictions."""
    iteration = finished_iteration(study, number)
    results = DOORS.results(iteration, by=request.user)
    group = next((group for group in tables.GROUPS if group in request.GET), "total")
    table = tables.conformity(iteration.summary, results.definition, group)
    row = next((row for row in table["rows"] if row["name"] == request.GET.get(group, row["name"])), None)
    verdict = request.GET.get("verdict", "contradictory")
    if row is None or verdict not in words.VERDICTS:
        raise Http404
    judged = MinuteLists(results.require_held_out("expected effects"))
    found = judged.held_out.table("effects")
    found = found if group == "total" else found[found[group] == row["name"]]
    found = distinct(found[found["verdict"] == verdict])
    page = page_of(request, range(len(found)))
    context = {
        "row": row,
        "verdict": verdict,
        "verdicts": [(name, title, row[name]) for name, title in words.VERDICTS.items()],
        "page": page,
        "effects": judged.effects(found.iloc[list(page)]),
    }
    if group == "rule":
        [rule] = (one for one in results.definition.knowledge.rules if one.name == row["name"])
        in_draft = any(one.name == rule.name for one in actions.knowledge_of(study).rules)
        context |= {"rule": rule, "findings": _findings(results, rule.name)}
        context |= {"chosen": [rule.name], "form": RevisionForm()} if in_draft else {}
    return render(request, "monitoring/effect_list.html", results_context(results) | context)
