"""The summary of one evaluation, or of one validation, of a monitoring study."""

from typing import Literal

from kb.conflicts.figures import ConflictReport, VerdictCounts
from kb.dictionary.variable import Variable
from kb.frozen import Result
from learners.definition.monitoring import TitrationProtocol
from learners.evaluation import Summary
from learners.monitoring.summary.drugs import (
    BedsideFigures,
    DirectionFigures,
    DosingVerdict,
    InterventionFigures,
    Unlearned,
    UsualDosing,
)
from learners.monitoring.summary.knowledge import AbstractionCounts, ConflictExplanation


class DroppedRows(Result):
    table: str
    reason: str
    count: int


class StateSummary(Result):
    features: tuple[str, ...]
    history_minutes: int
    max_age_minutes: int
    missing: dict[str, int]  # by variable: the minutes with an intervention at which it was unknown
    dictionary: dict[str, Variable]
    computed_from: dict[str, tuple[str, ...]] = {}  # the measured variables behind the titration state's


class KeyFigure(Result):
    """A share, with its counts and the baseline to hold it against."""

    key: Literal["direction", "intervention", "foreseen", "contradicted"]
    label: str
    baseline: float | None
    baseline_label: str
    better: Literal["higher", "lower"]
    value: float | None
    count: int
    of: int


class MonitoringSummary(Summary):
    stays: int
    patients: int
    readings: int
    interventions: int  # with the task's drugs
    all_interventions: int
    changes: dict[str, dict[str, int]]  # by drug and kind of change
    dropped: tuple[DroppedRows, ...]

    conformity: VerdictCounts
    conflicts: ConflictReport
    explanation: ConflictExplanation
    oppositions: tuple[str, ...]
    approved_by: str
    abstraction: AbstractionCounts

    learner: str
    state: StateSummary
    notes: tuple[str, ...]
    dosing: dict[str, UsualDosing]
    direction: dict[str, DirectionFigures | Unlearned]
    intervention: dict[str, InterventionFigures | Unlearned]
    advice: tuple[DosingVerdict, ...]
    bedside: BedsideFigures | None  # none without an hour to judge
    figures: tuple[KeyFigure, ...]
    # Results that were stored without these two had no protocol; pages work their shortcomings out afresh.
    protocols: dict[str, TitrationProtocol] = {}  # by drug
    shortcomings: tuple[str, ...] = ()

    # Of a cross-validation.
    folds: int = 0
    sealed: int = 0
    validation: "MonitoringSummary | None" = None  # on the sealed stays, if they were opened

    # Of a validation.
    source: Literal["sealed", "table"] | None = None
    trained_on: int = 0  # stays
    seen: int = 0  # stays left out, since their patients were trained on

    @property
    def learned_directions(self) -> dict[str, DirectionFigures]:
        return {drug: one for drug, one in self.direction.items() if isinstance(one, DirectionFigures)}

    @property
    def learned_interventions(self) -> dict[str, InterventionFigures]:
        return {drug: one for drug, one in self.intervention.items() if isinstance(one, InterventionFigures)}
