"""The API of the advice that only a prediction study has: safeguards and the interview."""

from dataclasses import dataclass
from typing import get_args

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from ableapp.access.api.base import operation
from ableapp.access.api.parsing import Input
from ableapp.prediction import interview
from ableapp.prediction.doors import DOORS
from ableapp.studies.actions.advice import save_rule
from ableapp.studies.actions.drafts import remove_item
from ableapp.studies.api.advice import RuleRemoval
from ableapp.studies.api.base import ItemSerializer, StudyEndpoint, of_study, revision_field
from ableapp.studies.forms import NAME_LENGTH
from ableapp.studies.models import DraftItem
from learners.definition.base import Strength
from learners.definition.schema import Plain
from learners.interview import Answer, Effect, Topic

DECISIONS = ["act", "do_not_act"]


class NewSafeguard(Input):
    when = serializers.CharField(help_text="A condition, such as: margin is spiculated")
    then = serializers.ChoiceField(DECISIONS, help_text="Where two safeguards disagree, act wins.")
    name = serializers.CharField(max_length=NAME_LENGTH, required=False)
    why = serializers.CharField(max_length=5000, required=False, allow_blank=True)
    author = serializers.CharField(max_length=150, required=False)
    enabled = serializers.BooleanField(required=False)


class SafeguardChange(NewSafeguard):
    when = serializers.CharField(required=False)
    then = serializers.ChoiceField(DECISIONS, required=False)
    revision = revision_field()


class Safeguards(StudyEndpoint):
    kind = "prediction"

    @operation(lists=ItemSerializer)
    def get(self) -> QuerySet[DraftItem]:
        """List the draft's safeguards"""
        return self.study.items.filter(section="safeguards")

    @operation(takes=NewSafeguard, gives=ItemSerializer, status=201)
    def post(self, **safeguard: str | bool) -> DraftItem:
        """Add a safeguard, which decides where it holds, whatever the risk"""
        return save_rule(study=self.study, section="safeguards", rule=safeguard, by=self.by)


class OneSafeguard(StudyEndpoint):
    kind = "prediction"

    def _item(self, key: str) -> DraftItem:
        return get_object_or_404(self.study.items, section="safeguards", key=key)

    @operation(gives=ItemSerializer)
    def get(self, key: str) -> DraftItem:
        """Read a safeguard"""
        return self._item(key)

    @operation(takes=SafeguardChange, gives=ItemSerializer)
    def patch(self, key: str, revision: int | None, **changes: str | bool) -> DraftItem:
        """Change some of a safeguard's fields"""
        key = self._item(key).key
        return save_rule(
            study=self.study, section="safeguards", rule=changes, key=key, revision=revision, by=self.by
        )

    @operation(query=RuleRemoval)
    def delete(self, key: str, revision: int | None) -> None:
        """Remove a safeguard"""
        key = self._item(key).key
        remove_item(study=self.study, section="safeguards", key=key, revision=revision, by=self.by)


class InterviewAnswer(Input):
    variable = serializers.CharField(trim_whitespace=False)
    risk = serializers.ChoiceField(get_args(Effect), help_text="Unknown switches the answer's advice off.")
    strength = serializers.ChoiceField(get_args(Strength), default="moderate")
    levels = serializers.ListField(
        child=serializers.CharField(),
        default=[],
        help_text="Of a category: those that raise or lower the risk.",
    )
    safest = serializers.FloatField(
        default=None, allow_null=True, help_text="With both_extremes: where the risk is lowest."
    )
    revision = serializers.CharField(allow_null=True, help_text="The revision that you read; null for any.")


class InterviewAnswers(Input):
    answers = InterviewAnswer(many=True, help_text="A variable that is left out keeps its answer.")


class InterviewTopicSerializer(serializers.Serializer):
    variable = serializers.CharField(source="topic.name")
    type = serializers.CharField(source="topic.variable.type")
    offered = serializers.ListField(source="topic.effects", child=serializers.CharField())
    offered_levels = serializers.ListField(
        source="topic.variable.levels", child=serializers.CharField(), allow_null=True
    )
    answer = serializers.DictField(help_text="Its `risk`, `strength`, `levels` and `safest`.")
    revision = serializers.CharField()
    key = serializers.CharField(source="topic.key", allow_null=True, help_text="Of the answer's advice.")
    fixed_by = serializers.ListField(
        source="topic.fixed_by",
        child=serializers.CharField(),
        help_text="The keys of advice that says more than an answer can. Change that instead.",
    )


class InterviewSerializer(serializers.Serializer):
    variables = InterviewTopicSerializer(many=True)


@dataclass(frozen=True)
class AnsweredTopic:
    topic: Topic
    answer: Plain
    revision: str


@dataclass(frozen=True)
class Answered:
    variables: list[AnsweredTopic]


class Interview(StudyEndpoint):
    kind = "prediction"

    def _current(self) -> Answered:
        cases = DOORS.cases(self.study, by=self.by, why="the interview")
        topics = interview.Interview.of(cases).topics.values()
        return Answered(
            [AnsweredTopic(one, one.answer.model_dump(), interview.revision_of(one.answer)) for one in topics]
        )

    @operation(gives=InterviewSerializer)
    def get(self) -> Answered:
        """Read what the advice says of each of the task's variables"""
        return self._current()

    @operation(takes=InterviewAnswers, gives=InterviewSerializer)
    def post(self, answers: list[Plain]) -> Answered:
        """Answer for some variables

        Each answer becomes one rule or trend, or rewrites the one that held the earlier answer.
        """
        interview.answer_interview(study=self.study, replies=list(map(_reply, answers)), by=self.by)
        return self._current()


def _reply(given: Plain) -> interview.Reply:
    answer = Answer(**{key: given[key] for key in Answer.model_fields})
    return interview.Reply(given["variable"], answer, given["revision"])


urlpatterns = [
    of_study("safeguards", Safeguards),
    of_study("safeguards/<slug:key>", OneSafeguard),
    of_study("interview", Interview),
]
