from dataclasses import asdict

from rest_framework import serializers

from ableapp.access.api.base import operation
from ableapp.access.api.parsing import Input
from ableapp.datasets import questions
from ableapp.datasets.actions.answers import store_answers
from ableapp.studies.api.base import StudyEndpoint, of_study
from ableapp.studies.permissions import Can
from kb.doubts import Settings


class OfferedAnswerSerializer(serializers.Serializer):
    sets = serializers.DictField(help_text="The keys of the study file that this answer sets.")
    means = serializers.CharField()
    entry = serializers.ListField(
        child=serializers.CharField(), help_text="The path in `sets` to a value that you should supply."
    )

    def get_fields(self) -> dict[str, serializers.Field]:
        return {"label": serializers.CharField(), **super().get_fields()}  # the class has a `label` already


class OpenQuestionSerializer(serializers.Serializer):
    kind = serializers.CharField()
    text = serializers.CharField()
    where = serializers.CharField()
    answers = OfferedAnswerSerializer(many=True)
    likely = serializers.IntegerField(allow_null=True, help_text="The place of the likely answer.")
    stops_a_run = serializers.BooleanField()


class ChosenAnswers(Input):
    answers = serializers.ListField(
        child=serializers.DictField(), min_length=1, help_text="The `sets` of each answer chosen."
    )


class OpenQuestions(StudyEndpoint):
    needs = {"get": Can.EDIT}

    @operation(lists=OpenQuestionSerializer)
    def get(self) -> list[Settings]:
        """List the open questions about the data; first those that stop a run"""
        stopping = {one.key: one for one in questions.stopping_a_run(self.study, by=self.by)}
        others = {one.key: one for one in questions.about_columns(self.study, by=self.by)}
        return [asdict(one) | {"stops_a_run": key in stopping} for key, one in (stopping | others).items()]


class Answers(StudyEndpoint):
    @operation(takes=ChosenAnswers)
    def post(self, answers: list[Settings]) -> None:
        """Answer open questions, all or none"""
        store_answers(study=self.study, answers=answers, by=self.by)


urlpatterns = [of_study("questions", OpenQuestions), of_study("answers", Answers)]
