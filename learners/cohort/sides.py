"""Values of the outcome that would count as non-events, or as events, without anyone having said so."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from kb.conditions import Formula, quote
from kb.conditions.matching import Levels
from kb.conditions.syntax import Node, children, literal
from kb.conditions.tokens import quote_value
from kb.dictionary.questions.wording import counted, quoted
from kb.dictionary.words import means_unknown
from kb.doubts import Answer, Question, Settings
from learners.cohort.roles import Roles

# "No", and a range beside the event's, as ">30" is beside "<30".
_PLAIN = re.compile(
    r"(?i)no|n|false|none|absent|neg|negative|0|[<>≤≥]=? ?[\d.]+ ?\w*|[\d.]+ ?[-–] ?[\d.]+ ?\w*"
)
_FEW_LEVELS = 4


def side_questions(cases: pd.DataFrame, events: np.ndarray, roles: Roles) -> Iterator[Question]:
    """`cases` are the typed cases of the cohort, and `roles` are those of its completed definition."""
    if roles.definition.task.non_event_when:
        return
    for name in roles.outcome:
        variable = roles.known[name]
        if variable.type != "category":
            continue
        counts = cases[name].value_counts(sort=False)
        named = set(map(Levels(variable).declared, _words_in_outcome(roles))) - {None}
        unnamed = [level for level in counts.index[counts > 0] if level not in named]
        unknown = [level for level in unnamed if means_unknown(level) and level not in variable.accept]
        others = [level for level in unnamed if not means_unknown(level)]
        plain = [level for level in others if _PLAIN.fullmatch(level) or level in variable.accept]
        doubted = [level for level in others if level not in plain] if named and len(others) > 1 else []
        if unknown:
            yield _question(
                name, counts[unknown], [_left_out(name, unknown), _counted(name, unknown)], likely=0
            )
        if doubted:
            are_events = events[cases[name].isin(doubted).to_numpy()].all()
            answers = list(_answers(name, doubted, plain, are_events=bool(are_events)))
            yield _question(name, counts[doubted], answers)


def _words_in_outcome(roles: Roles) -> Iterator[str]:
    pending: list[Node] = [roles.conditions["task.outcome"].tree]
    pending += [
        Formula.parse(variable.formula).tree
        for name, variable in roles.derived.items()
        if variable.formula and set(roles.behind([name])) <= set(roles.outcome)
    ]
    while pending:
        node = pending.pop()
        if (text := literal(node)) is not None:
            yield text
        pending += children(node)


def _question(name: str, counts: pd.Series, answers: list[Answer], likely: int | None = None) -> Question:
    text = (
        f'The outcome "{name}" is {quoted(counts.index)} in {counted(counts.sum())}, '
        "and the task does not say on which side that is."
    )
    return Question("outcome_side", text, tuple(answers), likely=likely, where=f"variables.{name}")


def _answers(name: str, doubted: list[str], plain: list[str], *, are_events: bool) -> Iterator[Answer]:
    yield _counted(name, doubted)
    if plain:  # or leaving them all out would leave one side empty
        yield _left_out(name, doubted)
    for level in doubted if 1 < len(doubted) <= _FEW_LEVELS else ():
        sets: Settings = {"missing": [level], "accept": [other for other in doubted if other != level]}
        yield Answer(f'only "{level}" is not known', sets, "its cases are left out").under("variables", name)
    if not are_events:
        other_side = {"non_event_when": f"{quote(name)} in ({quote_value((plain or doubted)[0])})"}
        means = "cases on neither side are left out"
        yield Answer("the event did not happen when", other_side, means, entry=("non_event_when",)).under(
            "task"
        )


def _left_out(name: str, levels: list[str]) -> Answer:
    means = "those cases are left out, and counted"
    return Answer("the outcome is not known", {"missing": [*levels]}, means).under("variables", name)


def _counted(name: str, levels: list[str]) -> Answer:
    means = "it counts like any other value that the task does not name"
    return Answer("the outcome is known", {"accept": [*levels]}, means).under("variables", name)
