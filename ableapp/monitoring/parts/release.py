from collections.abc import Collection
from dataclasses import replace

from ableapp.monitoring.doors import MonitoringResults
from ableapp.studies.cases import Cases
from ableapp.studies.parts.release import ArmResult, ReleasePart, Requirable
from learners.definition.monitoring import MonitoringDefinition
from learners.definition.schema import Plain
from learners.metrics.arms import Arm
from learners.monitoring.evaluation.run import fit_final
from learners.monitoring.learning.policy import Policy
from learners.monitoring.state.findings import plain_label
from learners.monitoring.summary import MonitoringSummary
from learners.monitoring.summary.shortcomings import shortcomings
from learners.progress import Progress
from learners.words.arms import ARM_NAMES


class MonitoringRelease(ReleasePart[MonitoringDefinition, MonitoringSummary]):
    scores_patients = False
    required_hint = (
        "A bed that lacks a recent value of one of these gets no recommendation. "
        "The vital signs that doctors nearly always had when they acted are required in any case."
    )

    def arms(self, results: MonitoringResults) -> dict[str, str]:
        arms: list[Arm] = ["data_rules", "data"] if results.definition.rules else ["data"]
        return {arm: ARM_NAMES[arm] for arm in arms}

    def requirable(self, results: MonitoringResults) -> dict[str, Requirable]:
        task = results.definition.task
        dictionary = results.summary.state.dictionary
        return {
            name: Requirable(plain_label(name, dictionary), False)
            for name in task.findings
            if name in dictionary and name not in task.drugs
        }

    def result(self, summary: MonitoringSummary, arm: str) -> ArmResult | None:
        """Only the main arm is tried at the bedside."""
        if arm != summary.arm:
            return None
        return ArmResult(
            sentence=summary.headline,
            is_a_test=bool(summary.learned_directions or summary.learned_interventions),
            caveats=shortcomings(summary),
            shortfalls=shortcomings(summary, beyond_chance=True),
        )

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
