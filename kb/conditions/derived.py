"""Derived variables: the dictionary's entries that have a formula."""

from collections.abc import Container, Iterable
from graphlib import CycleError, TopologicalSorter

import pandas as pd

from kb.conditions.check import Checker
from kb.conditions.condition import Formula
from kb.conditions.matching import YES_NO, Names
from kb.conditions.tokens import quote, quote_value
from kb.dictionary.compound import pair_numbers, part_names
from kb.dictionary.variable import Dictionary, Variable, overlaid
from kb.errors import Problem, Refusal, placed


def with_derived(
    table: pd.DataFrame, dictionary: Dictionary, columns: Iterable[str] | None = None
) -> pd.DataFrame:
    """The typed table plus every derived variable, or only those that `columns` need.

    A result outside its variable's plausible range is missing.
    """
    result = table.copy(deep=False)
    completed = complete_formulas(dictionary)
    for name, formula in _in_order(dictionary, dictionary if columns is None else columns).items():
        try:
            if part := dictionary[name].part:
                values = pair_numbers(result[formula.columns(dictionary)[0]], part)
            else:
                values = formula.values_for(result, completed)
        except Refusal as refusal:
            Refusal.raise_if_any(_placed(refusal.problems, name))
        if (plausible := dictionary[name].plausible) and values.dtype.kind == "f":
            values = values.where(values.between(*plausible))
        result[name] = values
    return result


def sources(names: Iterable[str], dictionary: Dictionary) -> list[str]:
    """The raw columns that these variables rest on. A name that the dictionary lacks stands for itself."""
    known = Names(dictionary)
    real = [found for name in names for found in known.candidates(name) or [name]]
    formulas = _in_order(dictionary, real)
    used = [column for formula in formulas.values() for column in formula.columns(dictionary)]
    return [name for name in dict.fromkeys([*real, *used]) if name not in formulas]


def complete_formulas(dictionary: Dictionary) -> dict[str, Variable]:
    """The dictionary with the type and levels of each derived variable set. A faulty one is left as it is."""
    return _complete(dictionary)[0]


def formula_problems(dictionary: Dictionary) -> list[Problem]:
    """The faults of all derived variables, each placed at `variables.NAME.formula`."""
    return _complete(dictionary)[1]


def with_parts(dictionary: Dictionary) -> dict[str, Variable]:
    """The dictionary, with a derived variable for each choice of a list and each number of a pair."""
    whole = dict(dictionary)
    for name, variable in dictionary.items():
        for place, part in enumerate(part_names(name, variable) if variable.is_compound else ()):
            if variable.parts:
                derived = Variable(formula=quote(name), part=2 if place else 1, unit=variable.unit)
            else:
                level = (variable.levels or ())[place]
                label = f"{variable.label}: {level}" if variable.label else ""
                derived = Variable(formula=f"{quote(name)} is {quote_value(level)}", label=label)
            whole[part] = overlaid({part: derived}, {part: whole.get(part, derived)})[part]
    return whole


def _complete(dictionary: Dictionary) -> tuple[dict[str, Variable], list[Problem]]:
    dictionary = with_parts(dictionary)
    completed = dict(dictionary)
    problems: list[Problem] = []
    done: set[str] = set()
    for wanted in dictionary:
        try:
            formulas = _in_order(dictionary, [wanted], done)
        except Refusal as refusal:
            problems.extend(refusal.problems)
            continue
        done.update(formulas)
        for name in formulas:
            checker = Checker(completed)
            is_part = dictionary[name].part and formulas[name].columns(dictionary)
            kind = "number" if is_part else checker.visit(formulas[name].tree)
            problems.extend(_placed(checker.problems, name))
            if kind and not checker.problems:
                levels = YES_NO.levels if kind == "category" else None
                completed[name] = completed[name].model_copy(update={"type": kind, "levels": levels})
    return completed, list(dict.fromkeys(problems))


def _in_order(dictionary: Dictionary, wanted: Iterable[str], done: Container[str] = ()) -> dict[str, Formula]:
    """The formulas that the wanted variables need, each after those that it uses."""
    formulas: dict[str, Formula] = {}
    uses: dict[str, list[str]] = {}
    pending = list(wanted)[::-1]
    while pending:
        name = pending.pop()
        text = dictionary[name].formula if name in dictionary else None
        if text is None or name in formulas or name in done:
            continue
        try:
            formulas[name] = Formula.parse(text)
        except Refusal as refusal:
            Refusal.raise_if_any(_placed(refusal.problems, name))
        uses[name] = formulas[name].columns(dictionary)
        pending.extend(uses[name])
    try:
        return {name: formulas[name] for name in TopologicalSorter(uses).static_order() if name in formulas}
    except CycleError as error:
        circle = error.args[1][::-1]
        raise Refusal(
            f"“{circle[0]}” is derived from itself: {' uses '.join(circle)}.",
            "Base one of these formulas on the table's own columns.",
            where=f"variables.{circle[0]}.formula",
        ) from None


def _placed(problems: Iterable[Problem], name: str) -> list[Problem]:
    return placed(problems, f"variables.{name}.formula")
