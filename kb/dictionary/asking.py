"""Everything about one column that must be settled before a run may use it."""

import re
from collections.abc import Iterator

import pandas as pd

from kb.dictionary.levels import SAME_WORDS, fold, level_counts
from kb.dictionary.questions.far_values import CODE, far_value_questions, placeholder_date_question
from kb.dictionary.questions.nature import nature_question
from kb.dictionary.questions.spelling import century_question
from kb.dictionary.questions.unreadable import unreadable_problems
from kb.dictionary.questions.wording import about, as_missing, counted, quoted
from kb.dictionary.reading import ColumnReading, read_column
from kb.dictionary.variable import YES_NO_CODES, Variable
from kb.dictionary.words import REDCAP_CODES, means_unknown
from kb.doubts import Answer, Question
from kb.errors import Problem


def column_problems(
    cells: pd.Series,
    stated: Variable,
    variable: Variable,
    name: str,
    *,
    rows: pd.Index | None = None,
    reading: ColumnReading | None = None,
    is_outcome: bool = False,
) -> list[Problem]:
    """The open questions, and the few faults that no answer mends. A clean column has none.

    `stated` is what has been said of the column, and `variable` is that with the rest inferred. Where
    `cells` are only some of a table's, `rows` holds all its keys, so that rows are numbered as in the file.
    """
    if question := nature_question(cells, stated, variable, name, reading.distinct if reading else None):
        return [question.problem()]  # every other doubt depends on its answer
    reading = reading or read_column(cells, variable, name)
    problems: list[Problem] = [reading.question.problem()] if reading.question else []
    problems += unreadable_problems(cells, reading.odd, variable, name, cells.index if rows is None else rows)
    if question := _numbered_answers_question(variable, stated, name):
        return [*problems, question.problem()]
    has_sides = is_outcome and variable.type == "category"  # the task says what each of its levels means
    if not (reading.question or has_sides):
        problems += [one.problem() for one in _about_values(cells, reading.values, stated, variable, name)]
    return problems


def _numbered_answers_question(variable: Variable, stated: Variable, name: str) -> Question | None:
    """1 and 0 beside yes and no, as when two people have filled in one column."""
    levels = [level for level in variable.levels or () if not means_unknown(level)]
    numbers = [level for level in levels if level in YES_NO_CODES]
    words = {SAME_WORDS.get(fold(level), ("",))[0] for level in levels if level not in numbers}
    if stated.levels or stated.codes or variable.separator or set(numbers) <= set(stated.accept):
        return None
    if not words or not words <= {"yes", "no"}:
        return None
    meanings = " and ".join(f"{number} is {YES_NO_CODES[number]}" for number in numbers)
    same = Answer(meanings, {"replace": {number: YES_NO_CODES[number] for number in numbers}})
    apart = Answer("something else", {"accept": [*numbers]}, "each is a level of its own")
    text = f'"{name}" has {" and ".join(numbers)} as well as words for yes or no. What do the numbers mean?'
    return about(name, "numbered_answers", text, [same, apart], likely=0)


def _about_values(
    cells: pd.Series, values: pd.Series, stated: Variable, variable: Variable, name: str
) -> Iterator[Question]:
    if variable.type == "number":
        yield from far_value_questions(values.to_numpy(), variable, name)
    elif variable.type == "date":
        yield from filter(None, [century_question(cells, variable, name)])
        yield from filter(None, [placeholder_date_question(cells, values, variable, name)])
    elif variable.type == "category" or variable.separator:
        yield from _unknown_level_question(values, stated, name)


def _unknown_level_question(values: pd.Series, stated: Variable, name: str) -> Iterator[Question]:
    is_category = isinstance(values.dtype, pd.CategoricalDtype)
    counts = level_counts(values) if is_category else values.value_counts().to_dict()
    levels = [level for level, count in counts.items() if count]
    doubted = [level for level in levels if means_unknown(level)]
    if doubted:
        doubted += [level for level in levels if level in REDCAP_CODES]
    codes = [level for level in levels if CODE.fullmatch(level)]
    if not any(re.search(r"\d", level) for level in levels if level not in codes):  # 999 among words
        doubted += codes
    doubted = [level for level in doubted if level not in (*(stated.levels or ()), *stated.accept)]
    if doubted:
        cases = sum(counts[level] for level in doubted)
        text = f'"{name}" is {quoted(doubted)} in {counted(cases)}. Is that a finding?'
        finding = Answer("a finding of its own", {"accept": [*doubted]}, "the model may learn from it")
        yield about(name, "unknown_level", text, [as_missing(doubted), finding], likely=0)
