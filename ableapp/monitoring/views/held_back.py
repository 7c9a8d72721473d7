"""The recommendations that were held back, because they would push a vital sign further from its target."""

from django.http import HttpResponse

from ableapp.access.requests import Request
from ableapp.monitoring.links import timeline_url
from ableapp.monitoring.views.results import results_of, results_page
from ableapp.studies.models import Study
from ableapp.studies.pages import study_page
from ableapp.web.responses import page_of
from learners.monitoring.evaluation.heldout import in_words


@study_page(kind="monitoring")
def page(request: Request, study: Study, number: int) -> HttpResponse:
    results = results_of(request, study, number)
    looks = results.require_held_out("conflicts with targets").table("looks")
    conflicts = looks[looks["conflict"]].sort_values(["stay", "minute"])
    if drug := request.GET.get("drug", ""):
        conflicts = conflicts[conflicts["drug"] == drug]
    listed = page_of(request, range(len(conflicts)))
    shown = conflicts.iloc[list(listed)]
    urls = [
        timeline_url(study.pk, row.stay, results.iteration, at=row.minute, drug=row.drug)
        for row in shown.itertuples()
    ]
    rows = shown.assign(url=urls, way=in_words(shown["sign"].to_numpy())).to_dict("records")
    return results_page(request, results, "held_back", page=listed, rows=rows, drug=drug)
