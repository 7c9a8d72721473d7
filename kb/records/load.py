"""From a study's tables to clean records."""

from dataclasses import dataclass

import pandas as pd

from kb.doubts import ask
from kb.errors import Problem, Refusal
from kb.records import native, products, rates
from kb.records.clock import Clock
from kb.records.columns import Layout, Tables, checked_columns
from kb.records.doses import BOLUS, ENTRY, read_entries
from kb.records.faults import mapping_faults
from kb.records.infusions import infusions
from kb.records.model import Dropped, Records
from kb.records.settings import Columns, RecordSettings
from kb.records.stays import read_stays
from kb.records.terms import Interview, Term, open_questions
from kb.records.unread import with_unread_columns
from kb.records.vitals import read_vitals

_DEFAULTS = RecordSettings()
_ENOUGH_ROWS = 12  # to show how a hospital counts time


@dataclass(frozen=True)
class Survey:
    """A reading of the tables in which every open question has its likely answer."""

    terms: tuple[Term, ...]
    records: Records | None  # None if the tables cannot be read to the end
    obstacles: tuple[Problem, ...] = ()  # why not

    @property
    def problems(self) -> list[Problem]:
        """All that stops a run."""
        return [*(question.problem() for question in open_questions(self.terms)), *self.obstacles]


def load_records(tables: Tables, settings: RecordSettings = _DEFAULTS) -> Records:
    """Clean records from tables of text cells or of typed values. An open question is a refusal.

    >>> stays = pd.DataFrame({"stay": ["a"], "weight": [80]})
    >>> doses = pd.DataFrame({"stay": ["a"], "time": [5], "drug": ["Levophed (mcg/min)"], "rate": [8]})
    >>> load_records({"stays": stays, "doses": doses}).doses[["drug", "rate", "unit"]].values.tolist()
    [['noradrenaline', 0.1, 'mcg/kg/min']]
    """
    interview = Interview(settings, assumes_likely=True)
    try:
        records = _read(tables, interview)
    except Refusal as refusal:
        refusal.problems = tuple(Survey(interview.terms, None, refusal.problems).problems)
        raise
    ask(open_questions(records.terms))
    return records


def survey(tables: Tables, settings: RecordSettings = _DEFAULTS) -> Survey:
    """What the tables hold and what is still open, for showing. Never learn from its records."""
    interview = Interview(settings, assumes_likely=True)
    try:
        records = _read(tables, interview)
    except Refusal as refusal:
        return Survey(interview.terms, None, refusal.problems)
    return Survey(records.terms, records)


def load_feed(tables: Tables, settings: RecordSettings) -> Records:
    """Records where nobody can be asked: times are minutes, and an unknown name or unit stays unknown."""
    return _read(tables, Interview(settings, assumes_likely=False))


def load_stays(tables: Tables, settings: RecordSettings = _DEFAULTS) -> pd.DataFrame:
    """`Records.stays` alone."""
    dropped = Dropped()
    tables, layout = _laid_out(tables, Interview(settings, assumes_likely=False), dropped)
    return read_stays(layout.stays, tables[layout.stays], layout.columns[layout.stays], settings, dropped)


def _laid_out(tables: Tables, interview: Interview, dropped: Dropped) -> tuple[Tables, Layout]:
    """The tables, with a database's own files rewritten in the plain layout, and their columns."""
    if database := native.recognise(tables):
        interview.is_database = True
        tables = database.translate(tables, interview.settings, dropped)
        return tables, checked_columns(tables, {})
    layout = checked_columns(tables, interview.settings.columns)
    if interview.assumes_likely:
        for name, columns in layout.columns.items():
            layout.columns[name] = with_unread_columns(name, tables[name], columns, interview)
    return tables, layout


def _refuse_other_ids(tables: Tables, mapping: dict[str, Columns], clock: Clock) -> None:
    """Part of a ward may have no doses; but when no reading matches any stay, the ids differ."""
    filled = [name for name in mapping if len(tables[name])]
    if filled and all((clock.positions(tables[name][mapping[name].stay]) < 0).all() for name in filled):
        raise Refusal(
            f'No row of the table "{filled[0]}" belongs to a stay in the table of stays.',
            "Check that both tables use the same ids, written in the same way.",
            where=f"columns.{filled[0]}.stay",
        )


def _last_minutes(stays: pd.DataFrame, readings: pd.DataFrame) -> pd.Series:
    """Each stay's discharge or, without one, the minute after its last reading."""
    if stays["los_min"].notna().all():
        return stays["los_min"]
    return stays["los_min"].fillna(readings.groupby("stay")["minute"].max() + 1)


def _doses(
    entries: pd.DataFrame, stays: pd.DataFrame, interview: Interview, dropped: Dropped
) -> pd.DataFrame:
    entries = entries.sort_values("minute", kind="stable")
    entries = rates.converted(entries, stays["weight_kg"], interview.settings)
    entries = rates.without_implausible(entries, interview, dropped)
    entries = products.changed_over(products.told_apart(entries), interview, dropped)
    return infusions(entries, stays, interview, dropped)


def _read(tables: Tables, interview: Interview) -> Records:
    settings = interview.settings
    Refusal.raise_if_any(mapping_faults(settings))
    dropped = Dropped()
    tables, (stays_name, mapping) = _laid_out(tables, interview, dropped)
    stays = read_stays(stays_name, tables[stays_name], mapping[stays_name], settings, dropped)
    timed_rows = sum(len(table) for name, table in tables.items() if name != stays_name)
    clock = Clock.of(stays, interview, shows_habits=interview.assumes_likely and timed_rows >= _ENOUGH_ROWS)

    measured = {name: columns for name, columns in mapping.items() if columns.holds == "vitals"}
    vitals = read_vitals(tables, measured, clock, dropped)
    if vitals.readings.empty:
        _refuse_other_ids(tables, measured, clock)

    given = {name: columns for name, columns in mapping.items() if columns.holds in ("doses", "boluses")}
    parts = [read_entries(name, tables[name], columns, clock, dropped) for name, columns in given.items()]
    entries = pd.concat(parts or [pd.DataFrame(columns=list(ENTRY)).astype(ENTRY)], ignore_index=True)
    is_bolus = entries["rate"].isna()
    boluses = entries.loc[is_bolus, list(BOLUS)].astype({"drug": "category"})
    boluses = boluses.sort_values(["stay", "minute", "drug"], ignore_index=True)
    with_ends = stays.assign(last_minute=_last_minutes(stays, vitals.readings))
    doses = _doses(entries[~is_bolus], with_ends, interview, dropped)
    return Records(
        stays,
        vitals.readings,
        doses,
        boluses,
        vitals.implausible,
        dropped.frame(),
        vitals.signs,
        interview.terms,
    )
