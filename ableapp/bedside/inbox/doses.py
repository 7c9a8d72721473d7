"""Storing rates and boluses."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from ableapp.bedside.entries import Push, Rate
from ableapp.bedside.inbox.versions import Arbiter, Version, second_of
from ableapp.bedside.models import FOR_EVER, Bolus, Dose, Stay, minute_of
from kb.records import RecordSettings, drug_of
from kb.records.infusions import HAIR

_LONGEST_NAME = 100


def changed_rates(
    stay: Stay, entries: Sequence[Rate], settings: RecordSettings, arbiter: Arbiter
) -> list[Dose]:
    """Under the product's own name, which may give its strength, and tells an old syringe from a new one."""
    if not entries:
        return []
    first = min(minute_of(entry.time) for entry in entries)
    rows = {(row.drug, row.minute): row for row in stay.doses.filter(matters_until__gte=first)}
    reaches = {place: row.matters_until for place, row in rows.items()}
    for entry in entries:
        place = (entry.drug.lower()[:_LONGEST_NAME], minute_of(entry.time))
        row = rows.get(place)
        held = Version.stored(row.second, [row.rate, row.unit], row.corrections) if row else None
        sent = Version(second_of(entry.time), entry.revision, [entry.rate, entry.unit])
        if version := arbiter.successor(held, sent):
            rows[place] = Dose(
                stay=stay,
                drug=place[0],
                minute=place[1],
                second=version.second,
                rate=entry.rate,
                unit=entry.unit,
                corrections=version.corrections,
            )
    _set_reaches(stay, rows.values(), settings)
    return [row for place, row in rows.items() if row.pk is None or row.matters_until != reaches[place]]


def renew_reach(stay: Stay, settings: RecordSettings) -> None:
    """For a stay that has gained or lost entries, or has been admitted again."""
    rows = list(stay.doses.all())
    _set_reaches(stay, rows, settings)
    Dose.objects.bulk_update(rows, ["matters_until"], 500)


def _set_reaches(stay: Stay, rows: Collection[Dose], settings: RecordSettings) -> None:
    drugs = {product: drug_of(product, settings) for product in {row.drug for row in rows}}
    lines = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.minute, row.second, row.drug)):
        lines[drugs[row.drug], row.minute < (stay.readmitted or 0)].append(row)
    for line in lines.values():
        _set_reach(line)


def _set_reach(line: list[Dose]) -> None:
    """Say how long each of a drug's entries matters, so that an inference can leave the others unread.

    The records keep the earlier rate over a hair's-breadth step, so an entry matters until the next clear
    step. One that only repeats the entry before never matters. Among several products, all others do.
    """
    pending: list[Dose] = []
    running: Dose | None = None
    is_one_product = len({row.drug for row in line}) == 1
    for before, row in zip([None, *line], line, strict=False):
        if before and (before.drug, before.rate, before.unit) == (row.drug, row.rate, row.unit):
            row.matters_until = row.minute
            continue
        if row.rate:
            if is_one_product and running and _is_clear_step(running, row):
                for earlier in pending:
                    earlier.matters_until = row.minute
                pending = []
            running = row
        row.matters_until = FOR_EVER
        pending.append(row)


def _is_clear_step(before: Dose, after: Dose) -> bool:
    return before.unit == after.unit and abs(after.rate / before.rate - 1) > 3 * HAIR


def changed_boluses(
    stay: Stay, entries: Sequence[Push | Rate], settings: RecordSettings, arbiter: Arbiter
) -> list[Bolus]:
    """A rate among them had no time in its unit. It must not take the place of that minute's rate."""
    held = stay.boluses.filter(minute__in={minute_of(entry.time) for entry in entries})
    rows = {(row.minute, row.second, row.drug): row for row in held}
    for entry in entries:
        row = Bolus(
            stay=stay,
            minute=minute_of(entry.time),
            second=second_of(entry.time),
            drug=drug_of(entry.drug, settings)[:_LONGEST_NAME],
            amount=entry.rate if isinstance(entry, Rate) else entry.amount,
            unit=entry.unit,
            came_as_rate=isinstance(entry, Rate),
        )
        place = (row.minute, row.second, row.drug)
        sent = Version(row.second, entry.revision, _version(row).value)
        if version := arbiter.successor(_version(rows[place]) if place in rows else None, sent):
            row.corrections = version.corrections
            rows[place] = row
    return [row for row in rows.values() if row.pk is None]


def _version(row: Bolus) -> Version:
    return Version.stored(row.second, [row.amount, row.unit, row.came_as_rate], row.corrections)
