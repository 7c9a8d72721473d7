"""Storing admissions, moves and discharges, and keeping the stays in step with them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from django.db.models import Max

from ableapp.bedside.entries import FeedBatch, Findings
from ableapp.bedside.inbox import doses, readings
from ableapp.bedside.inbox.courses import Course, courses
from ableapp.bedside.models import Bolus, Dose, Reading, Recommendation, Stay, Transfer, Ward
from kb.records import RecordSettings


def _posted(batch: FeedBatch) -> Iterator[tuple[str, Transfer]]:
    """Each with the hospital's id of its stay."""
    sections = {
        Transfer.Kind.ADMISSION: batch.admissions,
        Transfer.Kind.MOVE: batch.moves,
        Transfer.Kind.DISCHARGE: batch.discharges,
    }
    for kind, entries in sections.items():
        for entry in entries:
            yield (
                entry.stay,
                Transfer(kind=kind, time=entry.time, revision=entry.revision, **entry.particulars),
            )


def _content(transfer: Transfer) -> tuple[str, datetime, int, str, str, Findings]:
    return transfer.kind, transfer.time, transfer.revision, transfer.bed, transfer.patient, transfer.findings


def store(stays: dict[str, list[Stay]], batch: FeedBatch, settings: RecordSettings) -> set[str]:
    """Returns the ids that had news. `stays` gains a row for each stay that comes to light."""
    posted = list(_posted(batch))
    names = {stay.pk: name for name, _ in posted for stay in stays[name]}
    held = defaultdict(list)
    for transfer in Transfer.objects.filter(stay__in=names):
        held[names[transfer.stay_id]].append(transfer)
    news = set()
    for name, transfer in posted:
        if _content(transfer) not in map(_content, held[name]):
            transfer.stay = stays[name][-1]
            transfer.save()
            held[name].append(transfer)
            news.add(name)
    for name in news:
        stays[name] = _in_step(stays[name], held[name], settings)
    return news


def _in_step(rows: list[Stay], transfers: list[Transfer], settings: RecordSettings) -> list[Stay]:
    bounds = [(row.since, row.readmitted) for row in rows]
    found = courses(transfers)
    stays = _rows_for(found, rows)
    for course, stay in zip(found, stays, strict=True):
        _describe(stay, course)
        stay.changed()
        stay.save()
        arrivals = course.arrivals
        for transfer in transfers:
            if transfer in (*course.admissions, *course.moves, *course.discharges):
                transfer.stay = stay
                transfer.is_arrival = transfer in arrivals
    Transfer.objects.bulk_update(transfers, ["stay", "is_arrival"])
    if bounds != [(stay.since, stay.readmitted) for stay in stays]:
        _share_out(stays, settings)
    return stays


def _rows_for(found: list[Course], rows: list[Stay]) -> list[Stay]:
    """A row stays with its admission, so that the present patient keeps an address and targets."""
    taken: dict[int, Stay] = {}
    for row in reversed(rows):
        free = [place for place in range(len(found)) if place not in taken]
        anchor = row.admitted or row.discharged or 0
        taken[max((place for place in free if found[place].since <= anchor), default=free[0])] = row
    first = rows[0]
    return [
        taken.get(place) or Stay(ward=first.ward, hospital_id=first.hospital_id)
        for place in range(len(found))
    ]


def _describe(stay: Stay, course: Course) -> None:
    if stay.admitted is not None and course.readmitted not in (None, stay.readmitted):
        stay.targets = {}  # they were set for the earlier stay
    stay.since = course.since
    stay.until = course.until
    stay.admitted = course.admitted
    stay.readmitted = course.readmitted
    stay.discharged = course.discharged
    stay.patient = ""
    stay.findings = {}
    for admission in course.descriptions:
        stay.patient = admission.patient or stay.patient
        stay.findings |= admission.findings
    arrivals = course.arrivals
    stay.bed = arrivals[-1].bed if arrivals else ""
    stay.moved_at = arrivals[-1].time if arrivals else None


def _share_out(stays: Sequence[Stay], settings: RecordSettings) -> None:
    """Give each entry, and each kept recommendation, to the stay in whose time it lies."""
    for stay in stays:
        others = [other for other in stays if other != stay]
        for entries in (Reading.objects, Dose.objects, Bolus.objects):
            entries.filter(stay__in=others, minute__gte=stay.since, minute__lt=stay.until).update(stay=stay)
        kept = Recommendation.objects.filter(stay__in=others, origin__gte=stay.since, origin__lt=stay.until)
        kept.update(stay=stay)
    for stay in stays:
        doses.renew_reach(stay, settings)
        stay.last_values = readings.last_values(stay)
        lasts = [
            own.aggregate(last=Max("minute"))["last"] for own in (stay.readings, stay.doses, stay.boluses)
        ]
        stay.latest = max(filter(None, lasts), default=None)
        stay.save(update_fields=["last_values", "latest"])


def note_displacements(ward: Ward) -> None:
    """Whoever came to a bed after its patient, or with them, has displaced them, even if gone again."""
    present = {stay: stay.moved_at for stay in ward.stays.present().defer("picture") if stay.moved_at}
    if not present:
        return
    arrivals = Transfer.objects.filter(stay__ward=ward, is_arrival=True, time__gte=min(present.values()))
    by_bed = defaultdict(list)
    for bed, time, name in arrivals.values_list("bed", "time", "stay__hospital_id"):
        by_bed[bed].append((time, name))
    for stay, came in present.items():
        is_displaced = any(time >= came and name != stay.hospital_id for time, name in by_bed[stay.bed])
        if is_displaced != stay.is_displaced:
            stay.is_displaced = is_displaced
            stay.changed()
            stay.save(update_fields=["is_displaced", "revision", "waiting_since"])
