"""The timeline of one stay, and one minute of it in detail."""

from typing import Any

import pandas as pd
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from ableapp.access.requests import Request
from ableapp.monitoring import records, timeline, words
from ableapp.monitoring.doors import DOORS
from ableapp.monitoring.stay import Stay
from ableapp.studies.cases import open_cases
from ableapp.studies.models import Study
from ableapp.studies.pages import finished_iteration, latest_iteration, study_page
from ableapp.studies.results import Withheld
from ableapp.web.responses import page_of
from kb.records import VITALS
from kb.records.model import LONGEST_MINUTES
from learners.monitoring.state.variables import HEART_RATE, PRESSURE


def _opened(request: Request, study: Study, key: int) -> tuple[Stay, Withheld | None]:
    """In the iteration asked for, or the draft; else in the latest data or iteration that has the stay."""
    if asked := request.GET.get("i"):
        candidates = [None if asked == "draft" else finished_iteration(study, asked)]
    else:
        latest = latest_iteration(study)
        current = [latest] if latest and latest.data_id == study.data_id else []
        candidates = [*current, None, *study.iterations.finished().reverse()]
    for candidate in candidates if study.data_id else ():
        cases = open_cases(study, by=request.user, why=f"case {key}", iteration=candidate)
        if key in cases.sealed_keys:
            break
        if key in cases.cells.index and key in records.records_of(cases).stays.index:
            held_out = (
                DOORS.results(candidate, by=request.user).held_out(f"case {key}") if candidate else None
            )
            if isinstance(held_out, Withheld):
                return Stay(key, cases, None), held_out
            return Stay(key, cases, held_out), None
    raise Http404


def _minute(request: Request) -> int | None:
    try:
        minute = int(request.GET.get("at", ""))
    except ValueError:
        return None
    return minute if abs(minute) <= LONGEST_MINUTES else None


def _answer(answers: pd.DataFrame, drug: str, task: str) -> pd.Series | None:
    rows = answers[(answers["drug"] == drug) & (answers["task"] == task)]
    return rows.iloc[0] if len(rows) else None


def _recommendation(request: Request, stay: Stay, at: int) -> dict[str, Any]:
    """What the models that never saw this patient said, with the reasons for the drug in question."""
    assert stay.iteration
    answers = stay.answers(at)
    if answers.empty:
        return {}
    drugs = answers.sort_values("actual", key=lambda actual: actual == "keep", kind="stable")["drug"].tolist()
    drug = request.GET["drug"] if request.GET.get("drug") in drugs else drugs[0]
    timing, direction = (_answer(answers, str(drug), task) for task in ("intervention", "direction"))
    by_direction = timing is None or (direction is not None and request.GET.get("task") == "direction")
    answer = direction if by_direction else timing
    assert answer is not None
    return {
        "answer": answer.to_dict() | {"after": round(answer["after"], 4)},
        "reasons": stay.reasons(answer),
        "dosing": stay.iteration.summary["dosing"][drug],
        "others": answers[(answers["task"] == "intervention") & (answers["drug"] != drug)].to_dict("records"),
    }


def _shown_vitals(request: Request, stay: Stay, at: int | None) -> list[str]:
    """Those ticked; else at a minute those that it concerns; else the usual ones."""
    usual = [name for name in stay.measurements if name in VITALS or name in stay.definition.vitals]
    if not (asked := request.GET.getlist("show")) and at is not None:
        expected = stay.effects["vital"][stay.effects["minute"] == at]
        asked = [request.GET.get("vital", ""), PRESSURE, HEART_RATE, *expected]
    return [name for name in dict.fromkeys(asked) if name in stay.measurements] or usual


@study_page(kind="monitoring")
def page(request: Request, study: Study, key: int) -> HttpResponse:
    stay, withheld = _opened(request, study, key)
    at = _minute(request)
    vitals, changes = _shown_vitals(request, stay, at), stay.interventions
    listed = page_of(request, range(len(changes)), 20)
    context = {
        "key": key,
        "at": at,
        "iteration": stay.iteration,
        "withheld": withheld,
        "patient": stay.records.stays.iloc[0].to_dict(),
        "timeline": timeline.chart(stay, vitals, at),
        "measurements": [(name, label, name in vitals) for name, (label, _) in stay.measurements.items()],
        "page": listed,
        "interventions": stay.with_effects(changes.iloc[list(listed)]),
        "verbs": words.CHANGES,
        "contradicted": stay.effects[stay.effects["verdict"] == "contradictory"]["intervention"].nunique(),
    }
    if at is not None:
        minutes = changes["minute"]
        context |= {
            "done": stay.with_effects(changes[minutes == at]),
            "earlier": minutes[minutes < at].tolist()[-1:],
            "later": minutes[minutes > at].tolist()[:1],
        }
        if stay.iteration:
            context |= _recommendation(request, stay, at)
            why_url = reverse("monitoring:why", args=[study.pk, key])
            context["why_url"] = f"{why_url}?i={stay.iteration.number}&at={at}"
    return render(request, "monitoring/timeline.html", context)


@study_page(kind="monitoring")
def why(request: Request, study: Study, key: int) -> HttpResponse:
    """The proof of the doctor's effect on `vital`, or else the effects of the recommendation."""
    stay, withheld = _opened(request, study, key)
    if withheld:
        raise withheld
    at, drug = _minute(request), request.GET.get("drug", "")
    if stay.iteration is None or at is None:
        raise Http404
    context: dict[str, Any] = {"key": key, "at": at}
    if vital := request.GET.get("vital"):
        context["proofs"] = stay.proofs(at, drug, vital)
    elif (answer := _answer(stay.answers(at), drug, "intervention")) is not None:
        context["expected"] = stay.expected_of(answer)
    return render(request, "monitoring/why.html" + ("#why" if request.htmx else ""), context)
