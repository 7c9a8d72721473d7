"""Refitting an approved iteration on all its cases, and noting what those cases were like."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import pandas as pd

from kb.conditions import Condition, Formula, sources
from kb.conditions.syntax import Joined, Missing, join
from kb.conditions.write import write
from kb.dictionary import Dictionary, Variable
from learners.cohort import Cohort
from learners.cohort.checking import checked_cohort
from learners.cohort.repeats import picks_a_row
from learners.cohort.roles import Roles
from learners.definition.prediction import PredictionDefinition
from learners.estimators.columns import as_numbers
from learners.portrait.reference import uncertainty_of
from learners.progress import Progress
from learners.released.extents import extent_of
from learners.released.fitting import Study, final_model
from learners.released.model import ReleasedModel
from learners.training.model import Model
from learners.words.study import StudyWords

USUALLY_KNOWN = 0.8


def freeze(
    table: pd.DataFrame,
    definition: Study,
    arm: str | None = None,
    required: Collection[str] | None = None,
    *,
    progress: Progress | None = None,
) -> ReleasedModel:
    """`required` names the columns without which nobody is scored; by default, all that the model reads."""
    cohort = checked_cohort(table, PredictionDefinition.parse(definition))
    model = final_model(cohort, arm, progress)
    released = as_released(model, cohort, table.columns, required)
    if released.sheet:  # its intervals are those that it prints
        return released
    return replace(released, uncertainty=uncertainty_of(model, cohort))


def as_released(
    model: Model, cohort: Cohort, columns: pd.Index, required: Collection[str] | None
) -> ReleasedModel:
    """A model of the `cohort`, with what its cases were like. `columns` are those of their table."""
    task = cohort.definition.task
    known = cohort.dictionary
    roles = Roles(cohort.definition, columns)
    population = _population(roles, cohort)
    read = model.names
    safeguards = cohort.definition.active_safeguards
    guarded = [name for safeguard in safeguards for name in _names(safeguard.when, cohort)]
    used = _with_their_parts([*read, *guarded, *_names(population, cohort)], cohort)
    learnt_from = _with_their_parts(read, cohort)
    dictionary = {name: known[name] for name in used}
    for name in dictionary.keys() & set(roles.ids.values()):
        dictionary[name] = dictionary[name].model_copy(update={"type": "text", "levels": None})
    extents = {
        name: extent
        for name in learnt_from
        # New dates always lie beyond the old ones, which matters only to a model that reads the date itself.
        if (known[name].type == "number" or (known[name].type == "date" and name in model.variables))
        and (extent := extent_of(as_numbers(cohort.table[name]), is_date=known[name].type == "date"))
    }
    ranges = {name: extent.reach for name, extent in extents.items()}
    return ReleasedModel(
        model=model,
        dictionary=dictionary,
        population=population,
        required=tuple(name for name in model.inputs if required is None or name in required),
        ranges=ranges | {name: one.plausible for name, one in dictionary.items() if one.plausible},
        unseen={
            name: levels for name in model.inputs if (levels := _unseen(cohort.table[name], known[name]))
        },
        ids=tuple(dict.fromkeys(roles.ids.values())),
        words=StudyWords.of(task).model_dump(exclude_defaults=True),
        trained_on=len(cohort),
        safeguards=safeguards,
        learnt={name: extent.learnt for name, extent in extents.items()},
    )


def usually_recorded(known: Mapping[str, float], dictionary: Dictionary) -> list[str]:
    """The columns that a release requires by default, given each variable's share of `known` values."""
    return sources([name for name, share in known.items() if share >= USUALLY_KNOWN], dictionary)


def conjuncts(text: str) -> list[Condition]:
    """The parts of a condition that must all hold."""
    whole = Condition.parse(text)
    parts = whole.tree.parts if isinstance(whole.tree, Joined) and whole.tree.word == "and" else [whole.tree]
    return [replace(whole, tree=part, source=write(part)) for part in parts]


def _population(roles: Roles, cohort: Cohort) -> str | None:
    """The task's population, without the parts that only pick usable records, by id or known outcome."""

    def picks_records(part: Condition) -> bool:
        columns = set(sources(part.columns(cohort.dictionary), cohort.dictionary))
        recorded = isinstance(part.tree, Missing) and part.tree.negated
        # Of an outcome's several columns, one may be known beforehand, such as a baseline value.
        outcome = roles.outcome if recorded or len(roles.outcome) == 1 else []
        outcome = [*outcome, *roles.ends_of_follow_up()]
        return all(name in (*roles.ids.values(), *outcome) or picks_a_row(name) for name in columns)

    text = cohort.definition.task.population
    kept = [part.tree for part in conjuncts(text) if not picks_records(part)] if text else []
    return write(join("and", kept)) if kept else None


def _names(condition: str | None, cohort: Cohort) -> list[str]:
    return Condition.parse(condition).columns(cohort.dictionary) if condition else []


def _with_their_parts(names: list[str], cohort: Cohort) -> list[str]:
    """These variables, and all that they are derived from."""
    found = list(dict.fromkeys(names))
    for name in found:  # it grows as it is walked
        if formula := cohort.dictionary[name].formula:
            found += [part for part in Formula.parse(formula).columns(cohort.dictionary) if part not in found]
    return found


def _unseen(column: pd.Series, variable: Variable) -> list[str]:
    if variable.type != "category":
        return []
    counts = column.value_counts(sort=False)
    return counts.index[counts == 0].tolist()
