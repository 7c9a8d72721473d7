"""A definition in a table's own names."""

from collections.abc import Iterable

import pandas as pd

from kb.conditions.derived import with_parts
from kb.conditions.matching import Names
from kb.dictionary import Variable, infer_dictionary, overlaid
from kb.dictionary.compound import part_names
from learners.definition.prediction import PredictionDefinition

_MERELY_NO_ID = Variable(not_an_id=True)


def named_as_in(table: pd.DataFrame, definition: PredictionDefinition) -> PredictionDefinition:
    """Names match the headers whatever their case, and a list or a pair stands for its parts."""
    derived = [name for name, variable in definition.variables.items() if variable.formula]
    names = Names([*table.columns, *derived])

    def header(name: str) -> str:
        found = names.candidates(name)
        return found[0] if len(found) == 1 else name

    exact = {name: one for name, one in definition.variables.items() if header(name) == name}
    respelt = {header(name): one for name, one in definition.variables.items() if name not in exact}
    variables = {
        name: variable
        for name, variable in overlaid(exact, respelt).items()
        if name in table or variable != _MERELY_NO_ID  # a later export may lack a column that is not used
    }
    compound = [name for name, variable in variables.items() if variable.is_compound]
    if compound:
        variables = with_parts(variables | infer_dictionary(table, variables, columns=compound))

    def expanded(listed: Iterable[str]) -> tuple[str, ...]:
        return tuple(
            part for name in map(header, listed) for part in part_names(name, variables.get(name, Variable()))
        )

    task = definition.task
    parameters = definition.parameters
    in_task = {
        "case_id": task.case_id and header(task.case_id),
        "patient_id": task.patient_id and header(task.patient_id),
        "variables": expanded(task.variables),
        "subgroups": expanded(task.subgroups),
    }
    folds = {"fold_column": parameters.fold_column and header(parameters.fold_column)}
    changes = {
        "variables": variables,
        "task": task.model_copy(update=in_task),
        "parameters": parameters.model_copy(update=folds),
    }
    return definition.model_copy(update=changes)


def with_headers(table: pd.DataFrame, wanted: Iterable[str]) -> pd.DataFrame:
    """The table, with each column that differs from a wanted name only in case renamed to it."""
    names = Names(table.columns)
    found = {name: names.candidates(name) for name in wanted}
    return table.rename(columns={headers[0]: name for name, headers in found.items() if len(headers) == 1})
