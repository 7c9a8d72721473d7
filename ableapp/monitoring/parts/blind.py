from collections.abc import Iterable

import pandas as pd

from ableapp.monitoring.doors import MonitoringHeldOut, MonitoringResults
from ableapp.studies.parts.blind import BlindPart, BlindQuestion, Finding, LabelWords
from ableapp.web.templatetags.figures import cell
from kb.dictionary import Dictionary
from kb.records.vocabulary import drug_label
from learners.definition.monitoring import MonitoringDefinition
from learners.monitoring.evaluation.results import rows_of
from learners.monitoring.state.findings import meaning, plain_label
from learners.monitoring.summary import MonitoringSummary

LABELS = {
    "up": LabelWords("Raise", "Raised"),
    "keep": LabelWords("Keep", "Kept"),
    "down": LabelWords("Lower", "Lowered"),
}
_MODELS = {"intervention": ("up", "start", "down"), "direction": ("direction",)}


def _question(task: str, drug: str) -> BlindQuestion:
    if task == "intervention":
        return BlindQuestion(
            title=f"{drug_label(drug)}: raise, keep or lower",
            ask=f"What would you do with {drug}?",
            hint="The doctor changed some drug at this minute, perhaps another. "
            "Starting counts as raising, and stopping as lowering.",
            labels=LABELS,
        )
    return BlindQuestion(
        title=f"{drug_label(drug)}: which way, given that it was changed",
        ask=f"Would you raise or lower {drug}?",
        hint="The doctor changed its dose at this minute.",
        labels={way: LABELS[way] for way in ("up", "down")},
    )


def _finding(name: str, value: float | str, dictionary: Dictionary) -> Finding:
    label = plain_label(name, dictionary)
    if pd.isna(value):
        return Finding(label, "not recorded")
    amount = cell(float(f"{value:.4g}") if isinstance(value, float) else value)
    return Finding(label, meaning(name, value, dictionary) or f"{amount} {dictionary[name].unit}".strip())


def state(held_out: MonitoringHeldOut, key: int, names: Iterable[str]) -> list[Finding]:
    """From the stored state, which holds only what was known before the minute."""
    [values] = held_out.table("state").loc[[key]].to_dict("records")
    return [_finding(name, values[name], held_out.summary.state.dictionary) for name in dict.fromkeys(names)]


class MonitoringBlind(BlindPart[MonitoringDefinition, MonitoringSummary]):
    def questions(self, results: MonitoringResults) -> dict[str, BlindQuestion]:
        summary = results.summary
        learned = {
            "intervention": summary.learned_interventions.keys(),
            "direction": summary.learned_directions.keys(),
        }
        return {
            f"{task} {drug}": _question(task, drug)
            for task, drugs in learned.items()
            for drug in results.definition.task.drugs
            if drug in drugs
        }

    def answers(self, held_out: MonitoringHeldOut, question: str) -> pd.DataFrame:
        task, _, drug = question.partition(" ")
        rows = rows_of(held_out.scores, drug, task)
        return rows[["patient", "actual"]].assign(case=rows["stay"], model=rows["recommended"])

    def seen(self, held_out: MonitoringHeldOut, question: str, key: int) -> list[Finding]:
        task, _, drug = question.partition(" ")
        fold = rows_of(held_out.scores, drug, task).at[key, "fold"]
        own = tuple(f"{drug}/{way}/" for way in _MODELS[task])
        models = [model for name, model in held_out.models(int(fold)).items() if name.startswith(own)]
        described = held_out.summary.state
        given = [name for model in models for name in model.names]
        measured = [read for name in given for read in described.computed_from.get(name, [name])]
        return state(held_out, key, measured)
