from collections.abc import Collection
from dataclasses import replace

from ableapp.monitoring.doors import MonitoringResults
from ableapp.studies.cases import Cases
from ableapp.studies.parts.release import ArmResult, ReleasePart, Requirable
from learners.definition.monitoring import MonitoringDefinition
from learners.definition.schema import Plain
from learners.monitoring.evaluation.run import fit_final
from learners.monitoring.learning.policy import Policy
from learners.monitoring.summary import MonitoringSummary
from learners.progress import Progress


class MonitoringRelease(ReleasePart[MonitoringDefinition, MonitoringSummary]):
    scores_patients = False
    required_hint = (
        "A bed that lacks a recent value of one of these gets no recommendation. "
        "The vital signs that doctors nearly always had when they acted are required in any case."
    )

    def arms(self, results: MonitoringResults) -> dict[str, str]:
        return ({"data_rules": "Data + advice"} if results.definition.rules else {}) | {"data": "Data"}

    def requirable(self, results: MonitoringResults) -> dict[str, Requirable]:
        task, dictionary = results.definition.task, results.iteration.summary["state"]["dictionary"]
        return {
            name: Requirable(dictionary[name].get("label") or name, False)
            for name in task.variables
            if name in dictionary and name not in task.drugs
        }

    def result(self, summary: MonitoringSummary, arm: str) -> ArmResult | None:
        """Only the main arm is tried at the bedside."""
        return ArmResult(summary.headline) if arm == summary.arm else None

    def freeze(
        self,
        cases: Cases[MonitoringDefinition],
        definition: MonitoringDefinition,
        arm: str,
        required: Collection[str],
        progress: Progress,
    ) -> Policy:
        policy = fit_final(cases.tables, definition, arm, progress=progress)
        return replace(policy, required=tuple(dict.fromkeys([*policy.required, *required])))

    def load(self, data: Plain) -> Policy:
        return Policy.from_data(data)
