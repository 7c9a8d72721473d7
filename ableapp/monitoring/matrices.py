"""Each drug's figures and matrices, arranged for the templates."""

from dataclasses import dataclass

from ableapp.monitoring.links import result_url
from ableapp.studies.models import Iteration
from learners.definition.monitoring import WAYS, MonitoringDefinition
from learners.monitoring.summary import MonitoringSummary
from learners.monitoring.summary.drugs import (
    MOVES,
    AlertFigures,
    DirectionFigures,
    InterventionFigures,
    Unlearned,
    UsualDosing,
)

ANSWERS = {"direction": tuple(WAYS), "intervention": MOVES}  # by task


@dataclass(frozen=True)
class Cell:
    recommended: str
    actual: str
    count: int
    url: str | None  # of its minutes

    @property
    def look(self) -> str:
        if self.recommended == self.actual:
            return "right"
        return "wrong" if "keep" in (self.recommended, self.actual) else "worst"


@dataclass(frozen=True)
class AnswerMatrix:
    """What templates/monitoring/figures/matrix.html shows."""

    answers: tuple[str, ...]
    rows: list[tuple[str, list[Cell]]]  # for each recommended answer


@dataclass(frozen=True)
class DrugFigures:
    name: str
    dosing: UsualDosing
    has_effects: bool
    direction: DirectionFigures | Unlearned
    intervention: InterventionFigures | Unlearned
    direction_matrix: AnswerMatrix | None
    intervention_matrix: AnswerMatrix | None
    bedside: AlertFigures | None


def drugs(
    summary: MonitoringSummary, definition: MonitoringDefinition, listed_by: Iteration | None = None
) -> list[DrugFigures]:
    """In the task's order, which the database does not keep. Given the iteration, cells link to minutes."""
    with_effects = {row.name for row in summary.conflicts.by_drug}
    return [
        DrugFigures(
            name=drug,
            dosing=summary.dosing[drug],
            has_effects=drug in with_effects,
            direction=summary.direction[drug],
            intervention=summary.intervention[drug],
            direction_matrix=_matrix(drug, "direction", summary.direction[drug], listed_by),
            intervention_matrix=_matrix(drug, "intervention", summary.intervention[drug], listed_by),
            bedside=summary.bedside.by_drug.get(drug) if summary.bedside else None,
        )
        for drug in definition.task.drugs
    ]


def _matrix(
    drug: str,
    task: str,
    figures: DirectionFigures | InterventionFigures | Unlearned,
    listed_by: Iteration | None,
) -> AnswerMatrix | None:
    def cell(recommended: str, actual: str, count: int) -> Cell:
        asked = {"drug": drug, "task": task, "recommended": recommended, "actual": actual}
        url = result_url(listed_by, "minutes", **asked) if listed_by else None
        return Cell(recommended, actual, count, url)

    if isinstance(figures, Unlearned):
        return None
    answers = ANSWERS[task]
    rows = []
    for recommended, counts in zip(answers, figures.matrix, strict=True):
        cells = [cell(recommended, actual, count) for actual, count in zip(answers, counts, strict=True)]
        rows.append((recommended, cells))
    return AnswerMatrix(answers, rows)
