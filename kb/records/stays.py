"""The table of stays."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kb.dictionary import Variable, read_column
from kb.dictionary.dates import Order
from kb.doubts import Answer, Question, ask
from kb.errors import Refusal
from kb.records import cells, units
from kb.records.clock import MINUTE
from kb.records.model import Dropped
from kb.records.settings import Charting, Columns, RecordSettings

_HEAVY = 125  # kg: the median of no ward
_ADULT = 16  # years
_ENOUGH_STAYS = 5  # for a median to tell the unit


class _Plausible(NamedTuple):
    least_for_child: float
    least_for_adult: float
    most: float


_BODY = {
    "age": _Plausible(0, 0, 120),
    "weight_kg": _Plausible(0.3, 20, 400),
    "height_cm": _Plausible(20, 100, 250),
}


def keyed(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an index that can serve as the stays' keys: its own, or else the row numbers."""
    index = table.index
    fits = index.dtype.kind in "iu" and index.is_unique and bool(((index >= 0) & (index < 2**31)).all())
    return table if fits else table.reset_index(drop=True)


def _one_row_each(name: str, table: pd.DataFrame, columns: Columns, dropped: Dropped) -> pd.DataFrame:
    ids = cells.names(table[columns.stay])
    sound = dropped.sift(name, {"no stay id": ids == "", "duplicate": table.duplicated()})
    ids = ids[sound]
    if ids.empty:
        raise Refusal(f'The table "{name}" lists no stay.', "Add a row for each stay.", where=f"data.{name}")
    if ids.duplicated().any():
        raise Refusal(
            f'The stay "{ids[ids.duplicated()].iloc[0]}" has several different rows in the table "{name}".',
            "Keep one row for each stay, or choose the column that tells the stays apart.",
            where=f"columns.{name}.stay",
        )
    return table[sound]


def _as_written(name: str, table: pd.DataFrame, columns: Columns, dropped: Dropped) -> pd.DataFrame:
    """The columns that every table of stays gets, still in the table's own units."""
    named = columns.named()

    def column(field: str) -> pd.Series:
        return table[named[field]] if field in named else pd.Series("", index=table.index, dtype="str")

    ids = cells.names(column("stay"))
    patients = cells.names(column("patient"))
    sex = cells.names(column("sex"))
    # De-identified records mask the oldest patients' age.
    ages = cells.names(column("age")).str.replace(r"^>\s*89$", "90", regex=True)
    stays = pd.DataFrame({"stay_id": ids, "patient": patients.where(patients != "", ids)})
    stays["age"] = cells.numbers(ages) * (units.in_name(columns.age, units.YEARS) or 1)
    stays["sex"] = sex.where(sex != "").astype("category")
    for field in ("weight_kg", "height_cm", "los_min"):
        stays[field] = cells.numbers(column(field))
    stays["emergency"] = cells.answers(column("emergency"))
    for field in (*_BODY, "los_min", "emergency"):
        unreadable = stays[field].isna() & ~cells.blank(column(field))
        dropped.note(name, f"unreadable {field}, left blank", unreadable)
    return stays


def _kilograms(name: str, header: str | None, adults: pd.Series, settings: RecordSettings) -> float:
    """The kilograms in one unit of the weights."""
    answered = settings.charting.get(name, Charting()).weight_unit
    if factor := units.in_name(answered or header, units.KILOGRAMS):
        return factor
    if adults.median() > _HEAVY:
        text = f'Half of the adults weigh over {_HEAVY} in "{header}", so it may be in pounds. Is it?'
        answers = (Answer("Pounds", {"weight_unit": "lb"}), Answer("Kilograms", {"weight_unit": "kg"}))
        ask([Question("table", text, answers, likely=0, where="weight_unit").under("charting", name)])
    return 1


def _centimetres(header: str | None, heights: pd.Series, adults: pd.Series) -> np.ndarray:
    """The centimetres in one unit of each height. No adult's height reads the same in two units."""
    in_inches = 55 <= adults.median() <= 80
    factor = units.in_name(header, units.CENTIMETRES) or (2.54 if in_inches else 1)
    return np.where(heights.between(1.2, 2.3), 100, factor)


def _make_metric(
    name: str, stays: pd.DataFrame, columns: Columns, settings: RecordSettings, dropped: Dropped
) -> None:
    def of_adults(field: str) -> pd.Series:
        values = stays.loc[~(stays["age"] < _ADULT), field].dropna()
        return values if stays[field].count() >= _ENOUGH_STAYS else values[:0]

    factors = {
        "weight_kg": _kilograms(name, columns.weight_kg, of_adults("weight_kg"), settings),
        "height_cm": _centimetres(columns.height_cm, stays["height_cm"], of_adults("height_cm")),
    }
    for field, factor in factors.items():
        dropped.note(name, f"{field}: converted from another unit", stays[field].notna() & (factor != 1))
        stays[field] = (stays[field] * factor).round(6)
    if minutes := units.in_name(columns.los_min, units.MINUTES):
        stays["los_min"] = (stays["los_min"] * minutes).round(4)


def _blank_implausible(name: str, stays: pd.DataFrame, dropped: Dropped) -> None:
    for field, plausible in _BODY.items():
        least = np.where(stays["age"] < _ADULT, plausible.least_for_child, plausible.least_for_adult)
        wrong = (stays[field] < least) | (stays[field] > plausible.most)
        dropped.note(name, f"implausible {field}, left blank", wrong)
        stays[field] = stays[field].mask(wrong)


def _timestamps(table: pd.DataFrame, column: str | None, order: Order | None) -> np.ndarray | None:
    """A column's dates and times without their seconds, so that a stay's minutes turn with the clock's."""
    times = cells.times(table[column], order) if column else None
    if times is None or times.dtype.kind != "M":
        return None
    return times.astype("datetime64[m]").astype("datetime64[s]")


def _other_columns(table: pd.DataFrame) -> pd.DataFrame:
    typed = {name: read_column(table[name], Variable(), name).values for name in table}
    return pd.DataFrame(typed, index=table.index)


def read_stays(
    name: str, table: pd.DataFrame, columns: Columns, settings: RecordSettings, dropped: Dropped
) -> pd.DataFrame:
    """`Records.stays`. It has `admitted` only if the table gives dates."""
    table = _one_row_each(name, keyed(table), columns, dropped)
    stays = _as_written(name, table, columns, dropped)
    _make_metric(name, stays, columns, settings, dropped)
    _blank_implausible(name, stays, dropped)
    admitted = _timestamps(table, columns.admitted, settings.date_order)
    discharged = _timestamps(table, columns.discharged, settings.date_order)
    if admitted is not None:
        stays["admitted"] = admitted
        if discharged is not None and not columns.los_min:
            stays["los_min"] = (discharged - admitted) / MINUTE
    others = table.drop(columns=[*columns.named().values(), *stays.columns], errors="ignore")
    stays = pd.concat([stays, _other_columns(others)], axis=1)
    stays.index = pd.Index(table.index.astype(np.int32), name="stay")
    return stays
