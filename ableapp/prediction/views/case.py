"""The page of one case."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.http import Http404, HttpResponse
from django.shortcuts import render

from ableapp.access.requests import Request
from ableapp.prediction import charts, one_case
from ableapp.prediction.decision import Decision
from ableapp.prediction.doors import DOORS, PredictionHeldOut, PredictionResults
from ableapp.prediction.parts.links import PredictionLinks
from ableapp.prediction.rules import LinkedRule, linked_rules
from ableapp.studies.cases import Cases
from ableapp.studies.models import Iteration, Study
from ableapp.studies.pages import finished_iteration, latest_iteration, study_page
from ableapp.studies.results import Withheld
from ableapp.web.charts import Waterfall
from ableapp.web.responses import page_of
from kb.conditions import from_findings
from kb.dictionary import Variable
from learners.definition.prediction import PredictionDraft
from learners.words.study import StudyWords

ITERATIONS_A_PAGE = 8


class Fact(NamedTuple):
    name: str
    variable: Variable
    text: str  # the cell, as the file has it
    value: object = None  # as it was read


@dataclass(frozen=True)
class InIteration:
    """What one iteration made of the case. There is no decision if it withholds the case or left it out."""

    iteration: Iteration
    url: str
    is_risk: bool
    is_withheld: bool
    decision: Decision | None


@dataclass(frozen=True)
class AdviceOnCase:
    rule: LinkedRule
    side: str  # such as "holds" or "at its low end"
    push: int  # +1 if the advice says that this case's risk is higher, -1 if lower, else 0


@dataclass(frozen=True)
class Why:
    reasons: one_case.Reasons
    chart: Waterfall
    advice: list[AdviceOnCase]  # those that speak of this case first


def _candidates(request: Request, study: Study) -> Iterator[Iteration | None]:
    """The iteration asked for; else the latest, the draft's data, and then the older iterations."""
    if asked := request.GET.get("i"):
        yield finished_iteration(study, asked)
        return
    yield latest_iteration(study)
    yield None
    yield from study.iterations.finished().reverse()


def _opened(request: Request, study: Study, key: int) -> tuple[Iteration | None, Cases[PredictionDraft]]:
    """The first of the candidates that has the case."""
    for candidate in _candidates(request, study):
        cases = DOORS.cases(study, by=request.user, why=f"case {key}", iteration=candidate)
        if key in cases.cells.index:
            return candidate, cases
        if key in cases.sealed_keys:
            break
    raise Http404


def _in_iteration(results: PredictionResults, key: int) -> InIteration:
    iteration = results.iteration
    held_out = results.held_out(f"case {key}")
    return InIteration(
        iteration=iteration,
        url=PredictionLinks().case_url(iteration.study, key, iteration),
        is_risk=results.summary.is_risk,
        is_withheld=isinstance(held_out, Withheld),
        decision=None if isinstance(held_out, Withheld) else one_case.decision(held_out, key),
    )


def _advice_on_case(held_out: PredictionHeldOut, key: int, rule: LinkedRule) -> AdviceOnCase:
    pushes = {1: rule.direction, 0: -rule.direction if rule.is_trend else 0, -1: 0}
    push = pushes[one_case.side(held_out, key, rule)]
    return AdviceOnCase(rule, one_case.side_words(held_out, key, rule), push)


def _why(held_out: PredictionHeldOut, key: int) -> Why:
    reasons = one_case.reasons(held_out, key)
    advice = [_advice_on_case(held_out, key, rule) for rule in linked_rules(held_out.results)]
    advice.sort(key=lambda one: not one.push)
    return Why(reasons, charts.why(reasons, held_out.summary.words), advice)


@study_page(kind="prediction")
def case(request: Request, study: Study, key: int) -> HttpResponse:
    iteration, cases = _opened(request, study, key)
    dictionary = cases.dictionary
    variables = [name for name in cases.draft.task.variables if name in dictionary]
    typed = cases.typed(variables).loc[key]
    cells = cases.cells.loc[key]
    page = page_of(request, study.iterations.finished().reverse(), ITERATIONS_A_PAGE)
    context: dict[str, object] = {
        "key": key,
        "iteration": iteration,
        "words": StudyWords.of(cases.draft.task),
        "known": [Fact(name, dictionary[name], cells.get(name, ""), typed[name]) for name in variables],
        "others": [
            Fact(name, dictionary[name], text)
            for name, text in cells.drop(variables, errors="ignore").items()
        ],
        "findings": from_findings(typed, dictionary, variables),
        "page": page,
        "across": [_in_iteration(other, key) for other in DOORS.several_results(list(page), by=request.user)],
    }
    held_out = DOORS.results(iteration, by=request.user).held_out(f"case {key}") if iteration else None
    if isinstance(held_out, Withheld):
        context["withheld"] = held_out
    elif held_out and (decision := one_case.decision(held_out, key)):
        context |= {"summary": held_out.summary, "row": decision, "why": _why(held_out, key)}
        context["decided_by"] = one_case.deciding_safeguards(held_out, key, decision)
    elif held_out:
        context["why_left_out"] = one_case.why_left_out(held_out, key)
    return render(request, "prediction/case.html", context)
