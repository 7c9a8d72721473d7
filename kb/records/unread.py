"""Columns that no header names, but that may hold something on which the reading depends."""

from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

from kb.records import cells, scales, units
from kb.records.actions import likely_action
from kb.records.columns import HEADERS, hinting_at, unit_in_header
from kb.records.settings import Columns
from kb.records.terms import Choice, Interview, Term
from kb.records.vocabulary import plain

_SAMPLE = 5000
_FEW_WORDS = 40


class _Sample(NamedTuple):
    header: str
    texts: pd.Series  # its distinct cells, without the blank


def _mostly(fits: Callable[[str], object]) -> Callable[[_Sample], bool]:
    return lambda sample: sum(bool(fits(text)) for text in sample.texts) >= len(sample.texts) / 2


def _named_like(field: str, more: str = "") -> Callable[[_Sample], bool]:
    return lambda sample: bool(hinting_at([sample.header], f"{HEADERS['stays'][field]} {more}"))


def _holds_dates(sample: _Sample) -> bool:
    return cells.holds_dates(sample.texts)


def _holds_words(sample: _Sample) -> bool:
    return 1 < len(sample.texts) <= _FEW_WORDS and not sample.texts.str.contains(r"\d").any()


def _is_dose_unit(text: str) -> bool:
    return "/" in text and not text[0].isdigit() and units.is_understood(units.spelled(text))


class _Sought(NamedTuple):
    meaning: str
    may_be: Callable[[_Sample], bool]
    is_likely: Callable[[_Sample], bool] = lambda sample: True


_SOUGHT = {
    "stays": {
        "patient": _Sought("the patient's id", lambda sample: _is_patient_id(sample.header)),
        "weight_kg": _Sought("the body weight", _named_like("weight_kg", "gewicht poids peso")),
        "admitted": _Sought("the time of admission", _holds_dates, _named_like("admitted", "admit aufnahme")),
        "discharged": _Sought("the time of discharge", _holds_dates, _named_like("discharged", "entlassung")),
    },
    "vitals": {"unit": _Sought("the unit", _mostly(scales.is_known))},
    "doses": {
        "unit": _Sought("the unit", _mostly(_is_dose_unit)),
        "concentration": _Sought("the syringe's concentration", _mostly(units.strength)),
        "end": _Sought(
            "the time at which each rate ended",
            _holds_dates,
            lambda sample: bool(hinting_at([sample.header], "end ende stop until bis")),
        ),
        "action": _Sought('what was done, such as "Stopped"', _holds_words, _mostly(likely_action)),
    },
}


def _is_patient_id(header: str) -> bool:
    names_patient = hinting_at([header], "patient subject pat hospital")
    return bool(
        hinting_at([header], "mrn")
        or (names_patient and header.lower().endswith(("id", "no", "nr", "number")))
    )


def _samples(table: pd.DataFrame, columns: Columns) -> list[_Sample]:
    """The columns that are not read, and not blank."""
    samples = []
    for header in table.columns.difference(list(columns.named().values()), sort=False):
        texts = cells.distinct(table[header].iloc[:: len(table) // _SAMPLE + 1])[1]
        samples.append(_Sample(str(header), texts[texts != ""]))
    return [sample for sample in samples if len(sample.texts)]


def _with_rate(name: str, table: pd.DataFrame, columns: Columns, interview: Interview) -> Columns:
    """A table may have both the pump's rate and the dose, and one column of units for either."""
    rate_names = HEADERS["doses"]["rate"].split()
    rivals = [one.header for one in _samples(table, columns) if plain(one.header) in rate_names]
    is_chosen = interview.settings.columns.get(name, Columns()).rate
    if is_chosen or not rivals or not columns.unit or "rate" in plain(columns.unit):
        return columns
    says_dose = "dose" in plain(columns.unit) or unit_in_header(columns.rate)
    term = Term(
        "table",
        f"{name}: the rate",
        f'Which column of the table "{name}" holds the rate whose unit is in "{columns.unit}"?',
        ("columns", name, "rate"),
        tuple(Choice(header, f"“{header}”") for header in (str(columns.rate), *rivals)),
        len(table),
        likely=rivals[0] if says_dose else None,
    )
    return columns.model_copy(update={"rate": interview.meaning(term) or columns.rate})


def with_unread_columns(name: str, table: pd.DataFrame, columns: Columns, interview: Interview) -> Columns:
    """The table's columns, after asking about each unset one that another column may hold."""
    if columns.holds == "vitals" and not columns.variable:
        return columns  # every other column is a measurement
    if columns.holds == "doses":
        columns = _with_rate(name, table, columns, interview)
    unread = _samples(table, columns)
    for field, sought in _SOUGHT.get(columns.holds or "", {}).items():
        is_needless = field == "discharged" and columns.los_min
        if getattr(columns, field) is not None or is_needless:
            continue
        if not (candidates := [sample for sample in unread if sought.may_be(sample)]):
            continue
        choices = [Choice(one.header, f"“{one.header}”") for one in candidates]
        likely = [sample for sample in candidates if sought.is_likely(sample)]
        term = Term(
            "table",
            f"{name}: {sought.meaning}",
            f'Does a column of the table "{name}" hold {sought.meaning}?',
            ("columns", name, field),
            (*choices, Choice("", "No column does")),
            len(table),
            ", ".join((likely or candidates)[0].texts[:2]),
            likely=likely[0].header if likely else "",
        )
        if header := interview.meaning(term):
            columns = columns.model_copy(update={field: header})
            unread = [sample for sample in unread if sample.header != header]
    return columns
