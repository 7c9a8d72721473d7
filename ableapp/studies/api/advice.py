from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from ableapp.access.api.base import operation
from ableapp.access.api.parsing import Input
from ableapp.studies import advice
from ableapp.studies.actions.advice import save_rule
from ableapp.studies.actions.drafts import remove_item
from ableapp.studies.api.base import ItemSerializer, StudyEndpoint, of_study, revision_field
from ableapp.studies.cases import open_cases
from ableapp.studies.forms import NAME_LENGTH
from ableapp.studies.models import DraftItem
from learners.definition import KINDS
from learners.definition.parts import check_half_written


class NewRule(Input):
    when = serializers.CharField(help_text="A condition, such as: margin is spiculated or age >= 65")
    name = serializers.CharField(max_length=NAME_LENGTH, required=False)
    risk = serializers.CharField(required=False, help_text="In a prediction study: raises or lowers.")
    drug = serializers.CharField(required=False, help_text="In a monitoring study.")
    dose = serializers.CharField(required=False, help_text="In a monitoring study: up or down.")
    why = serializers.CharField(max_length=5000, required=False, allow_blank=True)
    author = serializers.CharField(max_length=150, required=False)
    enabled = serializers.BooleanField(required=False)


class RuleChange(NewRule):
    when = serializers.CharField(required=False)
    revision = revision_field()


class RuleRemoval(Input):
    revision = serializers.IntegerField(min_value=1, default=None, help_text="The revision that you read.")


class GroupSerializer(serializers.Serializer):
    label = serializers.CharField()
    cases = serializers.IntegerField()
    events = serializers.IntegerField(allow_null=True, help_text="Null until the task has an outcome.")
    rate = serializers.FloatField(allow_null=True)


class RulePreviewSerializer(serializers.Serializer):
    words = serializers.CharField()
    groups = GroupSerializer(many=True, help_text="Where it holds, does not hold, and is unknown.")


class Rules(StudyEndpoint):
    @operation(lists=ItemSerializer)
    def get(self) -> QuerySet[DraftItem]:
        """List the draft's rules"""
        return self.study.items.filter(section="advice")

    @operation(takes=NewRule, gives=ItemSerializer, status=201)
    def post(self, **rule: str | bool) -> DraftItem:
        """Add a rule, checked against the variables known before the decision"""
        return save_rule(study=self.study, rule=rule, by=self.by)


class OneRule(StudyEndpoint):
    def _item(self, key: str) -> DraftItem:
        return get_object_or_404(self.study.items, section="advice", key=key)

    @operation(gives=ItemSerializer)
    def get(self, key: str) -> DraftItem:
        """Read a rule"""
        return self._item(key)

    @operation(takes=RuleChange, gives=ItemSerializer)
    def patch(self, key: str, revision: int | None, **rule: str | bool) -> DraftItem:
        """Change some of a rule's fields"""
        return save_rule(study=self.study, rule=rule, key=self._item(key).key, revision=revision, by=self.by)

    @operation(query=RuleRemoval)
    def delete(self, key: str, revision: int | None) -> None:
        """Remove a rule"""
        key = self._item(key).key
        remove_item(study=self.study, section="advice", key=key, revision=revision, by=self.by)


class RulePreview(StudyEndpoint):
    @operation(takes=NewRule, gives=RulePreviewSerializer)
    def post(self, **rule: str | bool) -> advice.Trial:
        """Try a rule on the cases without saving it"""
        check_half_written(KINDS[self.study.kind_name].rule, rule, "advice")
        fields = {name: str(value) for name, value in rule.items()}
        cases = open_cases(self.study, by=self.by, why="rule preview")
        return advice.try_out(cases, advice.checked_condition(cases, fields["when"]), fields)


urlpatterns = [
    of_study("advice", Rules),
    of_study("advice/preview", RulePreview),
    of_study("advice/<slug:key>", OneRule),
]
