"""Bringing all readings of one measurement into one unit."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from kb.records import scales
from kb.records.model import Dropped
from kb.records.settings import IGNORE, RecordSettings, VitalSettings
from kb.records.terms import Choice, Interview, Term, typical_values
from kb.records.vital_names import answers_for, may_hide_unit, split_unit, vital_of
from kb.records.vocabulary import TEMPERATURES, vital_settings

_HOTTEST_CELSIUS = 60
_ENOUGH_READINGS = 10  # to doubt a unit by their size


@dataclass(frozen=True)
class Series:
    """The readings under one name and one unit in one table."""

    table: str
    variable: str
    unit: str  # as it is written; blank if it is not
    stay: np.ndarray
    minute: np.ndarray
    value: np.ndarray

    def only(self, rows: np.ndarray) -> "Series":
        return replace(self, stay=self.stay[rows], minute=self.minute[rows], value=self.value[rows])


def _answered(variable: str, written: str, settings: RecordSettings) -> str | None:
    answers = answers_for(variable, settings)
    answer = answers.units.get(written) if written else answers.unit
    return scales.spelled(answer) if answer else None


def in_study_unit(variable: str, value: float, settings: RecordSettings) -> float:
    """A single reading in the unit of its measurement, going by its name and the study's answers."""
    vital = vital_of(variable, settings).vital
    written = split_unit(variable).unit
    unit = _answered(variable, written, settings) or scales.spelled(written)
    target = scales.spelled(vital_settings(vital, settings.vitals).unit)
    if unit not in scales.family(vital, target):
        return value
    return float(scales.converted(np.array(value), vital, unit, target))


def name_for_feed(vital: str, source: str, settings: RecordSettings) -> str:
    """A name under which a clean reading is read again as it is. Its source tells a cuff from a line."""
    name = source if vital_of(source, settings).vital == vital else vital
    if in_study_unit(name, 1, settings) == 1:
        return name
    return f"{name} ({vital_settings(vital, settings.vitals).unit})"


def with_units_fixed(
    chosen: Mapping[str, VitalSettings], units: Mapping[str, str]
) -> dict[str, VitalSettings]:
    """A study's vital signs with the units that they had in training, so that new readings get those too."""
    fixed = dict(chosen)
    for name, unit in units.items():
        if unit and not vital_settings(name, chosen).unit:
            fixed[name] = chosen.get(name, VitalSettings()).model_copy(update={"unit": unit})
    return fixed


def _told_by_size(series: Series) -> list[Series]:
    """Temperatures without a unit, apart by scale: no living body has the same figure in both."""
    if series.unit:
        return [series]
    is_fahrenheit = series.value > _HOTTEST_CELSIUS
    by_scale = {scales.CELSIUS: ~is_fahrenheit, scales.FAHRENHEIT: is_fahrenheit}
    return [replace(series.only(rows), unit=unit) for unit, rows in by_scale.items() if rows.any()]


def _common_unit(vital: str, label: str, every_series: list[Series], interview: Interview) -> str:
    """The unit of a measurement for which the study sets none: the one in the tables, or else a question."""
    readings: Counter[str] = Counter()
    for series in every_series:
        unit = _answered(series.variable, series.unit, interview.settings) or scales.spelled(series.unit)
        if unit not in ("", IGNORE):
            readings[unit] += len(series.value)
    stated = [unit for unit, _ in readings.most_common()]
    if len(stated) < 2:
        return stated[0] if stated else ""
    term = Term(
        "measurement_unit",
        f"{label}, in {' and '.join(stated)}",
        f"{label} is charted in {' and '.join(stated)}. In which unit should the study have it?",
        ("vitals", vital, "unit"),
        tuple(Choice(unit, f"Convert all to {unit}") for unit in stated),
        readings.total(),
        known=stated[0] if interview.is_database else None,
        likely=stated[0],
    )
    return interview.meaning(term) or stated[0]


def _fits(series: Series, vital: str, unit: str, sign: VitalSettings) -> bool:
    """Whether most readings would be plausible in this unit. Zeros come from idle monitors, in any unit."""
    sample = series.value[:: len(series.value) // 2000 + 1]
    sample = sample[sample != 0]
    if not sign.plausible or len(sample) < _ENOUGH_READINGS:
        return True
    values = scales.converted(sample, vital, unit, sign.unit)
    return bool(((values >= sign.plausible[0]) & (values <= sign.plausible[1])).mean() >= 0.5)


def _unit_term(
    series: Series, vital: str, sign: VitalSettings, settings: RecordSettings, *, is_mixed: bool
) -> Term:
    family = scales.family(vital, sign.unit)
    fitting = [unit for unit in (sign.unit, *family) if _fits(series, vital, unit, sign)]
    typical = typical_values(series.value)
    if series.unit:
        text = f'What does the unit "{series.unit}" of "{series.variable}" mean?'
        path: tuple[str, ...] = ("measurements", series.variable, "units", series.unit)
        stated = scales.spelled(series.unit)
        known = stated if stated in family else None
        likely = None
    else:
        text = f'In which unit is "{series.variable}" where the table gives none?'
        path = ("measurements", series.variable, "unit")
        likely = None if is_mixed or not fitting else fitting[0]
        known = sign.unit if likely == sign.unit and not may_hide_unit(series.variable) else None
    choices = [
        Choice(unit, unit if unit == sign.unit else f"{unit}, converted to {sign.unit}") for unit in family
    ]
    return Term(
        "measurement_unit",
        f"{series.variable}: {series.unit or 'no unit'}",
        text,
        path,
        (*choices, Choice(IGNORE, "Leave these readings out")),
        len(series.value),
        typical,
        answered=_answered(series.variable, series.unit, settings),
        known=known,
        likely=likely,
    )


def in_one_unit(
    vital: str, sign: VitalSettings, every_series: list[Series], interview: Interview, dropped: Dropped
) -> tuple[list[Series], str]:
    """A measurement's readings, converted, and their unit. That is blank if nothing states one."""
    if vital in TEMPERATURES:
        every_series = [part for series in every_series for part in _told_by_size(series)]
    target = scales.spelled(sign.unit) or _common_unit(vital, sign.label, every_series, interview)
    if not target:
        return every_series, ""
    sign = sign.model_copy(update={"unit": target})
    in_other_units = {one.variable for one in every_series if scales.spelled(one.unit) not in ("", target)}
    converted = []
    for series in every_series:
        term = _unit_term(series, vital, sign, interview.settings, is_mixed=series.variable in in_other_units)
        if interview.is_database:
            term = replace(term, known=term.known or target)
        # Until the question is answered, readings without a unit are shown as they are.
        unit = interview.meaning(term) or (IGNORE if series.unit else target)
        everything = np.ones(len(series.value), bool)
        if unit not in scales.family(vital, target):
            dropped.note(series.table, f"{series.variable}: in a unit that is left out", everything)
            continue
        if unit != target:
            dropped.note(series.table, f"{series.variable}: converted from {unit} to {target}", everything)
        converted.append(replace(series, value=scales.converted(series.value, vital, unit, target)))
    return converted, target
