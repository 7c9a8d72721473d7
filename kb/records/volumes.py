"""Pumps that are charted by the volume which they have delivered since the last entry."""

import pandas as pd

from kb.records import units
from kb.records.infusions import HAIR, USUAL_HOLD
from kb.records.model import Dropped


def is_near(rates: pd.Series, others: pd.Series) -> pd.Series:
    return (rates - others).abs() <= HAIR * others


def as_hourly_rates(rows: pd.DataFrame, dropped: Dropped) -> pd.DataFrame:
    """Entries in order of time, with each volume as mL/h over the minutes since the product's entry before.

    A volume gives no rate if that entry is missing or long ago, or if the rate changed in between.
    """
    is_volume = rows["unit"] == units.VOLUME_GIVEN
    if not is_volume.any():
        return rows
    product = [rows["stay"], rows["name"]]
    minutes = rows["minute"].groupby(product).diff()
    is_timed = minutes.between(1, USUAL_HOLD)
    rate = rows["rate"].mask(is_volume, (rows["rate"] * 60 / minutes).where(is_timed))

    def shifted(entries: int) -> pd.Series:
        return rate.groupby(product).shift(entries)

    before = shifted(1)
    after = shifted(-1)
    is_between = (rate - before) * (after - rate) > 0
    is_alone = ~is_near(rate, before) & ~is_near(rate, after)
    was_steady = is_near(shifted(2), before) | (before == 0)
    stays_steady = is_near(shifted(-2), after) | (after == 0)
    is_blend = is_volume & is_between & is_alone & was_steady & stays_steady
    dropped.note_rows("a volume since the last entry, read as mL/h", rows, is_volume & is_timed & ~is_blend)
    dropped.note_rows(
        "a volume over an unknown or long time, which gives no rate", rows, is_volume & ~is_timed
    )
    dropped.note_rows("a volume that blends the rates before and after a change", rows, is_blend)
    rows = rows.assign(rate=rate, unit=rows["unit"].mask(is_volume, units.VOLUME_RATE))
    return rows[~is_volume | (is_timed & ~is_blend)]
