"""An invented patient for a worked example, made of the cohort's upper quartiles and commonest levels."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ableapp.prediction.publishable import FEWEST
from kb.conditions import Calculation, Condition, sources, with_derived
from kb.dictionary import Variable
from learners.definition.prediction import PredictionDefinition
from learners.estimators.columns import as_numbers, is_ordered
from learners.metrics.cohort_table import CohortVariable, CountedVariable
from learners.portrait.rounding import significant
from learners.portrait.specification import RULE_SIDES, Entry
from learners.prediction.summary import PredictionSummary

_DTYPES = {"number": "float64", "date": "datetime64[us]", "text": "str"}


class ExamplePatient:
    """To show how that is done, she lacks the value that was missing most often, of those that she may lack.

    `required` are the columns without which the model gives no score.
    """

    def __init__(
        self, summary: PredictionSummary, definition: PredictionDefinition, required: Collection[str]
    ):
        self.definition = definition
        dictionary = definition.variables
        columns = {entry.variable: set(sources([entry.variable], dictionary)) for entry in summary.cohort}
        needed = {*required, *_of_population(definition)}
        optional = [
            one for one in summary.cohort if one.all.missing and columns[one.variable].isdisjoint(needed)
        ]
        lacking = max(optional, key=lambda entry: entry.all.missing, default=None)
        unknown = columns[lacking.variable] if lacking else set()
        given = {
            one.variable: _typical(one) for one in summary.cohort if columns[one.variable].isdisjoint(unknown)
        }
        # A value that too few cases had is not printed, and she may not do without it.
        self.would_be_scored = not any(
            value is None and columns[name] <= needed for name, value in given.items()
        )
        stated = pd.DataFrame({name: _column(given.get(name), one) for name, one in dictionary.items()})
        derived = with_derived(stated, dictionary, definition.task.variables)
        self.table = stated.assign(**derived.dropna(axis=1))

    def value(self, entry: Entry) -> float | str | None:
        column = self._read_by(entry)
        if column.isna().iloc[0]:
            return None
        return float(as_numbers(column)[0]) if is_ordered(column) else str(column.iloc[0])

    def is_date(self, entry: Entry) -> bool:
        return self._read_by(entry).dtype.kind == "M"

    def _read_by(self, entry: Entry) -> pd.Series:
        if entry.kind == "variable":
            return self.table[entry.name]
        dictionary = self.definition.variables
        rule = next(rule for rule in self.definition.rules if rule.name == entry.name)
        if rule.trend:
            return Calculation.parse(rule.trend).values_for(self.table, dictionary)
        truth = rule.piece(rule.direction).values(self.table, dictionary)
        return pd.Series(pd.Categorical.from_codes(truth, RULE_SIDES))


def _of_population(definition: PredictionDefinition) -> list[str]:
    """The columns that tell whether a patient is one for the model."""
    population = definition.task.population
    if not population:
        return []
    return sources(Condition.parse(population).names, definition.variables)


def _typical(entry: CohortVariable) -> float | str | None:
    if isinstance(entry, CountedVariable):
        counts = entry.all.counts
        return entry.levels[int(np.argmax(counts))] if max(counts, default=0) >= FEWEST else None
    if entry.all.known < FEWEST:
        return None
    return significant(entry.all.q3, 3) if isinstance(entry.all.q3, float) else entry.all.q3


def _column(value: float | str | None, variable: Variable) -> pd.Series:
    if variable.type == "category":
        levels = variable.levels or ()
        return pd.Series(pd.Categorical([value if value in levels else None], levels))
    return pd.Series([value], dtype=_DTYPES.get(variable.type or "text"))
