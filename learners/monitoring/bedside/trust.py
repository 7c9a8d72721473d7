"""Trust in the data: every reason for which a bed gets no recommendation, the gravest first."""

from collections.abc import Iterable, Iterator, Sequence

from kb.frozen import Result
from kb.records.units import is_dose_rate
from learners.monitoring.bedside.beds import Bed, Slips
from learners.monitoring.bedside.decisions import CAUSES
from learners.monitoring.bedside.opinions import Opinion
from learners.monitoring.bedside.signs import Sign, Watch
from learners.monitoring.state.variables import PRESSURE

BOLUS_MINUTES = 15  # for which a bolus moves the pressure
MISCHARTED = ("finding", "amount", "inherited", "unit", "overdose")  # the causes that a sender can mend
_PUMP_UNITS = ("ml/h", "ml/min")
_ABSENT = {
    "unadmitted": "No admission has arrived for this stay.",
    "displaced": "Another patient has come to this bed since.",
    "discharged": "The patient has been discharged.",
    "replayed": "The replay has ended.",
}


class Hindrance(Result):
    cause: str
    words: str


def span(minutes: int) -> str:
    hours, rest = divmod(abs(minutes), 60)
    return f"{hours} h {rest:02} min" if hours else f"{rest} min"


def hindrances(watch: Watch, bed: Bed, signs: Sequence[Sign], now: int) -> tuple[Hindrance, ...]:
    if bed.stopped:
        found = [("stopped", bed.stopped)]
    elif bed.presence != "present":
        found = [(bed.presence, _ABSENT[bed.presence])]
    else:
        found = [*_of_signs(signs), *_of_opinion(watch, bed, signs, now)]
    return tuple(Hindrance(cause=cause, words=words) for cause, words in found)


def _listed(labels: Iterable[str]) -> str:
    return ", ".join(label.lower() for label in labels)


def _of_signs(signs: Sequence[Sign]) -> Iterator[tuple[str, str]]:
    if extreme := _listed(sign.label for sign in signs if sign.is_extreme):
        yield "extreme", f"Extreme or implausible: {extreme}. Look at the patient, then at the line."
    if not signs:
        yield "stale", "No reading has arrived."
    elif all(sign.is_silent for sign in signs):
        yield "stale", f"The readings have stopped: the last came {span(min(s.age for s in signs))} ago."


def _of_opinion(watch: Watch, bed: Bed, signs: Sequence[Sign], now: int) -> Iterator[tuple[str, str]]:
    opinion = bed.opinion
    if bed.unreadable:
        yield "unreadable", f"This bed's data cannot be read. {bed.unreadable}"
    elif opinion is None or bed.is_overdue:
        yield "pending", "The latest readings are still being worked through."
    else:
        if not all(sign.is_silent for sign in signs):
            yield from _of_readings(watch, opinion, signs, now)
        yield from _of_slips(watch, bed.slips)
        yield from _of_treatment(watch, opinion)
        if opinion.is_child:
            yield "child", CAUSES["child"][1]


def _of_readings(
    watch: Watch, opinion: Opinion, signs: Sequence[Sign], now: int
) -> Iterator[tuple[str, str]]:
    extreme = {sign.name for sign in signs if sign.is_extreme}  # and so named already
    lapsed = [name for name, minute in opinion.read_at.items() if now - minute > watch.patience(name)]
    if stale := [name for name in dict.fromkeys([*opinion.stale, *lapsed]) if name not in extreme]:
        yield "stale", f"Missing or too old: {_listed(map(watch.label, stale))}."
    if sudden := [name for name in opinion.sudden if name not in extreme]:
        yield (
            "sudden",
            f"Has just jumped: {_listed(map(watch.label, sudden))}. Look at the patient and the line.",
        )


def _of_slips(watch: Watch, slips: Slips) -> Iterator[tuple[str, str]]:
    for name, value in slips.findings.items():
        yield (
            "finding",
            f"{watch.label(name)} is given as {value:g}, which is implausible. Correct the admission.",
        )
    for drug in slips.amounts:
        words = f"A rate of {drug} came with no time in its unit. Send it again, as a rate or as a bolus."
        yield "amount", words
    if inherited := ", ".join(slips.inherited):
        words = (
            f"Admitted again with no discharge. Still running: {inherited}? Send its rate, or the discharge."
        )
        yield "inherited", words


def _of_treatment(watch: Watch, opinion: Opinion) -> Iterator[tuple[str, str]]:
    policy = watch.policy
    for infusion in opinion.running:
        is_understood = is_dose_rate(infusion.unit) or infusion.unit in _PUMP_UNITS
        if infusion.is_implausible:
            charted = f"{infusion.drug.capitalize()} at {infusion.rate:.3g} {infusion.unit}"
            yield "overdose", f"{charted} is implausible. Check the pump, and the unit that was charted."
        elif infusion.drug in policy.spec.drugs and not is_understood:
            yield "unit", f'The rate of {infusion.drug} is in "{infusion.unit}", which is no known unit.'
    if overdosed := ", ".join(f"{drug} ({policy.dosing[drug].maximum:g})" for drug in opinion.overdosed):
        yield (
            "overdose",
            f"Over twice its maximum: {overdosed}. Check the pump, and the unit that was charted.",
        )
    bolus = opinion.last_bolus
    if bolus and opinion.read_at.get(PRESSURE, opinion.minute) < bolus.minute + BOLUS_MINUTES:
        waited = f"Advice waits for a pressure read {BOLUS_MINUTES} minutes after it."
        yield "bolus", f"A bolus of {bolus.drug} was given. {waited}"
