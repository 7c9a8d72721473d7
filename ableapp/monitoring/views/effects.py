"""How the knowledge base fared against the records: in total, by rule, and effect by effect."""

from django.http import Http404, HttpResponse

from ableapp.access.requests import Request
from ableapp.monitoring import actions, conformity, minute_lists, words
from ableapp.monitoring.conformity import ConformityRow
from ableapp.monitoring.doors import MonitoringResults
from ableapp.monitoring.forms.knowledge import RevisionForm
from ableapp.monitoring.views.results import results_of, results_page
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.web.responses import page_of
from kb.conflicts import distinct
from kb.conflicts.figures import Grouping
from kb.effects.model import Knowledge
from kb.effects.revision import revised_rules
from learners.monitoring.summary.knowledge import ConflictGroup


class RevisableGroup(ConflictGroup):
    open: tuple[str, ...]  # the draft's rules that it has yet to revise
    done: bool  # whether it has revised any


def _revisable(results: MonitoringResults, drafted: Knowledge) -> list[RevisableGroup]:
    enabled = {rule.name for rule in drafted.rules if rule.enabled}
    groups = []
    for group in conformity.groups(results):
        revised = revised_rules(drafted, group.condition, group.how)
        unrevised = tuple(name for name in group.rules if name in enabled - revised)
        groups.append(RevisableGroup(**dict(group), open=unrevised, done=bool(revised)))
    return groups


@study_page(kind="monitoring")
def effects(request: Request, study: Study, number: int) -> HttpResponse:
    results = results_of(request, study, number)
    report = results.summary.conflicts
    labels = words.vital_labels(results.definition)
    return results_page(
        request,
        results,
        "effects",
        total=report.total,
        tables=[conformity.table(results, grouping) for grouping in conformity.TITLES],
        findings=_revisable(results, actions.knowledge_of(study)),
        searched=[words.SEARCHED.get(name, name) for name in results.summary.explanation.predicates],
        windows=sorted(
            (minutes, labels.get(name, name)) for name, minutes in report.response_minutes.items()
        ),
    )


def _asked_row(request: Request, results: MonitoringResults) -> tuple[Grouping, ConformityRow]:
    grouping: Grouping = next((one for one in conformity.TITLES if one in request.GET), "total")
    for row in conformity.table(results, grouping).rows:
        if grouping == "total" or row.name == request.GET[grouping]:
            return grouping, row
    raise Http404


@study_page(kind="monitoring")
def listing(request: Request, study: Study, number: int) -> HttpResponse:
    """The effects of one rule, drug or vital sign, or all; by default, the contradictions."""
    results = results_of(request, study, number)
    grouping, row = _asked_row(request, results)
    verdict = request.GET.get("verdict", "contradictory")
    if verdict not in words.VERDICTS:
        raise Http404
    held_out = results.require_held_out("expected effects")
    found = held_out.table("effects")
    if grouping != "total":
        found = found[found[grouping] == row.name]
    found = distinct(found[found["verdict"] == verdict])
    page = page_of(request, range(len(found)))
    context: dict[str, object] = {
        "row": row,
        "verdict": verdict,
        "verdicts": [(name, title, row.count(name)) for name, title in words.VERDICTS.items()],
        "page": page,
        "effects": minute_lists.effects(held_out, found.iloc[list(page)]),
    }
    if grouping == "rule":
        drafted = actions.knowledge_of(study)
        [context["rule"]] = (rule for rule in results.definition.knowledge.rules if rule.name == row.name)
        context["findings"] = [group for group in _revisable(results, drafted) if row.name in group.rules]
        if any(rule.name == row.name for rule in drafted.rules):
            context |= {"chosen": [row.name], "form": RevisionForm()}
    return results_page(request, results, "effect_list", **context)
