"""What a report says of how its data were corrected, and of the other iterations that were tried."""

from dataclasses import dataclass

from ableapp.datasets import corrections
from ableapp.studies import history
from ableapp.studies.cases import Cases
from ableapp.studies.models import Iteration
from ableapp.studies.values import Figure


@dataclass(frozen=True)
class CorrectionCounts:
    """How far a version of the data differs from the export that it rests on."""

    values_corrected: int
    cases_excluded: int
    outcome_changed: bool


@dataclass(frozen=True)
class TriedIteration:
    iteration: Iteration
    changed: list[str]  # the parts of the definition
    figures: list[Figure | None]


@dataclass(frozen=True)
class TriedIterations:
    labels: list[str]  # of each row's figures
    rows: list[TriedIteration]


def correction_counts(cases: Cases) -> CorrectionCounts:
    versions = cases.study.versions.filter(number__lte=cases.version.number)
    export = versions.filter(corrections__isnull=True).latest("number")
    since_export = corrections.visible(cases, version__in=versions.filter(number__gt=export.number))
    made = corrections.in_force(since_export)
    return CorrectionCounts(
        values_corrected=sum(not one.excludes for one in made),
        cases_excluded=sum(one.excludes for one in made),
        outcome_changed=versions.filter(changes_outcome=True).exists(),
    )


def tried_iterations(reported: Iteration) -> TriedIterations:
    """Every finished iteration, later ones too: which was reported is itself a choice."""
    labels = history.figure_labels([reported])
    rows = []
    for iteration in reported.study.iterations.finished().listed():
        sections = dict.fromkeys(change.section.replace("_", " ") for change in iteration.changes)
        figures = history.figures_by_label(iteration)
        rows.append(TriedIteration(iteration, list(sections), [figures.get(label) for label in labels]))
    return TriedIterations(labels, rows)
