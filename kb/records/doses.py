"""The rows of one table of infusions or boluses, with their drug, action and unit settled."""

import numpy as np
import pandas as pd

from kb.dictionary.numbers import holds_numbers
from kb.records import cells, drug_names, units
from kb.records.actions import read_actions
from kb.records.clock import Clock
from kb.records.columns import unit_in_header
from kb.records.dose_units import with_strengths, with_units
from kb.records.infusions import PAUSE
from kb.records.model import Dropped
from kb.records.settings import IGNORE, Columns
from kb.records.terms import Interview, typical_values

BOLUS = {"stay": "int32", "minute": "int32", "drug": "str", "amount": "float64", "unit": "str"}
ENTRY = BOLUS | {
    "end": "float64",  # NaN for a charted rate, which stands until the next entry
    "end_known": "bool",
    "rate": "float64",  # NaN for a bolus, and 0 for a stop
    "is_start": "bool",  # whether its action says that a syringe was started
    "table": "str",
    "product": "str",  # tells one syringe of a drug from another
    "has_strength": "bool",
}
_INTRAVENOUS = r"(?i)(continuous )?(i\.?v\.?|intravenous)( (drip|infusion|push|bolus|continuous))?"


def _texts(table: pd.DataFrame, column: str | None) -> pd.Series:
    return cells.names(table[column]) if column else pd.Series("", table.index, dtype="str")


def _rates(table: pd.DataFrame, column: str | None) -> pd.DataFrame:
    """Each row's `rate`, the `unit` that follows it in its cell, and the `word` of a cell with no number."""
    blank = _texts(table, None)
    if not column or holds_numbers(table[column]):
        rate = cells.numbers(table[column]) if column else np.nan
        return pd.DataFrame({"rate": rate, "unit": blank, "word": blank})
    codes, texts = cells.distinct(table[column])
    parts = texts.str.extract(cells.NUMBER_AND_UNIT).fillna("")
    has_unit = np.array([bool(unit) and units.is_understood(units.spelled(unit)) for unit in parts[1]])
    numbers = cells.numbers(texts.mask(has_unit, parts[0]).rename(column))
    read = {"rate": numbers, "unit": parts[1].where(has_unit, ""), "word": texts.where(np.isnan(numbers), "")}
    return pd.DataFrame(read).iloc[codes].set_axis(table.index)


def _written(
    name: str, table: pd.DataFrame, columns: Columns, clock: Clock, dropped: Dropped
) -> pd.DataFrame:
    """The rows that have a stay, a time and a drug, with their cells as the table writes them."""
    table = table.reset_index(drop=True)
    placed = clock.place(name, table, columns)
    rows = _rates(table, columns.rate).assign(
        stay=clock.keys[placed.positions],
        minute=placed.minutes,
        end=np.nan if placed.ends is None else placed.ends,
        has_end=~cells.blank(table[columns.end]) if columns.end else False,
        end_known=cells.answers(table[columns.end_known]) != 0 if columns.end_known else True,
        amount=cells.numbers(table[columns.amount]) if columns.amount else np.nan,
        name=_texts(table, columns.drug),
        action=_texts(table, columns.action),
        concentration=_texts(table, columns.concentration),
        table=name,
    )
    codes, names = cells.distinct(rows["name"])
    in_name = np.array([drug_names.split_unit(text).unit for text in names], dtype=object)[codes]
    in_header = unit_in_header(columns.rate or columns.amount)
    for unit in (_texts(table, columns.unit), in_name, in_header):
        rows["unit"] = rows["unit"].mask(rows["unit"] == "", unit)
    if columns.route:
        route = _texts(table, columns.route)
        is_other = (route != "") & (rows["name"] != "") & ~route.str.fullmatch(_INTRAVENOUS)
        rows["name"] = rows["name"].mask(is_other, rows["name"] + ", " + route)
    if per_volume := unit_in_header(columns.concentration):
        is_number = rows["concentration"].str.fullmatch(r"[\d.,]+")
        rows["concentration"] = rows["concentration"].mask(
            is_number, rows["concentration"] + f" {per_volume}"
        )
    return rows[dropped.sift(name, placed.faults() | {"no drug named": rows["name"] == ""})]


def _with_drugs(rows: pd.DataFrame, columns: Columns, interview: Interview) -> pd.DataFrame:
    drugs = np.full(len(rows), "", dtype=object)
    sizes = rows["rate"].fillna(rows["amount"]).replace(0, np.nan).to_numpy()
    for name, places in rows.groupby("name", sort=False).indices.items():
        own = drug_names.own_name(name)
        others = IGNORE if interview.is_database else None
        if columns.holds == "boluses":
            others = own  # whatever a bolus holds, it counts only as something else that was given
        typical = typical_values(sizes[places])
        term = drug_names.name_term(name, len(places), typical, interview.settings, others=others)
        drugs[places] = interview.meaning(term) or own
    return rows.assign(drug=pd.array(drugs, dtype="str"))


