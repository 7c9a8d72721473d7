"""From entries that repeat, overlap and differ by a hair to one rate at a time for each stay and drug.

A line is the entries of one stay and drug. Each step decides a minute's rate from the entries that began by
that minute, and from no later one.
"""

import numpy as np
import pandas as pd

from kb.records.model import Dropped, moment, starts_group
from kb.records.settings import Charting
from kb.records.terms import Choice, Interview, Term

HAIR = 0.02  # a smaller step is the pump's arithmetic, and nobody's decision
PAUSE = 2  # minutes; a break no longer than this is a change of syringe or a slip in charting
USUAL_HOLD = 240  # minutes for which a rate stands, where rates are charted again and again
COLUMNS = ["stay", "start", "end", "drug", "rate", "unit", "comparable", "end_known"]
_HABITS = (
    Choice("changes", "Only changes are charted", "a rate stands until the next entry, or until discharge"),
    Choice("repeated", "Running rates are charted again and again", "after four silent hours, it has ended"),
)


def _ordered(entries: pd.DataFrame, dropped: Dropped) -> pd.DataFrame:
    """By stay, drug and start. Within a minute the file's order is kept, but a stop comes last."""
    rows = entries.rename(columns={"minute": "start"}).assign(stop=entries["rate"] == 0)
    rows = rows.sort_values(["stay", "drug", "start", "stop"], ignore_index=True)
    rows["line"] = np.cumsum(starts_group(rows["stay"], rows["drug"].cat.codes))
    rows = rows[~_ends_old_syringe(rows)]
    repeated = rows.duplicated(["line", "start", "end", "rate", "unit"], keep="last")
    dropped.note_rows("duplicate", rows, repeated)
    return rows[~repeated].reset_index(drop=True)


def _ends_old_syringe(rows: pd.DataFrame) -> np.ndarray:
    """The stops of a running drug in the very minute in which a new syringe of it is started."""
    opens_minute = starts_group(rows["line"], rows["start"])
    minute = np.cumsum(opens_minute) - 1
    has_start = np.bincount(minute, rows["is_start"] & ~rows["stop"]) > 0
    ran_before = ~starts_group(rows["line"]) & ~rows["stop"].shift(fill_value=True).to_numpy()
    # A minute that held both a start and a stop leaves the drug running, if that was a change of syringe.
    ran_before |= ~starts_group(rows["line"]) & np.roll(has_start[minute], 1)
    return rows["stop"].to_numpy() & (has_start & ran_before[opens_minute])[minute]


def _habit_term(table: str, rows: pd.DataFrame, is_silent: pd.Series, interview: Interview) -> Term:
    follows = (rows["line"] == rows["line"].shift()) & ~rows["stop"]
    repeats = int((follows & (rows["rate"] == rows["rate"].shift())).sum())
    return Term(
        "table",
        f"{table}: a rate with no entry for over four hours",
        f'In the table "{table}", a running rate is followed by over four hours without an entry '
        f"({is_silent.sum():,} of {len(rows):,} entries). Did it run on?",
        ("charting", table, "rates"),
        _HABITS,
        int(is_silent.sum()),
        f"{repeats:,} of {follows.sum():,} entries repeat the rate",
        answered=interview.settings.charting.get(table, Charting()).rates,
        known="repeated" if interview.is_database else None,
        likely="repeated" if repeats > follows.sum() / 4 else "changes",
    )


def _runs_on(rows: pd.DataFrame, is_silent: pd.Series, interview: Interview) -> pd.Series:
    """Which of the rates that are followed by a long silence stand through it, by their table's habit."""
    if interview.settings.hold_minutes:
        return is_silent & False
    listing_changes = []
    for table in rows["table"][is_silent].unique():
        own = rows["table"] == table
        if interview.meaning(_habit_term(table, rows[own], is_silent[own], interview)) == "changes":
            listing_changes.append(table)
    return is_silent & rows["table"].isin(listing_changes)


def _with_ends(
    rows: pd.DataFrame, stays: pd.DataFrame, interview: Interview, dropped: Dropped
) -> pd.DataFrame:
    """A charted rate stands until the next entry. If it lapses or the stay ends first, its end is assumed."""
    discharge = rows["stay"].map(stays["los_min"])
    is_late = rows["end"].isna() & (rows["start"] > discharge)
    dropped.note_rows("charted after discharge", rows, is_late)
    rows = rows[~is_late].reset_index(drop=True)
    discharge = rows["stay"].map(np.floor(stays["los_min"]))

    hold = interview.settings.hold_minutes or USUAL_HOLD
    is_charted = rows["end"].isna()
    is_running = is_charted & ~rows["stop"]
    following = rows["start"].shift(-1).where(rows["line"].shift(-1) == rows["line"])
    silent_until = following.fillna(rows["stay"].map(stays["last_minute"]))
    lapse = rows["start"] + hold
    is_silent = is_running & (silent_until > lapse)
    runs_on = _runs_on(rows, is_silent, interview)
    dropped.note_rows("taken to run on for hours, since the table lists only changes", rows, runs_on)
    lapse = np.fmin(lapse.mask(runs_on, silent_until), discharge)
    reason = f"taken to have ended, since not charted again within {hold:,} minutes"
    dropped.note_rows(reason, rows, is_running & (following > lapse))
    return rows.assign(
        end=rows["end"].mask(is_charted, np.fmin(following, lapse)).astype(np.int32),
        end_known=rows["end_known"].mask(is_charted, following <= lapse),
    )


