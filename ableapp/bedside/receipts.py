"""The answer to a post. Its notes name what was stored and cannot be used: usually a slip of the sender."""

from collections.abc import Iterator
from dataclasses import dataclass

from ableapp.bedside.entries import FeedBatch
from ableapp.bedside.models import CLOCKS_DIFFER, FOR_EVER, Stay, Ward, minute_of
from ableapp.bedside.pictures import Picture
from ableapp.bedside.states import WardStates
from kb.records import drug_of, vital_of
from kb.records.units import conversion, is_amount, spelled
from learners.monitoring.bedside.trust import BOLUS_MINUTES, MISCHARTED
from learners.monitoring.learning.policy import Policy


@dataclass(frozen=True)
class Receipt:
    entries: int
    beds_updated: int
    notes: list[str]


def notes_on(ward: Ward, batch: FeedBatch, outdated: int) -> list[str]:
    """`outdated` counts the values that had been corrected before."""
    states = WardStates(ward)
    policy = states.watch.policy
    notes = [*_of_names(batch, policy), *_of_units(batch), *_of_stays(ward, batch, states)]
    if outdated:
        notes.append(
            f"Values that were corrected earlier came again, and the corrections stand: {outdated:,}. "
            "To bring such a value back, send it with a higher revision."
        )
    return list(dict.fromkeys(notes))


def _of_names(batch: FeedBatch, policy: Policy) -> Iterator[str]:
    settings = policy.feed_settings
    measured = {name for entry in batch.readings for name in entry.values}
    unknown = [name for name in measured if vital_of(name, settings).vital not in policy.spec.vitals]
    infused = {dose.drug for dose in batch.rates}
    unknown += [name for name in infused if drug_of(name, settings) not in policy.spec.drugs]
    for name in sorted(unknown):
        yield f'The study does not know "{name}". It is stored, and not used.'
    for name in sorted({bolus.drug for bolus in batch.pushes}):
        if drug_of(name, settings) not in policy.spec.drugs:
            held = f"Like any bolus, it holds advice back for {BOLUS_MINUTES} minutes."
            yield f'The study does not know the bolus "{name}". {held}'


def _of_units(batch: FeedBatch) -> Iterator[str]:
    for name, unit in sorted({(dose.drug, dose.unit) for dose in batch.amounts}):
        yield f'The rate of "{name}" is in "{unit}", which has no time in it. Send a push under boluses.'
    for name, unit in sorted({(bolus.drug, bolus.unit) for bolus in batch.boluses}):
        if not is_amount(spelled(unit)):
            yield f'The bolus of "{name}" is in "{unit}", which is no known amount, such as mcg, mg or ml.'


def _of_stays(ward: Ward, batch: FeedBatch, states: WardStates) -> Iterator[str]:
    in_time = sorted((entry for _, entry in batch.entries()), key=lambda entry: entry.time)
    latest = {entry.stay: minute_of(entry.time) for entry in in_time}
    admitted = {admission.stay for admission in batch.admissions}
    dosed = {dose.stay for dose in batch.doses}
    stays = ward.stays.filter(hospital_id__in=latest, until=FOR_EVER).defer("picture")
    for stay in stays.order_by("hospital_id"):
        named = f'The stay "{stay.hospital_id}"'
        if stay.discharged is not None and latest[stay.hospital_id] > stay.discharged + CLOCKS_DIFFER:
            yield f"{named} was discharged before this. If the patient is back, send the new admission."
        elif stay.admitted is None:
            yield f"{named} gets no recommendation until its admission arrives."
        elif stay.discharged is None and stay.hospital_id in admitted | dosed:
            if stay.readmitted and stay.hospital_id in admitted:
                yield f"{named} has two admissions and no discharge between them. The later one counts."
            yield from (f"{named}: {words}" for words in _mischarted(stay, states))


def _mischarted(stay: Stay, states: WardStates) -> Iterator[str]:
    picture = Picture.model_validate(stay.picture)
    yield from (one.words for one in states.of(stay, picture).hindrances if one.cause in MISCHARTED)
    spec = states.watch.policy.spec
    for infusion in picture.opinion.running if picture.opinion else ():
        if infusion.drug in spec.drugs and not (infusion.is_comparable or infusion.is_implausible):
            usual = spec.dictionary[infusion.drug].unit
            words = (
                f'{infusion.drug.capitalize()} runs in "{infusion.unit}", which does not convert to {usual}'
            )
            yield f"{words} without a weight." if conversion(infusion.unit, usual) else f"{words}."
