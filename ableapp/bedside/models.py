"""Wards, the inbox of their feeds, and what was recommended. A `minute` here counts from 1970, in UTC."""

import json
import zlib
from datetime import UTC, datetime
from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone
from pydantic import JsonValue

from ableapp.releases.models import Release
from ableapp.studies.models import Authored, Comment, Study

FOR_EVER = 2**31 - 1
CLOCKS_DIFFER = 2  # minutes by which a monitor's clock may be ahead


def minute_of(time: datetime) -> int:
    return int(time.timestamp() // 60)


def time_of(minute: int) -> datetime:
    return datetime.fromtimestamp(60 * minute, UTC)


class Ward(Authored):
    """Beds that one release advises. A monitor feeds it, or else it holds replays: never both."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="wards")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=200)
    release = models.ForeignKey(Release, models.CASCADE, related_name="wards")
    interval = models.PositiveIntegerField(default=1)  # minutes between its readings
    sign_intervals = models.JSONField(default=dict)  # of the vital signs that are read more or less often
    keep_days = models.PositiveIntegerField(null=True)  # after a stay has ended; None is for good
    is_replay = models.BooleanField(default=False)
    speed = models.PositiveIntegerField(default=0)  # of its replays, in times real time; 0 is paused
    ticked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="ward_numbers_differ")]

    def get_absolute_url(self) -> str:
        return reverse("bedside:beds", args=[self.study_id, self.number])


_PRESENT = models.Q(admitted__isnull=False, discharged=None)


class StayQuerySet(models.QuerySet["Stay"]):
    def present(self) -> "StayQuerySet":
        return self.filter(_PRESENT)

    def waiting(self) -> "StayQuerySet":
        """Those with something stored that no inference has seen."""
        return self.present().filter(inferred__lt=models.F("revision"))

    def present_or_heard_since(self, minute: int) -> "StayQuerySet":
        """Also those that are in no bed as far as the feed has said, and yet send entries."""
        in_no_bed = models.Q(discharged=None) | models.Q(latest__gt=models.F("discharged") + CLOCKS_DIFFER)
        return self.filter(_PRESENT | (in_no_bed & models.Q(latest__gte=minute, until=FOR_EVER)))


class Stay(models.Model):
    """Any entry makes one, since readings may arrive before their admission.

    A readmission under the same id is another stay. Each owns the entries from `since` to before `until`.
    """

    ward = models.ForeignKey(Ward, models.CASCADE, related_name="stays")
    hospital_id = models.CharField(max_length=100)  # never in a URL or a log
    key = models.BigIntegerField(null=True)  # the study's case that it replays, or has become
    targets = models.JSONField(default=dict)  # this bed's own, by vital sign
    played = models.FloatField(null=True)  # a replay's clock, in minutes since admission

    # These follow from the transfers: see inbox/courses.py.
    since = models.IntegerField(default=-FOR_EVER)
    until = models.IntegerField(default=FOR_EVER)
    patient = models.CharField(max_length=100, blank=True)
    findings = models.JSONField(default=dict)
    bed = models.CharField(max_length=40, blank=True)
    moved_at = models.DateTimeField(null=True)  # when it came to that bed
    is_displaced = models.BooleanField(default=False)  # another patient has come to the bed since
    admitted = models.IntegerField(null=True)
    readmitted = models.IntegerField(null=True)  # a second admission, with no discharge before it
    discharged = models.IntegerField(null=True)

    # These are stored with the entries, so that an alarm waits for no inference.
    latest = models.IntegerField(null=True)  # the minute of its newest reading or dose
    last_values = models.JSONField(default=dict)  # by the feed's name: its newest minute and value

    revision = models.PositiveIntegerField(default=0)
    inferred = models.PositiveIntegerField(default=0)  # the revision that `picture` shows
    waiting_since = models.DateTimeField(default=timezone.now)
    picture = models.JSONField(default=dict)  # a pictures.Picture

    objects = StayQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["ward", "discharged"]), models.Index(fields=["ward", "hospital_id"])]

    def get_absolute_url(self) -> str:
        return reverse("bedside:bed", args=[self.ward.study_id, self.ward.number, self.pk])

    @property
    def title(self) -> str:
        if self.played is not None:
            return f"Stay {self.key}"
        if not self.bed:
            return "No bed"
        return f"Bed {self.bed}" if len(self.bed) <= 3 else self.bed

    @property
    def origin(self) -> int:
        """The minute from which the libraries count this stay's minutes."""
        return self.admitted or 0

    @property
    def now(self) -> int:
        """Minutes since admission, by the clock."""
        return minute_of(timezone.now()) - self.origin if self.played is None else int(self.played)

    def changed(self) -> None:
        """Note that it needs a new inference. The caller saves it."""
        if self.inferred == self.revision:
            self.waiting_since = timezone.now()
        self.revision += 1


class Transfer(models.Model):
    """An admission, a move or a discharge as it was posted. A correction is a further row."""

    class Kind(models.TextChoices):
        ADMISSION = "admission"
        MOVE = "move"
        DISCHARGE = "discharge"

    stay = models.ForeignKey(Stay, models.CASCADE, related_name="transfers")
    kind = models.CharField(max_length=10, choices=Kind)
    time = models.DateTimeField()
    revision = models.PositiveIntegerField(default=0)
    bed = models.CharField(max_length=40, blank=True)
    patient = models.CharField(max_length=100, blank=True)
    findings = models.JSONField(default=dict)
    is_arrival = models.BooleanField(default=False)  # it brought the patient to `bed`, and stands uncorrected

    @property
    def minute(self) -> int:
        return minute_of(self.time)


class Reading(models.Model):
    """A stay's measurements of one minute. Each field but the minute is by the feed's name for one."""

    stay = models.ForeignKey(Stay, models.CASCADE, related_name="readings", db_index=False)
    minute = models.IntegerField()
    measured = models.JSONField(default=dict)
    seconds = models.JSONField(default=dict)  # when in the minute each was taken: the latest counts
    corrections = models.JSONField(default=dict)  # see inbox/versions.py

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stay", "minute"], name="one_row_a_minute")]


class Given(models.Model):
    minute = models.IntegerField()
    second = models.FloatField()
    drug = models.CharField(max_length=100)
    unit = models.CharField(max_length=40)
    corrections = models.JSONField(default=list)  # see inbox/versions.py

    class Meta:
        abstract = True


class Dose(Given):
    """A rate that stands until the drug's next one."""

    stay = models.ForeignKey(Stay, models.CASCADE, related_name="doses", db_index=False)
    rate = models.FloatField()
    matters_until = models.IntegerField(default=FOR_EVER)  # no later rate depends on it; see inbox/doses.py

    class Meta:
        constraints = [models.UniqueConstraint(fields=["stay", "drug", "minute"], name="one_rate_a_minute")]
        indexes = [models.Index(fields=["stay", "matters_until"])]


class Bolus(Given):
    stay = models.ForeignKey(Stay, models.CASCADE, related_name="boluses", db_index=False)
    amount = models.FloatField()
    came_as_rate = models.BooleanField(default=False)  # posted among the doses, with no time in its unit

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["stay", "minute", "second", "drug"], name="one_row_a_bolus")
        ]


