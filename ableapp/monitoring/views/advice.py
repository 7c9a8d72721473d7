"""What the doctors' changes say of an iteration's advice."""

from django.http import Http404, HttpResponse

from ableapp.access.requests import Request
from ableapp.monitoring import minute_lists
from ableapp.monitoring.verdicts import contradicting, judged_rules
from ableapp.monitoring.views.results import results_of, results_page
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.web.responses import page_of
from learners.monitoring.state.variables import HEART_RATE, PRESSURE


@study_page(kind="monitoring")
def verdicts(request: Request, study: Study, number: int) -> HttpResponse:
    results = results_of(request, study, number)
    return results_page(request, results, "verdicts", rules=judged_rules(results))


@study_page(kind="monitoring")
def rule(request: Request, study: Study, number: int, key: str) -> HttpResponse:
    results = results_of(request, study, number)
    judged = next((one for one in judged_rules(results) if one.key == key), None)
    if judged is None:
        raise Http404
    held_out = results.require_held_out("contradictory cases")
    rows = contradicting(held_out, judged)
    page = page_of(request, range(len(rows)))
    listing = minute_lists.minutes(held_out, rows.iloc[list(page)], [*judged.columns, PRESSURE, HEART_RATE])
    in_draft = study.items.filter(section="advice", key=key).exists()
    return results_page(request, results, "rule", rule=judged, page=page, listing=listing, in_draft=in_draft)
