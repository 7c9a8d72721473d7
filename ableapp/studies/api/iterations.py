import pandas as pd
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from ableapp.access.api.base import FILE, IDEMPOTENCY_KEY, operation
from ableapp.files import write_csv
from ableapp.studies.actions import iterations as actions
from ableapp.studies.actions.drafts import return_to
from ableapp.studies.api.base import (
    AuthoredSerializer,
    JobSerializer,
    Reason,
    Records,
    RecordSerializer,
    ResultField,
    StudyEndpoint,
    of_study,
)
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration, Study
from ableapp.studies.permissions import Can
from ableapp.studies.results import open_results, withheld
from kb.errors import Refusal


class IterationSerializer(AuthoredSerializer):
    number = serializers.IntegerField()
    label = serializers.CharField(help_text="What sets it apart in its batch.")
    reason = serializers.CharField()
    batch = serializers.IntegerField(source="batch_id", allow_null=True)
    job = JobSerializer()
    headline = ResultField(allow_null=True, help_text="A sentence and the main figures.")
    page = serializers.CharField(source="get_absolute_url")


class ResultsSerializer(serializers.Serializer):
    summary = serializers.JSONField(help_text="What `able evaluate --json` prints.")
    definition = serializers.JSONField(source="completed", help_text="With everything that was inferred.")
    data_version = serializers.IntegerField(source="data.number")
    changes = serializers.ListField(child=ResultField(), help_text="From its parent, in words.")
    sealed = serializers.IntegerField(help_text="How many cases were kept from it.")
    looks = serializers.SerializerMethodField(help_text="How many iterations, up to it, saw these cases.")
    withheld = serializers.SerializerMethodField(
        help_text="Why its cases are not given, or null if they are."
    )

    def get_withheld(self, iteration: Iteration) -> str | None:
        explanation = withheld(iteration)
        return str(explanation) if explanation else None

    def get_looks(self, iteration: Iteration) -> int:
        return iteration.study.iterations.finished().filter(number__lte=iteration.number).count()


def numbered(study: Study, number: int) -> Iteration:
    return get_object_or_404(study.iterations.listed(), number=number)


def finished(study: Study, number: int) -> Iteration:
    iteration = get_object_or_404(study.iterations.select_related("job", "data"), number=number)
    if not iteration.job.is_done:
        raise Refusal(f"{iteration} has no results: its job is {iteration.job.state}.", iteration.job.error)
    return iteration


class Iterations(StudyEndpoint):
    @operation(lists=IterationSerializer)
    def get(self) -> QuerySet[Iteration]:
        """List the iterations"""
        return self.study.iterations.listed()

    @operation(takes=Reason, gives=IterationSerializer, status=202, headers=(IDEMPOTENCY_KEY,))
    def post(self, reason: str) -> Iteration:
        """Run the draft"""
        return actions.start_iteration(
            study=self.study, reason=reason, request_key=self.request_key, by=self.by
        )


class OneIteration(StudyEndpoint):
    @operation(gives=IterationSerializer)
    def get(self, number: int) -> Iteration:
        """Read an iteration, with the state of its job"""
        return numbered(self.study, number)


class CancelIteration(StudyEndpoint):
    @operation(gives=IterationSerializer)
    def post(self, number: int) -> Iteration:
        """Cancel a run, unless it has ended"""
        actions.cancel_job(study=self.study, job=numbered(self.study, number).job, by=self.by)
        return numbered(self.study, number)


class RetryIteration(StudyEndpoint):
    @operation(gives=IterationSerializer)
    def post(self, number: int) -> Iteration:
        """Start a failed or cancelled run again"""
        actions.retry_job(study=self.study, job=numbered(self.study, number).job, by=self.by)
        return numbered(self.study, number)


class RestoreIteration(StudyEndpoint):
    @operation()
    def post(self, number: int) -> None:
        """Make an iteration's definition the draft"""
        return_to(iteration=finished(self.study, number), by=self.by)


class Results(StudyEndpoint):
    @operation(gives=ResultsSerializer)
    def get(self, number: int) -> Iteration:
        """Read a finished iteration's results"""
        return open_results(finished(self.study, number), by=self.by).iteration


class _Scores(StudyEndpoint):
    needs = {"get": Can.EDIT}

    def table(self, number: int) -> pd.DataFrame:
        results = open_results(finished(self.study, number), by=self.by)
        held_out = results.require_held_out("the scores", download=True)
        return kind_of(self.study).results.scores_by_case(held_out)


class Scores(_Scores):
    @operation(lists=RecordSerializer)
    def get(self, number: int) -> Records:
        """List the held-out scores (audited as a download)"""
        return Records(self.table(number))


class ScoresFile(_Scores):
    @operation(gives=FILE)
    def get(self, number: int) -> tuple[str, bytes]:
        """Download the held-out scores as CSV"""
        return f"iteration-{number}-scores.csv", write_csv(self.table(number).reset_index(names="key"))


urlpatterns = [
    of_study("iterations", Iterations),
    of_study("iterations/<int:number>", OneIteration),
    of_study("iterations/<int:number>/cancel", CancelIteration),
    of_study("iterations/<int:number>/retry", RetryIteration),
    of_study("iterations/<int:number>/restore", RestoreIteration),
    of_study("iterations/<int:number>/results", Results),
    of_study("iterations/<int:number>/scores", Scores),
    of_study("iterations/<int:number>/scores.csv", ScoresFile),
]
