from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product

import pandas as pd

from ableapp.monitoring import matrices, records, words
from ableapp.monitoring.approval import vouched
from ableapp.monitoring.doors import MonitoringHeldOut, MonitoringResults
from ableapp.monitoring.links import result_url
from ableapp.studies.cases import Cases
from ableapp.studies.models import Iteration
from ableapp.studies.parts.base import Panel
from ableapp.studies.parts.results import Decisions, ResultsPart, Tested, Verdict
from ableapp.studies.tables import Tables
from ableapp.studies.values import Headline
from kb.doubts import questions_in
from kb.errors import Refusal
from kb.frozen import Result
from kb.records import load_stays
from kb.records.model import split_moment
from learners.definition.monitoring import MonitoringDefinition
from learners.evaluation import Evaluation
from learners.monitoring.evaluation.results import paired_frame
from learners.monitoring.evaluation.run import evaluate, validate
from learners.monitoring.state.values import is_running
from learners.monitoring.study.overlap import overlap_of
from learners.monitoring.summary import MonitoringSummary
from learners.monitoring.summary.shortcomings import shortcomings
from learners.overlap.matching import Overlap
from learners.progress import Progress

QUESTIONS = {
    "up": ("When to raise {}", "raise {}"),
    "down": ("When to lower {}", "lower {}"),
    "direction": ("Raising {} rather than lowering it", "raise {} rather than lower it"),
}


def _differing(
    names: Iterable[str], columns: Sequence[Mapping[str, Result]]
) -> list[tuple[str, list[Result | None]]]:
    """The rows of a comparison that are not the same throughout."""
    rows = {name: [column.get(name) for column in columns] for name in names}
    return [(name, row) for name, row in rows.items() if any(cell != row[0] for cell in row)]


@dataclass(frozen=True)
class HeldBack:
    conflicts: int
    url: str


def _held_back(
    drugs: Iterable[str], compared: Sequence[MonitoringResults]
) -> list[tuple[str, list[HeldBack | None]]]:
    """The drugs whose conflicts with targets are not as many in every iteration."""

    def cell(results: MonitoringResults, drug: str) -> HeldBack | None:
        bedside = results.summary.bedside
        if bedside is None or drug not in bedside.by_drug:
            return None
        return HeldBack(
            bedside.by_drug[drug].conflicts, result_url(results.iteration, "held_back", drug=drug)
        )

    rows = {drug: [cell(results, drug) for results in compared] for drug in drugs}
    return [(drug, row) for drug, row in rows.items() if len({one and one.conflicts for one in row}) > 1]


@contextmanager
def _without_open_questions() -> Iterator[None]:
    """A validation's tables may be sealed, so their questions are asked elsewhere, without their values."""
    try:
        yield
    except Refusal as refusal:
        if not questions_in(refusal.problems):
            raise
        raise Refusal(
            "These stays have names, units or words that the iteration has no answer for.",
            "Confirm them under Records, run again, and validate the new iteration.",
        ) from None


class MonitoringResultsPart(ResultsPart[MonitoringDefinition, MonitoringSummary]):
    def evaluate(
        self, cases: Cases[MonitoringDefinition], progress: Progress
    ) -> Evaluation[MonitoringDefinition, MonitoringSummary]:
        definition = cases.draft.model_copy(update={"knowledge": vouched(cases.study, cases.draft.knowledge)})
        return evaluate(records.confirmed_records(cases), definition, open_sealed=False, progress=progress)

    def validate(
        self,
        development: Tables,
        new: Tables,
        definition: MonitoringDefinition,
        same_ids: bool | None,
        progress: Progress,
    ) -> Tested[MonitoringSummary]:
        with _without_open_questions():
            return Tested(validate(development, new, definition, same_ids=same_ids, progress=progress))

    def overlap(self, old: Tables, new: Tables, definition: MonitoringDefinition) -> Overlap:
        with _without_open_questions():
            old_stays = load_stays(old, definition)
            new_stays = load_stays(new, definition)
        columns = records.stays_columns(new, definition)
        # A row that the reader drops, such as a duplicate, keeps its place in the masks.
        every_row = new_stays.reindex(new[columns.table].index)
        return overlap_of(old_stays, every_row, columns.patient or columns.stay or "")

    def headline(self, summary: MonitoringSummary) -> Headline:
        return words.headline(summary)

    def brief(
        self, summary: MonitoringSummary, definition: MonitoringDefinition, listed_by: Iteration | None = None
    ) -> Panel:
        context = {
            "summary": summary,
            "drugs": matrices.drugs(summary, definition, listed_by),
            "shortcomings": shortcomings(summary),
        }
        return Panel("monitoring/brief.html", context)

    def comparison(self, compared: Sequence[MonitoringResults]) -> Panel:
        summaries = [results.summary for results in compared]
        drugs = [drug for results in compared for drug in results.definition.task.drugs]
        by_rule = [{row.name: row for row in summary.conflicts.by_rule} for summary in summaries]
        context = {
            "iterations": [results.iteration for results in compared],
            "direction": _differing(drugs, [summary.direction for summary in summaries]),
            "intervention": _differing(drugs, [summary.intervention for summary in summaries]),
            "held_back": _held_back(drugs, compared),
            "rules": _differing([name for rows in by_rule for name in rows], by_rule),
        }
        return Panel("monitoring/comparison.html", context)

    def verdicts(self, summary: MonitoringSummary) -> dict[str, Verdict]:
        return {entry.name: Verdict(entry.verdict, entry.contradictions) for entry in summary.advice}

    def decisions(self, held_out: MonitoringHeldOut) -> list[Decisions]:
        state = held_out.table("state")
        found = []
        for drug, (question, (title, choice)) in product(held_out.definition.task.drugs, QUESTIONS.items()):
            rows = paired_frame(held_out.scores, drug, question)
            if question == "down" and len(rows):  # a drug that is off cannot go down, whatever it scores
                rows = rows[is_running(state.loc[rows.index], drug) | rows["event"]]
            if len(rows):
                rows = rows.assign(case=split_moment(rows.index)[0])
                found.append(Decisions(title.format(drug), rows, choice.format(drug)))
        return found

    def scores_by_case(self, held_out: MonitoringHeldOut) -> pd.DataFrame:
        return held_out.scores.set_index("stay")
