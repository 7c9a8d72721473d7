from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from ableapp.access.api.base import FILE, TakesFiles, operation
from ableapp.access.api.parsing import Input
from ableapp.releases.actions import scoring as actions
from ableapp.releases.models import ScoredFile
from ableapp.releases.queries import release_numbered
from ableapp.releases.status import release_status
from ableapp.studies.api.base import AuthoredSerializer, JobSerializer, ResultField, StudyEndpoint, of_study
from ableapp.studies.permissions import Can
from learners.released import PatientAnswer

_WARNING = "That the release has drifted, or fell short in validation. Else empty."


class WarnedAnswer(PatientAnswer):
    release_warning: str


@extend_schema_field({"type": ["string", "number", "boolean"]})
class Value(serializers.JSONField):
    """Checked by the model, as the form's values are."""


class Patient(Input):
    values = serializers.DictField(child=Value(allow_null=True), help_text="By variable. Null is missing.")


class RecommendationSerializer(serializers.Serializer):
    answer = serializers.ChoiceField(["act", "do_not_act", "current_practice"])
    recommendation = serializers.CharField(help_text="In the study's words.")
    risk = serializers.FloatField(allow_null=True, help_text="A calibrated probability.")
    risk_low = serializers.FloatField(allow_null=True, help_text="Of its 95% interval, if it has one.")
    risk_high = serializers.FloatField(allow_null=True)
    score = serializers.FloatField(allow_null=True, help_text="Of a reweighted model. It is not a risk.")
    horizon = serializers.CharField(help_text="With follow-up, by when the risk holds: 5 years. Else empty.")
    points = serializers.IntegerField(allow_null=True, help_text="The total, if the model is a points card.")
    threshold = serializers.FloatField()
    close_call = serializers.BooleanField(help_text="The patient could well belong on the other side of it.")
    reasons = serializers.ListField(child=serializers.CharField(), help_text="Why the model gives no answer.")
    decided_by = serializers.ListField(
        child=serializers.CharField(), help_text="The safeguards that gave the answer, whatever the score."
    )
    missing = serializers.ListField(child=serializers.CharField())
    cautions = serializers.ListField(
        child=serializers.CharField(), help_text="Values beyond those of the training cases."
    )
    release_warning = serializers.CharField(help_text=_WARNING)
    rules = serializers.ListField(child=ResultField(), help_text="`name`, and whether it `holds`.")
    why = serializers.ListField(child=ResultField(), help_text="`name`, `kind` and `pull`.")
    note = serializers.CharField(allow_null=True)


class NewFile(Input):
    file = serializers.FileField()
    decimal = serializers.ChoiceField([".", ","], required=False)
    date_order = serializers.ChoiceField(["dmy", "mdy", "ymd"], required=False)


class Choice(Input):
    choice = serializers.IntegerField(min_value=0, help_text="A position among the question's answers.")


class FileAnswerSerializer(serializers.Serializer):
    label = serializers.CharField()
    sets = serializers.DictField(help_text="The options of reading that it sets.")


class FileQuestionSerializer(serializers.Serializer):
    kind = serializers.CharField()
    text = serializers.CharField()
    answers = FileAnswerSerializer(many=True)
    shown = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()), help_text="The rows in question."
    )


class ScoredFileSerializer(AuthoredSerializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    job = JobSerializer()
    question = FileQuestionSerializer(allow_null=True, help_text="What the reader must know first.")
    summary = ResultField(allow_null=True, help_text="Once the answers can be downloaded.")


class ScoredFileDetailSerializer(ScoredFileSerializer):
    release_warning = serializers.SerializerMethodField(help_text=_WARNING)

    def get_release_warning(self, scored: ScoredFile) -> str:
        return release_status(scored.release).warning


class ScorePatient(StudyEndpoint):
    needs = {"post": Can.VIEW}

    @operation(takes=Patient, gives=RecommendationSerializer)
    def post(self, number: int, values: dict[str, str | float | None]) -> WarnedAnswer:
        """Score one patient, whose values are kept nowhere"""
        release = release_numbered(self.study, number)
        answer = actions.score_patient(release=release, values=values, by=self.by)
        return WarnedAnswer(**dict(answer), release_warning=release_status(release).warning)


class _Files(StudyEndpoint):
    needs = {"get": Can.EDIT}

    def scored(self, number: int, file_id: int) -> ScoredFile:
        return get_object_or_404(release_numbered(self.study, number).scored_files, pk=file_id)


class ScoredFiles(TakesFiles, _Files):
    @operation(lists=ScoredFileSerializer)
    def get(self, number: int) -> QuerySet[ScoredFile]:
        """List the scored files"""
        return release_numbered(self.study, number).scored_files.select_related("job", "author")

    @operation(takes=NewFile, gives=ScoredFileSerializer, status=202)
    def post(
        self, number: int, file: UploadedFile, decimal: str | None = None, date_order: str | None = None
    ) -> ScoredFile:
        """Score a file of patients"""
        release = release_numbered(self.study, number)
        return actions.score_file(
            release=release, upload=file, decimal=decimal, date_order=date_order, by=self.by
        )


class OneScoredFile(_Files):
    @operation(gives=ScoredFileDetailSerializer)
    def get(self, **which: int) -> ScoredFile:
        """Read its progress, and then its question or its summary"""
        return self.scored(**which)

    @operation()
    def delete(self, **which: int) -> None:
        """Delete the file and its answers"""
        actions.remove_scored_file(scored=self.scored(**which), by=self.by)


class ReadScoredFile(_Files):
    @operation(takes=Choice, gives=ScoredFileSerializer, status=202)
    def post(self, choice: int, **which: int) -> ScoredFile:
        """Answer the reader's question"""
        actions.answer_question(scored=self.scored(**which), choice=choice, by=self.by)
        return self.scored(**which)


class AnswersFile(_Files):
    @operation(gives=FILE)
    def get(self, **which: int) -> tuple[str, bytes]:
        """Download the answers as CSV"""
        return actions.download_answers(scored=self.scored(**which), by=self.by)


urlpatterns = [
    of_study("releases/<int:number>/score", ScorePatient),
    of_study("releases/<int:number>/files", ScoredFiles),
    of_study("releases/<int:number>/files/<int:file_id>", OneScoredFile),
    of_study("releases/<int:number>/files/<int:file_id>/read", ReadScoredFile),
    of_study("releases/<int:number>/files/<int:file_id>/answers.csv", AnswersFile),
]
