"""The results of policies on examples that they never saw, and of the knowledge base on the records."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from kb.conflicts import detect_conflicts
from kb.dictionary import Variable
from kb.effects import oppositions
from kb.levels import Abstraction, abstract
from kb.patients import patient_codes
from learners.monitoring.evaluation.advice import advice_verdicts
from learners.monitoring.evaluation.alerts import bedside_figures
from learners.monitoring.evaluation.equivalence import equivalence
from learners.monitoring.evaluation.explanation import explain_conflicts
from learners.monitoring.evaluation.figures import direction_figures, intervention_figures
from learners.monitoring.evaluation.heldout import looks_table, scores_table
from learners.monitoring.evaluation.results import rows_of
from learners.monitoring.learning.examples import Examples
from learners.monitoring.learning.fitting import Shortages
from learners.monitoring.learning.policy import Policy
from learners.monitoring.learning.training import task_rows
from learners.monitoring.state.findings import plain_label
from learners.monitoring.summary.drugs import DirectionFigures, InterventionFigures, Unlearned, UsualDosing
from learners.monitoring.summary.knowledge import AbstractionCounts
from learners.monitoring.summary.shortcomings import shortcomings
from learners.monitoring.summary.study import DroppedRows, MonitoringSummary, StateSummary
from learners.monitoring.summary.wording import headline, key_figures
from learners.progress import Progress
from learners.words.grammar import listed

_NO_CASES = "These records hold no such change to judge."


@dataclass(frozen=True)
class HeldOutResults:
    summary: MonitoringSummary
    scores: pd.DataFrame
    tables: dict[str, pd.DataFrame]


def judge(
    examples: Examples,
    stay_fold: pd.Series,
    policies: Mapping[int, Policy],
    short: Shortages,
    dosing: dict[str, UsualDosing],
    progress: Progress,
) -> HeldOutResults:
    """`stay_fold` says which of the `policies` answers for each stay."""
    records = examples.records
    definition = examples.definition
    progress(0, "Checking the knowledge base against the records")
    abstraction = abstract(records, definition)
    conflicts = detect_conflicts(definition.knowledge, records, abstraction)
    explanation = explain_conflicts(definition.knowledge, records, conflicts)

    progress(0.4, "Answering for the held-out patients")
    fold = stay_fold.reindex(examples["stay"]).to_numpy()
    scores = scores_table(examples, fold, policies)
    looks = looks_table(examples, fold, policies)

    progress(0.7, "Comparing the effects of recommended and actual interventions")
    scores = pd.concat([scores, equivalence(examples, scores)], axis=1)
    summary = MonitoringSummary(
        stays=len(records.stays),
        patients=len(set(patient_codes(records.stays["patient"]))),
        readings=len(records.vitals),
        interventions=int(examples.changes["drug"].isin(definition.task.drugs).sum()),
        all_interventions=len(examples.changes),
        changes=_changes_by_drug(examples.changes),
        dropped=tuple(map(DroppedRows.model_validate, records.dropped.to_dict("records"))),
        conformity=conflicts.conformity,
        conflicts=conflicts.report,
        explanation=explanation,
        oppositions=tuple(problem.message for problem in oppositions(definition.knowledge)),
        approved_by=definition.knowledge.approved_by,
        abstraction=_abstraction_counts(abstraction),
        arm=next(iter(policies.values())).arm,
        learner=definition.parameters.learner,
        state=_state_summary(examples),
        notes=_notes(examples, policies.values()),
        dosing=dosing,
        direction={drug: _direction(examples, scores, drug, short) for drug in short},
        intervention={drug: _intervention(examples, scores, drug, short) for drug in short},
        advice=advice_verdicts(examples, policies.values()),
        bedside=bedside_figures(looks),
        protocols=definition.protocols,
        headline="",
        figures=(),
    )
    outliers = abstraction.readings[abstraction.readings["outlier"]]
    tables = {
        "effects": conflicts.effects,
        "level_changes": abstraction.changes,
        "stable": abstraction.stable,
        "outliers": outliers[["stay", "minute", "vital", "value"]].reset_index(drop=True),
        "stays": records.stays[["stay_id"]].assign(fold=stay_fold),
        "interventions": examples.changes,
        "state": examples.state[examples["attended"]],
        "truths": examples.truths[examples["attended"]],
        "looks": looks,
    }
    return HeldOutResults(_in_words(summary), scores, tables)


def _in_words(summary: MonitoringSummary) -> MonitoringSummary:
    worded = {
        "headline": headline(summary),
        "figures": key_figures(summary),
        "shortcomings": shortcomings(summary),
    }
    return summary.model_copy(update=worded)


def _direction(
    examples: Examples, scores: pd.DataFrame, drug: str, short: Shortages
) -> DirectionFigures | Unlearned:
    if len(rows := rows_of(scores, drug, "direction")):
        return direction_figures(rows)
    changes = int(task_rows(examples, drug, "direction").sum())
    return Unlearned(n=changes, too_few=short[drug]["direction"] or _NO_CASES, accuracy=None, auc=None)


def _intervention(
    examples: Examples, scores: pd.DataFrame, drug: str, short: Shortages
) -> InterventionFigures | Unlearned:
    if len(rows := rows_of(scores, drug, "intervention")):
        return intervention_figures(rows)
    minutes = int(task_rows(examples, drug, "intervention").sum())
    why = short[drug]["intervention"] or _NO_CASES
    return Unlearned(n=minutes, too_few=why, accuracy=None, matrix=None, same_effects=None)


def _changes_by_drug(changes: pd.DataFrame) -> dict[str, dict[str, int]]:
    if changes.empty:
        return {}
    counts = pd.crosstab(changes["drug"], changes["change"], dropna=False)
    return {str(drug): row.to_dict() for drug, row in counts.iterrows()}


def _abstraction_counts(abstraction: Abstraction) -> AbstractionCounts:
    return AbstractionCounts(
        level_changes=len(abstraction.changes),
        outliers=int(abstraction.readings["outlier"].sum()),
        windows=abstraction.windows.astype(float).to_dict("index"),
    )


def _state_summary(examples: Examples) -> StateSummary:
    task = examples.definition.task
    state = examples.state[examples["attended"]]
    return StateSummary(
        features=tuple(
            dict.fromkeys(name for drug in task.drugs for name in examples.spec.inputs(task, drug))
        ),
        history_minutes=examples.spec.history_minutes,
        max_age_minutes=examples.spec.max_age_minutes,
        missing={str(name): int(count) for name, count in state.isna().sum().items()},
        dictionary={
            name: Variable(**variable.model_dump(exclude_defaults=True))
            for name, variable in examples.dictionary.items()
        },
        computed_from=examples.spec.computed_from,
    )


def _followed_notes(examples: Examples, policies: Collection[Policy]) -> Iterator[str]:
    spec = examples.spec
    for drug in spec.titrated_to:
        models = [model for policy in policies if (model := policy.model(drug, "up"))]
        seen = {name for model in models for name in model.variables}
        added = seen.intersection(spec.possible_signs).difference(spec.inputs(examples.definition.task, drug))
        if labels := [spec.dictionary[vital].label.lower() for vital in sorted(added)]:
            yield (
                f"The changes of {drug} follow {listed(labels, 'or')} much more closely than mean pressure, "
                "so its models also saw that. If it is titrated to that sign, say so in the task."
            )


def _notes(examples: Examples, policies: Collection[Policy]) -> tuple[str, ...]:
    notes = []
    state = examples.state[examples["attended"]]
    never = [name for name in examples.definition.task.findings if len(state) and state[name].isna().all()]
    if never:
        labels = "; ".join(plain_label(name, examples.dictionary).lower() for name in never)
        notes.append(f"Nothing was learned from what is not known at any intervention: {labels}.")
    notes += _followed_notes(examples, policies)
    models = [model for policy in policies for model in policy.models.values()]
    if stalled := sum(not model.scorer.converged for model in models):
        notes.append(f"{stalled:,} of {len(models):,} fits did not converge. A smaller C usually helps.")
    return tuple(notes)
