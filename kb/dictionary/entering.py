"""One value that a person types into a column: a correction, or what to read in place of a cell."""

import pandas as pd

from kb.dictionary.reading import read_column
from kb.dictionary.variable import Variable
from kb.errors import Refusal

_EXAMPLES = {"number": "12.5 or 1250", "date": "2024-03-31"}


def as_cell(text: str, variable: Variable, name: str) -> str:
    """The cell that means what was typed, or a Refusal.

    A typist does not know the file's habits, so a mark that the column would take for thousands is refused.

    >>> as_cell("1.25", Variable(type="number", decimal=","), "creatinine")
    '1,25'
    """
    cell = pd.Series([text], dtype="str")
    reading = read_column(cell, variable, name)
    if len(reading.odd) and (variable.type == "category" or variable.separator):
        fix = "Choose one of them, or add the level to the variable first."
        raise Refusal(f"“{text}” is not one of the levels of “{name}”.", fix)
    if len(reading.odd) or reading.question or _would_group_thousands(cell, variable, name):
        example = _EXAMPLES.get(str(variable.type), "it stands in the records")
        raise Refusal(f"“{text}” cannot be read for certain.", f"Write it as {example}.")
    if len(reading.implausible):
        fix = "Check the value, or widen the range first."
        raise Refusal(f"{text} is outside the plausible range of “{name}”.", fix)
    if variable.type == "number" and variable.decimal == "," and "," not in text and text.count(".") == 1:
        return text.replace(".", ",") if text.replace(".", "").lstrip("-").isdigit() else text
    return text


def _would_group_thousands(cell: pd.Series, variable: Variable, name: str) -> bool:
    if variable.type != "number" or variable.decimal is None or variable.decimal in cell[0]:
        return False
    unstated = variable.model_copy(update={"decimal": None})
    return read_column(cell, unstated, name, habits=variable).question is not None
