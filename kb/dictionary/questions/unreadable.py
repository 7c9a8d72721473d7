"""Cells that cannot be read as their column is: a limit, a word, another unit, an unlisted level."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kb.dictionary import units
from kb.dictionary.compound import choices_in
from kb.dictionary.distinct import Distinct, arrow_text, matches
from kb.dictionary.inference import LIMIT
from kb.dictionary.levels import finder
from kb.dictionary.measurements import Measurements
from kb.dictionary.numbers import NUMBER, parse_numbers
from kb.dictionary.questions.wording import CATEGORY, about, as_missing, counted, quoted
from kb.dictionary.variable import Variable
from kb.dictionary.words import NOT_FOUND, means_unknown
from kb.doubts import Answer, Question
from kb.errors import Problem

_ASKED_SINGLY = 12  # more different texts than these are asked about together
_MOST_MARKERS = 200
_FAULTS = {
    "number": "cannot be read as a number",
    "date": "cannot be read as a date",
    "pair": "cannot be read as a pair such as 120/80",
    "level": "cannot be read as one of its levels",
    "id": "a spreadsheet has rounded, so that different ids may look alike",
}


def unreadable_problems(
    cells: pd.Series, odd: pd.Series, variable: Variable, name: str, rows: pd.Index
) -> Iterator[Problem]:
    """The questions that settle the `odd` cells. `rows` holds the table's keys, for numbering its rows."""
    if odd.empty:
        return
    odd = odd.str.strip()
    if _expected(variable) == "id":
        fix = "Export the table again with this column formatted as text."
        yield Problem(_fault(odd, variable, name, rows), fix, f"variables.{name}")
        return
    if variable.type == "number":
        questions, in_other_units = _unit_questions(cells, variable, name)
        yield from (question.problem() for question in questions)
        odd = odd[~odd.isin(in_other_units)]
    texts = odd.unique().tolist()
    unknown = [text for text in texts if means_unknown(text)]
    others = [text for text in texts if not means_unknown(text)]
    groups = [[text] for text in others] if len(others) <= _ASKED_SINGLY else [others]
    for group in filter(None, [unknown, *groups]):
        fault = _fault(odd[odd.isin(group)], variable, name, rows)
        answers = list(_answers(group, variable))
        if answers:
            proposed = (place for place, answer in enumerate(answers) if answer.entry and answer.proposal)
            likely = 0 if group is unknown else next(proposed, None)
            yield about(name, "unreadable", fault, answers, likely).problem()
        else:
            yield Problem(fault, "Correct them, or change its type.", f"variables.{name}")


def _expected(variable: Variable) -> str:
    if variable.separator or variable.type == "category":
        return "level"
    if variable.parts:
        return "pair"
    return "id" if variable.type == "text" else str(variable.type)


def unreadable_words(variable: Variable) -> str:
    """Completes a sentence that starts with the cell."""
    expected = _expected(variable)
    return f"is a number that {_FAULTS['id']}" if expected == "id" else _FAULTS[expected]


def _fault(odd: pd.Series, variable: Variable, name: str, rows: pd.Index) -> str:
    examples = odd.drop_duplicates()
    listed = [f'"{text[:40]}" (data row {(rows == key).argmax() + 1})' for key, text in examples[:5].items()]
    more = ", and others" if len(examples) > len(listed) else ""
    fault = _FAULTS[_expected(variable)]
    return f'"{name}" has {counted(len(odd), "cell")} that {fault}: {", ".join(listed)}{more}.'


def _answers(texts: list[str], variable: Variable) -> Iterator[Answer]:
    if len(texts) <= _MOST_MARKERS:
        yield as_missing(texts)
    if len(texts) == 1:
        [text] = texts
        yield Answer("read it as", {"replace": {text: _proposal(text, variable)}}, entry=("replace", text))
    if variable.type == "number":
        if variable.decimal and matches(arrow_text(pd.Series(texts)), NUMBER).all():
            mark = "," if variable.decimal == "." else "."
            yield Answer(f'the decimal mark is "{mark}" throughout', {"decimal": mark})
        yield CATEGORY
    elif _expected(variable) == "level" and len(texts) <= _MOST_MARKERS:
        levels = list(variable.levels or ())
        if variable.separator:
            find = finder(levels)
            texts = [one for text in texts for one in choices_in(text, variable.separator) if not find(one)]
        yield Answer("add to the levels", {"levels": [*dict.fromkeys([*levels, *texts])]})


def _proposal(text: str, variable: Variable) -> str:
    """Half of a lower limit, an upper limit itself, and zero for "negative". Otherwise nothing."""
    if variable.type != "number":
        return ""
    if text.lower() in NOT_FOUND:
        return "0"
    found = pc.extract_regex(pa.array([text]), f"^{LIMIT}$")[0].as_py()
    if not found:
        return ""
    [limit] = parse_numbers(pa.array([found["limit"]]), variable.decimal).values
    value = limit / 2 if found["side"] in "<≤" else limit
    return "" if pd.isna(value) else f"{value:.10g} {found['unit'].strip()}".strip()


def _unit_questions(cells: pd.Series, variable: Variable, name: str) -> tuple[list[Question], list[str]]:
    """The questions about units that are not converted yet, and the texts that they concern."""
    column = Distinct.of(cells, variable)
    found = Measurements.of(column)
    cases = found.cases_by_unit(column.counts)
    factors = set(map(units.spelling, variable.factors))
    foreign = [
        unit
        for unit, _ in cases.most_common()
        if units.is_unit(unit) and units.spelling(unit) not in factors
        if not units.conversion(unit, variable.unit)
    ]
    if not foreign:
        return [], []
    spellings = set(map(units.spelling, foreign))
    concerned = found.where(lambda suffix: units.spelling(found.unit_of(suffix)) in spellings)
    texts = column.texts.filter(concerned).to_pylist()
    if variable.unit:
        return [factor_question(unit, cases[unit], variable, name) for unit in foreign], texts
    listed = [f"{unit} ({counted(cases[unit])})" for unit in foreign]
    answers = [Answer(unit, {"unit": unit}, _what_follows(unit, foreign, cases[""])) for unit in foreign]
    if cases[""]:
        listed.append(f"no unit ({counted(cases[''])})")
        answers.append(Answer("those without a unit are in", {"unit": ""}, entry=("unit",)))
    text = f'"{name}" has numbers in {" and ".join(listed)}. In which unit should it be read?'
    return [about(name, "units", text, [*answers, CATEGORY], None if cases[""] else 0)], texts


def _what_follows(unit: str, seen: list[str], bare: int) -> str:
    parts = [f"numbers without a unit are taken to be in {unit}"] if bare else []
    for other in seen:
        if other != unit:
            parts.append(
                f"{other} is converted" if units.conversion(other, unit) else f"{other} needs a factor"
            )
    return "; ".join(parts)


def factor_question(unit: str, cases: int, variable: Variable, name: str) -> Question:
    text = (
        f'"{name}" is read in {variable.unit}, but is in {quoted([unit])} in {counted(cases)}. '
        "ABLe cannot convert that by itself."
    )
    factor = Answer(f"to get {variable.unit}, multiply by", {"factors": {unit: 0}}, entry=("factors", unit))
    return about(name, "factor", text, [factor, Answer("it is the same unit", {"factors": {unit: 1}})])
