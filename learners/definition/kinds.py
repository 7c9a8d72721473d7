"""The one registry of the kinds of study.

A kind's classes are named, not imported, so that a command that runs one kind never loads the other.
The web application finds each kind's pages in the Django app of the same name.
"""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import get_args

from kb.errors import Refusal, nearest
from learners.definition.base import Definition, Draft, Rule


@dataclass(frozen=True)
class Kind:
    tables: tuple[str, ...]  # the keys of a study file's [data]
    draft_path: str
    definition_path: str
    evaluator_path: str  # a `learners.evaluation.Evaluator`

    @property
    def draft(self) -> type[Draft]:
        return resolve_name(self.draft_path)

    @property
    def definition(self) -> type[Definition]:
        return resolve_name(self.definition_path)

    @property
    def rule(self) -> type[Rule]:
        """The class of one piece of its advice."""
        return get_args(self.draft.model_fields["advice"].annotation)[0]


KINDS = {
    "prediction": Kind(
        tables=("cases",),
        draft_path="learners.definition.prediction:PredictionDraft",
        definition_path="learners.definition.prediction:PredictionDefinition",
        evaluator_path="learners.prediction.evaluator:EVALUATOR",
    ),
    "monitoring": Kind(
        tables=(
            *("stays", "vitals", "doses", "boluses"),
            *("icustays", "chartevents", "inputevents", "d_items", "patients", "admissions"),  # MIMIC-IV's
            *("patient", "vitalAperiodic", "vitalPeriodic", "infusionDrug", "lab", "apachePredVar"),  # eICU's
        ),
        draft_path="learners.definition.monitoring:MonitoringDraft",
        definition_path="learners.definition.monitoring:MonitoringDefinition",
        evaluator_path="learners.monitoring.evaluator:EVALUATOR",
    ),
}


def kind_named(name: object) -> Kind:
    if not isinstance(name, str) or name not in KINDS:
        raise Refusal(f'There is no kind of study called "{name}".', nearest(name, KINDS), where="kind")
    return KINDS[name]
