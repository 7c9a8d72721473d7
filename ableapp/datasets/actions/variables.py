"""Changes to the data dictionary, checked against the cases."""

from django.http import Http404

from ableapp.access.models import User
from ableapp.datasets.actions.answers import store_answers
from ableapp.datasets.protocol import has_dictionary, uploads_of
from ableapp.studies.actions.drafts import remove_item, save_item
from ableapp.studies.cases import Cases, open_cases
from ableapp.studies.models import Study
from ableapp.studies.permissions import Can, require
from kb.conditions import formula_problems
from kb.dictionary import Dictionary, Variable
from kb.dictionary.entering import as_cell
from kb.dictionary.levels import fold
from kb.doubts import Settings
from kb.errors import Refusal
from learners.definition import Draft


def _cases(study: Study, by: User, name: str | None = None) -> Cases[Draft]:
    require(by, Can.EDIT, study)
    cases = open_cases(study, by=by, why="data dictionary")
    if not has_dictionary(study) or (name is not None and name not in cases.dictionary):
        raise Http404
    return cases


def _check_formula(cases: Cases[Draft], name: str, variable: Variable) -> None:
    if name not in cases.cells:
        derived = variable.model_copy(update={"formula": variable.formula or ""})
        problems = formula_problems(cases.dictionary | {name: derived})
        Refusal.raise_if_any(problem for problem in problems if problem.where == f"variables.{name}.formula")
    elif variable.formula is not None:
        raise Refusal(f"“{name}” is a column of the table, so it cannot have a formula.", where="formula")


def _broken_by(cases: Cases[Draft], variables: Dictionary) -> list[str]:
    """A sentence for each part of the draft that fits now, and would not with these variables."""
    part = uploads_of(cases.study)
    before = part.misfits(cases.tables, cases.draft)
    after = part.misfits(cases.tables, cases.draft.model_copy(update={"variables": variables}))
    return [sentence for sentence in after if sentence not in before]


def _store(study: Study, name: str, variable: Variable, revision: int | None, by: User) -> None:
    value = variable.model_dump(mode="json", exclude_defaults=True)
    save_item(study=study, section="variables", key=name, value=value, revision=revision, by=by)


def save_variable(
    *, study: Study, name: str, variable: Variable, revision: int | None, by: User
) -> list[str]:
    """Replace what the draft says of a column or a derived variable. Returns what no longer fits it."""
    cases = _cases(study, by, name)
    _check_formula(cases, name, variable)
    variable = _without_missing_levels(variable)
    broken = _broken_by(cases, {**cases.draft.stated_variables, name: variable})
    _store(study, name, variable, revision, by)
    return broken


def _without_missing_levels(variable: Variable) -> Variable:
    """A level that is said to mean missing is a level no longer."""
    markers = set(map(fold, variable.missing))
    levels = tuple(level for level in variable.levels or () if fold(level) not in markers)
    return variable.model_copy(update={"levels": levels or None})


def add_derived(*, study: Study, name: str, variable: Variable, by: User) -> None:
    cases = _cases(study, by)
    if not name.strip() or fold(name) in map(fold, cases.dictionary):
        raise Refusal(f"The name “{name}” is taken.", "Choose another.", where="name")
    _check_formula(cases, name, variable)
    is_left_over = name in cases.draft.stated_variables  # from a column that the table no longer has
    _store(study, name, variable, None if is_left_over else 0, by)


def remove_derived(*, study: Study, name: str, by: User) -> None:
    cases = _cases(study, by, name)
    stated = cases.draft.stated_variables
    if name in cases.cells:
        raise Refusal(f"“{name}” is a column of the table, not a derived variable.")
    if name not in stated:
        raise Refusal(f"“{name}” is a part of a list or a pair.", "Change how that column is read.")
    if _broken_by(cases, {key: variable for key, variable in stated.items() if key != name}):
        raise Refusal(
            f"“{name}” is still in use.", "Take it out of the task, the rules and other formulas first."
        )
    remove_item(study=study, section="variables", key=name, revision=None, by=by)


def settle_cells(*, study: Study, name: str, text: str, instead: str | None, by: User) -> None:
    """Say what to read wherever the column holds `text`. None means that the value is missing."""
    cases = _cases(study, by, name)
    text = text.strip()
    if name not in cases.cells or not text:
        raise Refusal("Only a cell of the table can be settled.")
    variable = cases.dictionary[name]
    sets: Settings
    if instead is None:
        # A marker is looked for after replacing, so an earlier replacement of this text has to go.
        sets = {"missing": [text], "replace": {text: None}}
    elif not instead.strip():
        raise Refusal("Say what to read instead.", "Go back and write a value.")
    else:
        is_new_level = variable.type == "category"
        sets = {
            "replace": {text: instead.strip() if is_new_level else as_cell(instead.strip(), variable, name)}
        }
    store_answers(study=study, answers=[{"variables": {name: dict(sets)}}], by=by)
