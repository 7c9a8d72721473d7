from typing import get_args

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.utils.serializer_helpers import ReturnDict

from ableapp.access.api.base import FILE, operation
from ableapp.access.api.parsing import Input
from ableapp.releases.actions import releases as actions
from ableapp.releases.models import Release
from ableapp.releases.queries import release_numbered
from ableapp.releases.status import Verdict, release_status
from ableapp.studies.api.base import AuthoredSerializer, JobSerializer, ResultField, StudyEndpoint, of_study
from ableapp.studies.api.iterations import finished
from ableapp.studies.kinds import kind_of
from ableapp.studies.permissions import Can
from learners.prediction.recalibration import METHODS, Method


class ReleaseSerializer(AuthoredSerializer):
    number = serializers.IntegerField()
    iteration = serializers.IntegerField(source="iteration.number")
    arm = serializers.CharField()
    intended_use = serializers.CharField()
    required = serializers.ListField(child=serializers.CharField())
    recalibrated_on = serializers.IntegerField(
        source="recalibrated_on_id", allow_null=True, help_text="The id of a validation."
    )
    job = JobSerializer()
    is_in_use = serializers.BooleanField()
    withdrawn_at = serializers.DateTimeField(allow_null=True)
    withdrawn_because = serializers.CharField()
    page = serializers.CharField(source="get_absolute_url")


class ValidationStatusSerializer(serializers.Serializer):
    verdict = serializers.ChoiceField(get_args(Verdict))
    validated = serializers.BooleanField(help_text="Tested on unseen cases, with no shortfall and no drift.")
    was_tested = serializers.BooleanField(help_text="On unseen cases, however that went.")
    words = serializers.CharField()


class TrialSerializer(serializers.Serializer):
    validation = serializers.IntegerField(source="validation_id")
    job = JobSerializer()
    reused = serializers.IntegerField(help_text="Cases left out, since the release was recalibrated on them.")
    result = ResultField(allow_null=True)


class ReleaseDetailSerializer(ReleaseSerializer):
    recalibrates = serializers.IntegerField(
        source="source.number", allow_null=True, help_text="The release that this one recalibrates."
    )
    recalibration = ResultField(allow_null=True)
    trials = TrialSerializer(many=True, help_text="What it did with the cases of each validation.")
    validation = serializers.SerializerMethodField()
    caveats = serializers.SerializerMethodField(help_text="Where it fell short in cross-validation.")

    def get_caveats(self, release: Release) -> list[str]:
        result = kind_of(release.study).release.result(release.iteration.result, release.arm)
        return list(result.caveats) if result else []

    @extend_schema_field(ValidationStatusSerializer)
    def get_validation(self, release: Release) -> ReturnDict:
        return ValidationStatusSerializer(release_status(release)).data


class NewRelease(Input):
    iteration = serializers.IntegerField()
    intended_use = serializers.CharField(max_length=5000)
    arm = serializers.CharField(required=False, help_text="By default the data with the rules.")
    required = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Without these variables it gives no answer."
    )
    recalibrate_on = serializers.IntegerField(
        required=False, help_text="The id of a validation, to whose cases the risks are fitted."
    )
    method = serializers.ChoiceField(
        list(METHODS), required=False, help_text="Of the recalibration; slope also fits the intercept."
    )


class Withdrawal(Input):
    because = serializers.CharField(max_length=5000)


class Releases(StudyEndpoint):
    needs = {"post": Can.MANAGE}

    @operation(lists=ReleaseSerializer)
    def get(self) -> QuerySet[Release]:
        """List the releases"""
        return self.study.releases.listed()

    @operation(takes=NewRelease, gives=ReleaseDetailSerializer, status=202)
    def post(
        self,
        iteration: int,
        intended_use: str,
        arm: str | None = None,
        required: list[str] | None = None,
        recalibrate_on: int | None = None,
        method: Method = "intercept",
    ) -> Release:
        """Release an iteration (owners)

        The same request, sent again, gives the same release.
        """
        return actions.release_iteration(
            iteration=finished(self.study, iteration),
            intended_use=intended_use,
            arm=arm,
            required=required,
            recalibrate_on=recalibrate_on,
            method=method,
            by=self.by,
        )


class OneRelease(StudyEndpoint):
    @operation(gives=ReleaseDetailSerializer)
    def get(self, number: int) -> Release:
        """Read a release, with the state of its job"""
        return release_numbered(self.study, number)


class WithdrawRelease(StudyEndpoint):
    needs = {"post": Can.MANAGE}

    @operation(takes=Withdrawal, gives=ReleaseDetailSerializer)
    def post(self, number: int, because: str) -> Release:
        """Withdraw it for good (owners)"""
        actions.withdraw_release(release=release_numbered(self.study, number), because=because, by=self.by)
        return release_numbered(self.study, number)


class ModelFile(StudyEndpoint):
    needs = {"get": Can.EDIT}

    @operation(gives=FILE)
    def get(self, number: int) -> tuple[str, bytes]:
        """Download its model, for `able score`"""
        return actions.export_model(release=release_numbered(self.study, number), by=self.by)


urlpatterns = [
    of_study("releases", Releases),
    of_study("releases/<int:number>", OneRelease),
    of_study("releases/<int:number>/withdraw", WithdrawRelease),
    of_study("releases/<int:number>/model", ModelFile),
]