def _with_actions(name: str, rows: pd.DataFrame, interview: Interview) -> pd.DataFrame:
    """The rows with `action` as its meaning, and with the rate and the amount that follow from that."""
    rate = rows["rate"].to_numpy()
    action = read_actions(name, rows["action"], rate, interview)
    in_rate_cell = read_actions(name, rows["word"], rate, interview, otherwise="ignore")
    action = np.where((in_rate_cell == "stop") | (action == ""), in_rate_cell, action)
    is_bolus = np.isnan(rate) & (rows["amount"] > 0)  # a bolus that was stopped leaves the infusion alone
    only_says_how_it_ended = rows["has_end"] & (rate > 0)
    stops = (action == "stop") & ~is_bolus & ~only_says_how_it_ended
    pushed = (action == "bolus") & ~np.isnan(rate)
    return rows.assign(
        action=action,
        is_start=action == "start",
        rate=np.select([stops, pushed], [0, np.nan], rate),
        amount=rows["amount"].mask(pushed, rows["amount"].fillna(rows["rate"])),
    )


def _with_blanks_filled(rows: pd.DataFrame, dropped: Dropped) -> pd.DataFrame:
    """A blank unit or concentration, and the blank rate of a restart, are those of the entry before."""
    rows = rows.sort_values("minute", kind="stable")
    product = [rows["stay"], rows["name"]]

    def last(column: str, given: pd.Series) -> pd.Series:
        return rows[column].where(given).groupby(product).ffill()

    is_rate = rows["rate"] > 0
    resumes = rows["is_start"] & rows["rate"].isna() & rows["amount"].isna()
    if resumes.any():
        rows = rows.assign(rate=rows["rate"].mask(resumes, last("rate", is_rate)))
    lacks_unit = (rows["unit"] == "") & rows["rate"].notna()
    if lacks_unit.any():
        earlier = last("unit", is_rate & (rows["unit"] != "") & ~_is_amount(rows["unit"]))
        assumed = lacks_unit & earlier.notna()
        dropped.note_rows("no unit, so that of the entry before is used", rows, assumed & is_rate)
        rows = rows.assign(unit=rows["unit"].mask(assumed, earlier))
    if (has_concentration := rows["concentration"] != "").any():
        rows = rows.assign(concentration=last("concentration", has_concentration).fillna(""))
    return rows


def _is_amount(unit: pd.Series) -> pd.Series:
    return unit.isin([one for one in unit.unique() if units.is_amount(units.spelled(one))])


def _with_pushes(rows: pd.DataFrame, dropped: Dropped) -> pd.DataFrame:
    """A "rate" that has no duration, and no time in its unit, is a bolus."""
    lasts = rows["end"] > rows["minute"] + PAUSE
    pushed = _is_amount(rows["unit"]) & (rows["rate"] > 0) & ~lasts
    dropped.note_rows("an amount with no time in its unit, read as a bolus", rows, pushed)
    return rows.assign(rate=rows["rate"].mask(pushed), amount=rows["amount"].mask(pushed, rows["rate"]))


def _faults(rows: pd.DataFrame) -> dict[str, pd.Series]:
    is_rate = rows["rate"].notna()
    size = rows["rate"].fillna(rows["amount"].where(rows["word"] == ""))
    return {
        "rate or amount is not a number": size.isna(),
        "left out for its action": rows["action"] == IGNORE,
        "negative rate or amount": size < 0,
        "no readable end": is_rate & rows["end"].isna() & rows["has_end"],
        "ends before it starts": is_rate & (rows["end"] < rows["minute"]),
        "lasts under a minute": (rows["rate"] > 0) & (rows["end"] == rows["minute"]),
    }


def read_entries(
    name: str, table: pd.DataFrame, columns: Columns, clock: Clock, dropped: Dropped
) -> pd.DataFrame:
    """The usable rows in order of time, as ENTRY."""
    interview = clock.interview
    rows = _with_drugs(_written(name, table, columns, clock, dropped), columns, interview)
    rows = rows[dropped.sift(name, {"a drug that is left out": rows["drug"] == IGNORE})]
    rows = _with_blanks_filled(_with_actions(name, rows, interview), dropped)
    rows = rows[dropped.sift(name, _faults(rows))]
    rows = with_units(rows, interview, dropped, has_unit_column=bool(columns.unit))
    rows = with_strengths(_with_pushes(rows, dropped), interview)
    return rows[list(ENTRY)].astype(ENTRY)
