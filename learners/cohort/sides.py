"""Values of the outcome that would count as non-events, or as events, without anyone having said so."""

import re
from collections.abc import Iterator

import pandas as pd

from kb.conditions import Formula, quote
from kb.conditions.matching import Levels
from kb.conditions.syntax import Node, children, literal
from kb.conditions.tokens import quote_value
from kb.dictionary.questions.wording import counted, quoted
from kb.dictionary.words import means_unknown
from kb.doubts import Answer, Question
from learners.cohort.roles import Roles

# "No", and a range beside the event's, as ">30" is beside "<30".
_PLAIN = re.compile(
    r"(?i)no|n|false|none|absent|neg|negative|0|[<>≤≥]=? ?[\d.]+ ?\w*|[\d.]+ ?[-–] ?[\d.]+ ?\w*"
)


def side_questions(cases: pd.DataFrame, roles: Roles) -> Iterator[Question]:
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
            yield _question(name, unknown, int(counts[unknown].sum()), likely=0)
        if doubted:
            yield _question(name, doubted, int(counts[doubted].sum()), example=(plain or others)[0])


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


def _question(
    name: str, levels: list[str], cases: int, *, likely: int | None = None, example: str = ""
) -> Question:
    text = (
        f'The outcome "{name}" is {quoted(levels)} in {counted(cases)}, '
        "and the task does not say on which side that is."
    )
    answers = [
        Answer("the outcome is not known", {"missing": [*levels]}, "those cases are left out, and counted"),
        Answer(
            "the outcome is known", {"accept": [*levels]}, "it counts like any other value that is not named"
        ),
    ]
    answers = [answer.under("variables", name) for answer in answers]
    if example:
        other_side = {"non_event_when": f"{quote(name)} in ({quote_value(example)})"}
        means = "cases on neither side are left out"
        written = Answer("the event did not happen when", other_side, means, entry=("non_event_when",))
        answers.append(written.under("task"))
    return Question("outcome_side", text, tuple(answers), likely=likely, where=f"variables.{name}")
