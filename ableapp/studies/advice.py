"""Trying a condition on the cases while it is being written."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ableapp.studies.cases import Cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.parts.drafting import AdviceCases
from kb.conditions import OPERATORS, Condition, quote
from kb.dictionary import Variable
from kb.errors import Problem, Refusal, refusing_at
from kb.frozen import Result
from learners.definition import Draft, Rule

OFFERED_LEVELS = 1000
OFTEN_UNKNOWN = 0.25


@dataclass(frozen=True)
class Group:
    """The cases for which a condition holds, does not hold, or is unknown."""

    label: str
    cases: int
    events: int | None  # None until the task has an outcome

    @property
    def rate(self) -> float | None:
        return self.events / self.cases if self.cases and self.events is not None else None


@dataclass(frozen=True)
class Trial:
    words: str
    groups: tuple[Group, ...]
    tried: AdviceCases
    never: bool  # it holds for no case
    blank: list[str]  # columns whose blanks may mean "there is none" rather than "not recorded"


class Offer(Result):
    """A variable as the builder offers it, with its real levels or range."""

    name: str
    written: str  # the name as a condition spells it
    label: str
    type: str | None
    levels: tuple[str, ...] = ()
    written_levels: tuple[str, ...] = ()
    middle: str = ""
    high: str = ""
    range: str = ""


class Vocabulary(Result):
    takes: dict[str, int | None]  # how many values each operator takes
    variables: tuple[Offer, ...]


def checked_condition(cases: Cases[Draft], text: str) -> Condition:
    """The condition of a rule, or a Refusal whose problems point into the text."""
    usable = kind_of(cases.study).drafting.advice_dictionary(cases)
    with refusing_at("when"):
        condition = Condition.parse(text)
        for name in condition.columns(cases.dictionary):
            if name.casefold() not in map(str.casefold, usable):
                raise Refusal(
                    f"“{name}” is not among the variables known before the decision, so no rule can use it.",
                    "If it is known by then, tick it in the task.",
                )
        Refusal.raise_if_any(condition.check(usable))
    return condition


def condition_problems(cases: Cases[Draft], rule: Rule) -> tuple[Problem, ...]:
    try:
        checked_condition(cases, rule.when)
    except Refusal as refusal:
        return refusal.problems
    return ()


def try_out(cases: Cases[Draft], condition: Condition, fields: Mapping[str, str]) -> Trial:
    """For how many cases the condition is true, false and unknown, and how often each group had the event."""
    drafting = kind_of(cases.study).drafting
    dictionary = drafting.advice_dictionary(cases)
    columns = condition.columns(dictionary)
    tried = drafting.advice_cases(cases, columns, fields)
    truth = condition.truth(tried.table, dictionary)

    held = _group("Holds", truth == 1, tried)
    failed = _group("Does not hold", truth == 0, tried)
    unknown = _group("Unknown: a value is missing", truth == -1, tried)
    blank = []
    if unknown.cases > OFTEN_UNKNOWN * len(truth) or (unknown.cases and not failed.cases):
        blank = [name for name in columns if name in cases.cells and tried.table[name].isna().any()]
    return Trial(condition.words(dictionary), (held, failed, unknown), tried, not held.cases, blank)


def _group(label: str, chosen: np.ndarray, tried: AdviceCases) -> Group:
    events = None if tried.outcome is None else int(np.count_nonzero(chosen & tried.outcome.to_numpy()))
    return Group(label, int(np.count_nonzero(chosen)), events)


def vocabulary(cases: Cases[Draft]) -> Vocabulary:
    """What the builder offers."""
    drafting = kind_of(cases.study).drafting

    def work() -> Vocabulary:
        dictionary = drafting.advice_dictionary(cases)
        table = drafting.advice_cases(cases, dictionary, {}).table
        offers = (_offer(name, variable, table[name]) for name, variable in dictionary.items())
        return Vocabulary(takes=dict(OPERATORS), variables=tuple(offers))

    return cases.remember("vocabulary", cases.draft.model_dump(exclude={"advice"}), work)


def _offer(name: str, variable: Variable, values: pd.Series) -> Offer:
    offer = Offer(name=name, written=quote(name), label=variable.label or name, type=variable.type)
    if variable.type == "category":
        levels = (variable.levels or ())[:OFFERED_LEVELS]
        return offer.model_copy(update={"levels": levels, "written_levels": tuple(map(quote, levels))})
    if variable.type == "text" or values.isna().all():
        return offer
    spelling = ".6g" if variable.type == "number" else "%Y-%m-%d"
    low, middle, high = (
        format(point, spelling) for point in values.quantile([0, 0.5, 1], interpolation="lower")
    )
    span = f"{low} to {high} {variable.unit}".strip()
    return offer.model_copy(update={"middle": middle, "high": high, "range": span})
