"""The table of stays, and the clock that places every other table's rows in them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kb.dictionary import Variable, read_column
from kb.dictionary.dates import Order
from kb.errors import Refusal
from kb.records import cells, units
from kb.records.model import LONGEST_MINUTES, Dropped
from kb.records.settings import Columns

_MINUTE = np.timedelta64(1, "m")
_HEAVY = 125  # kg: the median of no ward
# The least plausible value for a child and for an adult, and the greatest.
_BODY = {"age": (0, 0, 120), "weight_kg": (0.3, 20, 400), "height_cm": (20, 100, 250)}


@dataclass(frozen=True)
class Clock:
    ids: pd.Index
    keys: np.ndarray
    admitted: np.ndarray | None
    date_order: Order | None

    def positions(self, column: pd.Series) -> np.ndarray:
        """Each row's position among the stays, or -1."""
        codes, texts = cells.distinct(column)
        return self.ids.get_indexer(texts).astype(np.int32)[codes]

    def minutes(self, column: pd.Series, positions: np.ndarray) -> np.ndarray:
        """Whole minutes since admission; NaN where the time is unreadable or absurd."""
        times = cells.times(column, self.date_order)
        if times.dtype.kind == "M":
            if self.admitted is None:
                raise Refusal(
                    f'"{column.name}" holds dates, but the stays have no date and time of admission.',
                    "Choose or add that column, or give the times as minutes since admission.",
                    where="columns",
                )
            times = (times - self.admitted[positions]) / _MINUTE
        elif column.dtype.kind != "m":
            times = _in_minutes(times, column.name)
        return np.where(np.abs(times) <= LONGEST_MINUTES, np.floor(times), np.nan)

    def place(self, name: str, table: pd.DataFrame, columns: Columns) -> tuple[np.ndarray, np.ndarray]:
        """Each row's stay (its position, or -1) and minute (or NaN)."""
        positions = self.positions(table[columns.stay])
        time = (
            cells.on_dates(table[columns.date], table[columns.time]) if columns.date else table[columns.time]
        )
        minutes = self.minutes(time, positions)
        if (positions >= 0).any() and np.isnan(minutes).all():
            raise Refusal(
                f'No cell of "{columns.time}" in the table "{name}" can be read as a time in its stay.',
                "Give minutes since admission, or a date and time such as 2024-03-01 14:30.",
                where=f"columns.{name}.time",
            )
        return positions, minutes


def _in_minutes(values: np.ndarray, header: object) -> np.ndarray:
    factor = units.in_name(header, units.MINUTES)
    return (values * factor).round(4) if factor else values


def _metric(name: str, stays: pd.DataFrame, columns: Columns, dropped: Dropped) -> None:
    """Weights in kg and heights in cm, by the unit in the column's name or else by the adults' sizes."""
    adults = stays.loc[~(stays["age"] < 16), ["weight_kg", "height_cm"]].median()
    kilograms = units.in_name(columns.weight_kg, units.KILOGRAMS)
    if not kilograms and adults["weight_kg"] > _HEAVY and stays["weight_kg"].count() >= 5:
        raise Refusal(
            f'Half of the adults weigh over {_HEAVY} in "{columns.weight_kg}", so it may be in pounds.',
            'End its name with "(lb)" or "(kg)". An upload\'s preview can rename it.',
            where=f"columns.{name}.weight_kg",
        )
    in_inches = 55 <= adults["height_cm"] <= 80 and stays["height_cm"].count() >= 5
    centimetres = units.in_name(columns.height_cm, units.CENTIMETRES) or (2.54 if in_inches else 1)
    in_metres = stays["height_cm"].between(1.2, 2.3)
    factors = {"weight_kg": kilograms or 1, "height_cm": np.where(in_metres, 100, centimetres)}
    for field, factor in factors.items():
        dropped.note(name, f"{field}: converted from another unit", stays[field].notna() & (factor != 1))
        stays[field] = (stays[field] * factor).round(6)


def misplaced(positions: np.ndarray, minutes: np.ndarray) -> dict[str, np.ndarray]:
    return {"not in the table of stays": positions < 0, "no readable time": np.isnan(minutes)}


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


def _other_columns(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {name: read_column(table[name], Variable(), name).values for name in table}


def _timestamps(table: pd.DataFrame, column: str | None, order: Order | None) -> np.ndarray | None:
    """Without their seconds, so that a stay's minutes turn with the clock's."""
    times = cells.times(table[column], order) if column else None
    if times is None or times.dtype.kind != "M":
        return None
    return times.astype("datetime64[m]").astype("datetime64[s]")


def keyed(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an index that can serve as the stays' keys: its own, or else the row numbers."""
    index = table.index
    fits = index.dtype.kind in "iu" and index.is_unique and bool(((index >= 0) & (index < 2**31)).all())
    return table if fits else table.reset_index(drop=True)


def read_stays(
    name: str, table: pd.DataFrame, columns: Columns, order: Order | None, dropped: Dropped
) -> tuple[pd.DataFrame, Clock]:
    table = _one_row_each(name, keyed(table), columns, dropped)
    blank = pd.Series("", index=table.index, dtype="str")
    named = columns.named()

    def column(field: str) -> pd.Series:
        return table[named[field]] if field in named else blank

    ids, patients, sex = (cells.names(column(field)) for field in ("stay", "patient", "sex"))
    stays = pd.DataFrame({"stay_id": ids, "patient": patients.where(patients != "", ids)})
    # De-identified records mask the oldest patients' age.
    stays["age"] = cells.numbers(cells.names(column("age")).str.replace(r"^>\s*89$", "90", regex=True))
    stays["sex"] = sex.where(sex != "").astype("category")
    for field in ("weight_kg", "height_cm", "los_min"):
        stays[field] = cells.numbers(column(field))
    stays["emergency"] = cells.answers(column("emergency"))
    for field in (*_BODY, "los_min", "emergency"):
        dropped.note(
            name, f"unreadable {field}, left blank", stays[field].isna() & ~cells.blank(column(field))
        )
    _metric(name, stays, columns, dropped)
    stays["los_min"] = _in_minutes(stays["los_min"].to_numpy(), columns.los_min)
    for field, (child, adult, most) in _BODY.items():
        wrong = (stays[field] < np.where(stays["age"] < 16, child, adult)) | (stays[field] > most)
        dropped.note(name, f"implausible {field}, left blank", wrong)
        stays[field] = stays[field].mask(wrong)
    admitted, discharged = (_timestamps(table, one, order) for one in (columns.admitted, columns.discharged))
    if admitted is not None:
        stays["admitted"] = admitted
        if discharged is not None and not columns.los_min:
            stays["los_min"] = (discharged - admitted) / _MINUTE
    others = table.drop(columns=[*named.values(), *stays.columns], errors="ignore")
    stays = pd.concat([stays, pd.DataFrame(_other_columns(others), index=table.index)], axis=1)
    stays.index = pd.Index(table.index.astype(np.int32), name="stay")
    return stays, Clock(pd.Index(ids), stays.index.to_numpy(), admitted, order)
