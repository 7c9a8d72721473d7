"""The study's dictionary stands, except where a file states its own codes or decimal mark."""

from collections.abc import Collection

import pandas as pd

from ableapp.datasets.values import Recoding
from kb.dictionary import Dictionary, Variable, read_column
from kb.dictionary.distinct import as_text
from kb.dictionary.levels import fold
from kb.doubts import Settings


def recoded(declared: Variable, stated: Variable) -> list[Recoding]:
    """Each code to which the file gives another meaning than the study."""
    return [
        Recoding(code, level, stated.codes[code])
        for code, level in declared.codes.items()
        if fold(stated.codes.get(code, level)) != fold(level)
    ]


def dictionary_changes(declared: Variable, stated: Variable, *, keep_codes: bool) -> Settings:
    """What must change in one variable so that it reads the new file."""
    added = {
        "labelled": stated.labelled | declared.labelled,
        "missing": tuple(dict.fromkeys([*stated.missing, *declared.missing])),
        "unit": stated.unit or declared.unit,
    }
    changed = stated.model_copy(update=added)
    if declared.decimal:
        changed = changed.model_copy(update={"decimal": declared.decimal})
    if declared.codes and stated.codes:
        believed = {} if keep_codes else {one.code: one.in_file for one in recoded(declared, stated)}
        changed = _with_codes(changed, declared.codes | stated.codes | believed)
    differing = {key for key, value in changed if value != getattr(stated, key)}
    return changed.model_dump(mode="json", include=differing)


def _with_codes(variable: Variable, codes: dict[str, str]) -> Variable:
    levels = variable.levels
    if levels and codes != variable.codes:
        gone = set(variable.codes.values()) - set(codes.values())
        levels = tuple(level for level in dict.fromkeys([*levels, *codes.values()]) if level not in gone)
    return variable.model_copy(update={"codes": codes, "levels": levels})


def in_the_studys_terms(
    cells: pd.DataFrame, declared: Dictionary, stated: Dictionary, keep_codes: Collection[str]
) -> pd.DataFrame:
    """The cells, written so that an iteration's frozen dictionary reads what the file means."""
    cells = cells.copy(deep=False)
    for name in declared.keys() & stated.keys() & set(cells):
        theirs = declared[name]
        ours = stated[name]
        if markers := set(theirs.missing) - set(ours.missing):
            cells[name] = cells[name].mask(cells[name].str.strip().isin(markers), "")
        if theirs.decimal and ours.type == "number":
            cells[name] = with_mark(cells[name], theirs, ours.decimal or ".")
        elif recoded(theirs, ours) and name not in keep_codes:
            cells[name] = as_text(read_column(cells[name], Variable(codes=theirs.codes), name).values)
    return cells


def with_mark(cells: pd.Series, declared: Variable, mark: str) -> pd.Series:
    """Cells that are no plain numbers stay as they are."""
    values = read_column(cells, Variable(type="number", decimal=declared.decimal), str(cells.name)).values
    is_plain = values.notna() & ~cells.str.contains(r"[^\d\s.,'+−-]")
    return cells.mask(is_plain, as_text(values).str.replace(".", mark))


def as_answered(cells: pd.Series, frozen: Variable, answered: Variable) -> pd.Series:
    """A column of numbers, written so that the `frozen` variable reads what the `answered` one does."""
    name = str(cells.name)
    ours = read_column(cells, frozen, name)
    meant = read_column(cells, answered, name)
    is_unsettled = cells.index.isin(
        meant.odd.index.union(meant.ambiguous.index).union(meant.implausible.index)
    )
    written = as_text(meant.values).str.replace(".", frozen.decimal or ".")
    return cells.where(is_unsettled | (ours.values == meant.values), written)
