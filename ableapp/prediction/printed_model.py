"""A model's specification as the report prints it, with an example worked out from those very tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from django.utils.text import capfirst
from scipy.special import expit

from ableapp.files import write_csv
from ableapp.prediction import publishable
from ableapp.prediction.doors import PredictionResults
from ableapp.prediction.example_patient import ExamplePatient
from ableapp.web.responses import data_url
from learners.metrics.cohort_table import CohortVariable, CountedVariable
from learners.portrait.by_hand import looked_up
from learners.portrait.specification import NOT_KNOWN, Entry, Row, Specification
from learners.portrait.words import value_words
from learners.words.numbers import signed

RARER = "any rarer level"
_CONSTANTS = {
    "step": "step",
    "event_mean": "m₁",
    "event_deviation": "s₁",
    "non_event_mean": "m₀",
    "non_event_deviation": "s₀",
}


@dataclass(frozen=True)
class PrintedTable:
    title: str
    about: str  # what a piece of advice reads
    rows: list[tuple[str, str]]  # a value, and what it adds


@dataclass(frozen=True)
class Step:
    """One line of the worked example."""

    title: str
    value: str
    adds: float


def _where(entry: Entry, row: Row, is_date: bool) -> str:
    if row.at is None:
        return "higher" if len(entry.rows) > 1 else "known"
    value = value_words(row.at, is_date=is_date)
    return f"{'under' if row.is_below else 'up to'} {value}" if entry.form == "ranges" else value


@dataclass(frozen=True)
class PrintedModel:
    results: PredictionResults
    specification: Specification
    required: frozenset[str]  # the columns without which it gives no score
    names_rare: bool  # whether what rests on very few cases is printed too

    @property
    def forms(self) -> set[str]:
        return {entry.form for entry in self.specification.entries}

    @cached_property
    def tables(self) -> list[PrintedTable]:
        return [
            PrintedTable(self._title(one), self._about(one), self._rows(one))
            for one in self.specification.entries
        ]

    @property
    def csv_url(self) -> str:
        rows = [("Start", "", signed(self.specification.start, self.specification.decimals))]
        rows += [(table.title, *row) for table in self.tables for row in table.rows]
        cells = pd.DataFrame(rows, columns=["Finding", "Value", "Add"], dtype="str")
        return data_url(write_csv(cells.replace("^−", "-", regex=True)), "text/csv")

    @property
    def inexact(self) -> list[str]:
        """The variables for whose rare values the tables give only an average, or nothing."""
        return [
            self._title(entry)
            for entry in self.specification.entries
            if self._is_withheld(entry) or len({row.adds for row in self._rare_rows(entry)}) > 1
        ]

    @property
    def required_labels(self) -> list[str]:
        dictionary = self.results.definition.variables
        return [one.label or name for name, one in dictionary.items() if name in self.required]

    @cached_property
    def example(self) -> list[Step]:
        """Empty if the model would give that patient no score."""
        if not self._patient.would_be_scored:
            return []
        return [self._step(entry) for entry in self.specification.entries]

    @property
    def example_total(self) -> float:
        return self.specification.start + sum(step.adds for step in self.example)

    @property
    def example_risk(self) -> float:
        return float(expit(self.example_total))

    def _step(self, entry: Entry) -> Step:
        value = None if self._is_withheld(entry) else self._patient.value(entry)
        adds = round(looked_up(entry, value), self.specification.decimals)
        if value is None:
            return Step(self._title(entry), NOT_KNOWN, adds)
        return Step(
            self._title(entry), value_words(value, is_date=self._patient.is_date(entry), digits=6), adds
        )

    def _title(self, entry: Entry) -> str:
        if entry.kind == "variable":
            return capfirst(publishable.variable_label(entry.name, self.results.definition.variables))
        return f"The advice “{entry.name}”"

    def _about(self, entry: Entry) -> str:
        definition = self.results.definition
        if entry.kind == "variable":
            formula = definition.variables[entry.name].formula
            return (
                publishable.formula_words(formula, definition.task, definition.variables) if formula else ""
            )
        rule = next(rule for rule in definition.rules if rule.name == entry.name)
        in_words = publishable.calculation_words if rule.trend else publishable.condition_words
        return in_words(rule.trend or rule.when, definition.task, definition.variables)

    def _rows(self, entry: Entry) -> list[tuple[str, str]]:
        decimals = self.specification.decimals
        rare = self._rare_rows(entry)
        unnamed = {row.at for row in rare}
        named = [row for row in entry.rows if row.at not in unnamed]
        is_date = self._patient.is_date(entry)
        rows = [(_where(entry, row, is_date), signed(row.adds, decimals)) for row in named]
        if rare:
            rows.append((RARER, signed(float(np.mean([row.adds for row in rare])), decimals)))
        if entry.form == "line":
            zero_at = value_words(entry.constants["zero_at"], is_date=is_date)
            step = "day" if is_date else "unit"
            slope = entry.constants["slope"]
            rows = [(f"each {step} over {zero_at}", "+" * (slope >= 0) + value_words(slope, is_date=False))]
        if entry.form == "normal_curves":
            rows = [
                (sign, value_words(entry.constants[name], is_date=False, digits=9))
                for name, sign in _CONSTANTS.items()
            ]
        if self._is_withheld(entry):
            rows = [("known", "withheld")]
        return [*rows, (NOT_KNOWN, signed(entry.if_missing, decimals))]

    @cached_property
    def _patient(self) -> ExamplePatient:
        return ExamplePatient(self.results.summary, self.results.definition, self.required)

    def _rare_rows(self, entry: Entry) -> list[Row]:
        if self.names_rare or entry.kind != "variable" or entry.form != "levels":
            return []
        counts = self._level_counts.get(entry.name, {})
        return [row for row in entry.rows if counts.get(str(row.at), 0) < publishable.FEWEST]

    def _is_withheld(self, entry: Entry) -> bool:
        """A number that very few cases had: its table would show their values."""
        if self.names_rare or entry.kind != "variable" or entry.form == "levels":
            return False
        return entry.name in self._cohort and self._cohort[entry.name].all.known < publishable.FEWEST

    @cached_property
    def _cohort(self) -> dict[str, CohortVariable]:
        return {entry.variable: entry for entry in self.results.summary.cohort}

    @cached_property
    def _level_counts(self) -> Mapping[str, Mapping[str, int]]:
        if portrait := self.results.portrait:
            return portrait.level_counts
        counted = [entry for entry in self._cohort.values() if isinstance(entry, CountedVariable)]
        return {entry.variable: dict(zip(entry.levels, entry.all.counts, strict=True)) for entry in counted}
