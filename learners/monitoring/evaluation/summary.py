"""The results of policies on examples that they never saw, and of the knowledge base on the records."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from kb.conflicts import detect_conflicts
from kb.effects import oppositions
from kb.levels import abstract
from learners.metrics.estimates import Report
from learners.monitoring.evaluation.alerts import bedside_figures
from learners.monitoring.evaluation.equivalence import equivalence
from learners.monitoring.evaluation.explanation import explain_conflicts
from learners.monitoring.evaluation.figures import (
    advice_figures,
    direction_figures,
    intervention_figures,
    unlearned,
)
from learners.monitoring.evaluation.heldout import looks_table, scores_table
from learners.monitoring.evaluation.wording import headline, key_figures
from learners.monitoring.learning.examples import Examples
from learners.monitoring.learning.fitting import Shortages
from learners.monitoring.learning.policy import Policy
from learners.monitoring.state.variables import YES_OR_NO
from learners.progress import Progress

_NO_CASES = "These records hold no such change to judge."


class Results(NamedTuple):
    summary: Report
    scores: pd.DataFrame
    tables: dict[str, pd.DataFrame]


def results(
    examples: Examples,
    stay_fold: pd.Series,
    policies: Mapping[int, Policy],
    short: Shortages,
    dosing: Report,
    progress: Progress,
) -> Results:
    """`stay_fold` says which of the `policies` answers for each stay."""
    progress(0, "Checking the knowledge base against the records")
    knowledge, tables = _knowledge(examples)
    progress(0.4, "Answering for the held-out patients")
    fold = stay_fold.reindex(examples["stay"]).to_numpy()
    scores, looks = scores_table(examples, fold, policies), looks_table(examples, fold, policies)
    progress(0.7, "Comparing the effects of recommended and actual interventions")
    scores = pd.concat([scores, equivalence(examples, scores)], axis=1)
    summary = _records(examples) | knowledge | _setting(examples, policies) | {"dosing": dosing}
    for task, figures in (("direction", direction_figures), ("intervention", intervention_figures)):
        rows = dict(iter(scores[scores["task"] == task].groupby("drug")))
        summary[task] = {
            drug: figures(rows[drug])
            if drug in rows
            else unlearned(examples, drug, task, why[task] or _NO_CASES)
            for drug, why in short.items()
        }
    summary |= {"advice": advice_figures(examples, policies), "bedside": bedside_figures(looks)}
    summary |= {"headline": headline(summary), "figures": key_figures(summary)}
    attended = examples["attended"]
    tables |= {
        "stays": examples.records.stays[["stay_id"]].assign(fold=stay_fold),
        "interventions": examples.changes,
        "state": examples.state[attended],
        "truths": examples.truths[attended],
        "looks": looks,
    }
    return Results(summary, scores, tables)


def _records(examples: Examples) -> Report:
    records, changes, drugs = examples.records, examples.changes, examples.definition.task.drugs
    counts = pd.crosstab(changes["drug"], changes["change"], dropna=False) if len(changes) else pd.DataFrame()
    return {
        "stays": len(records.stays),
        "patients": records.stays["patient"].nunique(),
        "readings": len(records.vitals),
        "interventions": int(changes["drug"].isin(drugs).sum()),
        "all_interventions": len(changes),
        "changes": counts.to_dict("index"),
        "dropped": records.dropped.to_dict("records"),
    }


def _setting(examples: Examples, policies: Mapping[int, Policy]) -> Report:
    definition, spec, state = examples.definition, examples.spec, examples.state[examples["attended"]]
    models = [model for policy in policies.values() for model in policy.models.values()]
    features = spec.features(definition.task.variables, definition.task.history)
    never = [name for name in definition.task.variables if len(state) and state[name].isna().all()]
    labels = "; ".join(
        (spec.dictionary[name].label or name).removesuffix(YES_OR_NO).lower() for name in never
    )
    notes = [f"Nothing was learned from what is not known at any intervention: {labels}."] if never else []
    if stalled := sum(not model.scorer.converged for model in models):
        notes.append(f"{stalled:,} of {len(models):,} fits did not converge. A smaller C usually helps.")
    return {
        "arm": next(iter(policies.values())).arm,
        "learner": definition.parameters.learner,
        "state": {
            "features": list(features),
            "history_minutes": spec.history_minutes,
            "max_age_minutes": spec.max_age_minutes,
            "missing": {name: int(count) for name, count in state.isna().sum().items()},
            "dictionary": {
                name: entry.model_dump(mode="json", exclude_defaults=True)
                for name, entry in examples.dictionary.items()
            },
        },
        "notes": notes,
    }


def _knowledge(examples: Examples) -> tuple[Report, dict[str, pd.DataFrame]]:
    knowledge, records = examples.definition.knowledge, examples.records
    abstraction = abstract(records, examples.definition)
    conflicts = detect_conflicts(knowledge, records, abstraction)
    outliers = abstraction.readings[abstraction.readings["outlier"]]
    summary = {
        "conformity": conflicts.conformity,
        "conflicts": conflicts.report,
        "explanation": explain_conflicts(knowledge, records, conflicts),
        "oppositions": [problem.message for problem in oppositions(knowledge)],
        "approved_by": knowledge.approved_by,
        "abstraction": {
            "level_changes": len(abstraction.changes),
            "outliers": len(outliers),
            "windows": abstraction.windows.astype(np.float64).to_dict("index"),
        },
    }
    return summary, {
        "effects": conflicts.effects,
        "level_changes": abstraction.changes,
        "stable": abstraction.stable,
        "outliers": outliers[["stay", "minute", "vital", "value"]].reset_index(drop=True),
    }
