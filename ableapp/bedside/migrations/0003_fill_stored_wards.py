"""Gives the wards that format 1 stored their transfers, last values and sampling intervals."""

from datetime import UTC, datetime
from itertools import pairwise
from statistics import median_low
from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery

ENOUGH_GAPS = 10
DRAWN = ("name", "path", "band", "extremes")
CHANGE = ("end", "direction", "before", "after", "x")
CONTRARY = ("vital", "direction", "rule", "observed")


def time_of(minute: int) -> datetime:
    return datetime.fromtimestamp(60 * minute, UTC)


def add_transfers(stay: Any) -> None:
    if stay.admitted is not None:
        stay.transfers.create(
            kind="admission",
            time=time_of(stay.admitted),
            bed=stay.bed,
            patient=stay.patient,
            findings=stay.findings,
            is_arrival=stay.moved_at is None,
        )
    if stay.moved_at:
        stay.transfers.create(kind="move", time=stay.moved_at, bed=stay.bed, is_arrival=True)
    elif stay.admitted is not None:
        stay.moved_at = time_of(stay.admitted)
    if stay.discharged is not None:
        stay.transfers.create(kind="discharge", time=time_of(stay.discharged))


def picture_of(stay: Any) -> dict[str, Any]:
    """The drawings stay, for the page of a past stay. A present one is inferred afresh."""
    drawings = [
        {key: vital[key] for key in DRAWN}
        | {"changes": [{key: one[key] for key in CHANGE} for one in vital["changes"]]}
        for vital in stay.picture.get("vitals", ())
    ]
    contradictions = [
        found | {"effects": [{key: one[key] for key in CONTRARY} for one in found["effects"]]}
        for found in stay.picture.get("contradictions", ())
    ]
    return {"origin": stay.admitted or 0, "drawings": drawings, "contradictions": contradictions}


def fill_ward(ward: Any) -> None:
    gaps = []
    for stay in ward.stays.iterator(100):
        add_transfers(stay)
        minutes = []
        for minute, measured in stay.readings.order_by("minute").values_list("minute", "measured"):
            stay.last_values |= {name: [minute, value] for name, value in measured.items()}
            minutes.append(minute)
        gaps += [later - earlier for earlier, later in pairwise(minutes[-100:])]
        stay.picture = picture_of(stay)
        stay.revision += bool(stay.revision)  # a replay that has not begun is known by revision 0
        stay.save()
        stay.recommendations.update(origin=stay.admitted or 0)
    if len(gaps) >= ENOUGH_GAPS:
        ward.interval = min(median_low(gaps), 1440)
        ward.save()
    if not ward.is_replay:
        for stay in ward.stays.filter(admitted__isnull=False, discharged=None):
            later = ward.stays.filter(bed=stay.bed, moved_at__gte=stay.moved_at).exclude(pk=stay.pk)
            ward.stays.filter(pk=stay.pk).update(is_displaced=later.exists())


def fill(apps: Any, _: object) -> None:
    for ward in apps.get_model("bedside", "Ward").objects.all():
        fill_ward(ward)
    kept = apps.get_model("bedside", "Recommendation").objects.filter(pk=OuterRef("recommendation"))
    apps.get_model("bedside", "Mark").objects.update(ward=Subquery(kept.values("stay__ward")))


class Migration(migrations.Migration):
    dependencies = [("bedside", "0002_transfers_and_sampling")]
    operations = [migrations.RunPython(fill)]
