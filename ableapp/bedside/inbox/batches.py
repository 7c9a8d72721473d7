"""Storing a batch, so that neither the order of posts nor their repetition changes what is held."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypeVar

from ableapp.bedside.entries import Entry, FeedBatch
from ableapp.bedside.inbox import doses, readings, transfers
from ableapp.bedside.inbox.versions import Arbiter
from ableapp.bedside.models import Bolus, Dose, Reading, Stay, Ward, minute_of
from kb.records import RecordSettings

Stays = dict[str, list[Stay]]  # by the hospital's id, in order of time
Posted = TypeVar("Posted", bound=Entry)
Row = TypeVar("Row", Reading, Dose, Bolus)


def store(ward: Ward, batch: FeedBatch, settings: RecordSettings) -> int:
    """Call in a transaction that holds the study's lock.

    Returns how many values were passed over because they had been corrected before.
    """
    stays = _stays(ward, {entry.stay for _, entry in batch.entries()})
    transferred = transfers.store(stays, batch, settings)
    arbiter = Arbiter()
    measured: list[Reading] = []
    rates: list[Dose] = []
    boluses: list[Bolus] = []
    for stay, measurements in _by_stay(stays, batch.readings).items():
        measured += readings.changed_rows(stay, measurements, arbiter)
    for stay, posted in _by_stay(stays, batch.pushes).items():
        boluses += doses.changed_boluses(stay, posted, settings, arbiter)
    for stay, timed in _by_stay(stays, batch.rates).items():
        rates += doses.changed_rates(stay, timed, settings, arbiter)
    _upsert(measured, ["minute"], ["measured", "seconds", "corrections"])
    _upsert(rates, ["drug", "minute"], ["second", "rate", "unit", "corrections", "matters_until"])
    _upsert(boluses, ["minute", "second", "drug"], ["amount", "unit", "corrections", "came_as_rate"])
    written: list[Reading | Dose | Bolus] = [*measured, *rates, *boluses]
    _note_changes(stays, [(row.stay_id, row.minute) for row in written])
    if transferred and not ward.is_replay:
        transfers.note_displacements(ward)
    return arbiter.outdated


def _stays(ward: Ward, ids: set[str]) -> Stays:
    found = defaultdict(list)
    for stay in ward.stays.filter(hospital_id__in=ids).order_by("since").defer("picture"):
        found[stay.hospital_id].append(stay)
    new = Stay.objects.bulk_create(Stay(ward=ward, hospital_id=name) for name in sorted(ids - found.keys()))
    return found | {stay.hospital_id: [stay] for stay in new}


def _by_stay(stays: Stays, entries: Iterable[Posted]) -> dict[Stay, list[Posted]]:
    grouped = defaultdict(list)
    for entry in entries:
        first, *later = stays[entry.stay]
        begun = [stay for stay in later if stay.since <= minute_of(entry.time)]
        grouped[begun[-1] if begun else first].append(entry)
    return grouped


def _upsert(rows: Sequence[Row], unique: list[str], update: list[str]) -> None:
    if not rows:
        return
    for row in rows:
        row.pk = None
    type(rows[0]).objects.bulk_create(
        rows, 2000, update_conflicts=True, unique_fields=["stay", *unique], update_fields=update
    )


def _note_changes(stays: Stays, written: Iterable[tuple[int, int]]) -> None:
    """`written` has the stay's key and the minute of each row."""
    latest = dict(sorted(written))
    for own in stays.values():
        for stay in own:
            if stay.pk in latest:
                stay.latest = max(stay.latest or 0, latest[stay.pk])
                stay.changed()
                stay.save(update_fields=["latest", "last_values", "revision", "waiting_since"])
