"""Rows that seem to be one patient's, although the task does not say so."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from kb.conditions import quote
from kb.conditions.tokens import quote_value
from kb.dictionary import Variable
from kb.dictionary.distinct import Distinct, matches
from kb.dictionary.words import UNKNOWN
from kb.doubts import Answer, Question
from kb.patients import patient_codes
from learners.cohort.roles import Roles

REDCAP_EVENT = "redcap_event_name"
REDCAP_INSTANCE = "redcap_repeat_instance"
_REDCAP_COLUMNS = {REDCAP_EVENT, REDCAP_INSTANCE, "Event Name", "Repeat Instance"}
_PERSON = "patient|patienten|pat|pt|p|subject|subj|usubj|person|participant|record|study|member|nhs|hadm"
_PATIENTS_HEADING = re.compile(
    rf"(?:unique ?|medical )?(?:{_PERSON}) ?(?:id|nbr|nr|no|num|number|nummer|key|code)"
    r"|(?:hospital|chart) ?(?:number|no)|(?:patient|full) ?name|(?:.* )?mrn(?: .*)?"
    r"|patient|subject|participant|id"
)
_ROWS_COMPARED = 20_000
_FEWEST_PATIENTS = 10
_AGREEMENT = 0.9  # beyond chance
_VARIANCE_WITHIN = 0.3  # of a measurement within patients, as a share of the whole


@dataclass(frozen=True)
class _Findings:
    cases: pd.DataFrame
    names: list[str]
    outcome: list[str]
    variables: tuple[str, ...]

    @cached_property
    def codes(self) -> dict[str, np.ndarray]:
        """By variable: each case's rank among its values, or -1."""
        compared = self.cases.iloc[:_ROWS_COMPARED]
        return {name: pd.factorize(compared[name], sort=True)[0] for name in self.names}

    @property
    def measured(self) -> list[str]:
        return [name for name in self.variables if name in self.cases and self.cases[name].dtype.kind == "f"]


def repeat_questions(
    table: pd.DataFrame, rows: np.ndarray, cases: pd.DataFrame, roles: Roles
) -> Iterator[Question]:
    """`rows` are the cohort's places in the table of cells, and `cases` its typed values."""
    task = roles.definition.task
    if task.patient_id:
        return
    is_redcap = not _REDCAP_COLUMNS.isdisjoint(table.columns)
    findings = [name for name in (*task.variables, *roles.outcome) if name in cases]
    evidence = _Findings(cases, findings, roles.outcome, task.variables)
    for place, name in enumerate(table.columns):
        variable = roles.known[name]
        if variable.not_an_id or name in (
            task.case_id,
            *roles.outcome,
            *roles.uses.get("task.follow_up", ()),
        ):
            continue
        heading = " ".join(re.findall(r"[^\W_]+", name.lower()))
        is_named = _PATIENTS_HEADING.fullmatch(heading) or (is_redcap and place == 0)
        if not is_named and (name in findings or not _looks_like_ids(table[name], rows, evidence)):
            continue
        patients = _patients(table[name].iloc[rows])
        count = len(np.unique(patients))
        if count < len(rows) and (count > 2 or place == 0):
            yield same_patients_question(table.iloc[rows], name, count, roles)
            return


def same_patients_question(cells: pd.DataFrame, name: str, patients: int, roles: Roles) -> Question:
    """`cells` are the cohort's rows, among which the column `name` has only so many different values."""
    is_case_id = name == roles.definition.task.case_id
    text = (
        f'"{name}" repeats as a patient\'s id would: {len(cells):,} rows have {patients:,} different values. '
        "Are rows with the same value one patient's?"
    )
    if is_case_id:
        text += " If a case was merely entered twice, remove the duplicate."
    sets = {"patient_id": name} | ({"case_id": None} if is_case_id else {})
    means = "a patient's rows stay in one fold, so no model is tested on someone it has learned from"
    answers = [Answer("yes, and use them all", {"task": dict(sets)}, means), *_one_row_each(cells, roles)]
    if not is_case_id:
        answers.append(
            Answer("no, each row is another patient", {"not_an_id": True}).under("variables", name)
        )
    where = "task.case_id" if is_case_id else f"variables.{name}"
    return Question("repeated_patients", text, tuple(answers), likely=None if is_case_id else 0, where=where)


