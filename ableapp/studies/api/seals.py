from dataclasses import dataclass

from rest_framework import serializers

from ableapp.access.api.base import operation
from ableapp.access.api.parsing import Input
from ableapp.studies.actions import validations as actions
from ableapp.studies.api.base import (
    StudyEndpoint,
    of_study,
)
from ableapp.studies.cases import open_cases
from ableapp.studies.permissions import Can
from ableapp.studies.sealing import Preview, any_seen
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
    any_seen: bool


class SealsSerializer(serializers.Serializer):
    cases = serializers.IntegerField()
    rules = serializers.ListField(child=serializers.DictField())
    any_seen = serializers.BooleanField(help_text="Some were used before, so they are no independent test.")


class SealPreviewSerializer(serializers.Serializer):
    cases = serializers.IntegerField(help_text="How many more would be sealed.")
    left = serializers.IntegerField()
    seen = serializers.IntegerField(help_text="How many of those have already been used.")


class Seals(StudyEndpoint):
    needs = {"delete": Can.MANAGE}

    def _current(self) -> Sealed:
        rules = [
            seal.task.seal_rule.model_dump(exclude_none=True) for seal in self.study.seals.order_by("pk")
        ]
        cases = open_cases(self.study, by=self.by, why="sealing").sealed if rules else 0
        return Sealed(cases, rules, any_seen(self.study))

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


class PreviewSeal(StudyEndpoint):
    @operation(takes=NewSeal, gives=SealPreviewSerializer)
    def post(self, condition: str | None = None, share: float | None = None) -> Preview:
        """Count the cases that a seal would take, and seal none"""
        return actions.preview_seal(study=self.study, by=self.by, condition=condition, share=share)


urlpatterns = [of_study("seals", Seals), of_study("seals/preview", PreviewSeal)]
