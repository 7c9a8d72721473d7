"""The model trained on all development cases, and its test on sealed or new ones."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kb.conditions import with_derived
from kb.dictionary import Variable, read_column, typed_table
from kb.errors import Refusal, nearest
from kb.patients import recognisable
from learners.cohort.gathering import Cohort, gather, on_no_side, table_problems
from learners.cohort.roles import Roles
from learners.cohort.sealing import read_ids
from learners.definition.prediction import PredictionDefinition
from learners.prediction.check import checked_cohort, left_out_words
from learners.prediction.scores import scores_table
from learners.prediction.summary import Report, summarise
from learners.progress import Progress
from learners.training.crossval import CrossValidation, HeldOut, arms_of
from learners.training.model import Model

Study = PredictionDefinition | Mapping[str, Any]
Notes = dict[str, str]  # what was found, and the cells in question
_NAMED_LEVELS = 5
_FEW_CELLS, _FEW_SHARE = 3, 0.05  # nobody can settle a sealed cell beforehand


def fit_final(
    table: pd.DataFrame, definition: Study, arm: str | None = None, *, progress: Progress | None = None
) -> Model:
    """One arm, by default the fullest, trained on all development cases. Sealed cases stay sealed."""
    cohort = checked_cohort(table, definition)
    arms = arms_of(cohort)
    if (arm := arm or arms[-1]) not in arms:
        raise Refusal(f'This study has no arm "{arm}".', f"Choose from: {', '.join(arms)}.", where="arm")
    return CrossValidation(cohort, cohort.definition.parameters, [arm]).fit_all(progress)[arm]


def validate(
    development: pd.DataFrame, new: pd.DataFrame, definition: Study, *, progress: Progress | None = None
) -> Report:
    """Train on the development table and test on a new one. The summary has the shape of an evaluation's.

    Cases that were trained on are left out and counted. New levels are named in its `notes`.
    """
    trained = checked_cohort(development, definition)
    Refusal.raise_if_any(table_problems(new))
    roles = Roles(trained.definition, development.columns)
    for name in [*roles.behind(roles.needed()), *roles.ids.values()]:
        if name not in new:
            raise Refusal(f'The new table has no column "{name}".', nearest(name, new.columns), where="data")
    widened, notes = _with_new_levels(new, trained.definition)
    cohort = gather(new, widened, np.zeros(len(new), bool), "seen")
    if (seen := _seen(development, trained, new, cohort)).any():
        cohort = gather(new, widened, np.isin(np.arange(len(new)), cohort.rows[seen]), "seen")
    return _with_notes(_test(trained, cohort, progress)[0], notes) | {"source": "table"}


def open_sealed_cases(
    table: pd.DataFrame, trained: Cohort, progress: Progress | None
) -> tuple[Report, pd.DataFrame]:
    """The summary and the scores of the sealed cases."""
    widened, notes = _with_new_levels(table[trained.aside], trained.definition)
    summary, scores = _test(trained, gather(table, widened, ~trained.aside, "development"), progress)
    return _with_notes(summary, notes) | {"source": "sealed"}, scores


def _with_notes(summary: Report, found: Notes) -> Report:
    """`caveats` are the notes without any cell, for a release or a report to carry."""
    if one_sided := summary["events"] in (0, summary["cases"]):
        found = found | {"These cases all have the same outcome, so they test only half of the model": ""}
    notes = [f"{words}: {cells}." if cells else f"{words}." for words, cells in found.items()]
    return summary | {
        "notes": summary["notes"] + notes,
        "caveats": [f"{words}." for words in found],
        "one_sided": one_sided,
    }


def _test(trained: Cohort, cohort: Cohort, progress: Progress | None) -> tuple[Report, pd.DataFrame]:
    if not len(cohort):
        raise Refusal(
            f"No case is left to validate on ({left_out_words(cohort)}).",
            "Use other patients, with known outcomes. If they merely share ids, change the ids.",
        )
    validation = CrossValidation(trained, trained.definition.parameters)
    # Rules are evaluated with the new cases' levels; what was learnt stays as it is.
    models = {
        arm: replace(m, dictionary=cohort.dictionary) for arm, m in validation.fit_all(progress).items()
    }
    scores = {arm: model.score(cohort.table) for arm, model in models.items()}
    sensitive = {arm: scores[arm] >= model.sensitivity_threshold for arm, model in models.items()}
    held = HeldOut(
        np.zeros(len(cohort), int), scores, sensitive, np.empty(0), {0: models}, validation.threshold
    )
    return summarise(cohort, held) | {"trained_on": len(trained)}, scores_table(cohort, [held])


def _with_new_levels(
    new: pd.DataFrame, definition: PredictionDefinition
) -> tuple[PredictionDefinition, Notes]:
    """New levels, and a few unreadable cells, add no evidence. An outcome is never guessed or dropped."""
    roles, variables, notes = Roles(definition, new.columns), dict(definition.variables), {}
    new, outcomes = new.reset_index(drop=True), {}
    for name in roles.behind(roles.needed()):
        variable = variables[name]
        if not len(odd := read_column(new[name], variable, name).odd.str.strip()):
            continue
        texts = odd[~odd.str.casefold().duplicated()].tolist()
        if name in roles.outcome:
            outcomes[name] = odd
            variables[name] = variable.model_copy(update={"missing": (*variable.missing, *texts)})
            continue
        listed = ", ".join(texts[:_NAMED_LEVELS]) + (", …" if len(texts) > _NAMED_LEVELS else "")
        if variable.levels is not None:
            key, fate = "levels", "has a level that the model never saw"
        elif len(odd) <= max(_FEW_CELLS, _FEW_SHARE * len(new)):
            key, fate = "missing", "could not be read, and counts as missing"
        else:
            continue  # reading it will refuse
        variables[name] = variable.model_copy(update={key: (*getattr(variable, key), *texts)})
        notes[f'In {len(odd):,} of the rows, "{name}" {fate}'] = listed
    widened = definition.model_copy(update={"variables": variables})
    for name, odd in outcomes.items():
        if len(odd := odd[_need_a_side(new.loc[odd.index], widened, name)]):
            raise on_no_side(odd)
    return widened, notes


def _need_a_side(rows: pd.DataFrame, definition: PredictionDefinition, outcome: str) -> np.ndarray:
    """Which of these rows are in the population, and not meant to be left out."""
    roles, needs = Roles(definition, rows.columns), np.ones(len(rows), bool)
    as_written = definition.variables | {outcome: Variable(type="category")}
    for where, wanted, dictionary in (
        ("task.population", True, definition.variables),
        ("task.left_out_when", False, as_written),
    ):
        if condition := roles.conditions.get(where):
            typed = typed_table(rows, dictionary, roles.behind(roles.uses[where]))
            truth = condition.truth(with_derived(typed, dictionary, roles.uses[where]), dictionary)
            needs &= (truth == 1) == wanted
    return needs


def _seen(development: pd.DataFrame, trained: Cohort, new: pd.DataFrame, cohort: Cohort) -> np.ndarray:
    """The new cases whose patient was trained on.

    Two tables may each number their cases from 1, so a case id counts only with the same findings.
    Without any id, findings alone count only when the whole table repeats them.
    """
    definition, task = trained.definition, trained.definition.task
    if task.patient_id:
        old = read_ids(development, task.patient_id, definition).iloc[trained.rows]
        fresh = read_ids(new, task.patient_id, definition).iloc[cohort.rows]
        return recognisable(fresh).isin(recognisable(old)).to_numpy()
    old, fresh = (
        pd.util.hash_pandas_object(
            one.table[list(task.variables)].set_axis(recognisable(one.case_id).array),
            index=bool(task.case_id),
        )
        for one in (trained, cohort)
    )
    same = fresh.isin(old).to_numpy()
    return same if task.case_id else same & np.array_equal(np.sort(fresh), np.sort(old))
