"""Which vital sign a table's name stands for: for certain, by the study's answer, or as a proposal."""

import re
from typing import NamedTuple

from kb.records import scales
from kb.records.settings import IGNORE, Measurement, RecordSettings
from kb.records.terms import Choice, Term
from kb.records.vocabulary import BY_CUFF, OTHER_MEASUREMENTS, VITALS, complete_vitals, plain

_BRACKETS = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")
_USUAL_NAMES = {name: vital for vital, usual in VITALS.items() for name in usual.sources}
# Words that hint at a meaning. They only choose which answer is preselected.
_CUFF = {"cuff", "nibp", "nbp", "nbpm", "nbps", "nbpd", "non", "noninvasive"}
_ARTERIAL = {"arterial", "art", "abp", "bp", "ibp", "line", "invasive", "blood"} | _CUFF
_PULMONARY = {"pulmonary", "pap", "pa"}
_PARTS = {"map": {"mean", "m"}, "sap": {"systolic", "sys"}, "dap": {"diastolic", "dia"}}
_PULMONARY_PARTS = {"map": "mpap", "sap": "spap", "dap": "dpap"}
_HINTS = {
    "hr": {"hr", "pulse", "puls", "hf", "herzfrequenz"},
    "map": {"map", "mad", "abpm", "nbpm", "artm"},
    "sap": {"sbp", "abps", "nbps", "arts", "systolic"},
    "dap": {"dbp", "abpd", "nbpd", "artd", "diastolic"},
    "cvp": {"cvp", "zvd"},
}


class Source(NamedTuple):
    vital: str
    rank: int  # 0 is the preferred source


class NameAndUnit(NamedTuple):
    name: str
    unit: str


def split_unit(variable: str) -> NameAndUnit:
    """("CVP", "cmH2O") from "CVP (cmH2O)". Brackets that hold no known unit are part of the name."""
    found = _BRACKETS.search(variable)
    if found and scales.is_known(found[1]):
        return NameAndUnit(variable[: found.start()], found[1])
    return NameAndUnit(variable, "")


def may_hide_unit(variable: str) -> bool:
    """Whether the name ends in brackets that are neither a known unit nor a way of measuring."""
    found = _BRACKETS.search(split_unit(variable).name)
    return found is not None and not set(plain(found[1]).split("_")) & _ARTERIAL


def answers_for(variable: str, settings: RecordSettings) -> Measurement:
    """What the study says of a name, whatever its case, and with or without its unit."""
    if variable in settings.measurements:
        return settings.measurements[variable]
    by_plain_name = {plain(name): answers for name, answers in settings.measurements.items()}
    own = by_plain_name.get(plain(variable)) or by_plain_name.get(plain(split_unit(variable).name))
    return own or Measurement()


def _listed(variable: str, settings: RecordSettings) -> Source | None:
    """The vital sign whose `from` has this name."""
    vitals = complete_vitals(settings.vitals)
    for spelling in (plain(variable), plain(split_unit(variable).name)):
        for vital in (*settings.vitals, *VITALS):
            sources = [plain(source) for source in vitals[vital].sources]
            if spelling in sources:
                return Source(vital, sources.index(spelling))
    return None


def own_name(variable: str, settings: RecordSettings) -> str:
    """The name of a measurement that is none of the vital signs, and must not pass for one."""
    name = plain(variable) or variable
    listed_elsewhere = name in VITALS or (name in settings.vitals and settings.vitals[name].sources)
    return f"{name}_other" if listed_elsewhere else name


def source_of(variable: str, meaning: str | None, settings: RecordSettings) -> Source:
    """The measurement that a name feeds, once its meaning is settled. Without one, it is its own."""
    listed = _listed(variable, settings)
    if meaning is None:
        return listed or Source(own_name(variable, settings), 0)
    vital = _USUAL_NAMES.get(meaning, meaning)
    if listed and listed.vital == meaning:
        return listed
    in_the_study = len(settings.vitals[vital].sources) if vital in settings.vitals else 0
    among_the_usual = VITALS[vital].sources.index(meaning) if vital in VITALS else 0
    return Source(vital, in_the_study + among_the_usual)


def vital_of(variable: str, settings: RecordSettings) -> Source:
    """The measurement that a name feeds, going by what is certain or answered."""
    return source_of(variable, answers_for(variable, settings).meaning, settings)


def known_meaning(variable: str, settings: RecordSettings) -> str | None:
    if listed := _listed(variable, settings):
        return listed.vital
    name = plain(split_unit(variable).name)
    # A usual name is unlisted only if the study's `from` leaves it out on purpose.
    return own_name(variable, settings) if name in OTHER_MEASUREMENTS or name in _USUAL_NAMES else None


def likely_vital(variable: str) -> str | None:
    """The vital sign that a name's words suggest.

    >>> likely_vital("Arterial Line BP sys"), likely_vital("MAP (cuff)"), likely_vital("Mean airway pressure")
    ('sap', 'nibp_mean', None)
    """
    words = set(plain(variable).split("_"))
    if words & {"alarm", "target", "goal", "limit", "airway", "variation"}:
        return None
    part = next((vital for vital, hints in _PARTS.items() if words & hints), None)
    if words & _PULMONARY:
        return _PULMONARY_PARTS[part] if part else None
    vital = part if words & _ARTERIAL else None
    vital = vital or next((vital for vital, hints in _HINTS.items() if words & hints), None)
    if {"heart", "rate"} <= words:
        vital = "hr"
    if {"central", "venous", "pressure"} <= words:
        vital = "cvp"
    return BY_CUFF[vital] if vital in BY_CUFF and words & _CUFF else vital


def name_term(variable: str, count: int, typical: str, settings: RecordSettings, *, is_own: bool) -> Term:
    """`is_own` says that a name which is no vital sign's is certainly a measurement of its own."""
    own = own_name(variable, settings)
    label = OTHER_MEASUREMENTS[own].label if own in OTHER_MEASUREMENTS else "A measurement of its own"
    choices = {own: Choice(own, label)}
    for vital, sign in complete_vitals(settings.vitals).items():
        choices.setdefault(vital, Choice(vital, sign.label))
        if vital in BY_CUFF:
            means = "used where there is no arterial line"
            choices[BY_CUFF[vital]] = Choice(BY_CUFF[vital], f"{sign.label}, by cuff", means)
    choices[IGNORE] = Choice(IGNORE, "Leave it out")
    for name, sign in OTHER_MEASUREMENTS.items():
        if sign.label not in [choice.label for choice in choices.values()]:
            choices.setdefault(name, Choice(name, sign.label))
    return Term(
        "measurement",
        variable,
        f'What is measured under "{variable}"?',
        ("measurements", variable, "is"),
        tuple(choices.values()),
        count,
        typical,
        answered=answers_for(variable, settings).meaning,
        known=known_meaning(variable, settings) or (own if is_own else None),
        likely=likely_vital(variable) or own,
    )
