"""One drug under several names: syringes of different strength, and one that takes over from another."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from kb.records import units
from kb.records.model import Dropped
from kb.records.settings import Charting
from kb.records.terms import Choice, Interview, Term

CHANGE_OVER = 30  # minutes in which an old syringe is wound down beside the new one
_CHOICES = (
    Choice("overlap", "The old syringe ends, and the new one runs on"),
    Choice("one_pump", "Both names are one pump", "each entry sets the drug's rate"),
)


def told_apart(entries: pd.DataFrame) -> pd.DataFrame:
    """Two products' ml/h may hold different amounts, so a stay's second product gets the unit ml/h (2)."""
    pumped = entries[(entries["unit"] == units.VOLUME_RATE) & (entries["rate"] > 0)]
    if pumped.empty:
        return entries
    product = ["stay", "drug", "product"]
    firsts = pumped.drop_duplicates(product)
    numbered = firsts.assign(number=firsts.groupby(["stay", "drug"]).cumcount() + 1)
    later = pumped.reset_index().merge(numbered[numbered["number"] > 1], on=product)
    entries.loc[later["index"], "unit"] = [f"{units.VOLUME_RATE} ({number})" for number in later["number"]]
    return entries


def changed_over(entries: pd.DataFrame, interview: Interview, dropped: Dropped) -> pd.DataFrame:
    """Once another product has taken over, winding the old one down and stopping it change nothing."""
    charted = entries[entries["end"].isna()]
    has_several = charted.groupby(["stay", "drug"])["product"].transform("nunique") > 1
    if not has_several.any():
        return entries
    charted = charted[has_several].assign(is_stop=lambda rows: rows["rate"] == 0)
    standing_for: dict[int, int] = {}
    for _, line in charted.sort_values(["minute", "is_stop"], kind="stable").groupby(["stay", "drug"]):
        standing_for.update(_taken_over(line))
    old_rows = []
    for table, rows in entries.loc[list(standing_for)].groupby("table"):
        if interview.meaning(_syringes_term(table, rows, interview)) != "one_pump":
            old_rows += rows.index.tolist()
    is_old = entries.index.isin(old_rows)
    dropped.note_rows("an old syringe, wound down while another runs on", entries, is_old)
    standing = entries.loc[[standing_for[row] for row in old_rows]]
    for column in ("rate", "unit", "comparable"):
        entries.loc[old_rows, column] = np.array(standing[column])
    return entries


def _syringes_term(table: str, rows: pd.DataFrame, interview: Interview) -> Term:
    return Term(
        "table",
        f"{table}: a stop or a lower rate after another syringe began",
        f'In the table "{table}", {rows["drug"].iloc[0]} is stopped or lowered under one name or strength '
        "after it began under another. What does that mean?",
        ("charting", table, "syringes"),
        _CHOICES,
        len(rows),
        answered=interview.settings.charting.get(table, Charting()).syringes,
        known="overlap" if interview.is_database else None,
        likely="overlap",
    )


def _taken_over(line: pd.DataFrame) -> Iterator[tuple[int, int]]:
    """Each of one drug's entries that may be an old syringe's, with the entry that stands in its place.

    After the usual time for a change-over, a stop is the old syringe's only if that was being wound down, or
    if both products have a strength of their own.
    """
    last_rates: dict[str, float] = {}  # of each product that has run
    winding_down: set[str] = set()
    with_strength = set(line.loc[line["has_strength"], "product"])
    current = ""
    current_since = 0
    current_row = 0
    for row, minute, product, rate in line[["minute", "product", "rate"]].itertuples():
        is_earlier_product = current not in ("", product) and product in last_rates
        is_soon = minute - current_since <= CHANGE_OVER
        goes_on_ending = product in winding_down and rate in (0, last_rates[product])
        is_own_stop = rate == 0 and {product, current} <= with_strength
        if is_earlier_product and rate <= last_rates[product] and (is_soon or goes_on_ending or is_own_stop):
            winding_down.add(product)
            yield row, current_row
        elif rate:
            winding_down.discard(product)
            if product != current:
                current = product
                current_since = minute
            current_row = row
        else:
            current = ""
        if rate or product in last_rates:
            last_rates[product] = rate