class Recommendation(models.Model):
    """What the board showed of one bed after one inference, with all that it rested on. It never changes."""

    stay = models.ForeignKey(Stay, models.CASCADE, related_name="recommendations")
    created_at = models.DateTimeField(default=timezone.now)
    origin = models.IntegerField(default=0)  # the admission as then known, from which its minutes count
    is_news = models.BooleanField()  # it shows something else than the one before
    packed = models.BinaryField()  # a pictures.Basis; a bed has one a minute, so it is compressed

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["stay", "is_news"])]

    @cached_property
    def stored(self) -> dict[str, JsonValue]:
        """Its basis in the format in which it was kept."""
        return json.loads(zlib.decompress(self.packed))

    def url(self, drug: str) -> str:
        ward = self.stay.ward
        drugs = [entry["drug"] for entry in json.loads(zlib.decompress(self.packed))["drugs"]]
        return reverse(
            "bedside:recommendation", args=[ward.study_id, ward.number, self.pk, drugs.index(drug)]
        )


class Mark(Authored):
    """A physician's view of one drug's recommendation. It outlives a ward's data."""

    ward = models.ForeignKey(Ward, models.CASCADE, related_name="marks")
    recommendation = models.ForeignKey(Recommendation, models.SET_NULL, null=True, related_name="marks")
    case = models.BigIntegerField(null=True)  # its stay's key, once the stay has been deleted
    drug = models.CharField(max_length=100)
    sentence = models.TextField(blank=True)  # what the board said
    agrees = models.BooleanField()
    reason = models.TextField(blank=True)
    comment = models.OneToOneField(Comment, models.SET_NULL, null=True, related_name="mark")

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["recommendation", "drug", "author"], name="one_mark_a_physician")
        ]

    def get_absolute_url(self) -> str:
        return self.recommendation.url(self.drug) if self.recommendation else ""
