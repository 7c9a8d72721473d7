from collections.abc import Mapping
from typing import Literal

from pydantic import PositiveFloat

from kb.frozen import Frozen

VariableType = Literal["number", "category", "date", "text"]
Mark = Literal[".", ","]
Order = Literal["dmy", "mdy", "ymd"]
Separator = Literal[";", "|", "\n", ",", "+", "&", " and ", "/", " "]
YES_NO_CODES = {"0": "no", "1": "yes"}


class OtherUnit(Frozen):
    """The numbers beyond a threshold are in another unit, which their cells do not name."""

    above: float | None = None
    below: float | None = None
    unit: str = ""  # converted to the variable's, unless `times` is given
    times: PositiveFloat | None = None


class Variable(Frozen):
    """How one column's text is read. What is left unset is inferred from the cells."""

    type: VariableType | None = None
    label: str = ""
    unit: str = ""
    levels: tuple[str, ...] | None = None
    codes: dict[str, str] = {}  # a cell's text -> the level that it stands for
    missing: tuple[str, ...] = ()  # markers besides a blank and "?"
    replace: dict[str, str] = {}  # a settled odd cell -> the text to read instead
    plausible: tuple[float, float] | None = None
    blank: Literal["not_recorded", "absent"] = "not_recorded"
    accept: tuple[str, ...] = ()  # values that were asked about, and mean what they say
    labelled: dict[str, str] = {}  # a file's labels for a few of a number's values
    decimal: Mark | None = None
    factors: dict[str, PositiveFloat] = {}  # a unit in the cells -> what takes its numbers to `unit`
    other_unit: OtherUnit | None = None
    one_unit: bool = False  # however far apart its numbers lie
    date_order: Order | None = None
    latest_year: int | None = None  # the last year that two digits can stand for
    whole_days: bool | None = None  # a date without a time stands for its whole day, not for midnight
    separator: Separator | None = None  # each cell lists some of the levels
    parts: tuple[str, str] | None = None  # each cell is a pair such as 120/80, and these name its numbers
    part: Literal[1, 2] | None = None  # derived: this number of the pair that `formula` names
    not_an_id: bool = False  # although it repeats as a patient's id would
    formula: str | None = None  # a derived variable: an expression or a condition over other variables

    @property
    def is_yes_no(self) -> bool:
        """A column of 0 and 1. It is a category, which may still be counted and compared as a number."""
        return self.codes == YES_NO_CODES and self.levels == ("no", "yes")

    @property
    def is_compound(self) -> bool:
        """A list or a pair, which a model learns from through the variables that are derived from it."""
        return bool(self.separator or self.parts)


Dictionary = Mapping[str, Variable]
UNSTATED = Variable()  # a column of which nothing has been said


def overlaid(declared: Dictionary, overrides: Dictionary) -> dict[str, Variable]:
    """What a file says of its variables, with every setting of the user's laid over it."""
    merged = {**declared, **overrides}
    for name in declared.keys() & overrides.keys():
        stated = overrides[name].model_dump(exclude_defaults=True)
        changes = {key: getattr(overrides[name], key) for key in stated}
        if "codes" in changes:
            changes.setdefault("levels", None)  # the file's levels were the meanings of its own codes
        merged[name] = declared[name].model_copy(update=changes)
    return merged


def without_levels(dictionary: Dictionary) -> dict[str, Variable]:
    """For a condition that may name a level which no row has."""
    return {name: one.model_copy(update={"levels": None}) for name, one in dictionary.items()}
