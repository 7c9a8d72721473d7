from collections.abc import Collection
from typing import Any

from ableapp.prediction.doors import PredictionResults
from ableapp.prediction.words import ARMS
from ableapp.studies.cases import Cases
from ableapp.studies.kinds import plain
from ableapp.studies.parts.release import ArmResult, ReleasePart, Requirable
from kb.conditions import sources
from learners import released
from learners.definition.prediction import PredictionDefinition
from learners.definition.schema import Plain
from learners.prediction.summary import PredictionSummary
from learners.progress import Progress

USUALLY_KNOWN = 0.8


class PredictionRelease(ReleasePart[PredictionDefinition, PredictionSummary]):
    scores_patients = True
    required_hint = (
        "A patient who lacks one of these gets no score, only “follow current practice”. "
        "Ticked at first are those recorded for at least four in five of the study's cases."
    )

    def arms(self, results: PredictionResults) -> dict[str, str]:
        iteration = results.iteration
        return {arm: ARMS[arm] for arm in ("data_rules", "data", "rules") if iteration.summary["arms"][arm]}

    def requirable(self, results: PredictionResults) -> dict[str, Requirable]:
        dictionary, summary = results.definition.variables, results.iteration.summary
        usual = [
            one["variable"]
            for one in summary["cohort"]
            if one["all"]["known"] >= USUALLY_KNOWN * summary["cases"]
        ]
        by_default = set(sources(usual, dictionary))
        return {
            name: Requirable(dictionary[name].label or name, name in by_default)
            for name in sources(results.definition.task.variables, dictionary)
        }

    def result(self, summary: PredictionSummary, arm: Any) -> ArmResult | None:
        sentence = summary.headline_of(arm)
        data = plain(summary)
        return (
            ArmResult(sentence, bool(data.get("one_sided")), tuple(data.get("caveats", ())))
            if sentence
            else None
        )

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
