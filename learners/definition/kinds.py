"""The kinds of study. Their parts are named, not imported, so that one kind never pays for the other."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Kind:
    tables: tuple[str, ...]  # the keys of a study file's [data]
    definition: str  # a Definition subclass
    evaluate: str  # (table or tables, definition, *, open_sealed, progress) -> Evaluation
    describe: str  # (summary, definition) -> the results as plain text
    export: str  # (evaluation) -> the table that `able evaluate --scores` writes

    def load(self, part: str) -> Any:
        return resolve_name(getattr(self, part))


KINDS = {
    "prediction": Kind(
        tables=("cases",),
        definition="learners.definition.prediction:PredictionDefinition",
        evaluate="learners.prediction.run:evaluate",
        describe="learners.prediction.text:describe",
        export="learners.prediction.scores:export",
    ),
    "monitoring": Kind(
        tables=(
            *("stays", "vitals", "doses", "boluses"),
            *("icustays", "chartevents", "inputevents", "d_items", "patients", "admissions"),  # MIMIC-IV's
            *("patient", "vitalAperiodic", "vitalPeriodic", "infusionDrug", "lab", "apachePredVar"),  # eICU's
        ),
        definition="learners.definition.monitoring:MonitoringDefinition",
        evaluate="learners.monitoring.evaluation.run:evaluate",
        describe="learners.monitoring.evaluation.text:describe",
        export="learners.monitoring.evaluation.results:export",
    ),
}
