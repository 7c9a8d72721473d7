"""Wards, their feed, and the board as data."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers

from ableapp.access.api.base import operation
from ableapp.access.api.parsing import Input
from ableapp.bedside import board, queries
from ableapp.bedside.actions import beds, feed, joining, wards
from ableapp.bedside.api.boards import BoardSerializer
from ableapp.bedside.entries import FeedBatch, read_batch
from ableapp.bedside.gaps import ShownGap, gaps_of
from ableapp.bedside.models import Ward
from ableapp.bedside.receipts import Receipt
from ableapp.releases.queries import release_numbered
from ableapp.studies.api.base import AuthoredSerializer, StudyEndpoint, of_study
from ableapp.studies.models import DataVersion
from ableapp.studies.permissions import Can
from learners.monitoring.bedside.beds import GivenTargets

FeedInput = type(
    "FeedInput", (Input,), {name: serializers.ListField(required=False) for name in FeedBatch.model_fields}
)
_MINUTES = "The minutes from one reading to the next."


class WardInput(Input):
    name = serializers.CharField(max_length=200)
    release = serializers.IntegerField(min_value=1, help_text="Its number.")
    interval = serializers.IntegerField(
        min_value=1, max_value=wards.LONGEST_INTERVAL, default=1, help_text=_MINUTES
    )


class SamplingInput(Input):
    interval = serializers.IntegerField(min_value=1, max_value=wards.LONGEST_INTERVAL, help_text=_MINUTES)
    sign_intervals = serializers.DictField(
        child=serializers.IntegerField(min_value=1, max_value=wards.LONGEST_INTERVAL),
        default=dict,
        help_text='For vital signs that are read more or less often, such as {"cvp": 60}.',
    )


class RetentionInput(Input):
    keep_days = serializers.IntegerField(
        min_value=1,
        max_value=wards.MOST_DAYS,
        allow_null=True,
        help_text="After a stay's end; null for good.",
    )


class BedTargetsInput(Input):
    targets = serializers.DictField(
        help_text='Such as {"map": {"low": 70, "high": 90}}; {} for the study\'s.'
    )


class WardSerializer(AuthoredSerializer):
    number = serializers.IntegerField()
    name = serializers.CharField()
    release = serializers.IntegerField(source="release.number")
    is_replay = serializers.BooleanField()
    interval = serializers.IntegerField(help_text=_MINUTES)
    sign_intervals = serializers.DictField(child=serializers.IntegerField())
    keep_days = serializers.IntegerField(allow_null=True)


class FeedReceiptSerializer(serializers.Serializer):
    entries = serializers.IntegerField(help_text="All of them are stored.")
    beds_updated = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField())


class JoinedSerializer(serializers.Serializer):
    version = serializers.IntegerField(source="number")


class GapSerializer(serializers.Serializer):
    drug = serializers.CharField()
    vital = serializers.CharField()
    doses = serializers.CharField(help_text='Such as "at any dose" or "below 5 mcg/kg/min".')


class WardEndpoint(StudyEndpoint):
    kind = "monitoring"

    def ward(self, number: int) -> Ward:
        return queries.ward_numbered(self.study, number)


class Wards(WardEndpoint):
    @operation(lists=WardSerializer)
    def get(self) -> QuerySet[Ward]:
        """List the wards"""
        return self.study.wards.select_related("release", "author")

    @operation(takes=WardInput, gives=WardSerializer, status=201)
    def post(self, name: str, release: int, interval: int) -> Ward:
        """Open a ward on a release"""
        chosen = release_numbered(self.study, release)
        return wards.open_ward(release=chosen, name=name, interval=interval, by=self.by)


class Board(WardEndpoint):
    @operation(gives=BoardSerializer)
    def get(self, number: int) -> board.Board:
        """Read a ward's board"""
        ward = self.ward(number)
        return board.board(ward, queries.open_stays(ward, by=self.by))


class Feed(WardEndpoint):
    @extend_schema(request=FeedBatch)
    @operation(takes=FeedInput, gives=FeedReceiptSerializer)
    def post(self, number: int, **sections: list[object]) -> Receipt:
        """Post admissions, readings, doses and discharges
        They may come late, twice or in any order. An answer of 200 means that all are stored and that the
        board is up to date; without one, send the batch again."""
        return feed.post_batch(ward=self.ward(number), batch=read_batch(sections), by=self.by)


class Sampling(WardEndpoint):
    @operation(takes=SamplingInput, gives=WardSerializer)
    def put(self, number: int, interval: int, sign_intervals: dict[str, int]) -> Ward:
        """State how often a ward's vital signs are read"""
        ward = self.ward(number)
        return wards.set_sampling(ward=ward, interval=interval, sign_intervals=sign_intervals, by=self.by)


class Retention(WardEndpoint):
    needs = {"put": Can.MANAGE}

    @operation(takes=RetentionInput, gives=WardSerializer)
    def put(self, number: int, keep_days: int | None) -> Ward:
        """Set how long a ward's data are kept"""
        return wards.set_retention(ward=self.ward(number), keep_days=keep_days, by=self.by)


class Targets(WardEndpoint):
    @operation(takes=BedTargetsInput)
    def put(self, number: int, stay_id: int, targets: GivenTargets) -> None:
        """Set one bed's own targets"""
        stay = queries.open_stay(self.ward(number), stay_id, by=self.by)
        beds.set_targets(stay=stay, targets=targets, by=self.by)


class Join(WardEndpoint):
    @operation(gives=JoinedSerializer, status=201)
    def post(self, number: int) -> DataVersion:
        """Add a ward's discharged stays to the study's data"""
        return joining.join_study(ward=self.ward(number), by=self.by)


class KnowledgeGaps(WardEndpoint):
    @operation(lists=GapSerializer)
    def get(self) -> list[ShownGap]:
        """List where the draft's knowledge base says nothing of a drug and a vital sign with a target"""
        return gaps_of(self.study)


urlpatterns = [
    of_study("knowledge/gaps", KnowledgeGaps),
    of_study("wards", Wards),
    of_study("wards/<int:number>", Board),
    of_study("wards/<int:number>/feed", Feed),
    of_study("wards/<int:number>/sampling", Sampling),
    of_study("wards/<int:number>/retention", Retention),
    of_study("wards/<int:number>/beds/<int:stay_id>/targets", Targets),
    of_study("wards/<int:number>/join", Join),
]
