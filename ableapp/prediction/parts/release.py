from collections.abc import Collection

from ableapp.prediction.doors import PredictionResults
from ableapp.studies.cases import Cases
from ableapp.studies.parts.release import ArmResult, ReleasePart, Requirable
from kb.conditions import sources
from learners import released
from learners.definition.prediction import PredictionDefinition
from learners.definition.schema import Plain
from learners.metrics.arms import AS_THEY_STAND
from learners.prediction import shortfalls
from learners.prediction.summary import PredictionSummary
from learners.progress import Progress
from learners.released.freezing import usually_recorded
from learners.words.arms import ARM_NAMES


class PredictionRelease(ReleasePart[PredictionDefinition, PredictionSummary]):
    scores_patients = True
    required_hint = (
        "A patient who lacks one of these gets no score, only “follow current practice”. "
        "Ticked at first are those recorded for at least four in five of the study's cases."
    )

    def arms(self, results: PredictionResults) -> dict[str, str]:
        summary = results.summary
        others = [arm for arm in summary.evaluated if arm not in (*AS_THEY_STAND, summary.arm)]
        return {arm: ARM_NAMES[arm] for arm in (summary.arm, *others)}

    def requirable(self, results: PredictionResults) -> dict[str, Requirable]:
        dictionary = results.definition.variables
        summary = results.summary
        known = {entry.variable: entry.all.known / summary.cases for entry in summary.cohort}
        by_default = usually_recorded(known, dictionary)
        return {
            name: Requirable(dictionary[name].label or name, name in by_default)
            for name in sources(results.definition.task.variables, dictionary)
        }

    def result(self, summary: PredictionSummary, arm: str) -> ArmResult | None:
        for evaluated in summary.evaluated:
            if evaluated == arm:
                return ArmResult(
                    sentence=summary.headline_of(evaluated),
                    is_a_test=not summary.one_sided,
                    caveats=summary.caveats,
                    shortfalls=shortfalls.of_arm(summary, evaluated),
                )
        return None

    def freeze(
        self,
        cases: Cases[PredictionDefinition],
        definition: PredictionDefinition,
        arm: str,
        required: Collection[str],
        progress: Progress,
    ) -> released.ReleasedModel:
        return released.freeze(cases.cells, definition, arm, required, progress=progress)

    def load(self, data: Plain) -> released.ReleasedModel:
        return released.ReleasedModel.from_data(data)
