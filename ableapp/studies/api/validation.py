from dataclasses import dataclass

from django.db.models import QuerySet
from rest_framework import serializers

from ableapp.access.api.base import operation
from ableapp.access.api.parsing import Input
from ableapp.studies.actions import validations as actions
from ableapp.studies.api.base import AuthoredSerializer, JobSerializer, ResultField, StudyEndpoint, of_study
from ableapp.studies.api.iterations import finished, numbered
from ableapp.studies.cases import open_cases
from ableapp.studies.models import Validation
from ableapp.studies.permissions import Can
from learners.definition.schema import Plain


class NewSeal(Input):
    condition = serializers.CharField(required=False, help_text="Such as: hospital is south")
    share = serializers.FloatField(
        min_value=0.01, max_value=0.9, required=False, help_text="Instead: a random share of the patients."
    )


@dataclass(frozen=True)
class Sealed:
    cases: int
    rules: list[Plain]


class SealsSerializer(serializers.Serializer):
    cases = serializers.IntegerField()
    rules = serializers.ListField(child=serializers.DictField())


class ValidationSerializer(AuthoredSerializer):
    id = serializers.IntegerField()
    source = serializers.CharField()
    seen = serializers.IntegerField(help_text="Cases that another iteration had used before.")
    job = JobSerializer()
    headline = ResultField(allow_null=True)
    summary = serializers.JSONField(allow_null=True)


class Seals(StudyEndpoint):
    needs = {"delete": Can.MANAGE}

    def _current(self) -> Sealed:
        rules = [
            seal.task.seal_rule.model_dump(exclude_none=True) for seal in self.study.seals.order_by("pk")
        ]
        return Sealed(open_cases(self.study, by=self.by, why="sealing").sealed if rules else 0, rules)

    @operation(gives=SealsSerializer)
    def get(self) -> Sealed:
        """Count the sealed cases"""
        return self._current()

    @operation(takes=NewSeal, gives=SealsSerializer)
    def post(self, condition: str | None = None, share: float | None = None) -> Sealed:
        """Seal cases, to keep them for validation"""
        actions.seal_cases(study=self.study, by=self.by, condition=condition, share=share)
        return self._current()

    @operation()
    def delete(self) -> None:
        """Unseal all cases, which can then validate nothing (owners)"""
        actions.lift_seals(study=self.study, by=self.by)


class Validations(StudyEndpoint):
    needs = {"post": Can.MANAGE}

    @operation(lists=ValidationSerializer)
    def get(self, number: int) -> QuerySet[Validation]:
        """List an iteration's validations"""
        return numbered(self.study, number).validations.select_related("job", "author")

    @operation(gives=ValidationSerializer, status=202)
    def post(self, number: int) -> Validation:
        """Validate on the sealed cases (owners)

        To validate on a new table, upload it with the iteration's number.
        """
        return actions.open_sealed(iteration=finished(self.study, number), by=self.by)


urlpatterns = [of_study("seals", Seals), of_study("iterations/<int:number>/validations", Validations)]
