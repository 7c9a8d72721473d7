from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from ableapp.access.api.base import operation
from ableapp.access.api.parsing import Input
from ableapp.studies import advice
from ableapp.studies.actions.advice import save_rule, show_outcome_rates
from ableapp.studies.actions.drafts import remove_item
from ableapp.studies.api.base import ItemSerializer, StudyEndpoint, of_study, revision_field
from ableapp.studies.cases import open_cases
from ableapp.studies.forms import NAME_LENGTH
from ableapp.studies.models import DraftItem
from learners.definition import KINDS
from learners.definition.parts import check_half_written
from learners.training.advice import ODDS_RATIOS


class NewRule(Input):
    when = serializers.CharField(required=False, help_text="A rule's condition, such as: age >= 65")
    trend = serializers.CharField(required=False, help_text="In place of when: a calculation, such as: age")
    name = serializers.CharField(max_length=NAME_LENGTH, required=False)
    risk = serializers.CharField(required=False, help_text="In a prediction study: raises or lowers.")
    drug = serializers.CharField(required=False, help_text="In a monitoring study.")
    dose = serializers.CharField(required=False, help_text="In a monitoring study: up or down.")
    strength = serializers.ChoiceField(list(ODDS_RATIOS), required=False, help_text="Moderate when unset.")
    odds_ratio = serializers.FloatField(required=False, help_text="In place of a strength.")
    per = serializers.FloatField(required=False, help_text="The units of a trend that the odds ratio is for.")
    why = serializers.CharField(max_length=5000, required=False, allow_blank=True)
    author = serializers.CharField(max_length=150, required=False)
    enabled = serializers.BooleanField(required=False)


class RuleChange(NewRule):
    revision = revision_field()


class RuleToTry(NewRule):
    outcomes = serializers.BooleanField(
        default=False,
        help_text="Give events and rates before the first results. Later advice is then not blind.",
    )


class RuleRemoval(Input):
    revision = serializers.IntegerField(min_value=1, default=None, help_text="The revision that you read.")


class GroupSerializer(serializers.Serializer):
    label = serializers.CharField()
    cases = serializers.IntegerField()
    events = serializers.IntegerField(
        allow_null=True, help_text="Null until the study has results, unless asked for."
    )
    rate = serializers.FloatField(allow_null=True)


class RulePreviewSerializer(serializers.Serializer):
    words = serializers.CharField()
    groups = GroupSerializer(
        many=True,
        help_text="Where a rule holds, fails and is unknown; a trend's highest, middle, lowest and unknown.",
    )


class Rules(StudyEndpoint):
    @operation(lists=ItemSerializer)
    def get(self) -> QuerySet[DraftItem]:
        """List the draft's rules and trends"""
        return self.study.items.filter(section="advice")

    @operation(takes=NewRule, gives=ItemSerializer, status=201)
    def post(self, **rule: str | float) -> DraftItem:
        """Add a rule or a trend, checked against the variables known before the decision"""
        return save_rule(study=self.study, rule=rule, by=self.by)


class OneRule(StudyEndpoint):
    def _item(self, key: str) -> DraftItem:
        return get_object_or_404(self.study.items, section="advice", key=key)

    @operation(gives=ItemSerializer)
    def get(self, key: str) -> DraftItem:
        """Read a rule"""
        return self._item(key)

    @operation(takes=RuleChange, gives=ItemSerializer)
    def patch(self, key: str, revision: int | None, **rule: str | float) -> DraftItem:
        """Change some of a rule's fields"""
        return save_rule(study=self.study, rule=rule, key=self._item(key).key, revision=revision, by=self.by)

    @operation(query=RuleRemoval)
    def delete(self, key: str, revision: int | None) -> None:
        """Remove a rule"""
        key = self._item(key).key
        remove_item(study=self.study, section="advice", key=key, revision=revision, by=self.by)


class RulePreview(StudyEndpoint):
    @operation(takes=RuleToTry, gives=RulePreviewSerializer)
    def post(self, outcomes: bool, **rule: str | float) -> advice.Trial:
        """Try a rule or a trend on the cases without saving it"""
        check_half_written(KINDS[self.study.kind_name].rule, rule, "advice")
        fields = {name: str(value) for name, value in rule.items()}
        cases = open_cases(self.study, by=self.by, why="rule preview")
        key = "trend" if "trend" in fields else "when"
        parsed = advice.checked_text(cases, fields.get(key, ""), key)
        if outcomes and not self.study.has_results:
            show_outcome_rates(study=self.study, by=self.by)
        return advice.try_out(cases, parsed, fields, outcomes=outcomes or self.study.has_results)


urlpatterns = [
    of_study("advice", Rules),
    of_study("advice/preview", RulePreview),
    of_study("advice/<slug:key>", OneRule),
]
