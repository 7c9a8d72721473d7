"""The report on an iteration. It is made from summaries, and leaves out all that people wrote about cases:
comments, and the reasons for runs, rules and corrections."""

from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from ableapp.access import audit
from ableapp.access.models import User
from ableapp.releases import provenance
from ableapp.releases.names import file_stem
from ableapp.releases.report.downloads import with_downloads
from ableapp.releases.report.history import tried_iterations
from ableapp.releases.report.whole_models import whole_models
from ableapp.releases.status import reported_statuses
from ableapp.studies.cases import open_cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration
from ableapp.studies.results import open_results
from ableapp.studies.sealing import any_seen

STYLESHEETS = ("able.css", "components.css", "charts.css", "report.css", "card.css")


def report_page(*, iteration: Iteration, by: User, with_rare: bool = False) -> str:
    """As the server shows it, with links to its stylesheets and back to the study."""
    return _rendered(iteration, by, with_rare)


def report_file(*, iteration: Iteration, by: User, with_rare: bool = False) -> tuple[str, bytes]:
    """The name and the content of one HTML file that needs nothing else."""
    styles = "\n".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in STYLESHEETS)
    page = _rendered(iteration, by, with_rare, styles)
    audit.record("downloaded a report", by=by, study=iteration.study, target=iteration)
    return f"{file_stem(iteration.study, iteration)}-report.html", page.encode()


def _rendered(iteration: Iteration, by: User, with_rare: bool, styles: str = "") -> str:
    """With `styles`, the page holds them itself, and links to nothing on the server."""
    study = iteration.study
    part = kind_of(study).report
    results = open_results(iteration, by=by)
    cases = open_cases(study, by=by, why="counting corrections", iteration=iteration)
    content = part.report(results)
    releases = iteration.releases.listed().exclude(file="")
    context = {
        "styles": styles,
        "stylesheets": STYLESHEETS,
        "study": study,
        "iteration": iteration,
        "summary": content.summary,
        "method": content.method,
        "rules": content.rules,
        "withheld": results.withheld,
        "sealed_were_seen": any_seen(study),
        "with_rare": with_rare,
        "corrections": provenance.within_study(iteration, cases),
        "fetched": provenance.fetched_as(cases.version),
        "imported": provenance.before_import(cases.version),
        "whole_models": whole_models(results, releases, with_rare=with_rare),
        "tried": tried_iterations(iteration),
        "releases": releases,
        "statuses": reported_statuses(iteration),
        "withdrawn_validations": iteration.validations.filter(headline__isnull=False).exclude(
            withdrawn_at=None
        ),
        "validations": [
            (validation, part.validation(validation.result, results.definition))
            for validation in iteration.validations.in_force()
        ],
    }
    return with_downloads(render_to_string(content.blocks.template, {**context, **content.blocks.context}))