def _one_row_each(cells: pd.DataFrame, roles: Roles) -> Iterator[Answer]:
    """REDCap writes a row for each event of a record, and another for each repeat of a form."""
    population = roles.definition.task.population
    tests = [f"({population})"] if population else []
    event, instance = (
        next((name for name in names if name in cells), None)
        for names in ((REDCAP_EVENT, "Event Name"), (REDCAP_INSTANCE, "Repeat Instance"))
    )
    if instance and (numbers := Distinct.of(cells[instance], Variable())).measured.any():
        tests.append(f"{quote(instance)} is missing" if numbers.missing.any() else f"{quote(instance)} is 1")
        if not event:
            yield Answer("yes, and leave out the repeats", {"task": {"population": " and ".join(tests)}})
    for level in cells[event].dropna().unique() if event else ():
        chosen = " and ".join([*tests, f"{quote(str(event))} is {quote_value(str(level))}"])
        yield Answer(f"yes, and use one row each, from {level}", {"task": {"population": chosen}})


def picks_a_row(name: str) -> bool:
    """Whether the column only tells a record's rows apart, and so is not asked of a new patient."""
    return name in _REDCAP_COLUMNS


def _patients(ids: pd.Series) -> np.ndarray:
    """A code for each row. A row without an id is a patient of its own."""
    column = Distinct.of(ids, Variable(missing=UNKNOWN))
    codes = patient_codes(pd.Series(column.texts, dtype="str"))[column.positions]
    return np.where(column.missing[column.positions], -1 - np.arange(len(ids)), codes)


def _looks_like_ids(cells: pd.Series, rows: np.ndarray, findings: _Findings) -> bool:
    """Many values that mostly recur, and whose rows agree on findings as one person's rows would."""
    column = Distinct.of(cells.iloc[rows[:_ROWS_COMPARED]], Variable())
    counts = column.counts[column.measured]
    if (counts > 1).sum() < _FEWEST_PATIENTS or column.cases(column.measured) < 0.9 * len(column.positions):
        return False
    if not matches(column.texts.filter(column.measured), r"[\pL\d_-]*\d[\pL\d_-]*|\pL+,? \pL+").all():
        return False
    order = np.argsort(column.positions, kind="stable")
    order = order[column.measured[column.positions[order]]]
    same = np.diff(column.positions[order]) == 0
    earlier, later = order[:-1][same], order[1:][same]
    agreeing = [name for name, codes in findings.codes.items() if _agrees(codes, earlier, later)]
    if len(agreeing) != 1 or 2 * counts[counts > 1].sum() <= counts.sum():
        return len(agreeing) > 1
    # One finding may simply follow from a measurement, as the outcome does from a time of death.
    is_serial = not matches(column.texts, r"\d{1,4}").any() or (later - earlier == 1).all()
    are_alike = any(_are_alike(findings.codes[name], earlier, later) for name in findings.measured)
    return bool(is_serial or (are_alike and agreeing[0] in findings.outcome))


def _are_alike(ranks: np.ndarray, earlier: np.ndarray, later: np.ndarray) -> bool:
    """A patient's measurements differ from visit to visit, but far less than those of two patients."""
    known = (ranks[earlier] >= 0) & (ranks[later] >= 0)
    if known.sum() < 2 * _FEWEST_PATIENTS:
        return False
    within = ((ranks[earlier] - ranks[later])[known] ** 2).mean() / 2
    return bool(within < _VARIANCE_WITHIN * ranks[ranks >= 0].var())


def _agrees(codes: np.ndarray, earlier: np.ndarray, later: np.ndarray) -> bool:
    by_chance = float(((np.bincount(codes + 1) / len(codes)) ** 2).sum())
    observed = float((codes[earlier] == codes[later]).mean())
    is_no_accident = by_chance ** (observed * len(later)) < 1e-5
    return is_no_accident and observed - by_chance >= _AGREEMENT * (1 - by_chance)
