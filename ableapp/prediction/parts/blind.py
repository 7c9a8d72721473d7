import pandas as pd
from django.utils.text import capfirst

from ableapp.prediction import words
from ableapp.prediction.doors import PredictionHeldOut, PredictionResults
from ableapp.studies.parts.blind import BlindPart, BlindQuestion, Finding, LabelWords
from ableapp.web.templatetags.figures import cell
from learners.definition.prediction import PredictionDefinition
from learners.prediction.scores import arm_scores
from learners.prediction.summary import PredictionSummary

LABELS = {True: "yes", False: "no"}


def findings(held_out: PredictionHeldOut, key: int) -> list[Finding]:
    cases = held_out.cases
    shown = []
    for name, value in cases.typed(cases.draft.task.variables).loc[key].items():
        variable = cases.dictionary[name]
        text = "not recorded" if pd.isna(value) else f"{cell(value)} {variable.unit}".strip()
        shown.append(Finding(variable.label or str(name), text))
    return shown


class PredictionBlind(BlindPart[PredictionDefinition, PredictionSummary]):
    def questions(self, results: PredictionResults) -> dict[str, BlindQuestion]:
        """The expert takes the model's decision at its costs: guessing the outcome is another task."""
        iteration = results.iteration
        own, ratio = words.own_words(iteration.mapping), iteration.mapping["parameters"].get("cost_ratio")
        hint = words.threshold_words(iteration.mapping["parameters"], own)
        if isinstance(ratio, int | float):
            needless = own["action" if ratio == 1 else "actions"]
            hint = f"Count one missed {own['event']} case as being as bad as {ratio:g} needless {needless}."
        question = BlindQuestion(
            title=f"{capfirst(own['action'])} or not",
            ask=f"Would you advise {own['action']}?",
            hint=hint,
            labels={
                "yes": LabelWords(capfirst(own["action"]), capfirst(own["event"])),
                "no": LabelWords(f"No {own['action']}", capfirst(own["non_event"])),
            },
        )
        return {"act": question}

    def answers(self, held_out: PredictionHeldOut, question: str) -> pd.DataFrame:
        rows = arm_scores(held_out.scores)
        return rows[["patient"]].assign(
            case=rows.index, model=rows["act"].map(LABELS), actual=rows["event"].map(LABELS)
        )

    def seen(self, held_out: PredictionHeldOut, question: str, key: int) -> list[Finding]:
        return findings(held_out, key)
