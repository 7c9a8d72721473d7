"""Settings of a variable that contradict each other, whatever its cells hold."""

from collections.abc import Iterator

from kb.dictionary.variable import Dictionary
from kb.errors import Problem


def dictionary_faults(dictionary: Dictionary) -> Iterator[Problem]:
    for name, variable in dictionary.items():
        where = f"variables.{name}"
        if variable.plausible and variable.plausible[0] >= variable.plausible[1]:
            yield Problem("The lowest plausible value must be below the highest.", "", f"{where}.plausible")
        has_levels = variable.type in (None, "category") or variable.separator
        if (variable.codes or variable.levels) and not has_levels:
            fix = "Make it a category, or empty the levels and the meanings of codes."
            yield Problem("Only a category has levels and codes.", fix, f"{where}.type")
