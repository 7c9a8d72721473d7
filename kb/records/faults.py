"""What is wrong with a mapping, whatever the tables hold."""

from collections.abc import Iterator, Mapping

from kb.errors import Problem
from kb.records import units
from kb.records.settings import IGNORE, DrugSettings, Product, RecordSettings, VitalSettings
from kb.records.vocabulary import plain


def _shared_sources(section: str, chosen: Mapping[str, VitalSettings | DrugSettings]) -> Iterator[Problem]:
    owners: dict[str, str] = {}
    for name, own in chosen.items():
        for source in own.sources:
            owner = owners.setdefault(plain(source), name)
            if owner != name:
                what = f'"{source}" is listed for both {owner} and {name}.'
                yield Problem(what, "Keep it for one of them.", f"{section}.{name}.from")


def _of_product(name: str, answers: Product) -> Iterator[Problem]:
    for unit in filter(None, (answers.unit, *answers.units.values())):
        if unit != IGNORE and not units.is_understood(units.spelled(unit)):
            fix = 'Use one such as mcg/kg/min, mg/h, units/min or ml/h, or else "unknown".'
            yield Problem(f'"{unit}" is not a known unit of a dose.', fix, f"products.{name}")
    for concentration in filter(None, (answers.concentration, *answers.concentrations.values())):
        if concentration != units.UNKNOWN and not units.strength(concentration):
            fix = 'Write one amount and one volume, as in "4 mg/50 mL".'
            yield Problem(f'"{concentration}" cannot be read as a concentration.', fix, f"products.{name}")


def mapping_faults(settings: RecordSettings) -> Iterator[Problem]:
    yield from _shared_sources("vitals", settings.vitals)
    yield from _shared_sources("drugs", settings.drugs)
    for drug, own in settings.drugs.items():
        if own.unit and not units.is_dose_rate(units.spelled(own.unit)):
            yield Problem(
                f'"{own.unit}" is not an amount of {drug} in a time, so rates cannot be converted to it.',
                "Use a unit such as mcg/kg/min, mg/h or units/min.",
                f"drugs.{drug}.unit",
            )
    for name, answers in settings.products.items():
        yield from _of_product(name, answers)
