from dataclasses import dataclass
from typing import TypedDict

from django.shortcuts import get_object_or_404
from rest_framework import serializers

from ableapp.access.api.base import IDEMPOTENCY_KEY, operation
from ableapp.access.api.parsing import Input
from ableapp.studies import comparison
from ableapp.studies.actions.iterations import BATCH_LIMIT, cancel_job, start_batch
from ableapp.studies.api.base import Reason, ResultField, StudyEndpoint, of_study
from ableapp.studies.api.iterations import IterationSerializer, finished
from ableapp.studies.draft import Variant
from ableapp.studies.draft_checks import check_variant
from ableapp.studies.models import Batch, Iteration
from ableapp.studies.results import open_results
from learners.definition.schema import Plain


@dataclass(frozen=True)
class Compared:
    iterations: list[Iteration]
    pairings: list[comparison.Pairing]


@dataclass(frozen=True)
class ComparedBatch(Compared):
    id: int
    title: str
    page: str
    is_active: bool


class GivenVariant(TypedDict):
    label: str
    changes: dict[str, Plain]


class PairedTestsField(serializers.JSONField):
    def to_representation(self, value: list[comparison.PairedTest]) -> object:
        return {
            test.title: test.paired.to_data() | {"choice": test.choice, "questions": test.questions}
            for test in value
        }


class PairingSerializer(serializers.Serializer):
    first = serializers.IntegerField(source="first.number")
    other = serializers.IntegerField(source="other.number")
    changes = serializers.ListField(child=ResultField(), help_text="Of the definition, in words.")
    flags = serializers.ListField(child=serializers.CharField(), help_text="Why it may flatter the other.")
    verdicts = serializers.SerializerMethodField(help_text="What each test allows one to say.")
    tests = PairedTestsField(help_text="By what is predicted: paired tests, and the cases that moved.")
    withheld = serializers.CharField(
        allow_null=True, help_text="Why there are no tests, if cases were sealed."
    )

    def get_verdicts(self, pairing: comparison.Pairing) -> dict[str, str]:
        return {test.title: test.verdict for test in pairing.tests}


class ComparisonSerializer(serializers.Serializer):
    iterations = IterationSerializer(many=True)
    pairings = PairingSerializer(many=True, help_text="Each finished iteration against the first.")


class BatchSerializer(ComparisonSerializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    is_active = serializers.BooleanField(help_text="Until this is false, there are no pairings.")
    page = serializers.CharField()


class VariantInput(Input):
    label = serializers.CharField(max_length=200)
    changes = serializers.DictField(
        child=serializers.DictField(), help_text='Such as {"parameters": {"C": 10}}. Null unsets a key.'
    )


class NewBatch(Reason):
    title = serializers.CharField(max_length=200)
    variants = serializers.ListField(child=VariantInput(), min_length=2, max_length=BATCH_LIMIT)


class Chosen(Input):
    iteration = serializers.ListField(child=serializers.IntegerField(), min_length=2, max_length=BATCH_LIMIT)


class Comparing(StudyEndpoint):
    def pairings(self, iterations: list[Iteration]) -> list[comparison.Pairing]:
        opened = [open_results(iteration, by=self.by) for iteration in iterations]
        return [comparison.pair(opened[0], other) for other in opened[1:]]

    def described(self, batch: Batch) -> ComparedBatch:
        members = list(batch.iterations.listed())
        is_active = any(one.job.is_active for one in members)
        done = self.study.iterations.finished().filter(batch=batch).select_related("data")
        pairings = [] if is_active else self.pairings(list(done))
        return ComparedBatch(members, pairings, batch.pk, batch.title, batch.get_absolute_url(), is_active)

    def start(self, title: str, variants: list[Variant], reason: str) -> ComparedBatch:
        batch = start_batch(
            study=self.study,
            title=title,
            variants=variants,
            reason=reason,
            request_key=self.request_key,
            by=self.by,
        )
        return self.described(batch)


class Batches(Comparing):
    @operation(takes=NewBatch, gives=BatchSerializer, status=202, headers=(IDEMPOTENCY_KEY,))
    def post(self, title: str, variants: list[GivenVariant], reason: str) -> ComparedBatch:
        """Run several variants of the draft, to be compared"""
        chosen = [Variant(**variant) for variant in variants]
        for variant in chosen:
            check_variant(self.study, variant)
        return self.start(title, chosen, reason)


class OneBatch(Comparing):
    @operation(gives=BatchSerializer)
    def get(self, batch_id: int) -> ComparedBatch:
        """Read a batch or a sweep: its progress and, at the end, its comparison"""
        return self.described(get_object_or_404(self.study.batches, pk=batch_id))


class CancelBatch(Comparing):
    @operation(gives=BatchSerializer)
    def post(self, batch_id: int) -> ComparedBatch:
        """Cancel those of its runs that have not ended"""
        batch = get_object_or_404(self.study.batches, pk=batch_id)
        for member in batch.iterations.listed():
            cancel_job(study=self.study, job=member.job, by=self.by)
        return self.described(batch)


class Comparison(Comparing):
    @operation(query=Chosen, gives=ComparisonSerializer)
    def get(self, iteration: list[int]) -> Compared:
        """Compare finished iterations with the first of them"""
        chosen = [finished(self.study, number) for number in iteration]
        return Compared(chosen, self.pairings(chosen))


urlpatterns = [
    of_study("batches", Batches),
    of_study("batches/<int:batch_id>", OneBatch),
    of_study("batches/<int:batch_id>/cancel", CancelBatch),
    of_study("comparison", Comparison),
]
