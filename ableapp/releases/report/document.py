"""The report on an iteration. It is made from summaries, and leaves out all that people wrote about cases:
comments, and the reasons for runs, rules and corrections."""

from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.datasets import corrections
from ableapp.releases.names import file_stem
from ableapp.releases.queries import standing, trials
from ableapp.releases.report.downloads import with_downloads
from ableapp.studies import history
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration
from ableapp.studies.results import open_results

STYLESHEETS = ("able.css", "components.css", "report.css")


def report_page(*, iteration: Iteration, by: User) -> str:
    """As the server shows it, with links to its stylesheets and back to the study."""
    return _rendered(iteration, by, {"stylesheets": STYLESHEETS})


def report_file(*, iteration: Iteration, by: User) -> tuple[str, bytes]:
    """The name and the content of one HTML file that needs nothing else."""
    styles = "\n".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLESHEETS)
    page = _rendered(iteration, by, {"styles": styles})
    audit.record("downloaded a report", by=by, study=iteration.study, target=iteration)
    return f"{file_stem(iteration.study, iteration)}-report.html", page.encode()


def _rendered(iteration: Iteration, by: User, look: dict[str, Any]) -> str:
    study = iteration.study
    cases = open_cases(study, by=by, why="counting corrections", iteration=iteration)
    part = kind_of(study).report
    results = open_results(iteration, by=by)
    own = part.report(results)
    context = {
        "study": study,
        "iteration": iteration,
        "parameters": iteration.completed["parameters"],
        "withheld": results.withheld,
        "standing": standing(iteration, iteration.summary["arm"]),
        "trials": [
            (trial, part.validation(trial.result, iteration.definition)) for trial in trials(iteration)
        ],
        "releases": iteration.releases.listed().exclude(file=""),
    }
    context |= _corrections(cases) | _tried(iteration) | look | dict(own.context)
    return with_downloads(render_to_string(own.template, context))


def _corrections(cases: Cases) -> dict[str, Any]:
    """How far this version of the data differs from the export that it rests on."""
    versions = cases.study.versions.filter(number__lte=cases.version.number)
    export = versions.filter(corrections__isnull=True).latest("number")
    made = corrections.in_force(
        corrections.visible(cases, version__in=versions.filter(number__gt=export.number))
    )
    return {
        "excluded": sum(one.excludes for one in made),
        "corrected": sum(not one.excludes for one in made),
        "outcome_corrected": versions.filter(changes_outcome=True).exists(),
    }


def _tried(iteration: Iteration) -> dict[str, Any]:
    """Every finished iteration, later ones too: which was reported is itself a choice."""
    every = list(iteration.study.iterations.finished().listed())
    labels = history.figure_labels([iteration])
    rows = [
        {
            "iteration": one,
            "changed": list(dict.fromkeys(change.section.replace("_", " ") for change in one.changes)),
            "figures": [history.figures_by_label(one).get(label) for label in labels],
        }
        for one in every
    ]
    return {"tried": rows, "figure_labels": labels}
