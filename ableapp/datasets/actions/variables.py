"""Changes to the data dictionary, checked against the cases."""

from django.db import transaction
from django.http import Http404

from ableapp.access.models import User
from ableapp.datasets.protocol import has_dictionary, uploads_of
from ableapp.studies import draft
from ableapp.studies.actions.drafts import change_item, remove_item, save_item
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Study
from ableapp.studies.permissions import Can, begin_change, require
from kb.conditions import formula_problems
from kb.dictionary import Variable, read_column
from kb.dictionary.levels import fold
from kb.errors import Refusal
from learners.definition import parse_draft, parse_part


def _cases(study: Study, by: User, name: str | None = None) -> Cases:
    require(by, Can.EDIT, study)
    cases = open_cases(study, by=by, why="data dictionary")
    if not has_dictionary(study) or (name is not None and name not in cases.dictionary):
        raise Http404
    return cases


def _check(cases: Cases, name: str, value: Mapping) -> None:
    variable = parse_part(Variable, value, f"variables.{name}")
    if variable.plausible and variable.plausible[0] >= variable.plausible[1]:
        raise Refusal("The lowest plausible value must be below the highest.", where="low")
    if (variable.codes or variable.levels) and variable.type not in (None, "category"):
        fix = "Make it a category, or empty the levels and the meanings of codes."
        raise Refusal("Only a category has levels and codes.", fix, where="type")
    if name not in cases.cells:
        problems = formula_problems(cases.dictionary | {name: parse_part(Variable, {"formula": ""} | value)})
        Refusal.raise_if_any(problem for problem in problems if problem.where == f"variables.{name}.formula")
    elif variable.formula is not None:
        raise Refusal(f"“{name}” is a column of the table, so it cannot have a formula.", where="formula")


def _set(value: Mapping) -> Mapping:
    return {key: entry for key, entry in value.items() if entry not in (None, "", [], {})}


def _broken_by(cases: Cases, variables: Mapping) -> list[str]:
    """A sentence for each part of the draft that fits now, and would not with these variables."""
    before, after = (
        uploads_of(cases.study).misfits(cases.tables, parse_draft(mapping))
        for mapping in (cases.mapping, cases.mapping | {"variables": variables})
    )
    return [sentence for sentence in after if sentence not in before]


def save_variable(*, study: Study, name: str, value: Mapping, revision: int | None, by: User) -> list[str]:
    """Replace what the draft says of a column or a derived variable. Returns what no longer fits it."""
    cases = _cases(study, by, name)
    _check(cases, name, _set(value))
    broken = _broken_by(cases, cases.mapping["variables"] | {name: _set(value)})
    save_item(study=study, section="variables", key=name, value=_set(value), revision=revision, by=by)
    return broken


def add_derived(*, study: Study, name: str, value: Mapping, by: User) -> None:
    cases = _cases(study, by)
    if not name.strip() or fold(name) in map(fold, cases.dictionary):
        raise Refusal(f"The name “{name}” is taken.", "Choose another.", where="name")
    _check(cases, name, _set(value))
    seen = draft.item(study, "variables", name).revision if name in cases.mapping["variables"] else 0
    save_item(study=study, section="variables", key=name, value=_set(value), revision=seen, by=by)


def remove_derived(*, study: Study, name: str, by: User) -> None:
    cases = _cases(study, by, name)
    if name in cases.cells:
        raise Refusal(f"“{name}” is a column of the table, not a derived variable.")
    others = {key: entry for key, entry in cases.mapping["variables"].items() if key != name}
    if _broken_by(cases, others):
        raise Refusal(
            f"“{name}” is still in use.", "Take it out of the task, the rules and other formulas first."
        )
    remove_item(study=study, section="variables", key=name, revision=None, by=by)


def settle_cells(*, study: Study, name: str, text: str, instead: str | None, by: User) -> None:
    """Say what to read wherever the column holds `text`. None means that the value is missing."""
    cases = _cases(study, by, name)
    if name not in cases.cells or not text.strip():
        raise Refusal("Only a cell of the table can be settled.")
    if instead is not None:
        cell = cases.cells[name].iloc[:1].copy()
        cell.iloc[0] = instead
        variable = cases.dictionary[name]
        reading = read_column(cell, variable, name)
        if not instead.strip() or reading.question or (len(reading.odd) and variable.type != "category"):
            raise Refusal(
                f"“{instead}” cannot be read as a {variable.type} either.", "Go back and write another value."
            )
    with transaction.atomic():
        begin_change(by, Can.EDIT, study)
        value, text = draft.item(study, "variables", name).value, text.strip()
        if instead is None:
            # A marker is looked for after replacing, so an earlier replacement of this text has to go.
            replace = {old: new for old, new in value.get("replace", {}).items() if old != text}
            changes = {
                "missing": list(dict.fromkeys([*value.get("missing", ()), text])),
                "replace": replace or None,
            }
        else:
            changes = {"replace": value.get("replace", {}) | {text: instead.strip()}}
        change_item(study=study, section="variables", key=name, changes=changes, by=by)


def answer_question(*, study: Study, name: str, answer: str, by: User) -> None:
    """Say which way to read an ambiguous column: its decimal mark, or its dates' order."""
    cases = _cases(study, by, name)
    if name in cases.cells and (question := cases.reading(name).question):
        changes = {question.where.rpartition(".")[2]: answer}
        change_item(study=study, section="variables", key=name, changes=changes, by=by)
