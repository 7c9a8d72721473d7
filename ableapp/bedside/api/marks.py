"""Kept recommendations, and what physicians said of them."""

from django.db.models import QuerySet
from rest_framework import serializers

from ableapp.access.api.base import operation
from ableapp.access.api.parsing import LARGEST_INTEGER, Input
from ableapp.bedside import queries
from ableapp.bedside.actions import beds
from ableapp.bedside.api.wards import WardEndpoint
from ableapp.bedside.marks import Agreement, MarkFilter, agreement
from ableapp.bedside.models import Mark, Recommendation
from ableapp.studies.api.base import AuthoredSerializer, of_study


class MarkInput(Input):
    drug = serializers.CharField()
    agrees = serializers.BooleanField()
    reason = serializers.CharField(max_length=5000, allow_blank=True, default="")


class MarkQuery(Input):
    ward = serializers.IntegerField(min_value=1, max_value=LARGEST_INTEGER, required=False)
    release = serializers.IntegerField(min_value=1, max_value=LARGEST_INTEGER, required=False)
    drug = serializers.CharField(required=False)
    author = serializers.CharField(required=False, help_text="A member's name.")
    agrees = serializers.BooleanField(allow_null=True, default=None)


class MarkSerializer(AuthoredSerializer):
    ward = serializers.IntegerField(source="ward.number")
    release = serializers.IntegerField(source="ward.release.number")
    recommendation = serializers.IntegerField(
        source="recommendation_id", allow_null=True, help_text="Null once the stay's data have been deleted."
    )
    drug = serializers.CharField()
    sentence = serializers.CharField(help_text="What the board said.")
    agrees = serializers.BooleanField()
    reason = serializers.CharField()


class KeptRecommendationSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    basis = serializers.DictField(
        source="stored", help_text="What the board showed, with the state, the doses and the targets."
    )
    marks = MarkSerializer(many=True)


class AgreedSerializer(serializers.Serializer):
    count = serializers.IntegerField()
    of = serializers.IntegerField()
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)


class AgreementSerializer(serializers.Serializer):
    overall = AgreedSerializer()
    by_drug = serializers.DictField(child=AgreedSerializer())


class Kept(WardEndpoint):
    @operation(gives=KeptRecommendationSerializer)
    def get(self, number: int, pk: int) -> Recommendation:
        """Read a recommendation with all that it rested on"""
        return queries.open_recommendation(self.ward(number), pk, by=self.by)

    @operation(takes=MarkInput, gives=MarkSerializer)
    def post(self, number: int, pk: int, drug: str, agrees: bool, reason: str) -> Mark:
        """Agree or disagree with a recommendation"""
        kept = queries.open_recommendation(self.ward(number), pk, by=self.by)
        return beds.mark_recommendation(
            recommendation=kept, drug=drug, agrees=agrees, reason=reason, by=self.by
        )


class Marks(WardEndpoint):
    @operation(query=MarkQuery, lists=MarkSerializer)
    def get(self, **asked: int | str | None) -> QuerySet[Mark]:
        """List the marks of all wards, the latest first"""
        return MarkFilter.model_validate(asked).applied_to(queries.open_marks(self.study, by=self.by))


class MarkAgreement(WardEndpoint):
    @operation(query=MarkQuery, gives=AgreementSerializer)
    def get(self, **asked: int | str | None) -> Agreement:
        """Count how often physicians agreed"""
        return agreement(MarkFilter.model_validate(asked).applied_to(queries.unsealed_marks(self.study)))


urlpatterns = [
    of_study("wards/<int:number>/recommendations/<int:pk>", Kept),
    of_study("marks", Marks),
    of_study("marks/agreement", MarkAgreement),
]