def _without_overlaps(rows: pd.DataFrame, dropped: Dropped) -> pd.DataFrame:
    """The latest entry rules. If it ends first, the one that it interrupted resumes.

    Every start and end cuts the line into pieces, and each piece goes to the last entry that covers it.
    """
    start = moment(rows["line"], rows["start"])
    end = moment(rows["line"], rows["end"])
    cuts = np.unique(np.concatenate([start, end]))
    first_piece = np.searchsorted(cuts, start)
    stop_piece = np.searchsorted(cuts, end)
    owner = np.full(len(cuts), -1)
    for row, (first, stop) in enumerate(zip(first_piece.tolist(), stop_piece.tolist(), strict=True)):
        owner[first:stop] = row
    pieces = np.flatnonzero(owner >= 0)
    owner = owner[pieces]

    pieces_kept = np.bincount(owner, minlength=len(rows))
    is_replaced = (pieces_kept == 0) & ~rows["stop"]
    is_shortened = (pieces_kept > 0) & (pieces_kept < stop_piece - first_piece)
    dropped.note_rows("replaced by another entry for the same time", rows, is_replaced)
    dropped.note_rows("shortened where a later entry overlaps it", rows, is_shortened)

    rows = rows.iloc[owner].reset_index(drop=True)
    origin = moment(rows["line"], 0)
    rows = rows.assign(start=cuts[pieces] - origin, end=cuts[pieces + 1] - origin)
    is_followed = (rows["line"].shift(-1) == rows["line"]) & (rows["start"].shift(-1) == rows["end"])
    rows["end_known"] |= is_followed
    return rows[~rows["stop"]].reset_index(drop=True)


def continues(rows: pd.DataFrame, within: int) -> np.ndarray:
    """Which rows follow a dose of the same stay and drug after at most so many minutes."""
    same_line = ~starts_group(rows["stay"], rows["drug"].cat.codes)
    return same_line & (rows["start"] - rows["end"].shift() <= within).to_numpy()


def _steadied(rows: pd.DataFrame) -> np.ndarray:
    """Each rate, or the last real one if it is within a hair of that: so a slow creep counts in the end."""
    rates = rows["rate"].tolist()
    same_unit = ~starts_group(rows["unit"].cat.codes)
    for row in np.flatnonzero(continues(rows, PAUSE) & same_unit).tolist():
        if abs(rates[row] - rates[row - 1]) <= (HAIR + 1e-12) * rates[row - 1]:
            rates[row] = rates[row - 1]
    return np.array(rates, dtype=float)


def joined(rows: pd.DataFrame, within: int) -> pd.DataFrame:
    """One row for each stretch at the same rate, with breaks of at most so many minutes."""
    opens_stretch = ~continues(rows, within) | starts_group(rows["rate"], rows["unit"].cat.codes)
    last_rows = rows[np.roll(opens_stretch, -1)]
    ends = {"end": last_rows["end"].to_numpy(), "end_known": last_rows["end_known"].to_numpy()}
    return rows[opens_stretch].assign(**ends).reset_index(drop=True)


def infusions(
    entries: pd.DataFrame, stays: pd.DataFrame, interview: Interview, dropped: Dropped
) -> pd.DataFrame:
    """`Records.doses`. The `stays` have `los_min`, and the `last_minute` of which anything is known."""
    rows = _ordered(entries.astype({"drug": "category", "unit": "category"}), dropped)
    rows = _with_ends(rows, stays, interview, dropped)
    rows = _without_overlaps(rows, dropped)
    other_unit = continues(rows, PAUSE) & starts_group(rows["unit"].cat.codes)
    dropped.note_rows("in a unit that cannot be compared with the one before, so no change", rows, other_unit)
    steady = _steadied(rows)
    dropped.note_rows(f"step of {HAIR:.0%} or less, not counted as a change", rows, steady != rows["rate"])
    doses = joined(rows.assign(rate=steady), 0)[COLUMNS]
    return doses.astype({"start": np.int32, "end": np.int32, "unit": "str"})
